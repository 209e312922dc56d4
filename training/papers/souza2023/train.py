"""Trains one of the thesis's networks on four fifths of its examples, and validates it on the other fifth."""

import copy
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ...evaluation.metrics import Mask
from ..cross_validation import Indices
from ..trainer import TrainerConfig, create_shuffled_batches, get_constant_rate, train_network
from .hyperparameters import Hyperparameters
from .model_factory import BatchBuilder
from .networks import Bow

VALIDATION_FRACTION = 0.2
_PATIENCE = 10
_PREDICTION_BATCH_SIZE = 100


class TrainingTask(NamedTuple):
    """Examples, split into a training part and a validation part, which selects the epoch and the trial."""

    build_batch: BatchBuilder
    labels: Mask
    train_indices: Indices
    validation_indices: Indices
    seed: int
    device: torch.device


class TrainedNetwork(NamedTuple):
    """A trained network, and its validation metrics."""

    network: nn.Module
    settings: Hyperparameters
    epochs: int
    accuracy: float
    loss: float

    @property
    def objective(self) -> tuple[float, float]:
        """The value that the search maximizes. The loss breaks ties, which are common on few examples."""
        return self.accuracy, -self.loss


def select_best(candidates: Iterable[TrainedNetwork]) -> TrainedNetwork:
    """Return the best of `candidates`."""
    return max(candidates, key=lambda trained: trained.objective)


def train_best_epoch(network: nn.Module, settings: Hyperparameters, task: TrainingTask) -> TrainedNetwork:
    """Train `network` on `task`, and return its state after the epoch with the best validation objective."""
    torch.manual_seed(task.seed)
    targets, optimizers = torch.from_numpy(task.labels).float(), _create_optimizers(network.to(task.device))

    def compute_loss(indices: Indices) -> Tensor:
        logits = network(*(inputs.to(task.device) for inputs in task.build_batch(indices)))
        return binary_cross_entropy_with_logits(logits.float(), targets[indices].to(task.device))

    best = None
    for epoch in range(1, settings.epochs + 1):
        trainer_config = TrainerConfig(
            f"Epoch {epoch}",
            settings.learning_rate,
            settings.batch_size,
            task.seed,
            task.device,
            get_constant_rate,
            max_gradient_norm=None,
        )
        train_network(
            network,
            create_shuffled_batches(task.train_indices, settings.batch_size, 1, task.seed + epoch),
            compute_loss,
            optimizers,
            trainer_config,
        )
        logits = predict_logits(network, task.build_batch, task.validation_indices, task.device)
        loss = binary_cross_entropy_with_logits(torch.from_numpy(logits), targets[task.validation_indices])
        trained = TrainedNetwork(
            network, settings, epoch, float(np.mean((logits > 0) == task.labels[task.validation_indices])), float(loss)
        )
        if best is None or trained.objective > best.objective:
            best = trained if epoch == settings.epochs else trained._replace(network=copy.deepcopy(network))
        elif epoch - best.epochs >= _PATIENCE:
            break
    assert best, "every configuration has an epoch"
    return best


@torch.no_grad()
def predict_logits(
    network: nn.Module, build_batch: BatchBuilder, indices: Indices, device: torch.device
) -> NDArray[np.float32]:
    """Return the logit of inconsistency for each of `indices`."""
    network.to(device).eval()
    batches = (
        indices[start : start + _PREDICTION_BATCH_SIZE] for start in range(0, len(indices), _PREDICTION_BATCH_SIZE)
    )
    logits = torch.cat([network(*(inputs.to(device) for inputs in build_batch(batch))) for batch in batches])
    network.cpu()
    return logits.cpu().numpy()


def _create_optimizers(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Return Adam optimizers for `network`. The large embedding table of `Bow` gets sparse updates."""
    if isinstance(network, Bow):
        sparse = torch.optim.SparseAdam([network.embeddings])
        return [sparse, torch.optim.Adam(network.classifier.parameters(), fused=True)]
    return [torch.optim.Adam(network.parameters(), fused=True)]
