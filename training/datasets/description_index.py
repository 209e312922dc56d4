"""Maps the description ids of a packed data set to their locations."""

import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..common.artifacts import require_artifact
from ..common.jsonl import read_versioned_rows, write_rows
from .labels import PairLocation

_FILE_NAME = "descriptions.jsonl.zst"
_HEADER = {"format": "tcid-descriptions", "version": 1}


class DescriptionIndex(NamedTuple):
    """Each description's location and whether it is in the random sample, by id."""

    locations: Sequence[PairLocation]
    is_sampled: Sequence[bool]
    units_hash: str
    """Identifies the packed units that the ids refer to."""


def write_description_index(work_directory: Path, index: DescriptionIndex) -> None:
    """Write `index`, with one row for each file."""
    files = groupby(zip(index.locations, index.is_sampled, strict=True), key=lambda entry: entry[0][:3])
    rows = (
        {"file": file, "descriptions": [(location.line, location.kind, is_sampled) for location, is_sampled in entries]}
        for file, entries in files
    )
    write_rows(work_directory / _FILE_NAME, [_HEADER | {"units_hash": index.units_hash}, *rows])


def read_description_index(work_directory: Path) -> DescriptionIndex:
    """Return the index in `work_directory`."""
    header, rows = read_versioned_rows(require_artifact(work_directory / _FILE_NAME, "weak"), _HEADER)
    locations = [
        PairLocation._make((*row["file"], line, sys.intern(kind)))
        for row in rows
        for line, kind, _ in row["descriptions"]
    ]
    return DescriptionIndex(
        locations, [entry[2] for row in rows for entry in row["descriptions"]], header["units_hash"]
    )
