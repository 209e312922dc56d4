"""Computes, without running a file, the full name under which Jest or Vitest knows each of its tests."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from ...core.records import Span
from ..base import SourceFile
from ..parsing import Grammar, get_field_text, get_span, select_spans
from .grammar import FUNCTION_TYPES
from .jest_bindings import Bindings, Role
from .jest_calls import QUERY, list_arguments
from .jest_titles import get_title_text, read_title

GAP = "\0"
"""Stands in a name for any text that is known only at run time."""
PLACEHOLDER = re.compile(r"%[sdifjoOpc#$%]|\$[\w$.#]+")
"""The placeholders that `each` fills in."""

# Versions of Jest differ in how they write a line break in a name. `\\u` starts a lone surrogate.
_VERSION_DEPENDENT_TEXT = re.compile(r"[\0\r\n]|\\u")
_UNMODIFIED_CALLEES = ("it", "test", "describe")
_SNAPSHOT_STATEMENT = re.compile(rb"(?:await )?expect\(.*\.to(?:Match|ThrowErrorMatching)Snapshot\(\);?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class NamedTest:
    """One call that declares tests, or may: with a body or without, by the framework's name or another."""

    title: Span
    block_titles: tuple[str, ...]
    """The titles of the enclosing `describe` blocks, outermost first, with gaps."""
    title_template: str
    """Its own title, with gaps."""
    source_name: str
    """Its full name as the source spells it. Two tests with the same `source_name` are duplicates."""
    span: Span
    snapshot_count: int | None
    """How many snapshots it stores, if it runs once, sequentially, and takes each in a statement of its own."""
    is_block_name: bool
    """Whether a `describe` block has the same full name."""

    def get_full_name(self, separator: str) -> str:
        """Return its titles joined by `separator`, with gaps."""
        return separator.join((*self.block_titles, self.title_template))


def find_named_tests(source: bytes, grammars: Sequence[Grammar]) -> list[NamedTest]:
    """Return the tests of `source` in source order."""
    calls = dict(_find_declarations(SourceFile(source, grammars)))
    blocks = {node: arguments[0] for node, (role, arguments) in calls.items() if role == "describe"}
    templates = {node: _build_template(title) for node, title in blocks.items()}
    texts = {node: get_title_text(title) for node, title in blocks.items()}

    def build_source_name(callers: Sequence[Node], title: Node) -> str:
        return " ".join([*(texts[caller] for caller in reversed(callers) if caller in blocks), get_title_text(title)])

    block_names = {build_source_name(list(_find_callers(node)), title) for node, title in blocks.items()}
    tests = []
    for node, (role, (title, *other_arguments)) in calls.items():
        if role == "describe":
            continue
        path, callers = [_build_template(title)], list(_find_callers(node))
        for caller in callers:
            if caller in blocks:
                path.append(templates[caller])
            else:  # Any other function may be called from blocks elsewhere.
                path[-1] = GAP + path[-1]
        is_unmodified = all(get_field_text(call, "function") in _UNMODIFIED_CALLEES for call in (node, *callers))
        is_countable = is_unmodified and other_arguments and GAP not in "".join(path)
        count = _count_snapshots(other_arguments[0]) if is_countable else None
        name = build_source_name(callers, title)
        tests.append(
            NamedTest(get_span(title), tuple(path[:0:-1]), path[0], name, get_span(node), count, name in block_names)
        )
    return tests


def _find_declarations(file: SourceFile) -> Iterator[tuple[Node, tuple[Role | None, list[Node]]]]:
    """Yield each test and block with its role and arguments, and each other call that may declare a test."""
    captures = file.run_query(QUERY)
    bindings, candidates = Bindings(captures.get("binding", [])), []
    for node in captures.get("call", []):
        arguments, function = list_arguments(node), node.child_by_field_name("function")
        # In `it.each(table)(title, body)`, the inner call declares nothing. `test.extend` declares a fixture.
        is_callee = node.parent and node.parent.child_by_field_name("function") == node
        if arguments and function and not is_callee and get_field_text(function, "property") != "extend":
            callee = bindings.resolve_callee(function)
            candidates.append((node, None if callee.is_inferred else callee.role, arguments))
    test_spans, test_end = [get_span(node) for node, role, _ in candidates if role == "test"], 0
    for node, role, arguments in candidates:
        if role in ("test", "hook"):
            test_end = max(test_end, node.end_byte)
        if role in ("test", "describe"):
            yield node, (role, arguments)
        elif (
            node.start_byte >= test_end
            and arguments[1:]
            and read_title(arguments[0])
            and not select_spans(test_spans, get_span(node))
        ):
            yield node, (None, arguments)


def _find_callers(node: Node) -> Iterator[Node]:
    """Yield, innermost first, the call that each function around `node` is passed to, or else that function."""
    while parent := node.parent:
        if node.type in FUNCTION_TYPES:
            yield parent.parent if parent.type == "arguments" and parent.parent else node
        node = parent


def _build_template(title: Node) -> str:
    segments = read_title(title)
    texts = (
        text if is_literal or not (text.startswith("${") or _VERSION_DEPENDENT_TEXT.match(text)) else GAP
        for _, text, is_literal in segments
    )
    return PLACEHOLDER.sub(GAP, "".join(texts)) if segments else GAP


def _count_snapshots(function: Node) -> int | None:
    body = function.child_by_field_name("body")
    if body is None:
        return None
    statements = body.named_children if body.type == "statement_block" else [body]
    count = sum(bool(_SNAPSHOT_STATEMENT.fullmatch(statement.text or b"")) for statement in statements)
    return count if count == (body.text or b"").count(b"Snapshot") else None
