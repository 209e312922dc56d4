"""A doc comment claims one constant result, and the function only returns another."""

import re

from ...core.records import Pair
from .code import read_code
from .mismatch import Mismatch, match_case

_CLAIM = re.compile(
    r"(?:always )?(?:returns? )?(?:always )?(?:\{@code |<code>|<tt>|`)?(?P<value>true|false|null)\b(?:\}|</\w+>|`)?"
    r"(?:,? always)?(?:\.?$|,? (?:as|since|because)\b)",
    re.IGNORECASE,
)
_RETURN = re.compile(r"return\s++(true|false|null)\s*+;?")


def find_mismatch(pair: Pair, source: bytes) -> Mismatch | None:
    """Return the mismatch between the constant that `pair` claims and the only one that the function returns."""
    if pair.kind not in ("summary", "return") or not (claim := _CLAIM.match(pair.text)):
        return None
    values = {
        match[1] if (match := _RETURN.fullmatch(read_code(pair, source, span))) else None
        for span in pair.regions["returns"]
    }
    if len(values) != 1 or not (actual := values.pop()) or actual == claim["value"].lower():
        return None
    return Mismatch(
        claim.span("value"), pair.regions["returns"][0], (*claim.span("value"), match_case(claim["value"], actual))
    )
