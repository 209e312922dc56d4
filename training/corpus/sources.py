"""Lists and parses the source files of a repository."""

from collections.abc import Collection, Iterable, Iterator
from itertools import batched

from tcid.core.records import Pair
from tcid.errors import TcidError
from tcid.languages.source_filter import is_own_source, read_pairs_or_empty
from tcid.project import git
from tcid.scoring.encoding import TYPE_IDS

from ..common.languages import get_language
from ..common.run_config import RunConfig
from .repositories import FileVersion, Repository

_FILES_PER_READ = 200


def list_sources(config: RunConfig, repository: Repository) -> list[FileVersion]:
    """Return the source files of `repository` in its language, at its pinned commit, except vendored ones."""
    return [
        (repository.commit, path)
        for path in git.list_commit_paths(repository.require_clone(config.clones_directory), repository.commit)
        if is_own_source(path) and get_language(path) == repository.language
    ]


def read_sources(
    config: RunConfig, repository: Repository, versions: Iterable[FileVersion], type_ids: Collection[str] = TYPE_IDS
) -> Iterator[tuple[FileVersion, bytes, list[Pair]]]:
    """Yield each of `versions` that has pairs of `type_ids`, with its source and those pairs."""
    for batch in batched(versions, _FILES_PER_READ, strict=False):
        for (commit, path), source in zip(batch, repository.read_blobs(config.clones_directory, batch), strict=True):
            if source is None and commit != repository.commit:
                raise TcidError(f"the clone of {repository.name} lacks {path} at {commit}; it needs its history")
            if source and (pairs := read_pairs_or_empty(path, source, type_ids)):
                yield (commit, path), source, pairs
