"""Extracts units from a repository, and stores them as text that any model can tokenize."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tcid.scoring.encoding import Description, Unit
from tcid.scoring.units import build_units

from ..common.artifacts import require_artifact
from ..common.hashing import hash_text
from ..common.jsonl import Row, read_versioned_rows, write_rows
from ..common.languages import TYPE_IDS_BY_LANGUAGE
from ..common.run_config import RunConfig
from .repositories import FileVersion, Repository
from .sources import list_sources, read_sources

SAMPLE_SIZES = {"jest": 5000, "javadoc": 3000, "junit": 900, "jsdoc": 1200}
"""The units of each type to sample from one repository, so that no large one dominates."""
_MAX_SAMPLED_FILES = 6000
_HEADER = {"format": "tcid-units", "version": 1}


class MinedUnit(NamedTuple):
    """A unit with its file."""

    commit: str
    path: str
    is_sampled: bool
    """Whether it is in the random sample of the pinned commit, and not only there because of a label."""
    unit: Unit


def sample_units(config: RunConfig, repository: Repository, sizes: Mapping[str, int] = SAMPLE_SIZES) -> list[MinedUnit]:
    """Return the units of whole files, in the order of their paths' hashes, until each type has its `sizes`."""
    versions = sorted(list_sources(config, repository), key=lambda version: hash_text(version[1]))
    mined: list[MinedUnit] = []
    counts, open_types = Counter[str](), set(TYPE_IDS_BY_LANGUAGE[repository.language])
    for version, units in _extract_files(config, repository, versions[:_MAX_SAMPLED_FILES]):
        if any(unit.type_id in open_types for unit in units):
            mined += (MinedUnit(*version, unit.type_id in open_types, unit) for unit in units)
            counts.update(unit.type_id for unit in units)
            open_types = {type_id for type_id in open_types if counts[type_id] < sizes[type_id]}
            if not open_types:
                break
    return mined


def add_files(
    config: RunConfig, repository: Repository, mined: list[MinedUnit], versions: Collection[FileVersion]
) -> list[MinedUnit]:
    """Return `mined` followed by the units of those `versions` that it lacks."""
    missing = sorted(set(versions) - {(each.commit, each.path) for each in mined})
    files = _extract_files(config, repository, missing)
    return mined + [MinedUnit(*version, False, unit) for version, units in files for unit in units]


def get_units_path(config: RunConfig, repository: Repository) -> Path:
    """Return the file of the mined units of `repository`."""
    return config.work_directory / "mine" / f"{repository.slug}.{repository.language}.jsonl.zst"


def write_units(path: Path, mined: Iterable[MinedUnit]) -> None:
    """Write `mined` to `path`, one row each. The units of a file must be consecutive."""
    write_rows(path, chain([_HEADER], map(_serialize_unit, mined)))


def read_units(path: Path) -> list[MinedUnit]:
    """Return the units in `path`."""
    return list(map(_parse_unit, read_versioned_rows(require_artifact(path, "mine"), _HEADER)[1]))


def _extract_files(
    config: RunConfig, repository: Repository, versions: Iterable[FileVersion]
) -> Iterator[tuple[FileVersion, list[Unit]]]:
    for version, source, pairs in read_sources(config, repository, versions):
        yield version, [unit for unit, _ in build_units(source, pairs)]


def _serialize_unit(mined: MinedUnit) -> Row:
    commit, path, is_sampled, unit = mined
    return {
        "commit": commit,
        "path": path,
        "sampled": is_sampled,
        "type": unit.type_id,
        "context": unit.context,
        "descriptions": [{"kind": kind, "line": line, "text": text} for kind, line, text in unit.descriptions],
        "code": unit.code,
        "setup": unit.setup,
    }


def _parse_unit(row: Row) -> MinedUnit:
    descriptions = [Description(each["kind"], each["line"], each["text"]) for each in row["descriptions"]]
    unit = Unit(row["type"], row["context"], descriptions, row["code"], row["setup"])
    return MinedUnit(row["commit"], row["path"], row["sampled"], unit)
