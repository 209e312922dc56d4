"""A title claims that the code throws and the test asserts that it does not, or the reverse."""

import re

from ...core.records import Pair
from .assertions import Assertion, read_assertions
from .code import read_code
from .mismatch import Mismatch
from .titles import NEGATION, Title

_CLAIM = re.compile(
    rf"(?:(?P<negation>{NEGATION}) )?\b(?P<verb>throws?)\b(?! (?:no|nothing|not|zero|away)\b)", re.IGNORECASE
)
_ANY_EXCEPTION = re.compile(
    r"(?: an?| any)?(?: errors?| exceptions?)?(?:\W*$| (?:when|if|for|on|with|given|after|in|while)\b)", re.IGNORECASE
)
_OTHER_ASSERTION = re.compile(r"\bcatch\b|\.should\b")
_THROWS = re.compile(r"(?:to|assert)?throws?(?:error\w*|exactly)?|expected")
_DOES_NOT_THROW = re.compile(r"(?:assert)?doesnotthrow(?:anyexception)?")


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return a mismatch if every assertion of the test contradicts what `title` claims about throwing."""
    if not (claim := title.match_claim(_CLAIM)):
        return None
    assertions = read_assertions(pair, source)
    if set(map(_expects_exception, assertions)) != {bool(claim["negation"])}:
        return None
    # "Does not throw a TypeError" permits any other exception.
    if claim["negation"] and not _ANY_EXCEPTION.match(title.text, claim.end()):
        return None
    if not claim["negation"] and _OTHER_ASSERTION.search(read_code(pair, source, pair.code, ("comments", "strings"))):
        return None
    return Mismatch(claim.span(), assertions[-1].span, title.invert_claim(claim))


def _expects_exception(assertion: Assertion) -> bool | None:
    """Return whether `assertion` requires an exception or forbids one. Return None for any other assertion."""
    if "rejects" in assertion.modifiers:
        return True
    if _THROWS.fullmatch(assertion.matcher):
        return not assertion.is_negated
    return False if _DOES_NOT_THROW.fullmatch(assertion.matcher) else None
