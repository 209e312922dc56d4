"""Decides whether anything in a test file can depend on a test's title.

For JavaScript this is an allowlist: the test, the hooks and the fixtures must use only known constructs.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ..core.records import Span
from ..languages.base import SourceFile
from ..languages.javascript.grammar import FUNCTION_TYPES
from ..languages.javascript.jest_calls import QUERY, Call, find_calls, list_arguments
from ..languages.parsing import get_field_text, get_span, get_text, select_spans
from .callbacks import can_read_context
from .file_bindings import FileBindings

_UNKNOWN_TEST_FUNCTION = "the test is declared through a function that may use its title"
_USES_CONTEXT = "the test, a hook or a fixture has access to the test's context, which holds its title"
_USES_NAME = "the test's name is read by the test, a custom matcher or a helper"
_UNKNOWN_SNAPSHOTS = "a custom matcher or a snapshot library may store files under the test's name"
_UNPARSED_CODE = "code that did not parse may use the test's name"

_NAME_ACCESS = re.compile(
    rb"\b(?:currentTest(?:Name)?|currentSpec|getCurrent(?:Test|Suite)|setupPolly|testInfo|getRunningTest)\b"
    rb"|\bexpect\b(?:\s++as\s++\w++\))?\s*+(?:\??\.\s*+getState\b|\[)|\bgetState\b[^;={}]{0,200}+\}\s*+=\s*+expect\b"
    rb"|\btest\s*+\.\s*+info\b|\b__vitest_worker__\b|\bjasmine\s*+\.\s*+getEnv\b|\$\$jest-matchers-object"
)
_SNAPSHOT_WORD = re.compile(r"(?i:snapshot|screenshot|golden)|^snap$")
_SNAPSHOT_MODULE = re.compile(r"(?i)\bsnap\b|snap-?shot|screenshot|golden|polly|approvals|percy|argos|vitest/suite")
# The keys of the first two are renamed with their test. The others never store anything under its name.
_HANDLED_SNAPSHOT_CALL = re.compile(
    r"to(?:Match|ThrowErrorMatching)(?:Inline)?Snapshot|toMatchFileSnapshot|addSnapshotSerializer|get\w*Snapshot"
)
_KNOWN_MATCHER = re.compile(
    r"to(?:Be|Have|Contain|Equal|StrictEqual|Throw|Return|Include|Satisfy|StartWith|EndWith|Appear)\w*"
    r"|toMatch(?:Object|TypeOf)?"
)
_PER_TEST_HOOK = re.compile(r"(?:before|after|around)Each|onTest(?:Finished|Failed)")
_CONTEXT_FREE_HOOK = re.compile(r"cleanup|(?:jest|vi)\.\w+")
_LITERAL_TYPES = ("string", "template_string", "number", "true", "false", "null", "undefined", "object", "regex")
# JUnit and TestNG expose a display name only through these types, or order tests by it.
_JAVA_NAME_ACCESS = re.compile(
    rb"\b(?:TestInfo|ExtensionContext|ITest(?:Context|Result|NGMethod)|MethodOrderer\s*+\.\s*+DisplayName)\b"
    rb"|^import\s[^;]{0,300}(?:snapshot|approvaltests|selfie)",
    re.MULTILINE,
)


def find_java_dependency(source: bytes) -> str | None:
    """Return why no display name in the Java file `source` can be edited, or None."""
    return _USES_NAME if _JAVA_NAME_ACCESS.search(source) else None


class _Dependency(NamedTuple):
    offset: int
    reason: str


class NameDependencies:
    """The reasons why the titles of one JavaScript file cannot be edited."""

    def __init__(self, file: SourceFile) -> None:
        captures = file.run_query(QUERY)
        self._file, self._bindings = file, FileBindings(captures.get("binding", []))
        self._comments = [get_span(node) for node in captures.get("comments", [])]
        calls = find_calls(file)
        tests = {node: call for node, call in calls.items() if call.role == "test"}
        self._tests = {call.title.start_byte: (node, call) for node, call in tests.items() if call.title}
        self._context_keys = {"expect", "signal", "skip"}
        fixtures = list(self._read_fixtures(captures.get("call", [])))
        dependencies = [
            *self._find_name_accesses(),
            *(_Dependency(region.span.start, _UNPARSED_CODE) for region in file.masked_regions),
            *(
                dependency
                for node in captures.get("call", [])
                for dependency in self._check_call(node, calls.get(node))
            ),
            *(_Dependency(-1, _USES_CONTEXT) for node in fixtures if not self._is_known_fixture(node)),
            *(_Dependency(-1, _UNKNOWN_SNAPSHOTS) for name in self._bindings.modules if _SNAPSHOT_MODULE.search(name)),
        ]
        self._reasons = {Span(offset, offset + 1): reason for offset, reason in sorted(dependencies)}
        self._spans = list(self._reasons)
        inside_tests = {span for node in tests for span in select_spans(self._spans, get_span(node))}
        # Code outside the tests, such as a hook or a helper, may run for any of them.
        self._shared_spans = [span for span in self._spans if span not in inside_tests]

    def find_reason(self, title: Span) -> str | None:
        """Return why the title at `title` cannot be edited, or None if nothing in the file can depend on it."""
        if title.start not in self._tests:
            return _UNKNOWN_TEST_FUNCTION
        node, call = self._tests[title.start]
        if not self._is_framework_call(node, call):
            return _UNKNOWN_TEST_FUNCTION
        if spans := select_spans(self._spans, get_span(node)) or self._shared_spans:
            return self._reasons[spans[0]]
        # `each` and `prop` pass only values. `for` passes a row and then the context.
        is_for = re.search(r"\.for\b", get_field_text(node, "function"))
        context_index = 1 if is_for else None if call.tables else 0
        return _USES_CONTEXT if self._can_read_context(call.body, context_index) else None

    def _is_framework_call(self, node: Node, call: Call) -> bool:
        return not call.is_inferred and self._bindings.is_framework_function(node.child_by_field_name("function"))

    def _find_name_accesses(self) -> Iterator[_Dependency]:
        for match in _NAME_ACCESS.finditer(self._file.source):
            index = bisect_right(self._comments, match.start(), key=lambda comment: comment.start)
            if not (index and match.start() < self._comments[index - 1].end):
                yield _Dependency(match.start(), _USES_NAME)

    def _check_call(self, node: Node, call: Call | None) -> Iterator[_Dependency]:
        callee = node.child_by_field_name("function")
        name_node = callee and (callee if callee.type == "identifier" else callee.child_by_field_name("property"))
        name, offset = get_text(name_node), node.start_byte
        is_matcher = re.match(r"to[A-Z]", name) and self._file.source.startswith(b"expect", offset)
        is_unknown = _SNAPSHOT_WORD.search(name) or (is_matcher and not _KNOWN_MATCHER.fullmatch(name))
        if is_unknown and not _HANDLED_SNAPSHOT_CALL.fullmatch(name):
            yield _Dependency(offset, _UNKNOWN_SNAPSHOTS)
        elif _PER_TEST_HOOK.fullmatch(name):
            for callback in list_arguments(node)[:1]:
                if not _CONTEXT_FREE_HOOK.fullmatch(get_text(callback)) and self._can_read_context(callback, 0):
                    yield _Dependency(offset, _USES_CONTEXT)
        elif call and call.role == "describe" and not self._is_framework_call(node, call):
            yield _Dependency(offset, _UNKNOWN_TEST_FUNCTION)

    def _read_fixtures(self, calls: list[Node]) -> Iterator[Node]:
        """Yield the definition of each fixture that the file adds to a test function, and record its name."""
        for node in calls:
            callee = node.child_by_field_name("function")
            is_definition = callee and get_field_text(callee, "property") in ("extend", "override", "scoped")
            if not (is_definition and self._bindings.is_framework_function(callee)):
                continue
            match list_arguments(node):
                case [name, *_, definition] if name.type == "string":
                    self._context_keys.add(get_text(name)[1:-1])
                    yield definition
                case [table] if table.type == "object":
                    for member in (child for child in table.named_children if child.type != "comment"):
                        self._context_keys.add(get_field_text(member, "key") or get_field_text(member, "name"))
                        yield member.child_by_field_name("value") or member
                case arguments:
                    yield from arguments

    def _is_known_fixture(self, definition: Node) -> bool:
        if definition.type == "array":  # A value, or a function with its options.
            return all(item.type == "array" or self._is_known_fixture(item) for item in definition.named_children[:1])
        return definition.type in _LITERAL_TYPES or not self._can_read_context(definition, 0, is_fixture=True)

    def _can_read_context(self, callback: Node, context_index: int | None, *, is_fixture: bool = False) -> bool:
        function = callback if callback.type in FUNCTION_TYPES else self._bindings.find_function(callback)
        return function is None or can_read_context(function, context_index, self._context_keys, is_fixture=is_fixture)
