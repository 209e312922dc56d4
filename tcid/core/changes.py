"""Finds the pairs that a change touched, by comparing a file's pairs with those of its earlier version."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from .records import Pair, Span


def find_changed_indices(source: bytes, pairs: Sequence[Pair], before: bytes, earlier: Sequence[Pair]) -> list[int]:
    """Return the positions of the pairs whose description or code is new.

    Moving a pair, indenting it or changing its line endings does not touch it.
    """
    unmatched, positions = Counter(_contents(before, earlier)), []
    for position, content in enumerate(_contents(source, pairs)):
        unmatched[content] -= 1
        if unmatched[content] < 0:
            positions.append(position)
    return positions


def normalize_code(source: bytes, pairs: Sequence[Pair]) -> Iterator[tuple[bytes, ...]]:
    """Yield each pair's code and table without white space, but for single spaces inside its strings."""

    @cache
    def squeezed(span: Span, space: bytes) -> bytes:
        return space.join(source[span.start : span.end].split())

    for pair in pairs:
        code = [squeezed(span, b"") for span in (pair.code, *pair.regions.get("table", ()))]
        yield (*code, *(squeezed(span, b" ") for span in pair.regions["strings"]))


def _contents(source: bytes, pairs: Sequence[Pair]) -> Iterator[object]:
    for pair, code in zip(pairs, normalize_code(source, pairs), strict=True):
        yield pair.kind, "".join(pair.text.split()), pair.is_suppressed or pair.has_syntax_error, code
