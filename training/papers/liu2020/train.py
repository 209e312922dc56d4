"""Trains and runs a text classifier with one logit."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...evaluation.metrics import Mask
from ..cross_validation import Indices
from ..trainer import TrainerConfig, create_shuffled_batches, train_network

Probabilities = NDArray[np.float64]
"""For each text, the probability that it is flagged."""


def fit_classifier(
    network: nn.Module,
    texts: list[Tensor],
    labels: Mask,
    trainer_config: TrainerConfig,
    epoch_count: int,
    weight_decay: float = 0.0,
) -> None:
    """Fit `network` to `labels` with AdamW. `weight_decay` applies only to weight matrices."""
    device = trainer_config.device
    parameters = list(network.to(device).parameters())
    groups = [
        {"params": [parameter for parameter in parameters if parameter.ndim > 1], "weight_decay": weight_decay},
        {"params": [parameter for parameter in parameters if parameter.ndim == 1], "weight_decay": 0.0},
    ]

    def compute_loss(batch: Indices) -> Tensor:
        logits = network([texts[index].to(device) for index in batch])
        targets = torch.tensor(labels[batch], dtype=torch.float32, device=device)
        return nn.functional.binary_cross_entropy_with_logits(logits, targets)

    batches = create_shuffled_batches(
        np.arange(len(texts)), trainer_config.batch_size, epoch_count, trainer_config.seed
    )
    train_network(network, batches, compute_loss, [torch.optim.AdamW(groups, fused=True)], trainer_config)


@torch.no_grad()
def predict_probabilities(network: nn.Module, texts: list[Tensor], batch_size: int) -> Probabilities:
    """Return the probabilities that `network` gives `texts`."""
    logits = torch.cat([network(texts[start : start + batch_size]) for start in range(0, len(texts), batch_size)])
    return logits.double().sigmoid().numpy()
