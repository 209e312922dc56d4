"""Trains students on a teacher's logits, hidden states and word predictions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tcid.scoring.encoding import DESCRIPTION_SEGMENT, FIRST_KIND, INDEX_MASK, KINDS

from ...common.device import use_mixed_precision
from ...common.run_config import Budget
from .batches import Batch, BatchLoader
from .dataset import Dataset
from .inference import predict_words, run_network
from .network import Network
from .optimization import Losses, ParameterGroup, Schedule, minimize_losses
from .sampling import Example, Sampler
from .supervised import SEED_STRIDE, sum_cross_entropy

TEMPERATURE = 2.0


class Student(NamedTuple):
    """A network to train, with its peak learning rate."""

    network: Network
    learning_rate: float


def find_markers(batch: Batch) -> Tensor:
    """Return where `batch` has the marker token of a description."""
    indices = batch.tokens & INDEX_MASK
    return (indices >= FIRST_KIND) & (indices < FIRST_KIND + len(KINDS))


def compute_logit_weights(batch: Batch) -> Tensor:
    """Return the weight of each classifier logit: description outputs count at markers, the token output at words."""
    is_marker = find_markers(batch)
    is_word = (batch.segments == DESCRIPTION_SEGMENT) & ~is_marker
    return torch.stack((0.5 * is_marker, 1.5 * is_marker, 0.3 * is_word), -1)


def sum_soft_cross_entropy(logits: Tensor, teacher_logits: Tensor, weights: Tensor) -> Tensor:
    """Return the weighted cross-entropy of `logits` against `teacher_logits`, both softened by `TEMPERATURE`."""
    return TEMPERATURE * sum_cross_entropy(logits / TEMPERATURE, (teacher_logits / TEMPERATURE).sigmoid(), weights)


def distill_students(
    teacher: Network,
    students: Mapping[str, Student],
    dataset: Dataset,
    hard_unit_ids: Sequence[int],
    loader: BatchLoader,
    budget: Budget,
    *,
    seed: int = 0,
    are_trained: bool = False,
    after_step: Callable[[float], None] | None = None,
) -> int:
    """Train `students` together, and return the example count.

    `hard_unit_ids` are the units that `teacher` scores highest. Pass `are_trained` if the students are not new.
    """

    def draw_examples(worker_index: int, _worker_count: int) -> Iterator[Example]:
        sampler = Sampler(dataset, seed * SEED_STRIDE + 5000 + worker_index)
        factories = sampler.list_fine_tuning_epoch()
        while True:
            draw = sampler.random.random()
            if draw < 0.12 and factories:
                yield sampler.random.choice(factories)()
            elif draw < 0.27:
                yield sampler.draw_unchanged(hard_unit_ids)
            else:
                yield sampler.draw_weak(mask_rate=0.08, require_evidence=draw > 0.38)

    networks = {name: student.network for name, student in students.items()}
    width, device = teacher.config.width, loader.device
    projections = {name: nn.Linear(network.config.width, width, device=device) for name, network in networks.items()}
    compute_hidden_loss = torch.compile(_compute_hidden_loss, dynamic=False, disable=device.type != "cuda")

    def compute_losses(batch: Batch) -> Losses:
        logit_weights, positions, losses = compute_logit_weights(batch), batch.word_positions, {}
        is_description = batch.segments == DESCRIPTION_SEGMENT
        hidden_weights = (batch.sequence_ids > 0) * 0.2 + is_description + 2.0 * find_markers(batch)
        with torch.no_grad():
            teacher_hidden, teacher_logits = run_network(teacher, batch)
            teacher_words = predict_words(teacher, teacher_hidden, positions).softmax(-1)
            teacher_hidden = _standardize_dimensions(teacher_hidden)
        for name, network in networks.items():
            hidden, logits = run_network(network, batch)
            logit_loss = sum_soft_cross_entropy(logits, teacher_logits, logit_weights)
            word_loss = F.cross_entropy(predict_words(network, hidden, positions), teacher_words, reduction="sum")
            losses[f"{name}.logits"] = logit_loss / batch.sequence_count
            losses[f"{name}.hidden"] = 2 * compute_hidden_loss(
                projections[name], hidden, teacher_hidden, hidden_weights
            )
            losses[f"{name}.word"] = 0.1 * word_loss / batch.sequence_count
        return losses

    batches = loader.load_batches(draw_examples)
    if are_trained:
        first_batch = next(batches)
        batches = chain([first_batch], batches)
        for name, network in networks.items():
            _fit_projection(projections[name], network, teacher, first_batch)
    groups = [
        ParameterGroup([*network.parameters(), *projections[name].parameters()], learning_rate)
        for name, (network, learning_rate) in students.items()
    ]
    narrow_networks = [network for network in networks.values() if network.config.width < width]
    matrices = {weight for network in narrow_networks for weight in network.blocks.parameters() if weight.dim() == 2}
    schedule = Schedule(budget, 0.4)
    return minimize_losses(groups, batches, compute_losses, schedule, muon_parameters=matrices, after_step=after_step)


def _standardize_dimensions(hidden: Tensor) -> Tensor:
    """Scale each dimension of `hidden` to unit variance, since a few of ModernBERT's are outliers."""
    sample = hidden.flatten(0, 1)[::7]
    return (hidden - sample.mean(0)) / sample.std(0)


def _compute_hidden_loss(projection: nn.Linear, hidden: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    with use_mixed_precision(hidden.device):
        projected: Tensor = projection(hidden)
    return ((projected.float() - target).square().mean(-1) * weights).sum() / weights.sum()


@torch.no_grad()
def _fit_projection(projection: nn.Linear, student: Network, teacher: Network, batch: Batch) -> None:
    """Fit `projection` by ridge regression on `batch`. The gradients of a random one would damage `student`."""
    is_token = batch.sequence_ids > 0
    inputs = F.pad(run_network(student, batch)[0][is_token].double(), (0, 1), value=1.0)
    targets = _standardize_dimensions(run_network(teacher, batch)[0])[is_token].double()
    penalty = 1e-3 * len(inputs) * torch.eye(inputs.shape[1], device=inputs.device)
    solution = torch.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ targets)
    projection.weight.copy_(solution[:-1].T)
    projection.bias.copy_(solution[-1])
