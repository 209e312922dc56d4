"""Converts violations to findings: adds the suggestion, its safety, the excerpts and the fingerprint."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ..core.fingerprints import compute_fingerprint
from ..core.lines import Lines
from ..core.offsets import locate_range, make_edit
from ..core.records import Finding, Pair
from ..editing.safety import classify_correction
from ..rules.base import CAVEAT, Violation


def build_findings(
    path: str, source: bytes, pairs: Sequence[Pair], violations: Iterable[Violation]
) -> Iterator[tuple[int, Finding]]:
    """Yield the pair index and the finding for each of `violations`, in line order."""
    lines, fingerprint_counts = Lines(source), Counter[str]()
    used_titles = {(pair.context, pair.text) for pair in pairs if pair.description_type.requires_unique_text}
    for violation in sorted(violations, key=lambda violation: (pairs[violation.pair_index].line, violation.pair_index)):
        pair, suggestion, edit = pairs[violation.pair_index], None, None
        if violation.correction:
            start, end, replacement = violation.correction
            corrected_text = pair.text[:start] + replacement + pair.text[end:]
            if not pair.description_type.requires_unique_text or (pair.context, corrected_text) not in used_titles:
                used_titles.add((pair.context, corrected_text))
                suggestion = corrected_text
                edit = None if pair.is_identifier else make_edit(pair, source, start, end, replacement)
        base_fingerprint = compute_fingerprint(pair, source)
        fingerprint_counts[base_fingerprint] += 1
        classification = classify_correction(pair, source, violation.flagged_range, violation.correction)
        is_outcome = classification.is_outcome and violation.rule == pair.description_type.rule_id
        finding = Finding(
            path=path,
            line=pair.line,
            kind=pair.kind,
            rule=violation.rule,
            score=violation.score,
            message=_describe_outcome(pair, violation.message) if is_outcome else violation.message,
            text=pair.text,
            suggestion=suggestion,
            edit=edit,
            claim=lines.build_excerpt(edit.span if edit else locate_range(pair, source, *violation.flagged_range)),
            evidence=lines.build_excerpt(violation.evidence),
            code_lines=(lines.get_line_number(pair.code.start), lines.get_line_number(pair.code.end - 1)),
            fingerprint=compute_fingerprint(pair, source, fingerprint_counts[base_fingerprint]),
            is_safe=classification.is_safe and violation.is_correction_confident and edit is not None,
            is_outcome=is_outcome,
            by_judge=violation.by_judge,
            flagged_range=violation.flagged_range,
            source=source,
        )
        yield violation.pair_index, finding


def _describe_outcome(pair: Pair, message: str) -> str:
    """Return `message` for a disagreement about an outcome: it says first that the code may be the bug."""
    subject = "The code or the assertion" if pair.kind == "test" else "The code"
    return f"{subject} may be the bug. {message.removesuffix(CAVEAT).rstrip()}"
