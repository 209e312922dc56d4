"""Orders findings by priority."""

from collections.abc import Iterable

from ..core.records import Finding
from ..rules.registry import RULES


def rank_findings(findings: Iterable[Finding]) -> list[Finding]:
    """Return `findings` by descending score, with those of style rules last."""
    return sorted(
        findings, key=lambda finding: (RULES[finding.rule].is_style, -finding.score, finding.path, finding.line)
    )
