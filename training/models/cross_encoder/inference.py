"""Runs networks on batches, and scores a data set."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...common.device import use_mixed_precision
from .batches import Batch, BatchLoader
from .dataset import Dataset
from .network import LABEL_OUTPUT, Network
from .sampling import iterate_scoring_examples


def prepare_network(network: Network, device: torch.device) -> Network:
    """Move `network` to `device` and, on a GPU, compile its layers."""
    network.to(device)
    if device.type == "cuda":
        torch._dynamo.config.recompile_limit = 64
        torch._dynamo.config.suppress_errors = True  # a failed compilation falls back to eager mode
        for block in network.blocks:
            block.compile(dynamic=False)
    return network


def run_network(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """Return the hidden states and the classifier's logits for `batch`."""
    with use_mixed_precision(batch.tokens.device):
        hidden = network(batch.tokens, batch.segments, batch.sequence_ids)
        return hidden, network.classifier(hidden).float()


def predict_words(network: Network, hidden: Tensor, positions: Tensor) -> Tensor:
    """Return the vocabulary logits at the flat `positions` of `hidden`."""
    with use_mixed_precision(hidden.device):
        return network.predict_words(hidden.flatten(0, 1)[positions]).float()


@torch.no_grad()
def score_units(
    networks: Sequence[Network], dataset: Dataset, unit_ids: Sequence[int], loader: BatchLoader
) -> NDArray[np.float16]:
    """Return the label logits by (network, description id). Descriptions outside `unit_ids` have NaN."""
    description_count = int(dataset.description_offsets[-1])
    logits = torch.full((len(networks), description_count + 1), torch.nan, device=loader.device)
    for batch in loader.load_batches(lambda index, count: iterate_scoring_examples(dataset, unit_ids[index::count])):
        for row, network in zip(logits, networks, strict=True):  # `IGNORE` indexes the spare last column
            row[batch.description_id.flatten()] = run_network(network, batch)[1][..., LABEL_OUTPUT].flatten()
    return logits[:, :-1].cpu().numpy().astype(np.float16)


def select_top_units(dataset: Dataset, logits: NDArray[np.float16], unit_ids: Sequence[int], count: int) -> list[int]:
    """Return the `count` of `unit_ids` whose descriptions have the highest `logits`."""
    maxima = np.maximum.reduceat(np.nan_to_num(logits.astype(np.float32), nan=-99), dataset.description_offsets[:-1])
    candidates = np.array(unit_ids, dtype=int)
    return list(candidates[np.argsort(-maxima[candidates], kind="stable")[:count]].tolist())
