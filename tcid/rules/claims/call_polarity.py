"""A title claims that a function is called and the test asserts that it is not, or the reverse."""

import re

from ...core.records import Pair
from .assertions import Assertion, read_assertions
from .mismatch import Mismatch
from .titles import NEGATION, Title

_CLAIM = re.compile(
    rf"(?:(?P<negation>{NEGATION}) )?\b(?P<verb>(?:call|invoke|fire|trigger)s?) (?:the |an? |its )?[`'\"]?"
    r"(?:[\w$]+[.#])*(?P<name>[\w$]+)",
    re.IGNORECASE,
)
_CALLED = re.compile(r"(?:tohavebeen|tobe)?called(?P<suffix>times|with)?")
# With one of these words, the title is about some of the calls only.
_QUANTIFIER = re.compile(
    r"\b(?:again|twice|once|more|multiple|times|only|second|until|before|another|every|each)\b", re.IGNORECASE
)
_MOCK_AFFIX = re.compile(r"^(?:mock(?:ed)?|spy|stub)_?|_?(?:mock|spy|stub|fn|handler|callback)$")
_CALLED_WITH = re.compile(r"\bwith\b(?! (?:the )?(?:correct|right))", re.IGNORECASE)


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return a mismatch if every assertion is about the function that `title` names, and contradicts the claim."""
    if not (claim := title.match_claim(_CLAIM)) or _QUANTIFIER.search(title.text):
        return None
    assertions, is_negated = read_assertions(pair, source), bool(claim["negation"])
    if set(map(_expects_call, assertions)) != {is_negated} or (is_negated and _CALLED_WITH.search(title.text)):
        return None
    names = (assertion.subject.lower().rpartition(".")[2] for assertion in assertions)
    if not all(claim["name"].lower() in (name, _MOCK_AFFIX.sub("", name)) for name in names):
        return None
    return Mismatch((claim.start(), claim.end("verb")), assertions[-1].span, title.invert_claim(claim))


def _expects_call(assertion: Assertion) -> bool | None:
    """Return whether `assertion` requires a call or forbids every call. Return None for any other assertion."""
    if not (match := _CALLED.fullmatch(assertion.matcher)):
        return None
    if assertion.is_negated:
        return None if match["suffix"] else False
    if match["suffix"] == "times":  # A count above 0 often asserts that there was no further call.
        return False if assertion.argument == "0" else None
    return True
