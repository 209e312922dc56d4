"""A title claims one boolean, null or undefined result, and the test asserts only another."""

import re

from ...core.records import Pair
from .assertions import read_assertions
from .code import read_code
from .mismatch import Mismatch
from .titles import Title

_CLAIM = re.compile(
    r"\b(?<!\bto )(?<!\bonly )(?<!\bcan )(?<!\bmay )(?P<verb>returns?|resolves? (?:to|with)|evaluates? to|be|^is) "
    r"[`'\"]?(?P<value>true|false|truthy|falsy|null|undefined)\b(?![-/]| or | and (?:true|false)|"
    r".*\b(?:otherwise|else)\b)",
    re.IGNORECASE,
)
_ABSENT_VALUES = frozenset({"null", "undefined"})
_COMPATIBLE_VALUES = {
    "true": {"true", "truthy"},
    "truthy": {"true", "truthy"},
    "false": {"false", "falsy"},
    "falsy": {"false", "falsy", "null", "undefined"},
    "null": {"null", "falsy"},
    "undefined": {"undefined", "falsy"},
}
_BOOLEANS = {"truthy": "true", "falsy": "false"}
_OPERATOR = re.compile(r"^!|[=!]=|[<>] |&&|\|\||\b(?:instanceof|in|typeof)\b")
_PROPERTY = re.compile(r"\.\w+$|\]$")
# These return null for an attribute or element that an undefined value omits.
_DOM_QUERY = re.compile(r"getAttribute|querySelector|queryBy")


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return the mismatch between the value that `title` claims and the only value that the test asserts."""
    if not (claim := title.match_claim(_CLAIM)):
        return None
    claimed, assertions = claim["value"].lower(), read_assertions(pair, source)
    relevant = [assertion for assertion in assertions if assertion.expected_literal in _COMPATIBLE_VALUES]
    literals = {assertion.expected_literal or "" for assertion in relevant}
    values = {_BOOLEANS.get(literal, literal) for literal in literals}
    if len(values) != 1 or literals & _COMPATIBLE_VALUES[claimed]:
        return None
    actual, subjects = values.pop(), [assertion.subject for assertion in relevant]
    if any(map(_OPERATOR.search, subjects)) or (
        actual == "null" and _DOM_QUERY.search(read_code(pair, source, pair.code))
    ):
        return None
    # Beside other assertions, a value of another type, or a property's value, is rarely the claimed result.
    is_same_type = (claimed in _ABSENT_VALUES) == (actual in _ABSENT_VALUES)
    is_result = is_same_type and not any(map(_PROPERTY.search, subjects))
    if len(relevant) < len(assertions) and not is_result:
        return None
    if not (is_same_type or claim["verb"].lower().startswith("return")):
        return None
    correction = title.replace_word(*claim.span("value"), actual)
    return Mismatch(claim.span("value"), relevant[-1].span, correction)
