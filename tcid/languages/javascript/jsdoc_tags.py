"""Splits a JSDoc or TSDoc comment into its descriptions."""

import re
from typing import NamedTuple

from ...core.lines import decode
from ...core.records import Kind, Span
from ..doc_comments import (
    Description,
    blank_margins,
    find_block_tags,
    find_code_spans,
    find_fenced_blocks,
    join_segments,
    mask_spans,
    match_braces,
    read_segments,
)
from ..parsing import SUPPRESSION_MARKER

_TAG_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("param", "arg", "argument"), "param"),
    **dict.fromkeys(("returns", "return"), "return"),
    **dict.fromkeys(("throws", "exception"), "throws"),
}
# Any tag can start a line. Within a line, `@name` is more often a package or a person, so only these count.
_BLOCK_TAG = re.compile(
    rb"(?:\n[ \t]*+|[ \t](?=@(?:param|returns?|throws|deprecated|internal|example|see|typedef|callback)\s))"
    rb"@(?P<tag>[a-zA-Z][\w-]*+)(?![/.])"
)
_SUMMARY_TAGS = ("summary", "description", "desc")
_WHITESPACE = re.compile(rb"\s*+")
_SEPARATOR = re.compile(rb"\s*+(?:-\s++)?")
_PARAGRAPH_END = re.compile(rb"\n[ \t\r]*+(?:\n|```|~~~)")
_INHERITED_TEXT = re.compile(r"(?:\S+ (?:- )?)?\{@inherit[dD]oc[^}]*\}\.?")
_DIRECTIVE = re.compile(r"(?:eslint|global|globals|jshint|istanbul|prettier|biome|tslint)\b[-: ]|[#@]__")
_PARAMETER_PATH = re.compile(r"[\[`]?\s*(?:\.\.\.)?([\w$\ufffd]+(?:(?:\[\])?\.[\w$]+)*)")


class DocComment(NamedTuple):
    """The content of one JSDoc comment."""

    descriptions: list[tuple[Description, Span | None]]
    """Each description, with the span of the `{type}` that its tag has."""
    tag_names: frozenset[str]


def read_doc_comment(source: bytes, comment: Span) -> DocComment:
    """Return the summary and the `@param`, `@returns` and `@throws` texts of the JSDoc comment at `comment`.

    Each text is the first paragraph. The `{type}` is left out, except that a `@throws` text starts with it.
    """
    body = blank_margins(source[comment.start : comment.end])
    markup = mask_spans(body, find_fenced_blocks(body, include_unclosed=False))
    markup = mask_spans(markup, find_code_spans(markup))
    brace_ends = dict(span for span, _ in match_braces(markup))
    tags = find_block_tags(_BLOCK_TAG, b"\n" + markup[1:])  # The first byte is margin.
    tag_names = [decode(tag["tag"]) for tag in tags]
    section_ends = [tag.start() for tag in tags] + [len(body)]
    sections = [Span(tag.end(), end) for tag, end in zip(tags, section_ends[1:], strict=True)]
    descriptions: list[tuple[Description, Span | None]] = []

    def add_description(kind: Kind, start: int, text_start: int, section: Span, type_span: Span | None) -> bool:
        paragraph_end = _PARAGRAPH_END.search(body, text_start, section.end)
        text_span = Span(text_start, paragraph_end.start() if paragraph_end else section.end)
        segments = read_segments(body, text_span, comment.start)
        text = join_segments(segments)
        if not any(map(str.isalnum, text)) or _INHERITED_TEXT.fullmatch(text) or text.startswith(("```", "~~~")):
            return False
        if kind == "summary" and _DIRECTIVE.match(text):
            return False
        is_suppressed = bool(SUPPRESSION_MARKER.search(body, *section))
        descriptions.append((Description(kind, comment.start + start, segments, text, is_suppressed), type_span))
        return True

    tagged_summaries = [section for name, section in zip(tag_names, sections, strict=True) if name in _SUMMARY_TAGS]
    for section in (Span(0, section_ends[0]), *tagged_summaries):
        start = _skip_pattern(_WHITESPACE, body, section)
        if add_description("summary", start, start, section, None):
            break
    for tag, name, section in zip(tags, tag_names, sections, strict=True):
        if kind := _TAG_KINDS.get(name):
            text_start, type_span = _skip_pattern(_WHITESPACE, body, section), None
            type_end = brace_ends.get(text_start, len(body) + 1)
            if type_end <= section.end and not body.startswith(b"{@", text_start):
                type_span = Span(comment.start + text_start, comment.start + type_end)
                text_start = text_start if kind == "throws" else type_end
            text_start = _skip_pattern(
                _SEPARATOR if kind == "return" else _WHITESPACE, body, Span(text_start, section.end)
            )
            add_description(kind, tag.start("tag"), text_start, section, type_span)
    return DocComment(descriptions, frozenset(tag_names))


def match_parameter_path(text: str) -> re.Match[str] | None:
    """Match the name that the `@param` description `text` starts with. Group 1 is `a.b` in `[a.b=1] The size`."""
    return _PARAMETER_PATH.match(text)


def _skip_pattern(pattern: re.Pattern[bytes], body: bytes, span: Span) -> int:
    match = pattern.match(body, *span)
    return match.end() if match else span.start
