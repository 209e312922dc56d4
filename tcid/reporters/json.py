"""Writes a report as one JSON object. Its keys are a public format, independent of the attribute names."""

from typing import TYPE_CHECKING

from ..core.formatting import dump_json
from ..core.records import Finding, JudgeUsage, Report

if TYPE_CHECKING:
    from ..editing.editor import EditResult


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print `report`, and the `edit_result` that preceded it, as one JSON object."""
    document: dict[str, object] = {
        "findings": list(map(_serialize_finding, report.findings)),
        "pairs": report.pairs,
        "skipped": [{"path": skipped.path, "reason": skipped.reason} for skipped in report.skipped],
    }
    if report.hidden:
        document["hidden"] = report.hidden
    if report.judge:
        document["judge"] = _serialize_judge_usage(report.judge)
    if edit_result:
        document["fixed"] = list(map(_serialize_finding, edit_result.made))
        document["refused"] = [
            _serialize_finding(finding) | {"reason": reason} for finding, reason in edit_result.refused
        ]
    print(dump_json(document, indent=2))


def _serialize_finding(finding: Finding) -> dict[str, object]:
    return {
        "path": finding.path,
        "line": finding.line,
        "kind": finding.kind,
        "rule": finding.rule,
        "score": finding.score,
        "message": finding.message,
        "text": finding.text,
        "suggestion": finding.suggestion,
        "applicability": finding.applicability,
        "is_outcome": finding.is_outcome,
        "by_judge": finding.by_judge,
    }


def _serialize_judge_usage(usage: JudgeUsage) -> dict[str, object]:
    return {
        "read": usage.read,
        "cached": usage.cached,
        "unread": usage.unread,
        "requests": usage.requests,
        "tokens": usage.tokens,
        "problem": usage.problem,
        "is_unavailable": usage.is_unavailable,
    }
