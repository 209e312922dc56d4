"""Finds the calls that declare tests, `describe` blocks and hooks, with their titles and bodies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ..base import SourceFile
from ..parsing import get_field_text, get_text, validate_pair_count
from .declarations import read_parameters
from .grammar import FUNCTION_EXPRESSION_TYPES
from .jest_bindings import Bindings, Callee, Role
from .jest_titles import get_title_text, read_title

QUERY = """
(call_expression) @call
[(import_statement) (variable_declarator) (function_declaration)] @binding
[(string) (template_string) (jsx_text)] @strings
(comment) @comments
"""
ASSERTION_START = re.compile(rb"(?:expect|assert)\w*[.(<]")
_CALLABLE_TYPES = ("call_expression", "identifier", "member_expression", "parenthesized_expression")
_SUBTEST_CALLEE = re.compile(rb"([\w$]++)\.test\s*+\(")


@dataclass(frozen=True, slots=True)
class Call:
    """One call to the test framework."""

    role: Role
    title: Node | None
    body: Node
    tables: tuple[Node, ...]
    """The arguments of `each`, `for` and `prop`."""
    is_inferred: bool = False
    """Whether only a naming convention or an unknown modifier suggests that it declares a test."""
    is_subtest: bool = False


def find_calls(file: SourceFile) -> dict[Node, Call]:
    """Return the framework calls of `file` that have a body, in source order."""
    captures = file.run_query(QUERY)
    bindings = Bindings(captures.get("binding", []), file.test_functions)
    calls: dict[Node, Call] = {}
    enclosing: list[Node] = []
    test_count = 0
    for node in captures.get("call", []):
        if ASSERTION_START.match(file.source, node.start_byte):
            continue
        subtest = _SUBTEST_CALLEE.match(file.source, node.start_byte)
        callee = bindings.resolve_callee(node.child_by_field_name("function"))
        if callee.role is None and subtest is None:
            continue
        while enclosing and (enclosing[-1].end_byte <= node.start_byte or enclosing[-1] not in calls):
            enclosing.pop()
        parent = calls[enclosing[-1]] if enclosing else None
        is_subtest = bool(subtest and parent and _is_context_parameter(parent, subtest[1]))
        call = _read_call(node, Callee("test") if is_subtest else callee, is_subtest)
        if call is None:
            continue
        if parent and parent.is_inferred and not (is_subtest or call.is_inferred):
            del calls[enclosing[-1]]  # It declares tests or hooks, so it is a block.
        if not (call.is_inferred and parent and parent.role != "describe"):  # Within a test, it is a helper.
            calls[node] = call
            enclosing.append(node)
            test_count += call.role == "test"
            validate_pair_count(test_count)
    return calls


def list_arguments(call: Node) -> list[Node]:
    """Return the arguments of `call`. A tagged template has none."""
    arguments = call.child_by_field_name("arguments")
    is_list = arguments and arguments.type == "arguments"
    return [node for node in arguments.named_children if node.type != "comment"] if arguments and is_list else []


def _is_context_parameter(call: Call, name: bytes) -> bool:
    """Tell whether `name` is the first parameter of the body of the test `call`, as `t` is in `t.test()`."""
    parameters = read_parameters(call.body) if call.role == "test" else []
    return bool(parameters and parameters[0].name and parameters[0].name.text == name)


def _read_call(node: Node, callee: Callee, is_subtest: bool) -> Call | None:
    function, arguments = node.child_by_field_name("function"), list_arguments(node)
    # `test.extend('name', fn)` declares a fixture, and `test.prop(arbitraries)` returns a test function.
    if callee.role is None or not function or get_field_text(function, "property") in ("extend", "prop"):
        return None
    if callee.role == "test" and arguments and arguments[0].type == "object":
        arguments = [*_read_test_definition(arguments[0]), *arguments[1:]]
    if callee.is_inferred:  # A wrapper may take a condition before the title.
        arguments = arguments[next((index for index, node in enumerate(arguments) if read_title(node)), 0) :]
    title = arguments.pop(0) if arguments and callee.role != "hook" else None
    bodies = [node for node in arguments if node.type in (*FUNCTION_EXPRESSION_TYPES, "method_definition")]
    if callee.is_inferred:
        # A helper such as `runTest('fixture-name', fn)` takes an identifier, and a title is a phrase.
        return Call("test", title, bodies[0], callee.tables, True) if bodies and " " in get_title_text(title) else None
    bodies += [node for node in arguments if node.type in _CALLABLE_TYPES]
    return Call(callee.role, title, bodies[0], callee.tables, is_subtest=is_subtest) if bodies else None


def _read_test_definition(definition: Node) -> Iterator[Node]:
    """Yield the title and the body in Deno's `{ name, fn }`, or `definition` itself if it has no name."""
    members = {
        get_text(member.child_by_field_name("key") or member.child_by_field_name("name")): member
        for member in definition.named_children
    }
    if "name" not in members:
        yield definition
    for key in ("name", "fn"):
        if member := members.get(key):
            yield member.child_by_field_name("value") or member
