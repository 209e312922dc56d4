"""Writes a report as GitHub Actions workflow commands, which the runner turns into annotations.

The runner's parser: https://github.com/actions/runner/blob/main/src/Runner.Common/ActionCommand.cs
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from ..core.formatting import describe_judge_usage, escape_unprintable
from ..core.records import Finding, Report
from ..project.paths import get_repository_path
from . import truncation
from .messages import describe_totals, get_suggestion_prefix
from .ranking import rank_findings
from .truncation import truncate_text

if TYPE_CHECKING:
    from ..editing.editor import EditResult

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def write_report(
    report: Report, edit_result: EditResult | None = None, resolve_path: Callable[[str], str] = get_repository_path
) -> None:
    """Print a command for each finding of `report`, by rank, since GitHub shows only a step's first ten warnings.

    `resolve_path` maps a reported path to its path in the repository.
    """
    sys.stdout.flush()
    # The runner reads UTF-8, whatever code page Windows gives a pipe.
    sys.stdout.buffer.writelines(
        f"{line}\n".encode() for line in _format_lines(report, edit_result, cache(resolve_path))
    )


def format_command(name: str, message: str, **properties: str | int) -> str:
    """Return the workflow command `name` on one line, escaped so that `message` and `properties` start no other."""
    property_list = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items())
    return escape_unprintable(
        f"::{name}{' ' * bool(property_list)}{property_list}::{message.translate(_MESSAGE_ESCAPES)}"
    )


def _format_lines(report: Report, edit_result: EditResult | None, resolve_path: Callable[[str], str]) -> Iterator[str]:
    reasons = dict(edit_result.refused if edit_result else ())
    if report.judge:
        yield format_command(
            "warning" if report.judge.unread else "notice", describe_judge_usage(report.judge), title="tcid"
        )
    for finding in rank_findings(report.findings):
        yield _format_annotation(finding, resolve_path(finding.path), reasons.get(finding))
    for path, reason in report.skipped:
        yield format_command(
            "notice", f"Skipped {resolve_path(path)}: {reason}.", file=resolve_path(path), title="tcid"
        )
    for finding in edit_result.made if edit_result else ():
        message = f"Fixed {resolve_path(finding.path)}:{finding.line}: {truncate_text(finding.suggestion or '')}"
        yield format_command(
            "notice", message, file=resolve_path(finding.path), line=finding.line, title=f"tcid ({finding.rule})"
        )
    yield describe_totals(report, edit_result)


def _format_annotation(finding: Finding, path: str, rejection_reason: str | None) -> str:
    claim, evidence = finding.claim, finding.evidence
    # The step's log shows only the message, so the message includes the path.
    lines = [
        truncation.truncate_message(finding),
        f"The description, at {path}:{finding.line}: {truncate_text(finding.text)}",
    ]
    if evidence.line != claim.line:
        lines.append(f"The code, on line {evidence.line}: {truncation.truncate_excerpt(evidence)}")
    if finding.suggestion:
        lines.append(f"{get_suggestion_prefix(finding)}, write: {truncate_text(finding.suggestion)}")
    if rejection_reason:
        lines.append(f"Not fixed: {rejection_reason}.")
    location = {"line": claim.line, "col": claim.start + 1, "endColumn": max(claim.end, claim.start + 1)}
    return format_command("warning", "\n".join(lines), file=path, **location, title=f"tcid ({finding.rule})")
