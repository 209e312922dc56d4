"""The packed data set: tokenized units with their splits, labels, rewrites and replacement tables.

Its files hold only built-in types, so that another Python version can read them.
"""

import hashlib
import io
import lzma
import pickle
import sys
from array import array
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcid.scoring.encoding import INDEX_MASK, TokenizedUnit

from ...common.artifacts import require_artifact, write_atomically

TRAIN, VALIDATION = range(2)
DATASET_DIRECTORY_NAME = "dataset"
INDEX_NAME = "index.xz"
_SHARD_COUNT = 8

PackedUnit = tuple[str, bytes, tuple[str, ...], tuple[bytes, ...], bytes, bytes]
"""A `TokenizedUnit` with each list of tokens as 16-bit integers."""
Phrase = tuple[int, ...]
"""Consecutive vocabulary indices."""
ReplacementTable = dict[Phrase, tuple[list[Phrase], list[float]]]
"""The replacements of each phrase, with their weights."""


class Tables(NamedTuple):
    """What the corruption of descriptions needs."""

    vocabulary: list[str]
    stems: list[int]
    confusions: ReplacementTable
    """From siblings whose descriptions differ as their code does."""
    antonyms: ReplacementTable
    """From word lists, maintainers' fixes and model-written mistakes."""
    synonyms: ReplacementTable
    """From model-written true rewordings."""


class LabelRow(NamedTuple):
    """The label of one description."""

    unit_id: int
    description_index: int
    label: str
    sampling: str
    wrong_stems: tuple[int, ...]


class RewriteRow(NamedTuple):
    """A wrong and a true variant of one description."""

    unit_id: int
    description_index: int
    wrong_tokens: list[int]
    true_tokens: list[int]


def pack_unit(unit: TokenizedUnit) -> PackedUnit:
    """Return `unit` in its compact form."""
    parts = (unit.context, unit.code, unit.setup, *unit.descriptions)
    context, code, setup, *descriptions = (array("H", tokens).tobytes() for tokens in parts)
    return sys.intern(unit.type_id), context, tuple(map(sys.intern, unit.kinds)), tuple(descriptions), code, setup


def unpack_tokens(data: bytes) -> list[int]:
    """Return the tokens of one part of a `PackedUnit`."""
    return array("H", data).tolist()


class Dataset:
    """Units in file order. A description's id is its index among all descriptions of all units."""

    def __init__(self, units: Sequence[PackedUnit], index: Mapping[str, Any]) -> None:
        self.units = units
        self.file_ids, self.splits = array("i", index["files"]), array("i", index["splits"])
        self.weak_ids = array("i", index["weak"])
        """The units that weak supervision presumes to be consistent."""
        self.labels = [LabelRow(*row) for row in index["labels"]]
        self.rewrites = [RewriteRow(*row) for row in index["rewrites"]]
        self.tables = Tables(*index["tables"])
        self.description_offsets = np.cumsum([0, *(len(unit[2]) for unit in units)])
        """The id of each unit's first description, and last the description count."""

    @cached_property
    def bigrams(self) -> memoryview:
        """Nonzero at `first << SHAPE_SHIFT | second` where a description has these vocabulary indices in a row."""
        text = b"\0\0".join(tokens for unit_id in self.weak_ids for tokens in self.units[unit_id][3])
        indices = np.frombuffer(text, np.uint16) & INDEX_MASK
        bigrams = np.zeros((INDEX_MASK + 1, INDEX_MASK + 1), np.uint8)
        bigrams[indices[:-1], indices[1:]] = 1
        return bigrams.reshape(-1).data

    def get_unit(self, unit_id: int) -> TokenizedUnit:
        """Return a new copy of the unit `unit_id`."""
        type_id, context, kinds, descriptions, code, setup = self.units[unit_id]
        return TokenizedUnit(
            type_id,
            unpack_tokens(context),
            list(kinds),
            [unpack_tokens(tokens) for tokens in descriptions],
            unpack_tokens(code),
            unpack_tokens(setup),
        )

    def get_sibling(self, unit_id: int, offset: int) -> TokenizedUnit | None:
        """Return the unit `offset` positions from `unit_id`, if that is another unit of the same file."""
        other_id = unit_id + offset
        is_sibling = offset and 0 <= other_id < len(self.units) and self.file_ids[other_id] == self.file_ids[unit_id]
        return self.get_unit(other_id) if is_sibling else None


def write_dataset(directory: Path, units: Sequence[PackedUnit], index: Mapping[str, Any]) -> None:
    """Write the arguments of `Dataset` to `directory`."""
    shard_size = -(-len(units) // _SHARD_COUNT)

    def write_file(name: str, value: object) -> None:
        pickler = pickle.Pickler(buffer := io.BytesIO(), 4)
        pickler.fast = True  # no memo, so that equal values give equal bytes, and `compute_units_hash` is stable
        pickler.dump(value)
        write_atomically(directory / name, lzma.compress(buffer.getvalue(), preset=2))

    names = [f"units-{number}.xz" for number in range(_SHARD_COUNT)]
    shards = [units[number * shard_size : (number + 1) * shard_size] for number in range(_SHARD_COUNT)]
    (directory / INDEX_NAME).unlink(missing_ok=True)  # an interrupted write must not pair it with other units
    with ThreadPoolExecutor() as pool:
        list(pool.map(write_file, names, shards))
    write_file(INDEX_NAME, dict(index))


def read_dataset(directory: Path) -> Dataset:
    """Return the data set in `directory`."""

    def read_file(path: Path) -> Any:
        return pickle.loads(lzma.decompress(path.read_bytes()))

    index = read_file(require_artifact(directory / INDEX_NAME, "weak"))
    with ThreadPoolExecutor() as pool:
        return Dataset([unit for shard in pool.map(read_file, _list_shards(directory)) for unit in shard], index)


def compute_units_hash(directory: Path) -> str:
    """Return a hash of the units in `directory`, which determine the description ids."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _list_shards(directory))).hexdigest()


def _list_shards(directory: Path) -> Iterable[Path]:
    return sorted(directory.glob("units-*.xz"))
