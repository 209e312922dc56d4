"""A summary opens with the antonym of its function's verb, such as "Closes the account" on `open`."""

import re

from ...core.records import Pair
from ...text.terms import PART, extract_terms
from .antonyms import index_antonyms, occurs_in_code, select_antonym
from .code import read_code
from .mismatch import Mismatch, match_case

_ANTONYMS = index_antonyms(
    """open/close add/remove add/delete add/subtract start/stop enable/disable encode/decode encrypt/decrypt
    increment/decrement increase/decrease show/hide lock/unlock register/unregister subscribe/unsubscribe
    serialize/deserialize connect/disconnect attach/detach compress/decompress bind/unbind install/uninstall
    activate/deactivate pause/resume push/pop append/prepend read/write import/export upload/download send/receive
    acquire/release expand/collapse load/save include/exclude accept/reject get/set"""
)
# In "Starts a shutdown", the object names the action.
_CLAIM = re.compile(
    rf"(?!starts? (?:an?|to) )(?P<verb>(?P<word>{'|'.join(_ANTONYMS)})(?P<ending>e?s)?) (?!up\b)(?P<object>\S*)",
    re.IGNORECASE | re.ASCII,
)
_DETERMINER = re.compile(r"(?:the|this|an?|all|whether)$|[{<`]")
_DIRECTION = re.compile(r"\b(?:to|into|from)\b")
_SECOND_VERB = re.compile(r"\b(?:and|then) \w+s\b")


def find_mismatch(pair: Pair, source: bytes) -> Mismatch | None:
    """Return a mismatch if the only verb of the summary `pair` is the antonym of the first word of the name."""
    if pair.kind != "summary" or not (claim := _CLAIM.match(pair.text)) or not pair.regions["name"]:
        return None
    name_span, word = pair.regions["name"][0], claim["word"].lower()
    name_parts = PART.findall(read_code(pair, source, name_span))
    antonym = select_antonym(_ANTONYMS[word], name_parts[:1], pair.text)
    if not antonym or _SECOND_VERB.search(pair.text) or occurs_in_code(word, pair, source):
        return None
    # A getter may set its parameter, and a bare `get` or `set` is rarely an accessor.
    if (antonym == "get" and pair.regions["parameters"]) or (antonym in ("get", "set") and len(name_parts) == 1):
        return None
    if not (_DETERMINER.match(claim["object"]) or extract_terms(claim["object"]) & extract_terms(" ".join(name_parts))):
        return None
    if antonym not in ("get", "set") and _DIRECTION.search(pair.text):  # The preposition would have to change too.
        return Mismatch(claim.span("verb"), name_span)
    ending = ("es" if antonym.endswith("h") else "s") if claim["ending"] else ""
    return Mismatch(claim.span("verb"), name_span, (*claim.span("verb"), match_case(claim["word"], antonym + ending)))
