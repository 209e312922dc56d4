"""Pairs each JavaScript test title with its test: Jest, Vitest, Mocha, Playwright, `node:test` and Deno.

Regions: `affirmed` and `denied` assertions; their `subject` and `expected` value; `strings`, `comments` and
`helpers` that the test uses; its own `each` `table`; and the `hooks` around it, with their blocks' tables.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from ...core.records import DescriptionType, ModelSpans, Pair, Span
from ..base import Extractor, SourceFile
from ..doc_comments import join_segments
from ..parsing import SUPPRESSION_MARKER, attach_ancestors, get_region_spans, get_span, select_spans
from .grammar import GRAMMARS
from .jest_bindings import WRAPPER_NAME
from .jest_calls import ASSERTION_START, QUERY, Call, find_calls
from .jest_titles import get_title_text, read_title


def _get_model_spans(pair: Pair) -> ModelSpans:
    return ModelSpans(code=(pair.code,), setup=(*pair.regions["table"], *pair.regions["hooks"][-1:]))


JEST = DescriptionType(
    id="jest",
    rule_id="test-title",
    language_name="JavaScript",
    description_noun="title",
    code_noun="test",
    get_model_spans=_get_model_spans,
    requires_unique_text=True,
)
# Each pattern starts with a literal, so that searching a file without tests is fast.
_TEST_INDICATORS = [
    re.compile(pattern)
    for pattern in (
        rb"it(?:(?<![\w$]it)|(?<=\b[xf]it))(?: ?\(|<|\.\w|[A-Z_]| as\b)",
        rb"test(?:(?<![\w$]test)|(?<=\bxtest))(?: ?\(|<|\.\w|[A-Z_]| as\b|: |['\"])",
        rb"it\b(?:(?<=[=?:]it)|(?<=[=?:]\sit))",
        rb"test\b(?:(?<=[=?:]test)|(?<=[=?:]\stest))",
        rb"specify(?:\(|\.\w)",
        rb"Test(?<=\wTest)(?:If|Each)?[(.]",
        rb"It(?<=\wIt)(?:If|Each)?[(.]",
        rb"vitest",
        rb"@jest/globals",
    )
]
_TEST_START = re.compile(
    rb"(?<![\w$.])(?:[xf]?(?:it|test|specify)|(?:t|Deno)\.test|%b)(?:\.\w++)*+(?:\(\s*+['\"`]|\.?<|(?<=each)[(`])"
    % WRAPPER_NAME.encode()
)
_LINE_END = re.compile(rb"[ \t\r]*+\n")
_NEGATION = re.compile(rb"\.not\b")
_ABSENCE = re.compile(
    rb"\.(?:toBe(?:Falsy|False|Null|Undefined)\b|(?:false|null|undefined)$"
    rb"|\w+\(\s*(?:false|null|undefined|0|\[\]|''|\"\")\s*\)$)"
)
_IDENTIFIER = re.compile(rb"[A-Za-z_$][\w$]*")
_MAX_HOOK_COUNT = 16
_MAX_HELPER_COUNT = 16


def extract_pairs(file: SourceFile) -> list[Pair]:
    """Return the test title pairs of `file`."""
    may_have_tests = any(pattern.search(file.source) for pattern in _TEST_INDICATORS) or any(
        name.encode() in file.source for name in file.test_functions
    )
    calls = find_calls(file) if may_have_tests else {}
    return _TestReader(file, calls).read_pairs() if calls else []


class _TestReader:
    """Builds the pairs of one file's tests."""

    def __init__(self, file: SourceFile, calls: dict[Node, Call]) -> None:
        captures = file.run_query(QUERY)
        self._file, self._source, self._lines, self._calls = file, file.source, file.lines, calls
        self._bindings = captures.get("binding", [])
        self._spans = get_region_spans(captures, ("strings", "comments"))
        self._spans |= {region: [] for region in ("affirmed", "denied", "subject", "expected")}
        assertion_end = 0
        for node in captures.get("call", []):
            if node.start_byte >= assertion_end and ASSERTION_START.match(file.source, node.start_byte):
                assertion_end = self._record_assertion(node)

    def read_pairs(self) -> list[Pair]:
        """Return a pair for each test that has a literal title."""
        nested_calls = list(attach_ancestors(self._calls))
        hooks: dict[Node | None, list[Span]] = defaultdict(list)
        for node, ancestors in nested_calls:
            call = self._calls[node]
            if call.role == "hook":
                hooks[ancestors[-1] if ancestors else None].append(get_span(call.body))
            elif call.role == "describe":
                hooks[node] += map(get_span, call.tables)
        block_titles = {
            node: get_title_text(call.title) for node, call in self._calls.items() if call.role == "describe"
        }
        helpers, suppressed_lines = self._find_helpers(), set(self._find_suppressed_lines())
        pairs = []
        for node, ancestors in nested_calls:
            call = self._calls[node]
            if call.role != "test" or call.title is None or not (segments := read_title(call.title)):
                continue
            body, line = get_span(call.body), self._lines.get_line_number(call.title.start_byte)
            used_names = dict.fromkeys(_IDENTIFIER.findall(self._source, *body))
            regions = {region: select_spans(spans, body) for region, spans in self._spans.items()}
            regions["table"] = tuple(map(get_span, call.tables))
            regions["hooks"] = tuple(hook for block in (None, *ancestors) for hook in hooks[block][:_MAX_HOOK_COUNT])
            regions["helpers"] = tuple(helpers[name] for name in used_names if name in helpers)[:_MAX_HELPER_COUNT]
            if call.is_subtest:
                block_titles[ancestors[-1]] = get_title_text(self._calls[ancestors[-1]].title)
            pair = Pair(
                "test",
                line,
                segments,
                join_segments(segments),
                body,
                tuple(block_titles[block] for block in ancestors if block in block_titles),
                regions,
                is_suppressed=not suppressed_lines.isdisjoint((line, self._lines.get_line_number(node.start_byte))),
                description_type=JEST,
                has_syntax_error=self._file.is_malformed(node),
            )
            pairs.append(pair)
        return sorted(pairs, key=lambda pair: pair.segments[0].span)

    def _record_assertion(self, node: Node) -> int:
        """Add `node`, the outermost call of `expect(subject).not.toBe(expected)`, to the regions. Return its end."""
        first_call, assertion = node, node
        while (callee := first_call.child_by_field_name("function")) and callee.type == "member_expression":
            receiver = callee.child_by_field_name("object")
            while receiver and receiver.type == "member_expression":
                receiver = receiver.child_by_field_name("object")
            if not receiver or receiver.type != "call_expression":
                break
            first_call = receiver
        if first_call is node:  # Chai ends some chains in a property: `expect(x).to.be.false`.
            while (parent := assertion.parent) and parent.type == "member_expression":
                assertion = parent
        subject, expected = first_call.child_by_field_name("arguments"), node.child_by_field_name("arguments")
        if subject and expected:
            matcher = self._source[subject.end_byte : assertion.end_byte]
            chain = matcher.partition(b"(")[0]
            is_denied = bool(_NEGATION.search(chain)) != bool(_ABSENCE.match(matcher, max(0, chain.rfind(b"."))))
            self._spans["denied" if is_denied else "affirmed"].append(get_span(assertion))
            self._spans["subject"].append(get_span(subject))
            if first_call is not node:
                self._spans["expected"].append(get_span(expected))
        return assertion.end_byte

    def _find_helpers(self) -> dict[bytes, Span]:
        """Return the functions and values that are declared outside tests, by name."""
        test_spans = [get_span(node) for node, call in self._calls.items() if call.role == "test"]
        binding_spans = [get_span(node) for node in self._bindings]
        local_spans = {span for test_span in test_spans for span in select_spans(binding_spans, test_span)}
        helpers = {}
        for node, span in zip(self._bindings, binding_spans, strict=True):
            name = node.child_by_field_name("name")
            if name and name.text and span not in local_spans and not select_spans(test_spans, span):
                helpers[bytes(name.text)] = span
        return helpers

    def _find_suppressed_lines(self) -> Iterator[int]:
        """Yield the line that each `tcid-ignore` applies to: its own, or the next after a run of comment lines."""
        next_line = 0
        for comment in self._spans["comments"]:
            first_line, last_line = (
                self._lines.get_line_number(comment.start),
                self._lines.get_line_number(comment.end - 1),
            )
            is_alone = self._lines.is_first_on_line(comment.start) and _LINE_END.match(self._source, comment.end)
            if SUPPRESSION_MARKER.search(self._source, *comment) or (is_alone and first_line == next_line):
                next_line = last_line + 1 if is_alone else 0
                yield next_line or last_line


EXTRACTOR = Extractor(JEST, GRAMMARS, extract_pairs, _TEST_START)
