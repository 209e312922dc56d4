"""Converts byte offsets in a UTF-8 source to the protocol's positions."""

import re
from bisect import bisect_right
from os.path import commonprefix

from lsprotocol import types

from ..core.lines import Lines
from ..core.records import Excerpt, Span

# The protocol ends a line at each of these, whereas `Lines` follows git.
_LINE_ENDING = re.compile(rb"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
"""The Python codec and the code unit's size in bytes, by position encoding."""


class PositionMap:
    """The positions of one source, in the position encoding that the client negotiated."""

    def __init__(self, source: bytes, encoding: str) -> None:
        self._source, self._lines = source, Lines(source)
        self._codec, self._unit_size = _CODECS[encoding]
        self._line_starts = [0, *(match.end() for match in _LINE_ENDING.finditer(source))]

    def convert_span(self, span: Span) -> types.Range:
        """Return the range of the bytes `span`."""
        return types.Range(self._convert_offset(span.start), self._convert_offset(span.end))

    def convert_excerpt(self, excerpt: Excerpt) -> types.Range:
        """Return the range of the characters that `excerpt` marks."""
        line_start = self._lines.span(excerpt.line).start
        start, end = (line_start + len(excerpt.text[:index].encode()) for index in (excerpt.start, excerpt.end))
        return self.convert_span(Span(start, end))

    def compute_line_edits(self, edited_source: bytes) -> list[types.TextEdit]:
        """Return one minimal edit for each line that differs in `edited_source`, which has the same line count."""
        edits = []
        line_pairs = zip(_LINE_ENDING.split(self._source), _LINE_ENDING.split(edited_source), strict=True)
        for line_start, (old_line, new_line) in zip(self._line_starts, line_pairs, strict=True):
            if old_line != new_line:
                old_text, new_text = old_line.decode(), new_line.decode()
                prefix = commonprefix([old_text, new_text])  # noqa: RUF071 (compares text, not paths)
                old_text, new_text = old_text.removeprefix(prefix), new_text.removeprefix(prefix)
                suffix = commonprefix([old_text[::-1], new_text[::-1]])[::-1]  # noqa: RUF071
                start = line_start + len(prefix.encode())
                span = Span(start, start + len(old_text.removesuffix(suffix).encode()))
                edits.append(types.TextEdit(self.convert_span(span), new_text.removesuffix(suffix)))
        return edits

    def _convert_offset(self, offset: int) -> types.Position:
        line = bisect_right(self._line_starts, offset) - 1
        text = self._source[self._line_starts[line] : offset].decode()
        return types.Position(line, len(text.encode(self._codec)) // self._unit_size)
