"""Checks that compare a description's claim with what its code determines. None uses the model.

Each module checks one kind of claim, and rejects most descriptions with one regular expression.
"""

from collections.abc import Callable, Iterator

from ...core.formatting import format_code_span
from ...core.lines import decode
from ...core.records import Pair
from ..base import CAVEAT, Violation
from . import (
    call_polarity,
    constant_return,
    element_state,
    handler_name,
    modifier_antonym,
    return_value,
    status_code,
    throw_polarity,
    verb_antonym,
)
from .mismatch import Mismatch
from .titles import Title, read_title

# Each check has its precision on hits that it was not tuned on, capped at 0.95 because the samples are small.
# docs/rules.md has the counts.
_TITLE_CHECKS: dict[Callable[[Pair, bytes, Title], Mismatch | None], float] = {
    status_code.find_mismatch: 0.95,
    return_value.find_mismatch: 0.93,
    throw_polarity.find_mismatch: 0.95,
    call_polarity.find_mismatch: 0.95,
    handler_name.find_mismatch: 0.95,
    element_state.find_mismatch: 0.95,
}
_DOC_COMMENT_CHECKS: dict[Callable[[Pair, bytes], Mismatch | None], float] = {
    constant_return.find_mismatch: 0.95,
    verb_antonym.find_mismatch: 0.94,
    modifier_antonym.find_mismatch: 0.95,
}
_MAX_TEXT_CHARACTERS = 500
_MAX_QUOTE_CHARACTERS = 80


def check_pair(index: int, pair: Pair, source: bytes) -> Violation | None:
    """Return a violation for `pair`, at `index` in its file, if its code contradicts a claim of its description."""
    if pair.kind == "comment" or len(pair.text) > _MAX_TEXT_CHARACTERS:
        return None
    for mismatch, precision in _run_checks(pair, source):
        if mismatch:
            message, rule_id = _format_message(pair, source, mismatch), pair.description_type.rule_id
            return Violation(index, rule_id, precision, message, *mismatch)
    return None


def _run_checks(pair: Pair, source: bytes) -> Iterator[tuple[Mismatch | None, float]]:
    if pair.kind == "test":
        title = read_title(pair)
        return ((check(pair, source, title), precision) for check, precision in _TITLE_CHECKS.items())
    return ((check(pair, source), precision) for check, precision in _DOC_COMMENT_CHECKS.items())


def _format_message(pair: Pair, source: bytes, mismatch: Mismatch) -> str:
    claim = pair.text[slice(*mismatch.flagged_range)]
    evidence = " ".join(decode(source[slice(*mismatch.evidence)]).split())
    if len(evidence) > _MAX_QUOTE_CHARACTERS:  # An assertion ends with its matcher.
        evidence = "…" + evidence[-_MAX_QUOTE_CHARACTERS:]
    description_type = pair.description_type
    return (
        f"The {description_type.description_noun} says {format_code_span(claim)}; "
        f"the {description_type.code_noun} has {format_code_span(evidence)}. {CAVEAT}"
    )
