"""Checks an editor's buffer as `tcid check --stdin-filename` does. This is the server's only use of the checker."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..config.settings import BASELINE_NAME, CONFIG_NAME
from ..core.records import Finding, JudgeUsage, Pair
from ..errors import SkippedFile
from ..judge.cache import open_user_cache
from ..judge.request_queue import Answers, JudgeRequestQueue, request_answers
from ..judge.settings import read_judge_settings
from ..project.collector import collect_files
from ..project.options import build_options
from ..project.project import Project
from ..project.targets import TargetFile
from ..scoring.base import Scorer
from .settings import EditorSettings

type ConfigStamp = Mapping[Path, tuple[int, int, int]]
type ScorerProvider = Callable[[Path | None], Scorer]
"""Returns the scorer of a model directory, or of the shipped model for None."""


@dataclass(frozen=True, slots=True)
class Analysis:
    """The result of checking one version of a buffer."""

    project: Project
    file: TargetFile
    source: bytes
    findings: Mapping[Finding, Pair] = field(default_factory=dict)
    """Each finding that the baseline does not hide, with its pair."""
    skip_reason: str | None = None
    """Why the buffer, or a part of it, was not checked."""


def read_config_stamp(path: Path) -> ConfigStamp:
    """Return the inode, size and change time of each settings or baseline file that could apply to `path`."""
    stamp = {}
    for directory in Path(os.path.realpath(path)).parents:
        for config_path in (directory / CONFIG_NAME, directory / BASELINE_NAME):
            with suppress(OSError):
                status = config_path.stat()
                stamp[config_path] = status.st_ino, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)
    return stamp


def load_file(path: Path, settings: EditorSettings, get_scorer: ScorerProvider) -> tuple[Project, TargetFile]:
    """Read the project settings and the baseline of `path`, which need not exist. Raises `TcidError`."""
    options = build_options(enable=settings.enabled_rules, baseline=settings.use_baseline)
    project = Project(path, options, b"", scorer=get_scorer(settings.model_directory))
    (file,) = collect_files(project)
    return project, file


def analyze_source(
    project: Project, file: TargetFile, source: bytes, answers: Answers | None, judge_queue: JudgeRequestQueue | None
) -> Analysis:
    """Check `source` as the content of `file`, and add its questions for the judge to `judge_queue`.

    The whole file is checked, so that the findings equal those of `tcid check`. Reusing the scores of unchanged pairs
    is the scorer's job, since only it knows what a score depends on.
    """
    file = replace(file, source=source, answers=answers)
    try:
        result = project.create_checker(file).analyze_file(file.display_path, file.read_source(), None, judge_queue)
    except SkippedFile as reason:
        return Analysis(project, file, source, skip_reason=str(reason))
    report = result.build_report()
    pairs = {finding: result.pairs[index] for index, finding in result.findings.items()}
    skip_reason = next((skipped.reason for skipped in report.skipped), None)
    return Analysis(project, file, source, {finding: pairs[finding] for finding in report.findings}, skip_reason)


def query_judge(judge_queue: JudgeRequestQueue) -> tuple[Answers | None, JudgeUsage | None]:
    """Send `judge_queue` to the judge that the environment names, if any. Return its answers, if any, and its usage."""
    if not (settings := read_judge_settings(os.environ)):
        return None, None
    with open_user_cache() as cache:
        (answers,), usage = request_answers([judge_queue], settings, cache)
    return answers or None, usage
