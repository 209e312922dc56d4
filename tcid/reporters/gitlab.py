"""Writes a report as a GitLab Code Quality artifact.

The format: https://docs.gitlab.com/ci/testing/code_quality/#code-quality-report-format
"""

import hashlib
import os
from functools import cache
from typing import TYPE_CHECKING

from ..core.formatting import dump_json, escape_unprintable, format_code_span
from ..core.records import Finding, Report
from ..project.paths import get_repository_path
from ..rules.registry import RULES
from . import truncation
from .messages import get_suggestion_prefix, print_omissions
from .ranking import rank_findings

if TYPE_CHECKING:
    from ..editing.editor import EditResult


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print `report` as a JSON array. The format has no field for skipped files, so those go to standard error."""
    resolve_path = cache(get_repository_path)
    print(
        dump_json(
            [_build_issue(finding, resolve_path(finding.path)) for finding in rank_findings(report.findings)], indent=2
        )
    )
    print_omissions(report)


def _build_issue(finding: Finding, path: str) -> dict[str, object]:
    description = truncation.truncate_message(finding)
    if finding.suggestion:
        suggestion = format_code_span(truncation.truncate_text(finding.suggestion))
        description += f" {get_suggestion_prefix(finding)}, write: {suggestion}"
    return {
        # Only Code Climate's specification, of which GitLab's is a subset, requires the first two and `lines.end`.
        "type": "issue",
        "categories": ["Bug Risk" if finding.is_outcome else "Clarity"],
        "description": escape_unprintable(description),
        "check_name": finding.rule,
        # GitLab keeps one issue for each fingerprint, and `Finding.fingerprint` is unique only within a file.
        "fingerprint": hashlib.sha256(os.fsencode(f"{path}\0{finding.rule}\0{finding.fingerprint}")).hexdigest(),
        "severity": "info" if RULES[finding.rule].is_style else "major" if finding.is_outcome else "minor",
        "location": {"path": path, "lines": {"begin": finding.claim.line, "end": finding.claim.line}},
    }
