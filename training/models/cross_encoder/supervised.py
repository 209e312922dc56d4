"""Trains the teacher: pre-training on weak labels, then fine-tuning on labels and rewrites."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor

from ...common.run_config import Budget
from .batches import IGNORE, Batch, BatchLoader
from .dataset import Dataset
from .inference import predict_words, run_network
from .network import LABEL_OUTPUT, TOKEN_OUTPUT, WEAK_OUTPUT, Network
from .optimization import Losses, ParameterGroup, Schedule, minimize_losses
from .sampling import Example, Sampler

PRETRAINING_LEARNING_RATE = 1.3e-4
FINE_TUNING_LEARNING_RATE = 5e-5
SEED_STRIDE = 10_000
"""Separates the samplers' seeds of one run from those of a run with the next seed."""


def sum_cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Return the weighted sum of the binary cross-entropies of `logits` and the probabilities `targets`."""
    return (F.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none") * weights).sum()


def compute_supervised_losses(network: Network, batch: Batch) -> Losses:
    """Return the loss of each output of `network` on the targets of `batch`, per sequence."""
    hidden, logits = run_network(network, batch)
    losses = {
        name: weight * sum_cross_entropy(logits[..., output], targets.clamp_min(0), targets != IGNORE)
        for name, targets, output, weight in (
            ("weak", batch.weak, WEAK_OUTPUT, 1.0),
            ("label", batch.label, LABEL_OUTPUT, 1.5),
            ("token", batch.token, TOKEN_OUTPUT, 0.4),
        )
    }
    word_logits = predict_words(network, hidden, batch.word_positions)
    losses["word"] = 0.15 * F.cross_entropy(word_logits, batch.word.flatten()[batch.word_positions], reduction="sum")
    return {name: loss / batch.sequence_count for name, loss in losses.items()}


def pretrain_network(
    network: Network,
    draw_examples: Callable[[int], Iterator[Example]],
    loader: BatchLoader,
    schedule: Schedule,
    *,
    learning_rate: float = PRETRAINING_LEARNING_RATE,
    seed: int = 0,
    after_step: Callable[[float], None] | None = None,
) -> int:
    """Train `network` on the endless examples of `draw_examples(seed)`, and return their count."""
    body = [parameter for parameter in network.parameters() if parameter is not network.feature_embedding]
    groups = [ParameterGroup(body, learning_rate), ParameterGroup([network.feature_embedding], 5 * learning_rate)]
    batches = loader.load_batches(lambda worker_index, _: draw_examples(seed * SEED_STRIDE + worker_index))
    return minimize_losses(
        groups, batches, partial(compute_supervised_losses, network), schedule, after_step=after_step
    )


def draw_weak_examples(dataset: Dataset, seed: int) -> Iterator[Example]:
    """Yield weakly labelled examples of `dataset` without end."""
    sampler = Sampler(dataset, seed)
    while True:
        yield sampler.draw_weak()


@torch.no_grad()
def initialize_label_output(network: Network) -> None:
    """Derive the label output of `network`, which pre-training leaves untrained, from its weak output."""
    weight, bias = network.classifier[-1].parameters()
    weight[LABEL_OUTPUT], bias[LABEL_OUTPUT] = 0.6 * weight[WEAK_OUTPUT], bias[WEAK_OUTPUT] - 1.5


def fine_tune_network(
    network: Network,
    dataset: Dataset,
    loader: BatchLoader,
    budget: Budget,
    *,
    learning_rate: float = FINE_TUNING_LEARNING_RATE,
    seed: int = 0,
) -> int:
    """Train `network` on the labels and rewrites of the training split, and return the example count."""

    def draw_examples(worker_index: int, worker_count: int) -> Iterator[Example]:
        factories = Sampler(dataset, seed * SEED_STRIDE + 1000 + worker_index).list_fine_tuning_epoch()
        for epoch in count():
            Random(seed * SEED_STRIDE + epoch).shuffle(factories)  # the same order in every worker
            yield from (build() for build in factories[worker_index % len(factories) :: worker_count])

    groups = [ParameterGroup(list(network.parameters()), learning_rate)]
    compute_losses = partial(compute_supervised_losses, network)
    return minimize_losses(groups, loader.load_batches(draw_examples), compute_losses, Schedule(budget, 0.1))
