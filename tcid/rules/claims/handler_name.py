"""A title claims that one event handler is called, and the test asserts a call of another."""

import re

from ...core.records import Pair
from ...text.terms import split_token
from .assertions import read_assertions
from .code import read_code
from .mismatch import Mismatch
from .titles import NEGATION, Title

_CLAIM = re.compile(
    rf"(?i:(?:{NEGATION} )?\b(?:call|invoke|fire|trigger)s? (?:the )?)[`'\"]?(?:props\.)?(?P<name>on[A-Z]\w+)"
)
_HANDLER_START = re.compile(r"\bon[A-Z]")
_HANDLER = re.compile(r"(?:\w+\.)*(on[A-Z]\w+?)(?:Mock|Spy|Stub|Fn|Handler|Callback)?")


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return the mismatch between the handler that `title` names and the only one that the test asserts on."""
    if not (claim := title.match_claim(_CLAIM)) or len(_HANDLER_START.findall(title.text)) > 1:
        return None
    assertions = [assertion for assertion in read_assertions(pair, source) if "called" in assertion.matcher]
    names = {match[1] if (match := _HANDLER.fullmatch(assertion.subject)) else None for assertion in assertions}
    if len(names) != 1 or not (actual := names.pop()) or actual in title.text:
        return None
    code = " ".join(
        read_code(pair, source, span) for span in (pair.code, *pair.regions["hooks"], *pair.regions["table"])
    )
    if claim["name"].lower() in code.lower():
        return None
    claimed_terms, actual_terms = set(split_token(claim["name"])[1:]), set(split_token(actual)[1:])
    if len(claimed_terms & actual_terms) > 1:  # Besides "on". A mock's name may abbreviate the handler's.
        return None
    flagged_range = claim.span("name")
    return Mismatch(flagged_range, assertions[-1].span, (*flagged_range, actual))
