"""Writes the number of findings for each rule, instead of the findings."""

from typing import TYPE_CHECKING, NamedTuple

from ..core.formatting import dump_json
from ..core.records import Report
from ..rules.registry import RULES
from .grouping import group_findings
from .messages import print_omissions
from .text import open_console, print_summary

if TYPE_CHECKING:
    from ..editing.editor import EditResult


class RuleStatistics(NamedTuple):
    """The counts for one rule."""

    rule: str
    finding_count: int
    group_count: int
    safe_count: int
    unsafe_count: int


def compute_statistics(report: Report) -> list[RuleStatistics]:
    """Return a row for each rule with findings in `report`, in descending order of their number."""
    rows = []
    for rule in RULES:
        if findings := [finding for finding in report.findings if finding.rule == rule]:
            applicabilities = [finding.applicability for finding in findings]
            group_count = len(group_findings(findings))
            rows.append(
                RuleStatistics(
                    rule, len(findings), group_count, applicabilities.count("safe"), applicabilities.count("unsafe")
                )
            )
    return sorted(rows, key=lambda row: (-row.finding_count, row.rule))


def write_statistics(report: Report, edit_result: EditResult | None, output_format: str) -> None:
    """Print the counts as a table or, if `output_format` is `json`, as an array."""
    rows, columns = compute_statistics(report), ("findings", "distinct", "safe", "unsafe")
    if output_format == "json":
        print(dump_json([dict(zip(("rule", *columns), row, strict=True)) for row in rows], indent=2))
        print_omissions(report)
        return
    if rows:
        print(*(f"{column:>8}" for column in columns), "rule", sep="  ")
    for rule, *counts in rows:
        print(*(f"{count:8,}" for count in counts), rule, sep="  ")
    print_summary(open_console(), report, edit_result)
