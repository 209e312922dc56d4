"""The handler of each `tcid` command. Each imports its own dependencies, to keep start-up short."""

import json
import os
import sys
from argparse import Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.formatting import describe_judge_usage, dump_json, format_count, format_log_line
from ..core.records import JudgeUsage, Skipped
from ..errors import TcidError
from ..project.options import CheckOptions, build_options
from ..reporters import WRITERS, describe_skipped, write_diff
from . import exit_codes

if TYPE_CHECKING:
    from ..project.project import Project
    from ..project.runner import Runner


def _run_check(arguments: Namespace) -> int:
    _reject_conflicting_options(arguments)
    paths, source = _read_input(arguments)
    options = _build_check_options(arguments)
    if arguments.pre_commit and options.base_ref is None:
        from .pre_commit import select_base

        options = replace(options, base_ref=select_base(paths))
    if arguments.update_baseline:
        options = replace(options, baseline_mode="merge")
    if arguments.interactive:
        from ..interactive.terminal import require_terminal

        require_terminal()

    from ..project.project import Project

    project = Project(paths, options, source)
    runner = _create_runner(project, use_judge=arguments.judge, show_progress=True)
    if arguments.update_baseline:
        return _update_baselines(runner)
    if arguments.interactive:
        from ..interactive.session import run_session

        report = runner.check_files()
        report = run_session(report, project, runner.files)
        return _get_exit_code(bool(report.findings), report.judge)
    if arguments.diff:
        write_diff(result := runner.fix_files(write=False, unsafe_fixes=arguments.unsafe_fixes))
        return _get_exit_code(bool(result.initial_findings), result.report.judge)
    fix_result = runner.fix_files(write=True, unsafe_fixes=arguments.unsafe_fixes) if arguments.fix else None
    report = fix_result.report if fix_result else runner.check_files()
    if arguments.statistics:
        from ..reporters.statistics import write_statistics

        write_statistics(report, fix_result, arguments.format)
    else:
        WRITERS[arguments.format](report, fix_result)
    return _get_exit_code(bool(report.findings), report.judge)


def _build_check_options(arguments: Namespace) -> CheckOptions:
    return build_options(
        base=arguments.base,
        enable=arguments.enable,
        sensitivity=arguments.sensitivity,
        model=arguments.model,
        cache=arguments.cache,
        baseline=arguments.baseline,
    )


def _create_runner(project: Project, *, use_judge: bool, show_progress: bool) -> Runner:
    from ..project.runner import Runner

    return Runner(project, use_judge=use_judge, max_processes=os.process_cpu_count() or 1, show_progress=show_progress)


def _get_exit_code(has_findings: bool, judge_usage: JudgeUsage | None) -> int:
    """Return the exit code of a check whose report is printed. Raises `TcidError` if `judge_usage` shows a failure."""
    if judge_usage and judge_usage.has_failed:
        sys.stdout.flush()
        cause = judge_usage.problem or "TCID_JUDGE_MAX_TOKENS is exhausted"
        raise TcidError(f"the check is incomplete: {cause}. To check without the judge, pass --no-judge")
    return exit_codes.FINDINGS if has_findings else exit_codes.CLEAN


def _reject_conflicting_options(arguments: Namespace) -> None:
    format_name, update_baseline, statistics = arguments.format, arguments.update_baseline, arguments.statistics
    is_text, uses_stdin = format_name == "text", arguments.stdin_filename is not None or "-" in arguments.paths
    for is_conflict, message in (
        (arguments.diff and not is_text, f"--diff prints a patch, so it cannot be used with --format {format_name}"),
        (arguments.unsafe_fixes and not (arguments.fix or arguments.diff), "--unsafe-fixes requires --fix or --diff"),
        (arguments.fix and uses_stdin, "--fix cannot write to standard input; --diff prints its edits"),
        (update_baseline and uses_stdin, "--update-baseline records files on disk, not standard input"),
        (update_baseline and not is_text, "--update-baseline prints no report, so it cannot be used with --format"),
        (update_baseline and not arguments.baseline, "--update-baseline cannot be used with --no-baseline"),
        (statistics and format_name not in ("text", "json"), "--statistics requires --format text or json"),
        (arguments.interactive and uses_stdin, "--interactive reads its answers from standard input; pass file paths"),
        (arguments.interactive and not is_text, f"--interactive cannot be used with --format {format_name}"),
        (statistics and arguments.interactive, "--statistics cannot be used with --interactive"),
        (statistics and arguments.diff, "--statistics cannot be used with --diff"),
        (statistics and update_baseline, "--statistics cannot be used with --update-baseline"),
    ):
        if is_conflict:
            raise TcidError(message)


def _read_input(arguments: Namespace) -> tuple[list[str], bytes | None]:
    """Return the paths in `arguments` and, with `--stdin-filename`, the content of standard input."""
    if arguments.stdin_filename is None:
        if "-" in arguments.paths:
            raise TcidError("standard input needs --stdin-filename PATH, which selects its language and settings")
        return arguments.paths or ["."], None
    if arguments.paths not in ([], ["-"]):
        raise TcidError("--stdin-filename checks only standard input; pass no other path")
    if sys.stdin is None:
        raise TcidError("cannot read standard input: it is closed")

    from ..languages.source_filter import MAX_FILE_BYTES

    return [arguments.stdin_filename], sys.stdin.buffer.read(MAX_FILE_BYTES + 1)


def _update_baselines(runner: Runner) -> int:
    update = runner.update_baselines()
    for skipped in update.skipped:
        print(describe_skipped(skipped))
    if update.judge:
        print(describe_judge_usage(update.judge))
    for path, entries, added, dropped in update.written:
        print(format_log_line(f"{path} holds {format_count(entries, 'finding')}: {added:,} added, {dropped:,} dropped"))
    if not update.written:
        print("No file was checked, so no baseline was written.")
    return _get_exit_code(False, update.judge)


def _run_explain(arguments: Namespace) -> int:
    from ..reporters.text import format_finding, open_console, print_lines
    from .explain import explain_line

    path, line = arguments.location
    explanations = explain_line(path, line, _build_check_options(arguments), use_judge=arguments.judge)
    console = open_console()
    for index, explanation in enumerate(explanations):
        separator = "\n" if index else ""
        console.out(separator + format_log_line(explanation.heading), style="bold", highlight=False)
        console.out(*(f"  {format_log_line(note)}" for note in explanation.notes), sep="\n", highlight=False)
        if explanation.finding:
            console.print()
            print_lines(console, format_finding(explanation.finding))
    return exit_codes.CLEAN


def _run_pairs(arguments: Namespace) -> int:
    paths, source = _read_input(arguments)

    from ..project.project import Project

    project = Project(paths, build_options(model=arguments.model, cache=arguments.cache, baseline=False), source)
    for item in _create_runner(project, use_judge=False, show_progress=False).score_pairs():
        if isinstance(item, Skipped):
            print(describe_skipped(item), file=sys.stderr)
        else:
            row = {"path": item.path, "line": item.line, "kind": item.kind, "text": item.text, "score": item.score}
            print(dump_json(row))
    return exit_codes.CLEAN


def _run_schema(_: Namespace) -> int:
    from ..config.json_schema import build_config_schema

    print(json.dumps(build_config_schema(), indent=2))
    return exit_codes.CLEAN


def _run_server(_: Namespace) -> int:
    from ..server.protocol import run_server

    run_server()


COMMANDS = {
    "check": _run_check,
    "explain": _run_explain,
    "pairs": _run_pairs,
    "schema": _run_schema,
    "server": _run_server,
}
