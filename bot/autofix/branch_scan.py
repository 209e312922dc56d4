"""Find the safe corrections of the default branch, reading only the files that changed since the last scan."""

import time
from collections.abc import Iterator, Set
from importlib.metadata import version

from tcid.config.settings import CONFIG_NAME
from tcid.languages.source_filter import MAX_FILE_BYTES
from tcid.scoring.base import Scorer

from ..errors import JobDeferred
from ..github.archives import MAX_BLOB_REQUESTS, read_archive_files
from ..github.commit_tree import CommitTree, list_files_if_exists
from ..github.connection import Connection
from ..github.repository import RepositoryClient
from ..jobs.queues import JOB_TIMEOUT_SECONDS
from ..review.markers import compute_digest, get_correction_key
from ..review.repository_config import RepositoryConfig
from ..storage.repository_store import RepositoryStore
from ..storage.serialization import ScanState

_RESERVED_RATE_LIMIT_FRACTION = 0.3
_TIME_SLICE_SECONDS = JOB_TIMEOUT_SECONDS * 0.7


def require_rate_limit_headroom(connection: Connection) -> None:
    """Raise `JobDeferred` if the remaining rate limit of `connection` is reserved for reviews."""
    rate_limit = connection.get_rate_limit()
    if rate_limit and rate_limit.remaining < _RESERVED_RATE_LIMIT_FRACTION * rate_limit.limit:
        reason = f"the remaining {rate_limit.remaining} requests of the rate limit are reserved for reviews"
        raise JobDeferred(reason, rate_limit.reset_timestamp - time.time())


def scan_tree(
    client: RepositoryClient,
    tree: CommitTree,
    repository_config: RepositoryConfig,
    scorer: Scorer,
    store: RepositoryStore,
) -> ScanState:
    """Check the files of `tree` and return the resulting state. Progress is saved in `store` even if this raises."""
    config, baseline = repository_config.root, repository_config.resolve_baseline(tree)
    previous_state = store.load_scan_state()
    nested_configs = sorted((path, entry.sha) for path, entry in tree.files.items() if path.endswith(f"/{CONFIG_NAME}"))
    root_settings = (
        config.ignore,
        sorted(config.rules),
        config.sensitivity,
        baseline.entries,
        sorted(baseline.missing_paths),
    )
    settings_digest = compute_digest(version("tcid"), scorer.identity, *root_settings, nested_configs)
    state = previous_state
    if not state or (state.settings_digest, state.commit) != (settings_digest, tree.commit):
        files = {
            path: entry
            for path, entry in tree.files.items()
            if repository_config.should_scan(path) and entry.size <= MAX_FILE_BYTES
        }
        state = ScanState(settings_digest, tree.commit, pending_paths=set(files))
        if previous_state and previous_state.settings_digest == settings_digest:
            previous_files = list_files_if_exists(client, previous_state.commit)
            unchanged_paths = {path for path, entry in previous_files.items() if files.get(path) == entry}
            state.pending_paths -= unchanged_paths - previous_state.pending_paths
            state.safe_corrections = {
                path: scores for path, scores in previous_state.safe_corrections.items() if path in unchanged_paths
            }
    deadline = time.monotonic() + _TIME_SLICE_SECONDS
    try:
        for path, source in _read_sources(client, tree, frozenset(state.pending_paths)):
            checker = repository_config.create_checker(path, scorer, baseline)
            if safe_findings := [finding for finding in checker.check(path, source).findings if finding.is_safe]:
                state.safe_corrections[path] = {get_correction_key(finding): finding.score for finding in safe_findings}
            state.pending_paths.discard(path)
            if time.monotonic() > deadline:
                raise JobDeferred(f"the scan's time slice of {_TIME_SLICE_SECONDS:.0f} s has ended", 0)
    finally:
        store.save_scan_state(state)
    return state


def _read_sources(client: RepositoryClient, tree: CommitTree, paths: Set[str]) -> Iterator[tuple[str, bytes]]:
    remaining_paths = set(paths)
    if len(remaining_paths) > MAX_BLOB_REQUESTS:
        for path, source in read_archive_files(client, tree.commit, remaining_paths):
            remaining_paths.remove(path)
            yield path, source
    for path in sorted(remaining_paths):  # An archive omits files with the `export-ignore` attribute.
        require_rate_limit_headroom(client.connection)
        yield path, tree.read_file(path)
