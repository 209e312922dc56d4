"""Pairs each JUnit or TestNG test's display name, or else its method name, with its body.

Regions: `affirmed` and `denied` assertions, with their `subject` and `expected` value; `strings` and `comments`; the
`table`, which is the annotations that supply arguments or expect an exception; the `hooks` that run before the test;
and `helpers`, the methods that supply its arguments.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...core.records import DescriptionType, ModelSpans, Pair, Segment, Span
from ..base import Extractor, SourceFile
from ..doc_comments import CommentIndex, join_segments
from ..parsing import (
    SUPPRESSION_MARKER,
    get_field_text,
    get_region_spans,
    get_span,
    get_text,
    select_spans,
    validate_pair_count,
)
from .assertions import find_assertions
from .declarations import find_members, read_annotations, read_elements
from .grammar import GRAMMARS, QUERY
from .junit_discovery import JUNIT3_METHOD, TEST_ANNOTATION, find_test_methods
from .junit_names import is_claim_identifier, is_claim_template, read_string_expression


def _get_model_spans(pair: Pair) -> ModelSpans:
    return ModelSpans(code=(*pair.regions["table"], pair.code), setup=())


JUNIT = DescriptionType(
    id="junit",
    rule_id="junit-name",
    language_name="Java",
    description_noun="name",
    code_noun="test",
    get_model_spans=_get_model_spans,
    requires_unique_text=True,
)
_DESCRIPTION_ELEMENTS = {"DisplayName": "value", "Test": "description", "ParameterizedTest": "name"}
_EXPECTED_EXCEPTION_ELEMENTS = ("expected", "expectedExceptions")
_SETUP_ANNOTATIONS = frozenset({"Before", "BeforeAll", "BeforeClass", "BeforeEach", "BeforeMethod"})
_PROVIDER_NAME = re.compile(r'"([\w$]+)["(]')
_MAX_HOOK_COUNT = 16


class _Name(NamedTuple):
    """One description of a test."""

    start: int
    segments: tuple[Segment, ...]
    is_identifier: bool = False


def extract_pairs(file: SourceFile) -> list[Pair]:
    """Return the test name pairs of `file`."""
    if not (test_methods := list(find_test_methods(file))):
        return []
    validate_pair_count(len(test_methods))
    reader = _TestReader(file)
    return [pair for method, owners in test_methods for pair in reader.read_test(method, owners)]


class _TestReader:
    """Builds the pairs of one file's test methods."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._spans = get_region_spans(file.run_query(QUERY), ("strings", "comments")) | find_assertions(file)
        self._comment_index = CommentIndex(file.source, file.lines, self._spans["comments"])
        self._hooks: dict[Node, list[Span]] = defaultdict(list)
        self._providers: dict[str, Span] = {}
        self._class_titles: dict[Node, str] = {}
        for member, owners in find_members(file):
            name, annotations = get_field_text(member, "name"), dict(read_annotations(member))
            if owners and (name == "setUp" or not _SETUP_ANNOTATIONS.isdisjoint(annotations)):
                self._hooks[owners[-1]].append(get_span(member))
            elif get_field_text(member, "type") != "void":
                alias = _PROVIDER_NAME.search(get_text(annotations.get("DataProvider")))
                self._providers[alias[1] if alias else name] = get_span(member)

    def read_test(self, method: Node, owners: list[Node]) -> Iterator[Pair]:
        """Yield a pair for each description of the test `method`, which is declared in the types `owners`."""
        annotations = read_annotations(method)
        names, table, expected_exceptions = _split_annotations(annotations)
        name_node, body = method.child_by_field_name("name"), method.child_by_field_name("body")
        if name_node is None or body is None:
            return
        method_name, code = get_text(name_node), get_span(body)
        if not names and is_claim_identifier(method_name):
            names = [_Name(name_node.start_byte, (Segment(get_span(name_node), method_name, is_literal=True),), True)]
        if not names:
            return
        regions = {region: select_spans(spans, code) for region, spans in self._spans.items()}
        regions["affirmed"] = (*expected_exceptions, *regions["affirmed"])
        regions["table"] = tuple(table)
        regions["hooks"] = tuple(hook for owner in owners for hook in self._hooks[owner][:_MAX_HOOK_COUNT])
        regions["helpers"] = tuple(self._find_providers(annotations, method_name))
        context = tuple(map(self._get_class_title, owners))
        is_suppressed = self._is_suppressed(method, body)
        for name in names:
            yield Pair(
                "test",
                self._file.lines.get_line_number(name.start),
                name.segments,
                join_segments(name.segments),
                code,
                context,
                regions,
                is_suppressed=is_suppressed,
                description_type=JUNIT,
                is_identifier=name.is_identifier,
                has_syntax_error=self._file.is_malformed(method),
            )

    def _find_providers(self, annotations: list[tuple[str, Node]], method_name: str) -> Iterator[Span]:
        """Yield the methods that `annotations` name as argument sources. The default source is `method_name`."""
        for name, annotation in annotations:
            if name in ("MethodSource", "Test"):
                value = read_elements(annotation).get("value" if name == "MethodSource" else "dataProvider")
                default_names = [method_name] if name == "MethodSource" else []
                provider_names = _PROVIDER_NAME.findall(get_text(value)) if value else default_names
                yield from filter(None, map(self._providers.get, provider_names))

    def _get_class_title(self, owner: Node) -> str:
        """Return the display name of the class `owner`, or else its name."""
        if owner not in self._class_titles:
            names = _split_annotations(read_annotations(owner))[0]
            self._class_titles[owner] = join_segments(names[0].segments) if names else get_field_text(owner, "name")
        return self._class_titles[owner]

    def _is_suppressed(self, method: Node, body: Node) -> bool:
        """Tell whether `tcid-ignore` is in a comment above `method`, in its header, or on the line of its brace."""
        source, lines = self._file.source, self._file.lines
        header = Span(method.start_byte, lines.get_line_span(lines.get_line_number(body.start_byte)).end)
        # A marker inside the method's Javadoc belongs to one description of that comment.
        preceding = self._comment_index.list_preceding(method.start_byte)
        preceding = [comment for comment in preceding if not source.startswith((b"/**", b"///"), comment.start)]
        return self._comment_index.has_suppression(preceding) or any(
            SUPPRESSION_MARKER.search(source, *comment) for comment in select_spans(self._spans["comments"], header)
        )


def _split_annotations(annotations: list[tuple[str, Node]]) -> tuple[list[_Name], list[Span], list[Span]]:
    """Return the descriptions in `annotations`, the spans of the rest of them, and the expected exceptions."""
    names, table, expected_exceptions = [], list[Span](), list[Span]()
    for annotation_name, annotation in annotations:
        elements = read_elements(annotation)
        value = elements.get(_DESCRIPTION_ELEMENTS.get(annotation_name, ""))
        segments = read_string_expression(value) if value else ()
        text = join_segments(segments)
        if value and (
            is_claim_template(text) if annotation_name == "ParameterizedTest" else any(map(str.isalpha, text))
        ):
            names.append(_Name(value.start_byte, segments))
            table += (get_span(other.parent or other) for other in elements.values() if other != value)
        elif elements or annotation_name != "Test":
            table.append(get_span(annotation))
        if annotation_name == "Test":
            exception_values = filter(None, map(elements.get, _EXPECTED_EXCEPTION_ELEMENTS))
            expected_exceptions += (get_span(node.parent or node) for node in exception_values)
    return names, table, expected_exceptions


EXTRACTOR = Extractor(
    JUNIT, GRAMMARS, extract_pairs, re.compile(b"%b|%b" % (TEST_ANNOTATION.pattern, JUNIT3_METHOD.pattern))
)
