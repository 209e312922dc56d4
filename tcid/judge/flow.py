"""The two-pass check with a judge: check each file, send the questions, then recheck the files that it flags."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from ..core.records import JudgeUsage, Report
from .cache import Cache
from .request_queue import Answers, JudgeRequestQueue, request_answers
from .settings import JudgeSettings

type CheckFunction[File] = Callable[[File, JudgeRequestQueue | None, Answers | None], Report]
"""Checks a file. The first pass gives it a queue for the file's questions, and the second gives it the answers."""
type _FirstPassResult = tuple[Report, JudgeRequestQueue]
type MapFunction[File] = Callable[[Callable[[File], _FirstPassResult], Sequence[File]], Iterable[_FirstPassResult]]


@dataclass(frozen=True, slots=True)
class JudgedFiles[File]:
    """The result of the first pass and of the judge. `files`, `initial_reports` and `answers` are parallel."""

    files: Sequence[File]
    initial_reports: Sequence[Report]
    """The reports without the judge."""
    answers: Sequence[Answers]
    usage: JudgeUsage
    check_file: CheckFunction[File]

    def build_report(self) -> Report:
        """Recheck each file that has answers, and return the report of all files."""
        report = Report(judge=self.usage)
        for file, initial_report, answers in zip(self.files, self.initial_reports, self.answers, strict=True):
            report.add(self.check_file(file, None, answers) if answers else initial_report)
        return report


def judge_files[File](
    files: Sequence[File],
    check_file: CheckFunction[File],
    settings: JudgeSettings,
    cache: Cache,
    *,
    timeout: float | None = None,
    map_files: MapFunction[File] = map,
) -> JudgedFiles[File]:
    """Run `check_file` on each of `files`, and send their questions to the judge, for at most `timeout` seconds.

    `map_files` runs the first pass in order. It may use other processes if `check_file` can be pickled.
    If it stops early, the result omits the remaining files.
    """
    results = list(map_files(partial(_run_first_pass, check_file), files))
    answers, usage = request_answers([queue for _, queue in results], settings, cache, timeout)
    return JudgedFiles(files[: len(results)], [report for report, _ in results], answers, usage, check_file)


def _run_first_pass[File](check_file: CheckFunction[File], file: File) -> _FirstPassResult:
    queue = JudgeRequestQueue()
    return check_file(file, queue, None), queue
