"""Detects disagreements about an outcome, where the description is as likely right as the code."""

import re

from ..core.records import Pair
from .words import TokenChange, collect_stems, read_identifiers, stem_text

_NEGATIONS = stem_text(
    """not no non none never nothing nobody neither nor cannot without unless except
    dont doesnt didnt isnt arent wasnt wont cant shouldnt"""
)
_NUMBERS = stem_text(
    """zero one two three four five six seven eight nine ten eleven twelve twenty hundred thousand million
    once twice thrice half single multiple both all any every only always positive negative infinity"""
)
_OUTCOME_WORDS = {
    "boolean": "true false truthy falsy yes",
    "absence": "null nullable nullish nil undefined defined nan void empty blank missing absent present exist",
    "success": """success successful successfully succeed fail failure pass error exception throw thrown threw raise
        crash reject rejection resolve fulfill abort timeout warn warning valid invalid correct incorrect wrong""",
    "permission": """allow deny permit forbid forbidden grant revoke refuse accept approve decline block prevent
        authorize unauthorized authenticated unauthenticated lock trusted secure public private required optional""",
    "status": "ok bad found conflict redirect pending complete cancelled canceled expired active available",
    "state": """enable disable show shown hide hidden visible checked include inclusive exclude exclusive ignore skip
        omit keep retain preserve discard""",
    "comparison": """equal same identical different differ match mismatch greater less fewer more larger smaller
        bigger higher lower longer shorter above below before after earlier later least most ascending descending""",
}
_OUTCOME_STEMS = _NEGATIONS | _NUMBERS | stem_text(" ".join(_OUTCOME_WORDS.values()))
_NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "de", "non", "mis", "a")
_CONTRACTED_NEGATION = re.compile(r"['\u2019]t$")
_NUMBER_OR_OPERATOR = re.compile(r"^[\d!<>=-]|(?<!\d)[1-5]\d\d(?!\d)")
_EXCEPTION_TYPE = re.compile(r"(?i)(?:error|exception|throwable)s?$")
_OUTCOME_INTRODUCERS = stem_text("throw raise status code")
_OUTCOME_NOUNS = stem_text("error exception status")


def is_outcome_change(pair: Pair, source: bytes, change: TokenChange) -> bool:
    """Tell whether `change` alters an outcome that the description of `pair` claims.

    Outcomes are negations, booleans, success or failure, permission, states, comparisons, statuses, numbers, null,
    exception types, and the expected values of a test's assertions.
    """
    changed_tokens = set(change.removed) ^ set(change.added)
    removed_stems, added_stems = collect_stems(change.removed), collect_stems(change.added)
    return (
        not _OUTCOME_STEMS.isdisjoint(removed_stems ^ added_stems)
        or any(map(_is_outcome_token, changed_tokens))
        or _differs_by_negating_prefix(removed_stems, added_stems)
        or _is_in_outcome_position(pair, change)
        or _changes_expected_value(pair, source, added_stems - removed_stems)
        or (not change.added and _is_negated(pair, source, change))
    )


def _is_outcome_token(token: str) -> bool:
    return any(pattern.search(token) for pattern in (_CONTRACTED_NEGATION, _NUMBER_OR_OPERATOR, _EXCEPTION_TYPE))


def _differs_by_negating_prefix(removed_stems: set[str], added_stems: set[str]) -> bool:
    return any(
        prefix + stem in others
        for stems, others in ((removed_stems, added_stems), (added_stems, removed_stems))
        for stem in stems
        for prefix in _NEGATING_PREFIXES
    )


def _is_in_outcome_position(pair: Pair, change: TokenChange) -> bool:
    """Tell whether the neighbours of the changed tokens mark them as an exception type, a status or a unit."""
    previous, following = change.prefix[-1:], change.suffix[:1]
    return (
        (pair.kind == "throws" and not previous)
        or not _OUTCOME_INTRODUCERS.isdisjoint(collect_stems(previous) if pair.kind == "test" else ())
        or any(token[0].isdecimal() for token in previous)
        or not _OUTCOME_NOUNS.isdisjoint(collect_stems(following))
    )


def _changes_expected_value(pair: Pair, source: bytes, added_stems: set[str]) -> bool:
    """Tell whether an added word comes from what a test expects, and not from the subject of an assertion."""
    expected_stems = collect_stems(read_identifiers(source, pair.regions.get("expected", ())))
    subjects = pair.regions.get("subject", ()) if added_stems & expected_stems else ()
    return bool(added_stems & expected_stems - collect_stems(read_identifiers(source, subjects)))


def _is_negated(pair: Pair, source: bytes, change: TokenChange) -> bool:
    """Tell whether the description or a negated assertion negates the removed tokens."""
    previous = change.prefix[-2:]
    negated_stems = collect_stems(read_identifiers(source, pair.regions.get("denied", ())))
    return (
        not _NEGATIONS.isdisjoint(collect_stems(previous))
        or any(map(_CONTRACTED_NEGATION.search, previous))
        or not negated_stems.isdisjoint(collect_stems(change.removed))
    )
