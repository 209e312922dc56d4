"""A list of words that are mutually exclusive in any code base, independent of any trained model."""

from collections import defaultdict
from functools import lru_cache

from .terms import split_token

_ANTONYM_TABLE = """
true/false min/max first/last start/end begin/end start/stop start/finish before/after previous/next prev/next
left/right top/bottom up/down upper/lower uppercase/lowercase high/low higher/lower highest/lowest
larger/smaller largest/smallest greater/less more/less longer/shorter longest/shortest above/below
ascending/descending asc/desc increase/decrease increment/decrement inc/dec add/remove add/delete add/subtract
insert/delete create/delete/update push/pop shift/unshift append/prepend prefix/suffix leading/trailing head/tail
plus/minus multiply/divide positive/negative even/odd floor/ceil width/height row/column horizontal/vertical x/y/z
latitude/longitude get/set getter/setter read/write reader/writer load/save input/output import/export
send/receive sender/receiver request/response client/server source/target source/destination src/dest
producer/consumer upload/download inbound/outbound incoming/outgoing encode/decode encoder/decoder encrypt/decrypt
open/close show/hide visible/hide expand/collapse enable/disable allow/deny accept/reject resolve/reject
success/failure succeed/fail pass/fail include/exclude inclusive/exclusive attach/detach focus/blur enter/leave
pause/resume acquire/release login/logout undo/redo sync/async synchronous/asynchronous public/private/protected
local/remote local/global internal/external inner/outer inside/outside parent/child old/new key/value
absolute/relative required/optional empty/full present/absent same/different single/multiple all/any with/without
null/undefined error/warn light/dark first/second/third/fourth red/green/blue get/post/put/patch/delete
nanosecond/microsecond/millisecond/second/minute/hour/day/week/month/quarter/year
byte/short/int/long/float/double/boolean/char/string string/number/boolean/array/object list/set/map/array
trace/debug/info/warn/error/fatal
"""
ANTONYM_GROUPS = tuple(tuple(group.split("/")) for group in _ANTONYM_TABLE.split())
"""Groups of mutually exclusive words, not stemmed."""
_NEGATING_PREFIXES = ("un", "in", "im", "dis", "de", "non")


def _index_antonyms() -> dict[str, set[str]]:
    antonyms: dict[str, set[str]] = defaultdict(set)
    for group in ANTONYM_GROUPS:
        terms = {split_token(word)[0] for word in group}
        for term in terms:
            antonyms[term] |= terms - {term}
    return dict(antonyms)


_ANTONYMS_BY_TERM = _index_antonyms()


def get_listed_antonyms(term: str) -> set[str]:
    """Return the terms that share one of the `ANTONYM_GROUPS` with `term`."""
    return _ANTONYMS_BY_TERM.get(term, set())


@lru_cache(maxsize=20_000)
def get_antonyms(term: str) -> set[str]:
    """Return the listed antonyms of `term`, and `term` with a negating prefix added or removed."""
    if len(term) < 4:
        return get_listed_antonyms(term)
    prefixed = {prefix + term for prefix in _NEGATING_PREFIXES}
    unprefixed = {
        term[len(prefix) :] for prefix in _NEGATING_PREFIXES if term.startswith(prefix) and len(term) >= len(prefix) + 4
    }
    return get_listed_antonyms(term) | prefixed | unprefixed
