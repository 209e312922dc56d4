"""The training loop of the papers' networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tcid.project.progress import track_progress

from ..common.device import use_mixed_precision
from .cross_validation import Indices


def get_constant_rate(_progress: float) -> float:
    """Return the full learning rate."""
    return 1.0


@dataclass(frozen=True, slots=True)
class TrainerConfig:
    """The settings of one training run."""

    title: str
    learning_rate: float
    batch_size: int
    seed: int
    device: torch.device
    get_rate_factor: Callable[[float], float]
    """Given the fraction of the steps that is done, returns the fraction of `learning_rate` to use."""
    max_gradient_norm: float | None = 1.0


def create_shuffled_batches(indices: Indices, batch_size: int, epoch_count: int, seed: int) -> list[Indices]:
    """Return batches that hold each of `indices` once in each epoch, in a new order each time."""
    random = np.random.default_rng(seed)
    orders = [random.permutation(indices) for _ in range(epoch_count)]
    return [order[start : start + batch_size] for order in orders for start in range(0, len(order), batch_size)]


def train_network[Batch](
    network: nn.Module,
    batches: Sequence[Batch],
    compute_loss: Callable[[Batch], Tensor],
    optimizers: Sequence[torch.optim.Optimizer],
    config: TrainerConfig,
) -> None:
    """Train `network` in place, one step for each of `batches`, and leave it on the CPU in evaluation mode."""
    network.to(config.device).train()
    for step, batch in enumerate(track_progress(batches, config.title, len(batches))):
        with use_mixed_precision(config.device):
            loss = compute_loss(batch)
        network.zero_grad()
        torch.autograd.backward(loss)
        if config.max_gradient_norm:
            torch.nn.utils.clip_grad_norm_(network.parameters(), config.max_gradient_norm)
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = config.learning_rate * config.get_rate_factor((step + 0.5) / len(batches))
            optimizer.step()
    network.cpu().eval()
