"""Writes a report as compiler-style text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ..core.formatting import describe_judge_usage, escape_unprintable
from ..core.records import Excerpt, Finding, Report
from . import truncation
from .grouping import group_findings
from .messages import describe_copies, describe_skipped, describe_totals, get_suggestion_prefix

if TYPE_CHECKING:
    from ..editing.editor import EditResult

_MAX_PART_CHARACTERS = 100


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which means findings.


def open_console() -> Console:
    """Return standard output, in colour at a terminal."""
    return _Console(soft_wrap=True)


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print each group of findings in `report` with its description, evidence and edit, in colour at a terminal."""
    console, reasons = open_console(), dict(edit_result.refused if edit_result else ())
    for finding, *copies in group_findings(report.findings):
        lines = list(format_finding(finding))
        if finding in reasons:
            lines.append(Text.assemble(("not fixed", "bold"), f": {reasons[finding]}"))
        print_lines(console, [*lines, *format_copies(copies, reasons, reasons.get(finding)), Text()])
    for finding in edit_result.made if edit_result else ():
        change = f" {finding.path}:{finding.line}: {finding.text} -> {finding.suggestion}"
        console.print(Text.assemble(("fixed", "bold green"), escape_unprintable(change)))
    print_summary(console, report, edit_result)


def print_summary(console: Console, report: Report, edit_result: EditResult | None) -> None:
    """Print the skipped files, the judge's usage and the totals of `report`."""
    for skipped in report.skipped:
        console.print(Text(describe_skipped(skipped), "dim"))
    if report.judge:
        console.print(Text(describe_judge_usage(report.judge), "yellow" if report.judge.unread else "dim"))
    console.print(Text(describe_totals(report, edit_result), "bold"))


def print_lines(console: Console, lines: Iterable[Text]) -> None:
    """Print `lines`, in colour if `console` has it."""
    if console.is_terminal and not console.no_color:
        console.print(Text("\n").join(lines))
    else:  # Layout is slow. Without colour codes between them, the parts of a line could form a CI log command.
        print("\n".join(escape_unprintable(line.plain) for line in lines))


def format_copies(
    copies: Sequence[Finding], reasons: Mapping[Finding, str], printed_reason: str | None = None
) -> Iterator[Text]:
    """Yield the location and evidence of each of `copies`, and its entry in `reasons` unless it is `printed_reason`."""
    if copies:
        yield Text.assemble(("note", "bold"), f": {describe_copies(len(copies)).lower()}")
    for finding in copies:
        code = truncation.truncate_excerpt(finding.evidence)
        code = code if len(code) <= _MAX_PART_CHARACTERS else code[:_MAX_PART_CHARACTERS] + "..."
        location = escape_unprintable(f"{finding.path}:{finding.line}")
        yield Text.assemble((" --> ", "blue"), location, (f"  {escape_unprintable(code)}", "dim"))
        if (reason := reasons.get(finding)) and reason != printed_reason:
            yield Text.assemble(("     not fixed", "bold"), f": {reason}")


def format_finding(finding: Finding, display_path: str | None = None) -> Iterator[Text]:
    """Yield the lines that show `finding`, under `display_path` if one is given."""
    claim, evidence = finding.claim, finding.evidence
    gutter_width = len(str(max(claim.line, evidence.line)))
    yield Text.assemble(
        (f"warning[{finding.rule}]", "bold yellow"), (f": {escape_unprintable(finding.message)}", "bold")
    )
    yield Text.assemble(
        (f"{'':{gutter_width}}--> ", "blue"), escape_unprintable(f"{display_path or finding.path}:{finding.line}")
    )
    yield Text(f"{'':{gutter_width}} |", "blue")
    marks = [(claim, "^", "the description", "bold yellow"), (evidence, "-", "the code", "bold blue")]
    previous_line = None
    for excerpt, underline_character, label, style in sorted(marks, key=lambda mark: mark[0].line):
        if previous_line and excerpt.line > previous_line + 1:
            yield Text("...", "blue")
        yield from _format_excerpt(excerpt, gutter_width, underline_character, label, style)
        previous_line = excerpt.line
    help_text = f": {get_suggestion_prefix(finding).lower()}, write"
    if finding.edit:
        replacement = finding.edit.replacement
        edited_line = claim.text[: claim.start] + replacement + claim.text[claim.end :]
        yield Text.assemble(("help", "bold green"), help_text)
        yield from _format_excerpt(
            replace(claim, text=edited_line, end=claim.start + len(replacement)), gutter_width, "~", "", "bold green"
        )
    elif finding.suggestion:
        yield Text.assemble(("help", "bold green"), f"{help_text}: {escape_unprintable(finding.suggestion)}")


def _format_excerpt(
    excerpt: Excerpt, gutter_width: int, underline_character: str, label: str, style: str
) -> Iterator[Text]:
    """Yield the line of `excerpt`, truncated if it is long, and a line of `underline_character` below its range."""
    left, marked, right = (
        excerpt.text[: excerpt.start],
        excerpt.text[excerpt.start : excerpt.end],
        excerpt.text[excerpt.end :],
    )
    left = escape_unprintable(left if len(left) <= _MAX_PART_CHARACTERS else "..." + left[-_MAX_PART_CHARACTERS:])
    marked, right = (
        escape_unprintable(part if len(part) <= _MAX_PART_CHARACTERS else part[:_MAX_PART_CHARACTERS] + "...")
        for part in (marked, right)
    )
    yield Text.assemble((f"{excerpt.line:{gutter_width}} | ", "blue"), left, (marked, style), right)
    underline = f"{underline_character * max(1, cell_len(marked))} {label}".rstrip()
    yield Text.assemble((f"{'':{gutter_width}} | ", "blue"), " " * cell_len(left), (underline, style))
