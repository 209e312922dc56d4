"""Reads a title's text from string literals, templates and their concatenations."""

import re

from tree_sitter import Node

from ...core.lines import decode
from ...core.records import Segment, Span
from ..parsing import get_field_text, get_span, get_text

_STRING_TYPES = ("string", "template_string")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_CODE_POINT_ESCAPE = re.compile(r"\\[xu]\{?([0-9a-fA-F]+)\}?")


def read_title(title: Node) -> tuple[Segment, ...]:
    """Return the segments of `title`, with `${...}` for each computed part. One with no literal text has none."""
    segments: list[Segment] = []
    has_literal_text, pending = False, [title]
    while pending:
        node = pending.pop()
        if node.type in _STRING_TYPES:
            segments += [segment for child in node.named_children for segment in _read_string_part(child)]
            has_literal_text |= any(child.type != "template_substitution" for child in node.named_children)
        elif node.type == "parenthesized_expression" or get_field_text(node, "operator") == "+":
            pending += [child for child in reversed(node.named_children) if child.type != "comment"]
        elif node.type in ("as_expression", "satisfies_expression"):
            pending.append(node.named_children[0])
        else:
            segments.append(Segment(get_span(node), "${" + _collapse_whitespace(node) + "}", literal=False))
    return tuple(segments) if has_literal_text else ()


def get_title_text(title: Node | None) -> str:
    """Return the text of `title`, or its source if it has no literal text."""
    return "".join(segment.text for segment in (read_title(title) if title else ())) or get_text(title)


def _read_string_part(node: Node) -> list[Segment]:
    if node.type == "escape_sequence":
        return [Segment(get_span(node), _decode_escape(get_text(node)), literal=False)]
    if node.type == "template_substitution":
        return [Segment(get_span(node), _collapse_whitespace(node), literal=False)]
    segments = []
    for run in re.finditer(rb"(\r\n?|\n)|[^\r\n]+", node.text or b""):
        span = Span(node.start_byte + run.start(), node.start_byte + run.end())
        segments.append(Segment(span, "\n", literal=False) if run[1] else Segment(span, decode(run[0]), literal=True))
    return segments


def _collapse_whitespace(node: Node) -> str:
    return " ".join(get_text(node).split())


def _decode_escape(escape: str) -> str:
    if match := _CODE_POINT_ESCAPE.fullmatch(escape):
        code_point = int(match[1], 16)
        # A lone surrogate cannot be printed or encoded, so it stays as written.
        return escape if 0xD800 <= code_point <= 0xDFFF or code_point > 0x10FFFF else chr(code_point)
    return "" if escape[1] in "\r\n" else _ESCAPES.get(escape[1:], escape[1:])
