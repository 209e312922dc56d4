"""Turns the code of a finding into numbered lines of styled runs, for the HTML page."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from tree_sitter import Node

from ..core.formatting import escape_unprintable
from ..core.lines import Lines, decode
from ..core.records import Finding
from ..languages import get_grammars
from ..languages.parsing import parse_source

Run = str | tuple[str, str]
"""Plain text, or text and its styles."""
Row = tuple[int, list[Run]]

_MAX_WHOLE_LINES = 18
_OPENING_LINES, _CONTEXT_LINES = 6, 3
_MAX_LINE_BYTES = 500
_MAX_RUN_CHARACTERS = 160
_STYLES = {
    **dict.fromkeys(("comment", "line_comment", "block_comment"), "comment"),
    **dict.fromkeys(("string", "template_string", "regex", "string_literal", "character_literal"), "string"),
    **dict.fromkeys(("number", "true", "false", "null", "undefined", "null_literal"), "constant"),
    **dict.fromkeys(("decimal_integer_literal", "hex_integer_literal", "decimal_floating_point_literal"), "constant"),
    **dict.fromkeys(("this", "super", "void_type", "boolean_type", "predefined_type"), "keyword"),
    **dict.fromkeys(("type_identifier", "marker_annotation"), "type"),
}


def mark_range(text: str, start: int, end: int, style: str, margin: int = _MAX_RUN_CHARACTERS) -> list[Run]:
    """Return `text` as runs, with `style` from `start` to `end`. Each run is truncated to `margin` characters."""
    left = ("…" if start > margin else "") + text[max(0, start - margin) : start]
    middle = text[start : min(end, start + margin)] + ("…" if end - start > margin else "")
    right = text[end : end + margin] + ("…" if len(text) - end > margin else "")
    return [escape_unprintable(left.lstrip()), (escape_unprintable(middle), style), escape_unprintable(right.rstrip())]


class Highlighter:
    """Highlights the lines of one source with its tree-sitter grammar."""

    def __init__(self, path: str, source: bytes) -> None:
        self._source, self._root = source, parse_source(source, get_grammars(path))[1]
        self._lines = Lines(source)

    def highlight_code(self, finding: Finding) -> list[Row]:
        """Return the dedented code of `finding`. Long code is reduced to its start, its evidence and its end."""
        rows: list[Row] = []
        line_numbers = [
            line_number
            for line_number in _select_line_numbers(finding)
            if 0 < line_number <= self._lines.get_line_number(len(self._source))
        ]
        lines = {
            line_number: self._highlight_line(line_number)
            for line_number in line_numbers
            if self._count_line_bytes(line_number) < _MAX_LINE_BYTES
        }
        indent = min((len(text) - len(text.lstrip()) for text, _ in lines.values() if text), default=0)
        for line_number in line_numbers:
            marks = [(finding.claim, "claim"), (finding.evidence, "evidence")]
            marks = [mark for mark in marks if mark[0].line == line_number]
            if line_number in lines:
                text, styles = lines[line_number]
                for excerpt, style in marks:
                    styles[excerpt.start : excerpt.end] = [style] * (excerpt.end - excerpt.start)
                rows.append((line_number, _group_runs(text[indent:], styles[indent:])))
            elif marks:
                rows += [
                    (line_number, mark_range(excerpt.text, excerpt.start, excerpt.end, style))
                    for excerpt, style in marks
                ]
            else:
                start = self._lines.get_line_span(line_number).start
                rows.append(
                    (
                        line_number,
                        [escape_unprintable(decode(self._source[start : start + _MAX_RUN_CHARACTERS]).strip()) + "…"],
                    )
                )
        return rows

    def _count_line_bytes(self, line_number: int) -> int:
        start, end = self._lines.get_line_span(line_number)
        return end - start

    def _highlight_line(self, line_number: int) -> tuple[str, list[str]]:
        """Return the line `line_number`, and a style for each of its characters."""
        start, end = self._lines.get_line_span(line_number)
        line = self._source[start:end]
        styles = [""] * len(text := decode(line))
        for node, style in _find_styled_nodes(self._root, self._source, start, end):
            left, right = (len(decode(line[: max(0, offset - start)])) for offset in node.byte_range)
            styles[left:right] = [style] * (right - left)
        return text.rstrip(), styles


def _select_line_numbers(finding: Finding) -> list[int]:
    (first_line, last_line), evidence = finding.code_lines, finding.evidence.line
    opening_end = last_line if last_line - first_line < _MAX_WHOLE_LINES else first_line + _OPENING_LINES - 1
    context_lines = range(evidence - _CONTEXT_LINES, evidence + _CONTEXT_LINES + 1)
    # The evidence may lie outside the code, in a hook or the name of the class.
    line_numbers = {
        *range(first_line, opening_end + 1),
        *(line_number for line_number in context_lines if first_line <= line_number <= last_line),
        evidence,
        last_line,
    }
    return sorted(line_numbers | {line_number + 1 for line_number in line_numbers if line_number + 2 in line_numbers})


def _group_runs(text: str, styles: list[str]) -> list[Run]:
    groups = groupby(zip(text, styles, strict=False), key=itemgetter(1))
    runs = ((escape_unprintable("".join(map(itemgetter(0), group))), style) for style, group in groups)
    return [(part, style) if style else part for part, style in runs]


def _find_styled_nodes(root: Node, source: bytes, start: int, end: int) -> Iterator[tuple[Node, str]]:
    """Yield each styled node under `root` that overlaps the bytes `start` to `end` of `source`, with its style."""
    cursor = root.walk()
    while (node := cursor.node) and node.start_byte < end:
        if node.is_named:
            is_called = node.type.endswith("identifier") and source.startswith(b"(", node.end_byte)
            style = _STYLES.get(node.type) or ("call" if is_called else None)
        else:
            style = "keyword" if node.type.isalpha() else None
        if style:
            yield node, style
        elif cursor.goto_first_child_for_byte(start) is not None:
            continue
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return
