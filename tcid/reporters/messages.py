"""The messages that several output formats share."""

import sys
from typing import TYPE_CHECKING

from ..core.formatting import describe_judge_usage, escape_unprintable, format_count
from ..core.records import Finding, Report, Skipped
from ..rules.registry import RULES
from .grouping import group_findings

if TYPE_CHECKING:
    from ..editing.editor import EditResult


def describe_skipped(skipped: Skipped) -> str:
    """Return a line with the path and the reason of `skipped`."""
    return escape_unprintable(f"skipped {skipped.path}: {skipped.reason}")


def get_suggestion_prefix(finding: Finding) -> str:
    """Return the clause that precedes the suggestion of `finding`. A style rule reports no contradiction."""
    return "If you agree" if RULES[finding.rule].is_style else "If the code is right"


def describe_hidden(report: Report) -> str:
    """Return a phrase with the number of findings that the baseline hides from `report`."""
    return f"{report.hidden:,} more in the baseline (--no-baseline shows them)"


def print_omissions(report: Report) -> None:
    """Print on standard error the skipped files, the baseline's count and the judge's usage in `report`."""
    for skipped in report.skipped:
        print(describe_skipped(skipped), file=sys.stderr)
    if report.hidden:
        print(describe_hidden(report), file=sys.stderr)
    if report.judge:
        print(describe_judge_usage(report.judge), file=sys.stderr)


def describe_copies(copy_count: int) -> str:
    """Return the heading for the `copy_count` findings that follow the first of a group."""
    return f"The same mistake is in {format_count(copy_count, 'more description')}"


def describe_totals(report: Report, edit_result: EditResult | None) -> str:
    """Return the summary line for `report` and, after `--fix`, `edit_result`."""
    totals = [f"{format_count(len(report.findings), 'finding')} in {format_count(report.pairs, 'description')}"]
    if (group_count := len(group_findings(report.findings))) < len(report.findings):
        totals.append(format_count(group_count, "distinct mistake"))
    totals += [describe_hidden(report)] if report.hidden else []
    totals += [f"{len(edit_result.made):,} fixed"] if edit_result else []
    totals += [f"{format_count(len(report.skipped), 'file')} skipped"] if report.skipped else []
    return "; ".join(totals)
