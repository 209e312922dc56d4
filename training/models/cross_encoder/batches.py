"""Packs examples into batches of one shape, in worker processes where a GPU consumes them."""

import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from tcid.scoring.encoding import MAX_TOKENS

from .sampling import TARGET_NAMES, Example

IGNORE = -1
_BUFFER_SIZE = 48

ExampleSource = Callable[[int, int], Iterable[Example]]
"""Returns the examples of one worker, given its index and the worker count."""


class Batch(NamedTuple):
    """(row, position) tensors. Padding has sequence id 0, and a position without a target has `IGNORE`."""

    tokens: Tensor
    segments: Tensor
    sequence_ids: Tensor
    weak: Tensor
    label: Tensor
    token: Tensor
    word: Tensor
    description_id: Tensor
    word_positions: Tensor
    """The flat positions that have a `word` target."""
    sequence_count: int


def pack_batches(examples: Iterable[Example], row_count: int) -> Iterator[Batch]:
    """Yield batches of `row_count` rows of `MAX_TOKENS`, filled best-fit with several sequences to a row."""
    remaining, buffer, shape = iter(examples), list[Example](), (row_count, MAX_TOKENS)
    while True:
        arrays = {name: np.zeros(shape, np.int32) for name in ("tokens", "segments", "sequence_ids")}
        arrays |= {name: np.full(shape, IGNORE, np.int32) for name in TARGET_NAMES}
        for row in range(row_count):
            start = 0
            for sequence_id in count(1):
                buffer += islice(remaining, _BUFFER_SIZE - len(buffer))
                fitting = [example for example in buffer if len(example.tokens) <= MAX_TOKENS - start]
                if not fitting:
                    break
                example = max(fitting, key=lambda example: len(example.tokens)) if start else fitting[0]
                buffer.remove(example)
                end = start + len(example.tokens)
                arrays["tokens"][row, start:end], arrays["segments"][row, start:end] = example.tokens, example.segments
                arrays["sequence_ids"][row, start:end] = sequence_id
                for name, targets in example.targets.items():
                    if targets:
                        arrays[name][row, [start + position for position in targets]] = list(targets.values())
                start = end
        if not (sequence_count := int(arrays["sequence_ids"].max(1).sum())):
            return
        yield Batch(
            **{name: torch.from_numpy(values) for name, values in arrays.items()},
            word_positions=torch.from_numpy(np.flatnonzero(arrays["word"] != IGNORE)),
            sequence_count=sequence_count,
        )


class _BatchStream(IterableDataset[Batch]):
    def __init__(self, source: ExampleSource, row_count: int) -> None:
        self.source, self.row_count = source, row_count

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        return pack_batches(self.source(worker.id, worker.num_workers) if worker else self.source(0, 1), self.row_count)


@dataclass(frozen=True)
class BatchLoader:
    """Delivers batches of `row_count` rows on `device`. With no workers, the calling process packs them."""

    device: torch.device
    row_count: int
    worker_count: int = 0

    def load_batches(self, source: ExampleSource) -> Iterator[Batch]:
        """Yield the examples of `source` in batches."""
        loader = DataLoader(
            _BatchStream(source, self.row_count),
            batch_size=None,
            num_workers=self.worker_count,
            pin_memory=self.device.type == "cuda",
            multiprocessing_context="fork" if self.worker_count else None,  # workers share the data set's pages
        )
        for *tensors, sequence_count in loader:
            yield Batch._make(
                [*(tensor.to(self.device, non_blocking=True).long() for tensor in tensors), sequence_count]
            )


def create_loader(device: torch.device, job_count: int) -> BatchLoader:
    """Return the loader that suits `device`, using up to `job_count` processes."""
    if device.type != "cuda":
        return BatchLoader(device, row_count=8)
    can_fork = "fork" in multiprocessing.get_all_start_methods()
    return BatchLoader(device, row_count=160, worker_count=min(12, job_count) if can_fork else 0)
