"""Pairs each whole Java comment with the code that follows it or that it trails.

The code extends to the next blank line or comment, or ends within a very long line. Regions: the first `statement`
or declaration of the code, and the whole `comment`. `strings` is empty.
"""

import re
from collections.abc import Iterator, Sequence

from ...core.lines import Lines
from ...core.records import DescriptionType, Pair, Span
from ..base import Extractor, SourceFile
from ..doc_comments import blank_margins, get_declaration_spans, join_segments, read_segments
from ..parsing import SUPPRESSION_MARKER, get_span, validate_pair_count
from .grammar import GRAMMARS, QUERY

JAVA_COMMENT = DescriptionType(
    id="java-comment",
    rule_id="non-informative-comment",
    language_name="Java",
    description_noun="comment",
    code_noun="code",
    get_model_spans=get_declaration_spans,
)
_MAX_LINE_COUNT = 12
_MAX_LINE_BYTES = 2000
_WHITESPACE = re.compile(rb"\s*+")
_LINE = rb"[^\n]{0,%d}+" % _MAX_LINE_BYTES
_PARAGRAPH = re.compile(rb"%b(?:\n(?![ \t\r]*+(?:\n|\Z|/[/*]))%b){0,%d}" % (_LINE, _LINE, _MAX_LINE_COUNT - 1))
_STATEMENT_END = re.compile(rb"[;{}][ \t\r]*+(?://|$)", re.MULTILINE)
_NON_CODE = re.compile(rb"\Z|package\b|import\b|/[/*]")


def find_comments(source: bytes) -> list[Span]:
    """Return every comment of the Java `source`, with each `//` line separate."""
    return _list_comment_spans(SourceFile(source, GRAMMARS[".java"]))


def extract_pairs(file: SourceFile) -> list[Pair]:
    """Return a pair for each comment of `file` that has words and code. A run of `//` lines is one comment."""
    source, lines, spans = file.source, file.lines, _list_comment_spans(file)
    validate_pair_count(len(spans))
    comments = list(_merge_line_comments(source, lines, spans))
    code_by_comment = _map_comments_to_code(source, lines, comments)
    suppressed_code = {code_by_comment[comment] for comment in comments if SUPPRESSION_MARKER.search(source, *comment)}
    statements = {code: _find_first_statement(source, code) for code in set(code_by_comment.values()) if code}
    pairs = []
    for comment in comments:
        body = blank_margins(source[comment.start : comment.end])
        segments = read_segments(body, Span(0, len(body)), comment.start)
        text = join_segments(segments)
        if (code := code_by_comment[comment]) and any(map(str.isalpha, text)):
            regions = {"statement": (statements[code],), "comment": (comment,), "strings": ()}
            line, is_suppressed = lines.get_line_number(segments[0].span.start), code in suppressed_code
            pairs.append(
                Pair("comment", line, segments, text, code, (), regions, is_suppressed, description_type=JAVA_COMMENT)
            )
    return pairs


def _list_comment_spans(file: SourceFile) -> list[Span]:
    return [get_span(node) for node in file.run_query(QUERY).get("comments", [])]


def _merge_line_comments(source: bytes, lines: Lines, spans: Sequence[Span]) -> Iterator[Span]:
    run = None
    for span in spans:
        if (
            run
            and all(
                source.startswith(b"//", start) and lines.is_first_on_line(start) for start in (run.start, span.start)
            )
            and lines.get_line_number(span.start) == lines.get_line_number(run.end - 1) + 1
        ):
            run = Span(run.start, span.end)
            continue
        if run:
            yield run
        run = span
    if run:
        yield run


def _map_comments_to_code(source: bytes, lines: Lines, comments: Sequence[Span]) -> dict[Span, Span | None]:
    """Return the code of each of `comments`. Comments that only white space separates share their code."""
    code_by_comment: dict[Span, Span | None] = {}
    code_by_start: dict[int, Span | None] = {}
    for comment in reversed(comments):
        next_start = _skip_pattern(_WHITESPACE, source, comment.end)
        if not lines.is_first_on_line(comment.start):
            line_start = lines.get_line_span(lines.get_line_number(comment.start)).start
            is_near = comment.start - line_start < _MAX_LINE_BYTES
            ends_line = next_start == len(source) or lines.get_line_number(next_start) > lines.get_line_number(
                comment.end - 1
            )
            # A comment in the middle of a line names an argument, as in `open(/* append= */ true)`.
            is_trailing = is_near and ends_line
            code = Span(_skip_pattern(_WHITESPACE, source, line_start), comment.start) if is_trailing else None
        elif next_start in code_by_start:
            code = code_by_start[next_start]
        elif _NON_CODE.match(source, next_start):
            code = None
        else:
            code = Span(next_start, _skip_pattern(_PARAGRAPH, source, next_start))
        code_by_comment[comment] = code_by_start[comment.start] = code
    return code_by_comment


def _find_first_statement(source: bytes, code: Span) -> Span:
    end = _STATEMENT_END.search(source, *code)
    return Span(code.start, end.start() + 1 if end else code.end)


def _skip_pattern(pattern: re.Pattern[bytes], source: bytes, start: int) -> int:
    match = pattern.match(source, start)
    return match.end() if match else start


EXTRACTOR = Extractor(JAVA_COMMENT, GRAMMARS, extract_pairs, re.compile(rb"(?<!\S)/[/*]"))
