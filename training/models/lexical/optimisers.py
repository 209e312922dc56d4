"""The network's optimisers: Muon for the matrices of its layers, which learns more from each example, and AdamW."""

from typing import Any

import torch
from torch import Tensor, nn

from .network import Network

_MOMENTUM = 0.95
_DECAY = 0.05
_TERM_PACE = 4
"""Most terms are in few batches, so their embeddings take larger steps."""


def make_optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Return optimisers that cover every parameter. Each group has a `pace`, by which to multiply the rate."""
    layers = [module for module in network.modules() if isinstance(module, nn.Linear)]
    matrices = [layer.weight for layer in layers if layer not in (network.features, network.odds)]
    taken = {*matrices, network.terms.weight}
    groups = [
        {"params": [network.terms.weight], "pace": _TERM_PACE},
        {"params": [parameter for parameter in network.parameters() if parameter not in taken], "pace": 1},
    ]
    return [_Muon(matrices, {"pace": 1}), torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.03, fused=True)]


class _Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum. Torch's own works in bfloat16, which most CPUs do slowly."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            direction = _orthogonalised(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            # This size of step matches AdamW's, so that one rate serves both.
            matrix.mul_(1 - group["lr"] * _DECAY).sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (torch.linalg.matrix_norm(matrix) + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
