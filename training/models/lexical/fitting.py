"""The training loop, on the CPU or a GPU, with checkpoints, and how it fits our network to packed examples."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcid.project.progress import track_progress
from tcid.scoring.lexical.encoding import OWN_FEATURES, OWN_MARKS, Padder

from ...common.device import use_mixed_precision
from .examples import Examples
from .network import Network
from .optimisers import make_optimisers

Checkpoint = dict[str, Any]

_CHECKPOINT_SECONDS = 60
_WARMUP = 0.02
_COOLDOWN = 0.6
_SORTED_BATCHES = 64
# Hiding what siblings show, or which term a slot holds, makes the network learn the other signs too.
_LONELY_SHARE = 0.2
_UNKNOWN_SHARE = 0.04


class Lesson(NamedTuple):
    """Examples, and what they teach."""

    examples: Examples
    shown: NDArray[np.intp]
    """The positions of the examples, each as often as it is to be shown."""
    odds: int
    """The kind of odds that their answers are about."""


def trapezoid(done: float) -> float:
    """Rise quickly to the full rate, stay there, and fall to nothing."""
    return min(done / _WARMUP, 1, (1 - done) / _COOLDOWN)


@dataclass(frozen=True, slots=True)
class Schedule:
    """The settings of one fit."""

    title: str
    rate: float
    batch: int
    seed: int
    device: torch.device
    curve: Callable[[float], float] = trapezoid
    """Given the share of the steps that is done, returns the share of the rate to use."""
    clip: float | None = 1.0
    """The greatest norm of a gradient."""


def repeated(positions: NDArray[np.intp], count: float, seed: int) -> NDArray[np.intp]:
    """Return so many positions, going round and round a shuffled order."""
    return np.resize(np.random.default_rng(seed).permutation(positions), round(count) if len(positions) else 0)


def train[Batch](
    network: nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], Tensor],
    optimisers: Sequence[torch.optim.Optimizer],
    schedule: Schedule,
    checkpoint: Checkpoint | None = None,
    keep: Callable[[Checkpoint], None] | None = None,
) -> None:
    """Train any network in place, one step for each batch, and leave it on the CPU, ready to answer.

    A group of parameters may have a `pace`, by which to multiply the rate.
    `keep` is handed checkpoints, and one of them lets a later call go on from there.
    """
    device = schedule.device
    parts: list[Any] = [network.to(device).train(), *optimisers]
    first, kept_at = 0, time.monotonic()
    if checkpoint:
        for part, state in zip(parts, checkpoint["states"], strict=True):
            part.load_state_dict(state)
        first = checkpoint["step"]
    for step in track_progress(range(first, len(batches)), schedule.title, len(batches) - first):
        rate = schedule.rate * schedule.curve((step + 0.5) / len(batches))
        with use_mixed_precision(device):
            batch_loss = loss_of(batches[step])
        network.zero_grad()
        torch.autograd.backward(batch_loss)
        if schedule.clip:
            torch.nn.utils.clip_grad_norm_(network.parameters(), schedule.clip)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate * group.get("pace", 1)
            optimiser.step()
        if keep and time.monotonic() - kept_at > _CHECKPOINT_SECONDS:
            keep({"states": [part.state_dict() for part in parts], "step": step + 1})
            kept_at = time.monotonic()
    network.cpu().eval()


def fit(
    network: Network,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    checkpoint: Checkpoint | None = None,
    keep: Callable[[Checkpoint], None] | None = None,
) -> None:
    """Train our own network on its lessons."""
    device, padders = schedule.device, [Padder(lesson.examples.encoded) for lesson in lessons]

    def loss_of(batch: tuple[int, tuple[int, NDArray[np.intp]]]) -> Tensor:
        step, (source, pairs) = batch
        lesson, padder = lessons[source], padders[source]
        inputs = _blurred(padder.inputs(pairs), np.random.default_rng([schedule.seed, step]))
        odds, pointers = network(**{name: torch.from_numpy(array).to(device) for name, array in inputs.items()})
        wrong = torch.from_numpy(padder.by_word(lesson.examples.wrong, pairs)).to(device)
        rivals = torch.from_numpy(padder.by_code(lesson.examples.rivals, pairs)).to(device)
        return loss(odds[..., lesson.odds], pointers, wrong, rivals).sum() / schedule.batch

    batches = list(enumerate(_interleave(lessons, schedule)))
    train(network, batches, loss_of, make_optimisers(network.to(device)), schedule, checkpoint, keep)


def loss(odds: Tensor, pointers: Tensor, wrong: Tensor, rivals: Tensor) -> Tensor:
    """Return each pair's loss.

    A description has no mistake or one, so its words compete in a softmax whose first choice is "none".
    Any of the slots that an answer names will do. From those, the network is to point to the right term.
    """
    choices = torch.nn.functional.pad(odds, (1, 0)).log_softmax(dim=1)
    named = choices.masked_fill(~torch.cat([~wrong.any(dim=1, keepdim=True), wrong], dim=1), -torch.inf)
    blame = named.softmax(dim=1)[:, 1:].detach()
    pointed = pointers.masked_fill(~rivals[:, None], -1e4).logsumexp(dim=2)
    return -named.logsumexp(dim=1) - 0.3 * (blame * pointed).sum(dim=1) * rivals.any(dim=1)


def _interleave(lessons: Sequence[Lesson], schedule: Schedule) -> list[tuple[int, NDArray[np.intp]]]:
    """Return every lesson's batches, each with the lesson's position, spread evenly over the run."""
    random, timed = np.random.default_rng(schedule.seed), []
    for source, lesson in enumerate(lessons):
        batches = list(_batches(lesson, schedule.batch, random))
        timed += [((n + 0.5) / len(batches), source, pairs) for n, pairs in enumerate(batches)]
    return [(source, pairs) for _, source, pairs in sorted(timed, key=lambda batch: batch[:2])]


def _batches(lesson: Lesson, size: int, random: np.random.Generator) -> Iterator[NDArray[np.intp]]:
    """Yield batches of pairs of like lengths."""
    for start in range(0, len(lesson.shown), size * _SORTED_BATCHES):
        pool = lesson.examples.encoded.by_length(lesson.shown[start : start + size * _SORTED_BATCHES])
        for first in random.permutation(np.arange(0, len(pool), size)):
            yield pool[first : first + size]


def _blurred(inputs: dict[str, NDArray[Any]], random: np.random.Generator) -> dict[str, NDArray[Any]]:
    lonely = random.random(len(inputs["words"])) < _LONELY_SHARE
    inputs["features"][lonely, :, OWN_FEATURES:] = 0
    inputs["marks"][lonely] &= OWN_MARKS
    for name in ("words", "code"):
        inputs[name][random.random(inputs[name].shape) < _UNKNOWN_SHARE] &= ~0xFFFF
    return inputs
