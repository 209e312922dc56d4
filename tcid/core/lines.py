"""Turns byte offsets into line numbers and excerpts."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8

from .records import Excerpt, Span

BARE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
_INDENT = re.compile(rb"[ \t]*+")
_CONTINUATIONS = range(0x80, 0xC0)  # bytes that start no character


def decode(data: bytes) -> str:
    """Read source bytes as UTF-8. Bytes of another encoding become U+FFFD, which is never part of a word."""
    return data.decode(errors="replace")


def normalize_line_endings(source: bytes) -> bytes:
    """Return `source` with a line feed for each bare carriage return, if most of its lines end in one.

    Elsewhere a bare carriage return is a stray character, and line numbers must agree with git's.
    """
    if b"\r" in source and source.count(b"\r") - source.count(b"\r\n") > source.count(b"\n"):
        return BARE_CARRIAGE_RETURN.sub(b"\n", source)
    return source


class Lines:
    """An index of the lines of one source."""

    def __init__(self, source: bytes) -> None:
        self._source = source = normalize_line_endings(source)
        first = len(BOM_UTF8) if source.startswith(BOM_UTF8) else 0
        self._texts: dict[int, str] = {}
        self._columns: dict[int, list[tuple[int, int]]] = {}
        self._indents: dict[int, int] = {}
        self._starts = [first, *map(re.Match.end, re.finditer(b"\n", source))]

    def number(self, offset: int) -> int:
        """Return the line that holds this byte."""
        return max(1, bisect_right(self._starts, offset))

    def span(self, line: int) -> Span:
        """Return the bytes of a line, without its line feed."""
        return Span(self._starts[line - 1], self._starts[line] - 1 if line < len(self._starts) else len(self._source))

    def excerpt(self, marked: Span) -> Excerpt:
        """Return the line on which a span starts, with the span marked up to the end of that line."""
        line = self.number(marked.start)
        start, end = self.span(line)
        if line not in self._texts:  # One long line may hold many findings, which then share its text.
            self._texts[line] = decode(self._source[start:end]).rstrip("\r\n")
        text = self._texts[line]
        left, right = (at - start if text.isascii() else self._column(start, at) for at in marked)
        return Excerpt(line, text, left, min(right, len(text)))

    def _column(self, start: int, offset: int) -> int:
        """Count the characters from a line's start to a byte, going on from the nearest earlier count."""
        known = self._columns.setdefault(start, [(start, 0)])
        at = max(1, bisect_right(known, offset, key=lambda each: each[0]))
        since, column = known[at - 1]
        column += len(decode(self._source[since:offset]))
        if since < offset < len(self._source) and self._source[offset] not in _CONTINUATIONS:
            known.insert(at, (offset, column))
        return column

    def opens_line(self, offset: int) -> bool:
        """Tell whether only indentation stands before this byte on its line."""
        start = self._starts[self.number(offset) - 1]
        if start not in self._indents:  # A line may have a long indentation and many comments.
            self._indents[start] = match.end() if (match := _INDENT.match(self._source, start)) else start
        return offset <= self._indents[start]
