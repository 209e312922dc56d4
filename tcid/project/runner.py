"""Checks, fixes or scores the files of a project, in parallel and with the judge's answers."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..core.records import JudgeUsage, Kind, Report, Skipped
from ..errors import SkippedFile, UnsafeEdit
from ..judge.cache import open_user_cache
from ..judge.flow import JudgedFiles, judge_files
from ..judge.request_queue import Answers, JudgeRequestQueue
from ..judge.settings import JudgeSettings, read_judge_settings
from ..languages import get_type_ids
from ..linter.fix_loop import FixResult, fix_file
from .atomic_write import save_changes
from .baseline_update import BaselineUpdate, FileEntries, compute_file_entries, save_baselines
from .collector import collect_files
from .filesystem import read_file_if_exists
from .parallel import map_in_parallel
from .progress import track_progress
from .project import Project
from .targets import TargetFile

_MIN_FILES_PER_PROCESS = 16  # With fewer, starting a process with the model costs more than it saves.


class ScoredPair(NamedTuple):
    """A pair and the model's score, as `tcid pairs` prints it."""

    path: str
    line: int
    kind: Kind
    text: str
    score: float


class Runner:
    """Runs an operation on every file of a project."""

    def __init__(
        self, project: Project, *, use_judge: bool = True, max_processes: int = 1, show_progress: bool = False
    ) -> None:
        """Collect the files of `project`. With `use_judge`, query the judge that the environment configures, if any."""
        self._project, self._max_processes, self._show_progress = project, max_processes, show_progress
        self.files = collect_files(project)
        """After an operation, they hold the judge's answers, so that they can be checked again without a request."""
        self._judge_settings = read_judge_settings(os.environ) if use_judge else None

    def check_files(self) -> Report:
        """Return the combined report of all files."""
        if self._judge_settings:
            return self._query_judge(self._judge_settings).build_report()
        report = Report()
        for file_report in self._map_files(_check_file):
            report.add(file_report)
        return report

    def fix_files(self, *, write: bool, unsafe_fixes: bool) -> FixResult:
        """Apply the safe suggestions, or all of them with `unsafe_fixes`. Save the changes only if `write`."""
        result = FixResult()
        result.report.judge = self.attach_judge_answers()
        for file_result in self._map_files(partial(_fix_file, unsafe_fixes=unsafe_fixes)):
            try:
                if write:
                    save_changes(file_result.changes)
            except UnsafeEdit as reason:
                result.add(file_result.reject_edits(str(reason)))
            else:
                result.add(file_result)
        return result

    def update_baselines(self) -> BaselineUpdate:
        """Record the findings of all files in their baselines."""
        judge_usage = self.attach_judge_answers()
        results = list(self._map_files(compute_file_entries))
        written = save_baselines(self._project, [result for result in results if isinstance(result, FileEntries)])
        return BaselineUpdate(written, [result for result in results if isinstance(result, Skipped)], judge_usage)

    def score_pairs(self) -> Iterator[ScoredPair | Skipped]:
        """Yield every pair with its score, and each skipped file."""
        for file_results in self._map_files(_score_file):
            yield from file_results

    def attach_judge_answers(self) -> JudgeUsage | None:
        """Add the judge's answers to `files`, and return its usage. Return None if there is no judge."""
        return self._query_judge(self._judge_settings).usage if self._judge_settings else None

    def _query_judge(self, settings: JudgeSettings) -> JudgedFiles[TargetFile]:
        """Run the first pass of the judge flow, and add the judge's answers to `files`."""
        with open_user_cache() as cache:
            judged_files = judge_files(
                self.files, partial(_check_file, self._project), settings, cache, map_files=self._map_in_parallel
            )
        self.files = [
            replace(file, answers=answers) for file, answers in zip(self.files, judged_files.answers, strict=True)
        ]
        return judged_files

    def _map_files[Result](self, function: Callable[[Project, TargetFile], Result]) -> Iterator[Result]:
        return self._map_in_parallel(partial(function, self._project), self.files)

    def _map_in_parallel[Result](
        self, function: Callable[[TargetFile], Result], files: Sequence[TargetFile]
    ) -> Iterator[Result]:
        process_count = min(self._max_processes, len(files) // _MIN_FILES_PER_PROCESS)
        results = map_in_parallel(function, files, process_count, chunk_size=4, preload=self._preload_model)
        return track_progress(results, "Checking", len(files)) if self._show_progress else results

    def _preload_model(self, files: Sequence[TargetFile]) -> None:
        self._project.get_scorer().preload(get_type_ids(file.display_path for file in files))


def _check_file(
    project: Project, file: TargetFile, queue: JudgeRequestQueue | None = None, answers: Answers | None = None
) -> Report:
    if answers is not None:
        file = replace(file, answers=answers)
    try:
        return project.create_checker(file).check(file.display_path, file.read_source(), file.previous_source, queue)
    except SkippedFile as reason:
        return Report(skipped=[Skipped(file.display_path, str(reason))])


def _fix_file(project: Project, file: TargetFile, *, unsafe_fixes: bool) -> FixResult:
    try:
        checker, source = project.create_checker(file), file.read_source()
        return fix_file(
            checker, file.display_path, source, file.previous_source, read_file_if_exists, unsafe_fixes=unsafe_fixes
        )
    except SkippedFile as reason:
        return FixResult(report=Report(skipped=[Skipped(file.display_path, str(reason))]))


def _score_file(project: Project, file: TargetFile) -> Sequence[ScoredPair | Skipped]:
    try:
        scores = project.create_checker(file).score_pairs(file.display_path, file.read_source())
    except SkippedFile as reason:
        return [Skipped(file.display_path, str(reason))]
    return [ScoredPair(file.display_path, pair.line, pair.kind, pair.text, score) for pair, score in scores]
