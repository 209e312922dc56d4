"""Stores each network's logits by description id, as `scores/NAME.npz` in the work directory."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .artifacts import require_artifact, write_atomically

TEACHER_NAME = "large"
STUDENT_NAMES = ("tiny", "small", "medium")
"""The networks of a model directory, cheapest first."""


class StoredLogits(NamedTuple):
    """One network's logits, with NaN for a description that it did not score, and the hashes of their inputs."""

    logits: NDArray[np.float16]
    units_hash: str
    weights_hash: str


def get_logits_path(work_directory: Path, name: str) -> Path:
    """Return the file of the network `name`."""
    return work_directory / "scores" / f"{name}.npz"


def write_logits(work_directory: Path, name: str, stored: StoredLogits) -> None:
    """Store the logits of the network `name`."""
    np.savez_compressed(buffer := io.BytesIO(), **stored._asdict())
    write_atomically(get_logits_path(work_directory, name), buffer.getvalue())


def read_logits(work_directory: Path, name: str) -> StoredLogits:
    """Return the logits of the network `name`."""
    with np.load(require_artifact(get_logits_path(work_directory, name), "rank")) as arrays:
        return StoredLogits(arrays["logits"], str(arrays["units_hash"]), str(arrays["weights_hash"]))
