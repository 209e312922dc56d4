"""Digests by which a pair is known again after its lines have moved. Users store them, so they must not change."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from .changes import normalize_code
from .lines import decode
from .records import Pair

_DIGITS = 20


def compute_fingerprint(pair: Pair, source: bytes, copy: int = 1) -> str:
    """Return the digest of a description and the names around it. `copy` tells equal ones apart."""
    # The hash input is `repr((kind, names, text))` of built-in types, then `copy`.
    names = _names(pair, source)
    left, right = "[]" if isinstance(names, list) else ("(", ",)" if len(names) == 1 else ")")
    state = _hashed_names(f"({str(pair.kind)!r}, {left}", tuple(names)).copy()
    state.update(f"{right}, {pair.text!r}){copy}".encode())
    return state.hexdigest()[:_DIGITS]


@lru_cache(maxsize=128)
def _hashed_names(opening: str, names: tuple[str, ...]) -> hashlib._Hash:
    """Return a hash to copy and go on with. One long title may stand around many findings, and is hashed once."""
    if not names:
        return hashlib.sha256(opening.encode())
    state = _hashed_names(opening, names[:-1]).copy()
    state.update(f"{', ' if names[1:] else ''}{names[-1]!r}".encode())
    return state


def normalize_text(text: str) -> str:
    """Return a description without its capitals and punctuation, which projects tidy in every file at once."""
    return " ".join(re.findall(r"\w+", text.lower()))


def hash_location(pair: Pair, source: bytes) -> str:
    """Return the digest of a description's words and the names around it."""
    return _digest("\0".join([pair.kind, normalize_text(pair.text), *_names(pair, source)]).encode(errors="replace"))


def hash_contents(pairs: Sequence[Pair], source: bytes) -> Iterator[str]:
    """Yield the digest of each description's words and its code, however that is indented or its lines end."""
    for pair, code in zip(pairs, normalize_code(source, pairs), strict=True):
        yield _digest(b"\0".join([pair.kind.encode(), normalize_text(pair.text).encode(), *code]))


def _names(pair: Pair, source: bytes) -> Sequence[str]:
    """A method's name places its Javadoc, so that a finding outlasts a renamed class."""
    return [decode(source[start:end]) for start, end in pair.regions.get("name", ())] or pair.context


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGITS]
