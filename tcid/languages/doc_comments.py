"""The comment syntax that Javadoc and JSDoc share: margins, examples, block tags and text segments."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.lines import Lines, decode
from ..core.records import Kind, ModelSpans, Pair, Segment, Span
from ..errors import SkippedFile
from .parsing import BLANKING_TABLE, SUPPRESSION_MARKER

MAX_TAG_COUNT = 400  # A Java method has at most 255 parameters.
DOC_COMMENT_START = re.compile(rb"/\*\*(?!/)")
DOCUMENTED_CALLABLE = rb"/\*\*(?<!\S/\*\*)(?:(?!\*/|/\*\*).)*+\*/[^;{(]{0,500}+\("
"""A pattern for a block doc comment and the start of a declaration that has parameters. It needs `re.DOTALL`."""
# Each branch starts with a literal, which lets the search skip all other bytes.
_BLOCK_MARGIN = re.compile(rb"/(?<=\A/)\*+|\n[ \t]*\*+(?:/\Z)?|\*(?<!\*\*)\**/\Z")
_LINE_MARGIN = re.compile(rb"^[ \t]*//+", re.MULTILINE)
_LINE_TEXT = re.compile(rb"\S(?:[^\n]*\S)?")
_FENCE = re.compile(rb"^[ \t]*+(?:[-*+] ++|\d++[.)] ++)?(`{3,}+(?![^\n]*`)|~{3,}+)([^\n]*)", re.MULTILINE)
_CODE_SPAN = re.compile(rb"(?<![`\\])(`{1,9}+)(?!`)(?:[^`\n]|\n(?![ \t\r]*+\n)|`++){1,1000}?(?<!`)\1(?!`)")
_BRACE = re.compile(rb"\{(?:@(?:code|literal|snippet)\b)?|\}")


class Description(NamedTuple):
    """A summary, or the text of a block tag."""

    kind: Kind
    start: int
    """The byte offset of the tag, or of the summary's first word. An opening `<p>` counts as a word."""
    segments: tuple[Segment, ...]
    text: str
    is_suppressed: bool


def get_declaration_spans(pair: Pair) -> ModelSpans:
    """Return what a model reads for the doc comment `pair`: the declaration, with no set-up."""
    return ModelSpans(code=(pair.code,), setup=())


def blank_margins(comment: bytes) -> bytes:
    """Return `comment` with spaces in place of its delimiters and leading asterisks or slashes."""
    margin = _LINE_MARGIN if comment.startswith(b"//") else _BLOCK_MARGIN
    return margin.sub(lambda match: match[0].translate(BLANKING_TABLE), comment)


def mask_spans(body: bytes, spans: Iterable[Span]) -> bytes:
    """Return `body` with no `@`, brace or backtick inside `spans`, so that examples are not read as markup."""
    masked = bytearray(body)
    for start, end in spans:
        masked[start:end] = body[start:end].translate(bytes.maketrans(b"@{}`", b"____"))
    return bytes(masked)


def find_fenced_blocks(body: bytes, *, include_unclosed: bool) -> Iterator[Span]:
    """Yield the fenced code blocks of `body`. With `include_unclosed`, one without a closing fence ends with it."""
    opening = None
    for fence in _FENCE.finditer(body) if b"```" in body or b"~~~" in body else ():
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield Span(opening.start(), fence.end())
            opening = None
    if opening and include_unclosed:
        yield Span(opening.start(), len(body))


def find_code_spans(body: bytes) -> Iterator[Span]:
    """Yield the Markdown code spans of `body`."""
    return (Span(*match.span()) for match in _CODE_SPAN.finditer(body))


def match_braces(body: bytes) -> Iterator[tuple[Span, bool]]:
    """Yield each pair of matching braces in `body`, and whether it is `{@code}`, `{@literal}` or `{@snippet}`."""
    openings: list[re.Match[bytes]] = []
    for brace in _BRACE.finditer(body):
        if brace[0] != b"}":
            openings.append(brace)
        elif openings:
            opening = openings.pop()
            yield Span(opening.start(), brace.end()), opening[0] != b"{"


def find_block_tags(pattern: re.Pattern[bytes], body: bytes) -> list[re.Match[bytes]]:
    """Return the matches of the tag `pattern` in `body`. Raises `SkippedFile` past `MAX_TAG_COUNT`."""
    tags = list(pattern.finditer(body))
    if len(tags) > MAX_TAG_COUNT:
        raise SkippedFile(f"a doc comment has more than the limit of {MAX_TAG_COUNT} tags")
    return tags


def read_segments(body: bytes, text_span: Span, offset: int) -> tuple[Segment, ...]:
    """Return the text at `text_span` of `body` line by line, with a space for each line break and its margin.

    `offset` is the position of `body` in the source.
    """
    segments: list[Segment] = []
    for line in _LINE_TEXT.finditer(body, *text_span):
        span = Span(offset + line.start(), offset + line.end())
        if segments:
            segments.append(Segment(Span(segments[-1].span.end, span.start), " ", literal=False))
        segments.append(Segment(span, decode(line[0]), literal=True))
    return tuple(segments)


def join_segments(segments: Iterable[Segment]) -> str:
    """Return the text of a description from its `segments`."""
    return "".join([segment.text for segment in segments])


class CommentIndex:
    """Finds the comments that precede a declaration."""

    def __init__(self, source: bytes, lines: Lines, comments: Iterable[Span]) -> None:
        self._source, self._lines = source, lines
        self._by_end = {span.start + len(source[span.start : span.end].rstrip()): span for span in comments}

    def list_preceding(self, offset: int) -> list[Span]:
        """Return the comments that only white space separates from `offset` and from each other, nearest first."""
        comments: list[Span] = []
        while True:
            while offset and self._source[offset - 1 : offset].isspace():
                offset -= 1
            if not (comment := self._by_end.get(offset)):
                return comments
            comments.append(comment)
            offset = comment.start

    def has_suppression(self, comments: list[Span], doc_comment: Span | None = None) -> bool:
        """Tell whether one of the preceding `comments`, other than `doc_comment`, has `tcid-ignore`."""
        if comments and not self._lines.opens_line(comments[-1].start):
            comments = comments[:-1]  # It trails the previous declaration.
        return any(
            SUPPRESSION_MARKER.search(self._source, *comment)
            for comment in comments
            if not (doc_comment and doc_comment.start <= comment.start < doc_comment.end)
        )
