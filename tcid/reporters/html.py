"""Writes a report as one page that needs no network.

Repository text enters the page only as JSON, which `page/script.js` sets as the text of elements.
"""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from ..core.formatting import describe_judge_usage, dump_json, escape_unprintable
from ..core.records import Finding, Report
from ..core.sequences import count_common_affixes
from ..project.paths import find_repository_root, get_repository_path
from ..rules.registry import RULES
from . import truncation
from .grouping import group_findings
from .highlighting import Highlighter, Run, mark_range
from .messages import describe_totals, get_suggestion_prefix
from .ranking import rank_findings

if TYPE_CHECKING:
    from ..editing.editor import EditResult

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_DESCRIPTION_MARGIN = 500


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print `report` as a page in ASCII, so that it does not depend on the encoding of standard output."""
    reasons, cards = dict(edit_result.refused if edit_result else ()), dict(_build_cards(report.findings))
    project = (find_repository_root(report.findings[0].path) or Path.cwd()).name if report.findings else "No findings"
    findings = rank_findings(report.findings)
    group_indices = {finding: index for index, group in enumerate(group_findings(findings)) for finding in group}
    data = {
        "project": escape_unprintable(project),
        "totals": describe_totals(report, edit_result),
        "judge": report.judge and describe_judge_usage(report.judge),
        "rules": {name: rule.summary for name, rule in RULES.items()},
        "findings": [
            cards[finding] | {"rejection_reason": reasons.get(finding), "group": group_indices[finding]}
            for finding in findings
        ],
        "skipped": [
            (escape_unprintable(get_repository_path(path)), escape_unprintable(reason))
            for path, reason in report.skipped
        ],
    }
    directory = files(__package__) / "page"
    page, style, script = ((directory / name).read_text("ascii") for name in ("page.html", "style.css", "script.js"))
    # Only `<` can end a script element or open a comment in it.
    escaped_json = dump_json(data, separators=(",", ":")).replace("<", "\\u003c")
    hashes = {"style_hash": _compute_csp_hash(style), "script_hash": _compute_csp_hash(script)}
    print(Template(page).substitute(hashes, style=style, script=script, data=escaped_json), end="")


def _compute_csp_hash(text: str) -> str:
    return "sha256-" + b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _build_cards(findings: Sequence[Finding]) -> Iterator[tuple[Finding, dict[str, object]]]:
    for path, group in groupby(findings, key=lambda finding: finding.path):
        file_findings = list(group)
        highlighter, display_path = (
            Highlighter(path, file_findings[0].source),
            escape_unprintable(get_repository_path(path)),
        )
        for finding in file_findings:
            card = {name: getattr(finding, name) for name in ("line", "kind", "rule", "score", "by_judge")}
            card |= {
                "path": display_path,
                "message": _format_message(finding),
                "code": highlighter.highlight_code(finding),
            }
            yield (
                finding,
                card
                | {
                    "text": _format_description(finding),
                    "diff": _format_diff(finding),
                    "suggestion_prefix": get_suggestion_prefix(finding),
                },
            )


def _format_description(finding: Finding) -> list[Run]:
    (start, end), name = finding.flagged_range, finding.text.partition(" ")[0]
    # A tag's name would otherwise read as the first word of its sentence.
    if finding.kind in ("param", "throws") and len(name) < min(start, _DESCRIPTION_MARGIN):
        rest = mark_range(finding.text[len(name) :], start - len(name), end - len(name), "claim", _DESCRIPTION_MARGIN)
        return [(escape_unprintable(name), "name"), " ", *rest]
    return mark_range(finding.text, start, end, "claim", _DESCRIPTION_MARGIN)


def _format_message(finding: Finding) -> list[Run]:
    parts = _CODE_SPAN.split(escape_unprintable(truncation.truncate_message(finding)))
    runs: list[Run] = [parts[0]]
    for code, prose in zip(parts[2::3], parts[3::3], strict=True):
        runs += [(code.strip(), "name"), prose]
    return runs


def _format_diff(finding: Finding) -> list[list[Run]] | None:
    """Return the line of `finding` before and after its edit, or the description if the edit spans lines."""
    if finding.edit:
        text, start, end, replacement = (
            finding.claim.text,
            finding.claim.start,
            finding.claim.end,
            finding.edit.replacement,
        )
    elif finding.suggestion:
        text, tokens = finding.text, re.split(r"(\W)", finding.text)
        prefix_count, suffix_count = count_common_affixes(tokens, re.split(r"(\W)", finding.suggestion))
        start, suffix_length = len("".join(tokens[:prefix_count])), len("".join(tokens[len(tokens) - suffix_count :]))
        end, replacement = (
            len(text) - suffix_length,
            finding.suggestion[start : len(finding.suggestion) - suffix_length],
        )
    else:
        return None
    left, old, right = mark_range(text, start, end, "old")
    return [[left, old, right], [left, (escape_unprintable(truncation.truncate_text(replacement)), "new"), right]]
