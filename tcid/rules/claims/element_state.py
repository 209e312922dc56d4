"""A title claims a state, such as disabled, and the test asserts only the opposite state."""

import re

from ...core.records import Pair
from .assertions import Assertion, read_assertions
from .mismatch import Mismatch
from .titles import NEGATION, Title

_CLAIM = re.compile(
    rf"(?:(?P<negation>{NEGATION}) )?\b(?P<verb>(?:be|is|are) (?P<inner_negation>not )?"
    r"(?P<state>enabled|disabled|visible|hidden|checked|unchecked|valid|invalid)|(?P<action>enable|disable)s?)\b",
    re.IGNORECASE,
)
# In `isValidReturnsFalse`, the state is the name of the tested method.
_RESULT_CLAIM = re.compile(r"\b(?:returns?|false)\b", re.IGNORECASE)
_OPPOSITE_STATES = {"disabled": "enabled", "hidden": "visible", "unchecked": "checked", "invalid": "valid"}
_STATE_PROPERTY = re.compile(r"(?:^|\.)(?:is)?([a-z]+)(?:\([^()]*\))?$")


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return a mismatch if every assertion of the test contradicts the state that `title` claims."""
    if not (claim := title.match_claim(_CLAIM)) or _RESULT_CLAIM.search(title.text):
        return None
    state = (claim["state"] or f"{claim['action']}d").lower()
    opposite = _normalize_state(state, bool(claim["negation"] or claim["inner_negation"]))
    assertions = read_assertions(pair, source)
    if set(map(_get_state, assertions)) != {opposite}:
        return None
    return Mismatch(claim.span(), assertions[-1].span)


def _get_state(assertion: Assertion) -> tuple[str, bool]:
    """Return the state that `assertion` checks, and whether it must be set."""
    literal, subject = assertion.expected_literal, _STATE_PROPERTY.search(assertion.subject.lower())
    if subject and literal in ("true", "truthy", "false", "falsy"):
        return _normalize_state(subject[1], literal in ("true", "truthy"))
    return _normalize_state(assertion.matcher.removeprefix("tobe"), not assertion.is_negated)


def _normalize_state(state: str, is_set: bool) -> tuple[str, bool]:
    return (_OPPOSITE_STATES[state], not is_set) if state in _OPPOSITE_STATES else (state, is_set)
