"""Splits a Java doc comment, `/** */` or `///`, into its descriptions."""

import re
from collections.abc import Iterator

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

_TAG_KINDS: dict[bytes, Kind] = {b"param": "param", b"return": "return", b"throws": "throws", b"exception": "throws"}
_BLOCK_TAG = re.compile(rb"\n[ \t]*+@(?P<tag>\w+)")
_HTML_COMMENT = re.compile(rb"<!--(?:[^<]|<(?!!--))*?-->")
_MARKDOWN_LINE = re.compile(rb"^[ \t]*+///([ \t]*+)(\S?)[^\n]*+", re.MULTILINE)
_CODE_BLOCK_INDENTATION = 4
_LEADING_MARKUP = re.compile(rb"(\s*)(?:\s|<p\s*/?>|<!--[^>]*>)*", re.IGNORECASE)
_INLINE_SUMMARY = re.compile(rb"\{@(return|summary)\s")
_SENTENCE_DELIMITER = re.compile(
    rb"\{|\}|`|\.(?i:(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\betc\.)(?<!\bcf\.))(?=\s|<|\Z)"
    rb"|\n[ \t\r]*\n|<(?i:/?p|pre|ul|ol|dl|table|h[1-6]|blockquote|div)\b|<!--"
)
_INHERITED_TEXT = re.compile(r"(?:\S+ )?\{@inherit[dD]oc[^}]*\}\.?")
_PARAMETER_NAME = re.compile(r"<\s*[\w$]+\s*>|[\w$\ufffd]+")


def read_descriptions(source: bytes, comment: Span) -> list[Description]:
    """Return the summary and the `@param`, `@return` and `@throws` texts of the doc comment at `comment`."""
    raw_comment = source[comment.start : comment.end]
    is_markdown, body = raw_comment.startswith(b"///"), blank_margins(raw_comment)
    tags = find_block_tags(_BLOCK_TAG, b"\n" + _mask_examples(raw_comment, body)[1:])  # The first byte is margin.
    section_ends = [tag.start() for tag in tags] + [len(body)]
    sections = [(*_find_summary(body, section_ends[0], is_markdown), Span(0, section_ends[0]))]
    for tag, end in zip(tags, section_ends[1:], strict=True):
        if tag["tag"] in _TAG_KINDS:
            section = Span(tag.end(), end)
            sections.append((_TAG_KINDS[tag["tag"]], tag.start("tag"), section, section))
    descriptions = []
    for kind, start, text_span, section in sections:
        segments = read_segments(body, text_span, comment.start)
        text = join_segments(segments)
        if any(map(str.isalnum, text)) and not _INHERITED_TEXT.fullmatch(text):
            is_suppressed = bool(SUPPRESSION_MARKER.search(body, *section))
            descriptions.append(Description(kind, comment.start + start, segments, text, is_suppressed))
    return descriptions


def get_documented_name(text: str) -> str:
    """Return the name that the `@param` description `text` starts with. A type parameter keeps its brackets."""
    match = _PARAMETER_NAME.match(text)
    return "".join(match[0].split()) if match else ""


def _mask_examples(raw_comment: bytes, body: bytes) -> bytes:
    """Return `body`, which is `raw_comment` without margins, with no `@` in its code examples and HTML comments."""
    is_markdown = raw_comment.startswith(b"///")
    body = mask_spans(body, find_fenced_blocks(body, include_unclosed=is_markdown))
    if is_markdown:
        body = mask_spans(body, _find_indented_code(raw_comment))
        body = mask_spans(body, find_code_spans(body))
    examples: list[Span] = []
    for span, is_verbatim in match_braces(body):
        if is_verbatim:
            while examples and examples[-1].start > span.start:
                examples.pop()
            examples.append(span)
    body = mask_spans(body, examples)
    return mask_spans(body, (Span(*match.span()) for match in _HTML_COMMENT.finditer(body)))


def _find_indented_code(raw_comment: bytes) -> Iterator[Span]:
    """Yield the lines of the indented code blocks of `raw_comment`. Such a block cannot interrupt a paragraph."""
    lines = [(len(line[1].expandtabs(_CODE_BLOCK_INDENTATION)), line) for line in _MARKDOWN_LINE.finditer(raw_comment)]
    margin_width = min((width for width, line in lines if line[2]), default=0)
    is_in_paragraph = False
    for width, line in lines:
        if line[2] and not is_in_paragraph and width >= margin_width + _CODE_BLOCK_INDENTATION:
            yield Span(*line.span())
        else:
            is_in_paragraph = line[2] not in (b"", b"#")


def _find_summary(body: bytes, end: int, is_markdown: bool) -> tuple[Kind, int, Span]:
    """Return the kind, start and text span of the first sentence before `end`, or of the inline tag in its place."""
    markup = _LEADING_MARKUP.match(body, 0, end)
    start, text_start = (markup.end(1), markup.end()) if markup else (0, 0)
    inline_tag = _INLINE_SUMMARY.match(body, text_start, end)
    kind: Kind = "return" if inline_tag and inline_tag[1] == b"return" else "summary"
    text_start = inline_tag.end() if inline_tag else text_start
    depth, is_in_code_span = int(bool(inline_tag)), False
    for delimiter in _SENTENCE_DELIMITER.finditer(body, text_start, end):
        if delimiter[0] == b"`":
            is_in_code_span = is_markdown and not is_in_code_span
        elif delimiter[0] in (b"{", b"}"):
            depth = max(0, depth + (1 if delimiter[0] == b"{" else -1))
            if inline_tag and not depth:
                return kind, start, Span(text_start, delimiter.start())
        elif not depth and not is_in_code_span:
            return kind, start, Span(text_start, delimiter.end() if delimiter[0] == b"." else delimiter.start())
    return kind, start, Span(text_start, end)
