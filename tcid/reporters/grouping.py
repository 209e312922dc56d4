"""Groups the findings that are copies of one mistake."""

from collections.abc import Hashable, Iterable

from ..core.fingerprints import normalize_text
from ..core.records import Finding


def get_group_key(finding: Finding) -> Hashable:
    """Return a value that is equal for findings with the same description, flagged words and suggestion."""
    flagged_text = finding.text[slice(*finding.flagged_range)]
    return (
        finding.rule,
        finding.kind,
        finding.is_outcome,
        normalize_text(finding.text),
        flagged_text,
        _get_replacement(finding),
    )


def group_findings(findings: Iterable[Finding]) -> list[list[Finding]]:
    """Return `findings` grouped by `get_group_key`. Groups and their members keep the order of `findings`."""
    groups: dict[Hashable, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(get_group_key(finding), []).append(finding)
    return list(groups.values())


def _get_replacement(finding: Finding) -> str | None:
    """Return the text that the suggestion inserts, which `normalize_text` would drop if it is an operator."""
    return finding.edit.replacement if finding.edit else finding.suggestion
