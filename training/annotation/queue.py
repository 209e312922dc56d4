"""Writes annotation queues: label files whose rows have the text and code to judge, no label yet, and no score."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from tcid.core.lines import decode
from tcid.core.records import Pair
from tcid.errors import TcidError
from tcid.languages.source_filter import read_pairs

from ..common.jsonl import Row, write_rows
from ..common.run_config import RunConfig
from ..corpus.repositories import Repository
from ..datasets.labels import HEADER, PairLocation, parse_location

# One convention of one file or project would otherwise fill the queue.
_MAX_PAIRS_PER_FILE = 4
MAX_PER_REPOSITORY = 100


def limit_per_source(locations: Iterable[PairLocation], max_per_repository: int) -> Iterator[PairLocation]:
    """Yield the first few `locations` of each file, and at most `max_per_repository` of each repository."""
    counts: Counter[object] = Counter()
    for location in locations:
        if counts[location.repo] < max_per_repository and counts[location.repo, location.path] < _MAX_PAIRS_PER_FILE:
            counts.update((location.repo, (location.repo, location.path)))
            yield location


def build_rows(
    config: RunConfig, repositories: Iterable[Repository], locations: Iterable[PairLocation], sampling: str
) -> Iterator[Row]:
    """Yield the row of each of `locations`, in an order that does not reveal their ranks."""
    by_name = {repository.name: repository for repository in repositories}
    for name, group in groupby(sorted(locations), key=lambda location: location.repo):
        for location, pair, source in read_pairs_at(config, by_name[name], list(group)):
            yield build_row(location, pair, source, sampling)


def read_pairs_at(
    config: RunConfig, repository: Repository, locations: Sequence[PairLocation]
) -> Iterator[tuple[PairLocation, Pair, bytes]]:
    """Yield each of `locations` that has a pair, with the first pair there and its source."""
    blobs = repository.read_blobs(config.clones_directory, [(location.commit, location.path) for location in locations])
    for location, source in zip(locations, (blob or b"" for blob in blobs), strict=True):
        pairs = read_pairs(location.path, source)
        if pair := next((pair for pair in pairs if (pair.line, pair.kind) == (location.line, location.kind)), None):
            yield location, pair, source


def build_row(location: PairLocation, pair: Pair, source: bytes, sampling: str) -> Row:
    """Return the queue row of `pair`, which was selected by the strategy `sampling`."""
    hooks, tables, (code,) = (
        [decode(source[start:end]) for start, end in spans]
        for spans in (pair.regions.get("hooks", ()), pair.regions.get("table", ()), (pair.code,))
    )
    content = {"context": pair.context, "text": pair.text, "hooks": hooks, "tables": tables, "code": code}
    return location.to_row() | {"label": None, "drawn": sampling} | content


def write_queue(path: Path, rows: Iterable[Row], labelled: Container[PairLocation] = ()) -> str:
    """Write the `rows` that are not `labelled` to the new file `path`, which is a label file once it is filled in."""
    if path.exists():
        raise TcidError(f"{path} already exists and may contain labels; move or delete it first")
    unlabelled_rows = [row for row in rows if parse_location(row) not in labelled]
    write_rows(path, [HEADER, *unlabelled_rows])
    return f"{len(unlabelled_rows):,} pairs to label in {path}"
