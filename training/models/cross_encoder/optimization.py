"""The optimizers, the learning-rate schedule and the training loop."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...common.logs import log_progress
from ...common.run_config import Budget
from .batches import Batch

Losses = dict[str, Tensor]

_WEIGHT_DECAY = 0.05
_LOG_INTERVAL_SECONDS = 30


class ParameterGroup(NamedTuple):
    """Parameters that share a peak learning rate, and whose gradient is clipped together."""

    parameters: Sequence[Tensor]
    learning_rate: float


class Schedule(NamedTuple):
    """A warm-up, a constant learning rate, and from the progress `decay_start` a linear decay."""

    budget: Budget
    decay_start: float
    initial_progress: float = 0.0
    """The fraction of `budget` that an interrupted run spent."""

    def get_rate_factor(self, step: int, progress: float) -> float:
        """Return the fraction of the peak learning rate at `step` and `progress`."""
        return min(1, step / 20, 0.02 + progress / 0.03, 0.02 + (1 - progress) / (1 - self.decay_start))


class Muon(torch.optim.Optimizer):
    """Orthogonalized momentum, scaled to take AdamW's learning rates. Each group holds matrices of one shape."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update each group with one batched orthogonalization."""
        for group in self.param_groups:
            gradients = torch.stack([parameter.grad for parameter in group["params"]])
            momentum = group.setdefault("momentum", torch.zeros_like(gradients)).lerp_(gradients, 0.05)
            update = gradients.lerp(momentum, 0.95).to(torch.bfloat16 if gradients.is_cuda else torch.float32)
            is_tall = update.shape[1] > update.shape[2]
            update = update.mT if is_tall else update
            update = update / (update.norm(dim=(1, 2), keepdim=True) + 1e-7)
            for _ in range(5):  # Newton-Schulz iteration
                gram = update @ update.mT
                polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                update = torch.baddbmm(update, polynomial, update, beta=3.4445)
            update = (update.mT if is_tall else update).float().contiguous()
            torch._foreach_mul_(group["params"], 1 - _WEIGHT_DECAY * group["lr"])
            torch._foreach_add_(group["params"], list(update), alpha=-0.2 * group["lr"] * max(update.shape[1:]) ** 0.5)


def _create_optimizers(
    groups: Sequence[ParameterGroup], muon_parameters: Collection[Tensor]
) -> list[torch.optim.Optimizer]:
    adam_groups, muon_groups = [], []
    for parameters, rate in groups:
        others = [parameter for parameter in parameters if parameter not in muon_parameters]
        for is_matrix in (False, True):
            members = [parameter for parameter in others if (parameter.dim() > 1) == is_matrix]
            adam_groups.append({"params": members, "peak": rate, "weight_decay": _WEIGHT_DECAY * is_matrix})
        matrices = [parameter for parameter in parameters if parameter in muon_parameters]
        for shape in {matrix.shape for matrix in matrices}:
            muon_groups.append({"params": [matrix for matrix in matrices if matrix.shape == shape], "peak": rate})
    adam = torch.optim.AdamW(adam_groups, betas=(0.9, 0.98), fused=True)
    return [adam, Muon(muon_groups)] if muon_groups else [adam]


def minimize_losses(
    groups: Sequence[ParameterGroup],
    batches: Iterable[Batch],
    compute_losses: Callable[[Batch], Losses],
    schedule: Schedule,
    *,
    muon_parameters: Collection[Tensor] = frozenset(),
    after_step: Callable[[float], None] | None = None,
) -> int:
    """Train `groups` with AdamW, or Muon for `muon_parameters`, and return the example count.

    `after_step` receives the progress, from 0 to 1.
    """
    optimizers = _create_optimizers(groups, muon_parameters)
    recent_losses: list[Losses] = []
    example_count, start_time, log_time, progress = 0, 0.0, 0.0, schedule.initial_progress
    for step, batch in enumerate(batches, 1):
        losses = compute_losses(batch)
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        for group in groups:
            torch.nn.utils.clip_grad_norm_(group.parameters, 1.0)
        for optimizer in optimizers:
            for settings in optimizer.param_groups:
                settings["lr"] = settings["peak"] * schedule.get_rate_factor(step, progress)
            optimizer.step()
            optimizer.zero_grad()
        now = time.monotonic()
        start_time = start_time or now  # the first step compiles, and is not counted
        example_count += batch.sequence_count
        progress = schedule.initial_progress + schedule.budget.get_progress(example_count, now - start_time)
        recent_losses.append({name: loss.detach() for name, loss in losses.items()})
        if step == 1 or progress >= 1 or now - log_time > _LOG_INTERVAL_SECONDS:
            means = (f"{name} {torch.stack([row[name] for row in recent_losses]).mean():.3f}" for name in losses)
            log_progress(f"step {step}, {min(progress, 1):.0%}, {example_count:,} examples: {', '.join(means)}")
            recent_losses, log_time = [], now
        if progress >= 1:
            break
        if after_step:
            after_step(progress)
    return example_count
