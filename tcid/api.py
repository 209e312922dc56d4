"""The public functions of the library."""

from collections.abc import Iterable
from dataclasses import replace

from .core.records import Report
from .errors import TcidError
from .linter.fix_loop import FixResult
from .project.baseline_update import BaselineUpdate
from .project.options import StrPath, build_options
from .project.project import Project
from .project.runner import Runner


def check(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    base: str | None = None,
    enable: Iterable[str] = (),
    sensitivity: str | None = None,
    model: StrPath | None = None,
    judge: bool = True,
    cache: bool = True,
    baseline: bool = True,
    source: bytes | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> Report:
    """Check the files and directories in `paths`, each with the `.tcid.toml` files that apply to it.

    `base` limits the report to the pairs that changed between the merge base with that ref and the work tree.
    `enable` lists additional rules. `sensitivity` is `low`, `normal` or `high`, and overrides the settings files.
    `model` is a directory that `tcid-train` wrote.
    `judge` queries the judge that the environment configures, if any.
    `cache` reads and writes scores in the user's cache directory.
    `baseline` hides the findings that a baseline records, and only counts them.
    `source` replaces the content of the only path, which then need not exist.
    `jobs` is the maximum number of processes. `progress` shows a progress bar on a terminal.
    Raises `TcidError` for a missing path, or an invalid setting, baseline, ref or model.
    """
    options = build_options(
        base=base, enable=enable, sensitivity=sensitivity, model=model, cache=cache, baseline=baseline
    )
    runner = Runner(Project(paths, options, source), use_judge=judge, max_processes=jobs, show_progress=progress)
    return runner.check_files()


def fix(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    write: bool = True,
    unsafe_fixes: bool = False,
    base: str | None = None,
    enable: Iterable[str] = (),
    sensitivity: str | None = None,
    model: StrPath | None = None,
    judge: bool = True,
    cache: bool = True,
    baseline: bool = True,
    source: bytes | None = None,
    jobs: int = 1,
    progress: bool = False,
) -> FixResult:
    """Check `paths` as `check` does, and apply the safe suggestions.

    `unsafe_fixes` applies the unsafe suggestions too. If `write` is false, no file changes.
    """
    if write and source is not None:
        raise TcidError("cannot write fixes for `source`, which is not read from disk; pass write=False")
    options = build_options(
        base=base, enable=enable, sensitivity=sensitivity, model=model, cache=cache, baseline=baseline
    )
    runner = Runner(Project(paths, options, source), use_judge=judge, max_processes=jobs, show_progress=progress)
    return runner.fix_files(write=write, unsafe_fixes=unsafe_fixes)


def update_baseline(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    base: str | None = None,
    enable: Iterable[str] = (),
    sensitivity: str | None = None,
    model: StrPath | None = None,
    judge: bool = True,
    cache: bool = True,
    jobs: int = 1,
    progress: bool = False,
) -> BaselineUpdate:
    """Check `paths` as `check` does, and record the findings in their baselines. Other files keep their entries."""
    options = build_options(base=base, enable=enable, sensitivity=sensitivity, model=model, cache=cache)
    project = Project(paths, replace(options, baseline_mode="merge"))
    return Runner(project, use_judge=judge, max_processes=jobs, show_progress=progress).update_baselines()
