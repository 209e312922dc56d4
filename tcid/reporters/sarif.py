"""Writes a report as SARIF 2.1.0, for GitHub code scanning, reviewdog and editors.

The standard: https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/sarif-v2.1.0-errata01-os-complete.html
"""

import hashlib
import os
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from ..config.settings import CONFIG_NAME
from ..core.formatting import describe_judge_usage, dump_json, escape_unprintable, format_code_span
from ..core.records import Excerpt, Finding, Report
from ..editing.editor import EditResult, plan_edits
from ..editing.inline_suggestions import build_inline_suggestions
from ..project.filesystem import read_file_if_exists
from ..project.paths import find_repository_root, get_repository_path
from ..rules.registry import RULES
from . import truncation
from .messages import get_suggestion_prefix
from .ranking import rank_findings

Json = dict[str, object]

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MAX_SEPARATE_EDITS = 20  # Each attempt parses the file again.
# Braces mark a placeholder in any message (3.11.5), and brackets a link in a plain one (3.11.6).
_MARKDOWN_ESCAPES = str.maketrans({"{": "{{", "}": "}}"})
_TEXT_ESCAPES = _MARKDOWN_ESCAPES | str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]"})
_CONTRADICTION_HELP = (
    "Read both: the description may be stale, or the code may not do what was meant. Correct the wrong one."
)
_STYLE_HELP = "The description is not wrong, but it tells a reader little. Say what the code does not."


def write_report(report: Report, edit_result: EditResult | None = None) -> None:
    """Print the findings of `report` as one run, by rank. After `--fix` they are the unfixed ones."""
    locator, fixed_lines = _ArtifactLocator(), dict(_build_fixed_lines(report.findings))
    run: Json = {
        "tool": {"driver": {"name": "tcid", "version": version("tcid"), "rules": list(map(_build_rule, RULES))}},
        "columnKind": "unicodeCodePoints",
        "results": [
            _build_result(finding, locator.locate_file(finding.path), fixed_lines.get(finding))
            for finding in rank_findings(report.findings)
        ],
        "invocations": [
            {
                "executionSuccessful": not (report.judge and report.judge.has_failed),
                "toolExecutionNotifications": list(_build_notifications(report, locator)),
            }
        ],
        "originalUriBaseIds": {
            name: {"uri": f"{root.as_uri().rstrip('/')}/"} for root, name in locator.base_ids.items()
        },
        "properties": {"pairs": report.pairs, "hidden": report.hidden},
    }
    print(dump_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2))


class _ArtifactLocator:
    """Builds artifact locations: a URI relative to the file's repository, and a `uriBaseId` for each repository."""

    def __init__(self) -> None:
        self.base_ids: dict[Path, str] = {}
        self._locations: dict[str, Json] = {}

    def locate_file(self, path: str) -> Json:
        if path not in self._locations:
            root = find_repository_root(path)
            if root or not (path.startswith("../") or Path(path).is_absolute()):
                base_id = self.base_ids.setdefault(root or Path.cwd(), f"SRCROOT{len(self.base_ids) or ''}")
                self._locations[path] = {"uri": quote(os.fsencode(get_repository_path(path))), "uriBaseId": base_id}
            else:
                self._locations[path] = {"uri": Path(path).resolve().as_uri()}
        return self._locations[path]


def _get_level(rule: str) -> str:
    return "note" if RULES[rule].is_style else "warning"


def _build_rule(name: str) -> Json:
    rule = RULES[name]
    help_text = _STYLE_HELP if rule.is_style else _CONTRADICTION_HELP
    suppression_help = (
        "To silence one finding, write `tcid-ignore` in a comment on the description. "
        f"To switch the rule off, write `{name} = false` under `rules` in `{CONFIG_NAME}`."
    )
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary}. {help_text}"},
        "help": dict.fromkeys(("text", "markdown"), f"{help_text}\n\n{suppression_help}"),
        "defaultConfiguration": {"level": _get_level(name)},
        "properties": {"tags": ["maintainability", "documentation"]},
    }


def _build_result(finding: Finding, artifact: Json, fixed_line: str | None) -> Json:
    message = escape_unprintable(truncation.truncate_message(finding))
    suggestion = format_code_span(escape_unprintable(truncation.truncate_text(finding.suggestion or "")))
    suggestion_text = f" {get_suggestion_prefix(finding)}, write {suggestion}" if finding.suggestion else ""
    identity = f"{artifact['uri']} {finding.rule} {finding.fingerprint}"
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _get_level(finding.rule),
        "rank": round(100 * finding.score, 1),
        "message": {
            # Code scanning shows a related location only where the text links to it, and never shows a fix.
            "text": f"{message.translate(_TEXT_ESCAPES)} See [the code](1).{suggestion_text.translate(_TEXT_ESCAPES)}",
            # reviewdog posts this one, with the fix below it.
            "markdown": (message if fixed_line else message + suggestion_text).translate(_MARKDOWN_ESCAPES),
        },
        "locations": [_build_location(artifact, finding.claim)],
        "relatedLocations": [_build_location(artifact, finding.evidence) | {"id": 1, "message": {"text": "The code"}}],
        # Not `primaryLocationLineHash`: `upload-sarif` adds that itself, and warns of any other value in it.
        "partialFingerprints": {"tcidDescription/v1": hashlib.sha256(identity.encode()).hexdigest()[:32]},
        "properties": {"kind": finding.kind, "byJudge": finding.by_judge, "isOutcome": finding.is_outcome}
        | ({"applicability": finding.applicability} if finding.applicability else {}),
    }
    if fixed_line:
        # A whole line: reviewdog counts columns in bytes, and would split a non-ASCII line at the wrong offset.
        replacement = {"deletedRegion": {"startLine": finding.claim.line}, "insertedContent": {"text": fixed_line}}
        change = {"artifactLocation": artifact, "replacements": [replacement]}
        result["fixes"] = [{"description": {"text": "Correct the description"}, "artifactChanges": [change]}]
    return result


def _build_location(artifact: Json, excerpt: Excerpt) -> Json:
    region = {"startLine": excerpt.line, "startColumn": excerpt.start + 1}
    region |= {"endLine": excerpt.line, "endColumn": excerpt.end + 1}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _build_fixed_lines(findings: Sequence[Finding]) -> Iterator[tuple[Finding, str]]:
    """Yield those in `findings` that can be inline suggestions, each with its corrected line."""
    for path, group in groupby((finding for finding in findings if finding.edit), key=lambda finding: finding.path):
        editable = list(group)
        source = editable[0].source
        edit_results = [combined_result := plan_edits(path, source, editable, read_file_if_exists)]
        if len(combined_result.changes) > 1:  # Some edits rename snapshots. Planning each separately identifies them.
            edit_results = [
                plan_edits(path, source, [finding], read_file_if_exists)
                for finding in rank_findings(combined_result.made)[:_MAX_SEPARATE_EDITS]
            ]
        for edit_result in edit_results:
            yield from build_inline_suggestions(edit_result).items()


def _build_notifications(report: Report, locator: _ArtifactLocator) -> Iterator[Json]:
    for path, reason in report.skipped:
        message = {"text": escape_unprintable(f"Skipped: {reason}.").translate(_TEXT_ESCAPES)}
        location = {"physicalLocation": {"artifactLocation": locator.locate_file(path)}}
        yield {"level": "warning", "message": message, "locations": [location]}
    if report.judge:
        message = {"text": describe_judge_usage(report.judge).translate(_TEXT_ESCAPES)}
        yield {"level": "warning" if report.judge.unread else "note", "message": message}
