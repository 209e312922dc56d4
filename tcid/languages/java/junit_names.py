"""Reads the text of a Java test's display name, and decides whether a name makes a claim."""

import re

from tree_sitter import Node

from ...core.lines import decode
from ...core.records import Segment, Span
from ..parsing import get_field_text, get_span, get_text

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]")
_MIN_CLAIM_WORD_COUNT = 4
_MIN_TEMPLATE_WORD_COUNT = 3
_CLAIM_WORD = re.compile(
    r"should|must|can|cannot|does|is|are|has|not|no|never|when|throw|fail"
    r"|(?:return|throw|fail|reject|accept|allow|ignore|succeed|create|remove|handle|support|keep|skip|use|call)s"
)
# In `{index}: input={0}`, the placeholders and their labels claim nothing.
_LABELLED_PLACEHOLDER = re.compile(r"(?:\b\w++ ?[=:] ?['\"\[]*+)?\$?\{[^{}]*+\}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "s": " ", "\n": ""}
_STRING_TOKEN = re.compile(rb"(?P<escape>\\(?:u++[0-9a-fA-F]{4}|[0-3]?[0-7]{1,2}|\r?\n|.))|(?P<break>\s*\n\s*+)")


def is_claim_identifier(method_name: str) -> bool:
    """Tell whether `method_name` states a behaviour, as `rejectsNull` does, and not only a topic, as `testAdd` does."""
    words = [word.lower() for word in _WORD.findall(method_name.removeprefix("test"))]
    return len(words) >= _MIN_CLAIM_WORD_COUNT or (len(words) > 1 and any(map(_CLAIM_WORD.fullmatch, words)))


def is_claim_template(template: str) -> bool:
    """Tell whether the name `template` of a parameterized test has prose besides its placeholders."""
    prose = _LABELLED_PLACEHOLDER.sub(" ", template)
    return is_claim_identifier(prose) or len(_WORD.findall(prose)) >= _MIN_TEMPLATE_WORD_COUNT


def read_string_expression(expression: Node) -> tuple[Segment, ...]:
    """Return the segments of the constant `expression`, with `${...}` for each operand that is not a literal.

    An expression without a string literal has no segments.
    """
    segments: list[Segment] = []
    has_literal, pending = False, [expression]
    while pending:
        node = pending.pop()
        if node.type == "string_literal":
            segments += _read_literal(node)
            has_literal = True
        elif node.type == "parenthesized_expression" or get_field_text(node, "operator") == "+":
            pending += [child for child in reversed(node.named_children) if not child.is_extra]
        else:
            segments.append(Segment(get_span(node), "${" + " ".join(get_text(node).split()) + "}", literal=False))
    return tuple(segments) if has_literal else ()


def _read_literal(literal: Node) -> list[Segment]:
    """Return the segments of the string `literal`. A text block is trimmed, and has a space for each line break."""
    content, offset = (literal.text or b"")[1:-1], literal.start_byte + 1
    if content.startswith(b'""'):
        offset += len(content) - len(content[2:].lstrip())
        content = content[2:-2].strip()
    segments, position = [], 0
    for token in [*_STRING_TOKEN.finditer(content), None]:
        end = token.start() if token else len(content)
        if end > position:
            segments.append(Segment(Span(offset + position, offset + end), decode(content[position:end]), literal=True))
        if token:
            position = token.end()
            text = _decode_escape(decode(token[0])) if token["escape"] else " "
            segments.append(Segment(Span(offset + end, offset + position), text, literal=False))
    return segments


def _decode_escape(escape: str) -> str:
    if escape[1] == "u" and len(escape) > len("\\u"):
        code_point = int(escape[-4:], 16)
        return escape if 0xD800 <= code_point <= 0xDFFF else chr(code_point)  # A lone surrogate cannot be encoded.
    return chr(int(escape[1:], 8)) if escape[1] in "01234567" else _ESCAPES.get(escape[-1], escape[-1])
