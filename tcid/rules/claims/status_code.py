"""A title claims one HTTP status, and the test asserts only another."""

import re
from http import HTTPStatus

from ...core.records import Pair, Span
from .code import read_code
from .mismatch import Mismatch
from .titles import Title

_CLAIM = re.compile(
    r"(?:\b(?:returns?|responds?|repl(?:y|ies)|sends?|gives?|gets?|throws?|fails?|rejects?|should|redirects?|be)|^)"
    r"(?: with| an?| http| status| code| error| response| of)*+ ?\b(?P<status>[1-5]\d\d)\b(?![.,]\d|%| ?ms)",
    re.IGNORECASE,
)
_STATUS = re.compile(r"(?<![\w.])[1-5]\d\d(?![\w.])")
_ASSERTED_STATUS = re.compile(
    r"(?:\.expect\(|\.have\.status\(|[sS]tatus(?:Code)?(?:\(\))?\)\s*+\.(?:toBe|to\w*Equal|to\.equal|to\.eql?|isEqualTo)\("
    r"|\bassert\.\w*[eE]qual\([\w.]*status(?:Code)?, |\bassertEquals\((?=\d+, [\w.()]*[sS]tatus)"
    r"|status\)\.toHaveBeenCalledWith\()\s*+([1-5]\d\d)\b"
)
_KNOWN_STATUSES = frozenset(str(status.value) for status in HTTPStatus)


def find_mismatch(pair: Pair, source: bytes, title: Title) -> Mismatch | None:
    """Return the mismatch between the status that `title` claims and the only status that the test asserts."""
    claim = title.match_claim(_CLAIM)
    if not claim or claim["status"] not in _KNOWN_STATUSES:
        return None
    code = read_code(pair, source, pair.code)
    asserted = list(_ASSERTED_STATUS.finditer(code))
    if len({match[1] for match in asserted}) != 1 or claim["status"] in code or asserted[0][1] in title.text:
        return None
    evidence = Span(*(pair.code.start + offset for offset in asserted[-1].span(1)))
    correction = title.replace_word(*claim.span("status"), asserted[0][1])
    has_reason = HTTPStatus(int(claim["status"])).phrase.lower() in title.text.lower()
    return Mismatch(claim.span("status"), evidence, None if has_reason else correction)
