"""Check the files that a change on GitHub modifies, as `tcid check --base` does for a working tree."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from tcid.config.settings import Config
from tcid.config.tree import ConfigTree
from tcid.core.records import Report, Skipped
from tcid.errors import SkippedFile
from tcid.judge.cache import Cache
from tcid.judge.flow import judge_files
from tcid.judge.request_queue import Answers, JudgeRequestQueue
from tcid.judge.settings import JudgeSettings
from tcid.scoring.base import Scorer

from ..github.commit_tree import CommitTree
from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import ChangedFile, PullRequest
from .repository_config import RepositoryConfig

# A file costs two requests, and an installation's rate limit may be as low as 5,000 per hour.
MAX_FILES = 500
# Together these leave time to post the review within the job timeout.
CHECK_TIMEOUT_SECONDS = 180
JUDGE_TIMEOUT_SECONDS = 300


class Changeset(NamedTuple):
    """The difference between a commit and its merge base."""

    head: CommitTree
    load_merge_base: Callable[[], CommitTree] | None
    """Called only if there is a file to check. None if every file counts as new."""
    files: Sequence[ChangedFile]
    unlisted_file_count: int = 0
    """The number of changed files that GitHub's list omits."""


@dataclass(frozen=True, slots=True)
class ChangeResult:
    """The result of checking a change."""

    config: Config
    change: Changeset
    report: Report
    unchecked_file_count: int
    """The number of files that `MAX_FILES` or `CHECK_TIMEOUT_SECONDS` left unchecked."""
    config_tree: ConfigTree


@dataclass(frozen=True, slots=True)
class ChangeChecker:
    """Checks a change with the scorer and, optionally, a judge."""

    scorer: Scorer
    judge: JudgeSettings | None
    judge_cache: Cache
    is_unlimited: bool = False
    """Whether to ignore the file and time limits, and preload files from archives. A worker must not: jobs queue up."""
    is_private: bool = False
    """Whether the judge requires `judge.private` as consent to read the code."""

    def check_change(self, change: Changeset, repository_config: RepositoryConfig) -> ChangeResult:
        """Check the files of `change` that `repository_config` selects."""
        config, config_tree = repository_config.root, repository_config.config_tree
        baseline = repository_config.resolve_baseline(change.head)
        report = Report()
        if not (selected_files := [file for file in change.files if repository_config.should_check(file.path)]):
            return ChangeResult(config, change, report, 0, config_tree)
        merge_base = change.load_merge_base() if change.load_merge_base else None

        def check_file(
            file: ChangedFile, judge_queue: JudgeRequestQueue | None = None, answers: Answers | None = None
        ) -> Report:
            checker = repository_config.create_checker(file.path, self.scorer, baseline, answers)
            try:
                source, previous_source = change.head.read_file(file.path), _read_previous_source(merge_base, file)
                return checker.check(
                    file.path, source, previous_source, judge_queue if file.path in judged_paths else None
                )
            except SkippedFile as reason:
                return Report(skipped=[Skipped(file.path, str(reason))])

        if self.is_unlimited:
            change.head.preload_files(file.path for file in selected_files)
            if merge_base:
                merge_base.preload_files(file.old_path for file in selected_files if file.old_path)
        paths = [file.path for file in selected_files] if self.judge else []
        judged_paths = repository_config.select_judged_paths(paths, change.head, is_private=self.is_private)
        deadline = time.monotonic() + CHECK_TIMEOUT_SECONDS

        def map_within_limits[Result](
            function: Callable[[ChangedFile], Result], files: Sequence[ChangedFile]
        ) -> Iterator[Result]:
            if self.is_unlimited:
                return map(function, files)
            return map(function, takewhile(lambda _: time.monotonic() < deadline, files[:MAX_FILES]))

        if self.judge and judged_paths:
            judged_files = judge_files(
                selected_files,
                check_file,
                self.judge,
                self.judge_cache,
                timeout=JUDGE_TIMEOUT_SECONDS,
                map_files=map_within_limits,
            )
            report, checked_count = judged_files.build_report(), len(judged_files.files)
        else:
            file_reports = list(map_within_limits(check_file, selected_files))
            checked_count = len(file_reports)
            for file_report in file_reports:
                report.add(file_report)
        return ChangeResult(config, change, report, len(selected_files) - checked_count, config_tree)


def fetch_pull_changeset(client: PullRequestClient, pull: PullRequest) -> Changeset:
    """Return the changes of `pull`. The caller must verify afterwards that its head and base have not changed."""
    repository, (files, listed_count) = client.repository, client.list_changed_files()
    return Changeset(
        CommitTree(repository, pull.head_sha),
        lambda: CommitTree(repository, repository.find_merge_base(pull.base_sha, pull.head_sha)),
        files,
        max(pull.changed_file_count - listed_count, 0),
    )


def fetch_range_changeset(client: RepositoryClient, base: str, head: str) -> Changeset:
    """Return the changes of `head` since its merge base with `base`, or every file if there is no merge base."""
    if (comparison := client.list_changed_files(base, head)) is None:
        return fetch_full_changeset(client, head)
    merge_base, files, is_complete = comparison
    base_tree, head_tree = CommitTree(client, merge_base), CommitTree(client, head)
    if not is_complete:  # Comparing the trees finds the rest, but not the old path of a renamed and edited file.
        listed_paths = {file.path for file in files}
        base_shas = {entry.sha for entry in base_tree.list_all_files().values()}
        for path, entry in head_tree.list_all_files().items():
            if path not in listed_paths and entry.sha not in base_shas:
                files.append(ChangedFile(path, path, "", entry.sha))
    return Changeset(head_tree, lambda: base_tree, files)


def fetch_full_changeset(client: RepositoryClient, commit: str) -> Changeset:
    """Return `commit` as a change in which every file is new."""
    tree = CommitTree(client, commit)
    files = [ChangedFile(path, None, "", entry.sha) for path, entry in tree.list_all_files().items()]
    return Changeset(tree, None, files)


def _read_previous_source(merge_base: CommitTree | None, file: ChangedFile) -> bytes | None:
    """Return the content of `file` at `merge_base`, or None if it is new or is skipped there."""
    if merge_base and file.old_path is not None:
        with suppress(SkippedFile):
            return merge_base.read_file(file.old_path)
    return None
