"""Confines each syntax error to the statement that contains it.

The grammars reject some valid syntax, and after an error tree-sitter can misread the rest of the file. So known
gaps are rewritten, and each statement that still fails to parse alone is masked with spaces. Offsets never change.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from ..core.records import Span
from ..errors import SkippedFile
from .parsing import BLANKING_TABLE, MAX_NESTING_DEPTH, TOO_MANY_ERRORS, Grammar, validate_error_runs

_SINGLE_LINE_TOKENS = (
    rb"(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))"
    rb"""|"(?<!\\")(?:[^"\\\n]|\\.){0,5000}+"|'(?<!\\')(?:[^'\\\n]|\\.){0,5000}+'"""
    rb"|/(?:(?<=[(\[=]/)|(?<=[,=:>&|] /))(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,200}+\]){1,500}+/"  # a regular expression
)
_TEMPLATE = rb"`(?:[^`\\$]|\\.|\$\{(?:[^`{}]|`[^`]*+`|\{[^`{}]*+\})*+\}|\$)*+`"
_TOKENS = re.compile(rb'"""(?:[^"\\]|\\.|"(?!""))*+"""|%b|%b' % (_TEMPLATE, _SINGLE_LINE_TOKENS), re.DOTALL)
_TOKENS_WITHOUT_TEMPLATES = re.compile(rb"`[^`\n]*+`|%b" % _SINGLE_LINE_TOKENS, re.DOTALL)
_BRACKET = re.compile(rb"[()\[\]{}]")
_CLOSING_BRACKETS = {b"(": b")", b"[": b"]", b"{": b"}"}
_QUOTE = re.compile(rb"[\"'`]")
_CODE_LINE = re.compile(rb"^([ \t]*+)\S(?:[^\n]*\S)?", re.MULTILINE)
_CONTINUATION = re.compile(rb"[{}\])>.?:|&+=]|(?:else|catch|finally)\b")
_TYPE_HEADER = re.compile(rb"\b(?:class|interface|enum)\s++[\w$]++")
_TYPE_ARGUMENTS = re.compile(rb"<(?<=\w<)(?:=>|[^<>/]|<(?:=>|[^<>]|<[^<>]{0,200}+>){0,200}+>){1,500}+>")
_RETURN_TYPE = re.compile(rb"\)(:[^{;\n]{1,300}?)(?= \{|;|$)", re.MULTILINE)
_MAX_PARSED_BYTES = 16_000_000
_MAX_FAILED_PARSE_COUNT = 10_000


class MaskedRegion(NamedTuple):
    """Source that the grammar could not parse, with the comments before it."""

    span: Span
    is_malformed: bool
    """Whether it has an unmatched bracket or quote, which no version of the language allows."""


class _Line(NamedTuple):
    """A line that has code. `span` starts after the previous such line, so it includes leading comments."""

    span: Span
    code_start: int
    indentation: int
    depth: int
    """The smallest bracket depth on the line, or 0 throughout a file whose brackets do not match."""


def recover_tree(source: bytes, grammar: Grammar, root: Node) -> tuple[Node, list[MaskedRegion]]:
    """Return a tree for `source`, whose tree `root` has errors, and the sorted regions that the new tree omits."""
    validate_error_runs(root)
    rewritten = source
    for pattern, replace in grammar.rewrites:
        rewritten = pattern.sub(replace, rewritten)
    buffer, regions = bytearray(rewritten), []
    if rewritten != source:
        root = grammar.parse(buffer)
    if root.has_error:
        regions = _StatementMasker(buffer, grammar).mask_errors()
        root = grammar.parse(buffer)
    buffer[:] = source  # Nodes read their text from the buffer, and descriptions must be read as written.
    return root, regions


def _blank_literals(source: bytes) -> bytes:
    """Return `source` with spaces for its comments, and with each literal as one line of digits."""

    def blank(token: re.Match[bytes]) -> bytes:
        return token[0].translate(BLANKING_TABLE) if token["comment"] else b"0" * len(token[0])

    skeleton = _TOKENS.sub(blank, source)
    # After an unclosed template, every later backtick would pair with the wrong one.
    return _TOKENS_WITHOUT_TEMPLATES.sub(blank, source) if b"`" in skeleton else skeleton


def _has_matching_brackets(skeleton: bytes) -> bool:
    expected: list[bytes] = []
    for bracket in _BRACKET.findall(skeleton):
        if bracket in _CLOSING_BRACKETS:
            expected.append(_CLOSING_BRACKETS[bracket])
        elif not expected or expected.pop() != bracket:
            return False
    return not expected


class _StatementMasker:
    """Splits a source into nested statements, by brackets or else by indentation, and masks those with errors."""

    def __init__(self, buffer: bytearray, grammar: Grammar) -> None:
        self._buffer, self._grammar = buffer, grammar
        self._skeleton = _blank_literals(bytes(buffer))
        self._is_balanced = _has_matching_brackets(self._skeleton)
        self._remaining_bytes = _MAX_PARSED_BYTES
        self._failed_parse_count = 0
        self._regions: list[MaskedRegion] = []

    def mask_errors(self) -> list[MaskedRegion]:
        """Mask the buffer in place, and return the masked regions in source order."""
        for statement in self._split_statements(list(self._read_lines())):
            self._repair_statement(statement, nesting_depth=0)
        return sorted(self._regions)

    def _read_lines(self) -> Iterator[_Line]:
        depth = previous_end = 0
        for line in _CODE_LINE.finditer(self._skeleton):
            min_depth = depth
            for bracket in _BRACKET.findall(line[0]) if self._is_balanced else ():
                depth += 1 if bracket in _CLOSING_BRACKETS else -1
                min_depth = min(min_depth, depth)
            yield _Line(Span(previous_end, line.end()), line.end(1), len(line[1]), min_depth)
            previous_end = line.end()

    def _split_statements(self, lines: Sequence[_Line]) -> Iterator[Sequence[_Line]]:
        start = 0
        for index in range(1, len(lines) + 1):
            if index == len(lines) or not self._continues_statement(lines[start], lines[index - 1], lines[index]):
                yield lines[start:index]
                start = index

    def _continues_statement(self, first: _Line, previous: _Line, line: _Line) -> bool:
        if line.depth > first.depth or _CONTINUATION.match(self._skeleton, line.code_start):
            return True
        is_complete = self._skeleton[previous.code_start : previous.span.end].endswith((b";", b"}"))
        if line.indentation > first.indentation:
            return not (self._is_balanced and is_complete)
        return self._skeleton.startswith(b"@", first.code_start) and not is_complete

    def _repair_statement(self, lines: Sequence[_Line], nesting_depth: int) -> Span | None:
        """Mask as little of the statement `lines` as makes it parse. Return its span if its header was masked."""
        first, span = lines[0], Span(lines[0].span.start, lines[-1].span.end)
        if self._try_masks(span, []):
            return None

        def is_inner(line: _Line) -> bool:
            return line.depth > first.depth if self._is_balanced else line.indentation > first.indentation

        blocks = [list(block) for inner, block in groupby(lines, key=is_inner) if inner]
        statements = [statement for block in blocks for statement in self._split_statements(block)]
        bare_blocks = [
            bare_block
            for statement in (statements if nesting_depth < MAX_NESTING_DEPTH else ())
            if (bare_block := self._repair_statement(statement, nesting_depth + 1))
        ]
        # Types hold no description and no parameter name, so masking them loses nothing that must be reported.
        type_arguments = [Span(*match.span()) for match in _TYPE_ARGUMENTS.finditer(self._skeleton, *span)]
        return_types = [Span(*match.span(1)) for match in _RETURN_TYPE.finditer(self._skeleton, *span)][:1]
        if blocks and self._try_masks(span, []):
            return None
        if any(masks and self._try_masks(span, masks) for masks in (type_arguments, return_types)):
            return None
        body = self._find_last_braces(span)
        header_spans = self._list_header_spans(span, body) if body else []
        # A member whose header was masked leaves a bare block, which is valid among statements but not in a class.
        candidates = [bare_blocks, [Span(body.start + 1, body.end - 1)] if body else [], header_spans]
        candidates += [[Span(block[0].span.start, block[-1].span.end)] for block in blocks[-1:]]
        masks = next((masks for masks in candidates if masks and self._try_masks(span, masks)), None)
        if masks is None:
            masks = [span]
            self._buffer[span.start : span.end] = self._buffer[span.start : span.end].translate(BLANKING_TABLE)
        self._regions += (MaskedRegion(mask, self._is_malformed(mask)) for mask in masks)
        return span if masks is header_spans else None

    def _list_header_spans(self, span: Span, body: Span) -> list[Span]:
        """Return the parts of the statement at `span` around its `body`, except for the name of a class."""
        type_header = _TYPE_HEADER.search(self._skeleton, span.start, body.start)
        return [Span(type_header.end() if type_header else span.start, body.start), Span(body.end, span.end)]

    def _try_masks(self, span: Span, masks: Sequence[Span]) -> bool:
        """Apply `masks` to the buffer if the statement at `span` then parses alone, and tell whether it does."""
        fragment = self._buffer[span.start : span.end]
        for start, end in masks:
            fragment[start - span.start : end - span.start] = self._buffer[start:end].translate(BLANKING_TABLE)
        if can_parse := self._can_parse(fragment):
            self._buffer[span.start : span.end] = fragment
        return can_parse

    def _find_last_braces(self, span: Span) -> Span | None:
        """Return the span of the pair of braces that closes last within `span`."""
        openings, braces = [], None
        for brace in _BRACKET.finditer(self._skeleton, *span):
            if brace[0] == b"{":
                openings.append(brace.start())
            elif brace[0] == b"}" and openings:
                braces = Span(openings.pop(), brace.end())
        return None if openings else braces

    def _is_malformed(self, span: Span) -> bool:
        skeleton = self._skeleton[span.start : span.end]
        return bool(_QUOTE.search(skeleton)) or not (self._is_balanced or _has_matching_brackets(skeleton))

    def _can_parse(self, fragment: bytearray) -> bool:
        for template in self._grammar.fragment_templates:
            self._remaining_bytes -= len(fragment)
            if self._remaining_bytes < 0 or self._failed_parse_count > _MAX_FAILED_PARSE_COUNT:
                raise SkippedFile(TOO_MANY_ERRORS)
            if not self._grammar.parse(template % fragment).has_error:
                return True
            self._failed_parse_count += 1
        return False
