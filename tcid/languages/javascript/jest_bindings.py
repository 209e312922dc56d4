"""Resolves the names in a test file to the framework's functions: tests, `describe` blocks and hooks."""

import re
from bisect import bisect_left, insort
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from tree_sitter import Node

from ...core.records import Span
from ..parsing import get_field_text, get_span, get_text
from .grammar import FUNCTION_EXPRESSION_TYPES

type Role = Literal["test", "describe", "hook"]

FRAMEWORK_MODULES = ("vitest", "@jest/globals")
_TEST_NAMES = ("it", "test", "fit", "xit", "xtest", "specify", "xspecify")
_GLOBAL_ROLES: dict[str, Role] = {
    **dict.fromkeys(_TEST_NAMES, "test"),
    **dict.fromkeys(("describe", "fdescribe", "xdescribe", "suite"), "describe"),
    **dict.fromkeys(("beforeAll", "beforeEach", "afterAll", "afterEach"), "hook"),
}
# Projects wrap these and export them under the same name. A project's own `fit` or `suite` is something else.
_REEXPORTED_NAMES = frozenset({"it", "test", "describe", "specify"})
# The default export of each is a test function, or has one as its member `test`.
_TEST_MODULES = frozenset({"node:test", "bun:test", "mocha", "tap", "tape", "ava", "@playwright/test"})
_MODIFIERS = frozenset(
    {"concurrent", "each", "extend", "failing", "fails", "for", "only"}
    | {"runIf", "sequential", "shuffle", "skip", "skipIf", "todo"}
)
_TEST_MODIFIERS = frozenset({"effect", "fail", "fixme", "if", "ignore", "live", "prop", "scoped", "serial"})
# These members of a test function take a string and a function, but declare no test.
_NON_TEST_MEMBER = re.compile(r"(?:before|after)\w*|describe\w*|suite|step|layer|override|use|info|on|once|mock|call")
WRAPPER_NAME = r"(?:it|test)(?:[A-Z_]\w*)|[a-z]\w*(?:Test|It)(?:If|Each)?"
_WRAPPER_NAME = re.compile(WRAPPER_NAME)
_MAX_CHAIN_LENGTH = 12


class Callee(NamedTuple):
    """What the callee of a call resolves to."""

    role: Role | None
    tables: tuple[Node, ...] = ()
    """The arguments of `each`, `for` and `prop`."""
    is_inferred: bool = False
    """Whether only a naming convention or an unknown modifier suggests the role."""


class Bindings:
    """The roles of the names that one file imports or declares."""

    def __init__(self, declarations: Iterable[Node], test_functions: Collection[str] = ()) -> None:
        """Read the imports and `declarations` in source order. `test_functions` are test functions in any case."""
        self._roles, self._test_functions = dict(_GLOBAL_ROLES), test_functions
        self._namespaces: set[str] = set()
        self._test_namespaces = {"Deno"}
        self._test_factories: set[str] = set()
        self._shadowing_scopes: dict[str, list[Span]] = {}
        for node in declarations:
            if node.type == "import_statement":
                self._read_import(node)
            elif node.type == "variable_declarator":
                self._read_declarator(node)
            elif (name := get_field_text(node, "name")) in self._roles and node.parent:
                insort(self._shadowing_scopes.setdefault(name, []), get_span(node.parent))
            elif self._returns_test_function(node):
                self._test_factories.add(name)

    def resolve_callee(self, callee: Node | None) -> Callee:
        """Follow a chain such as `it.concurrent.each(table)` from `callee` to the name that it starts with."""
        tables: tuple[Node, ...] = ()
        needs_test = is_inferred = False
        for _ in range(_MAX_CHAIN_LENGTH):
            if callee is None:
                break
            get_field = callee.child_by_field_name
            if self._test_functions and callee.type != "call_expression" and get_text(callee) in self._test_functions:
                return Callee("test", tables)
            if callee.type == "identifier":
                role = self._get_role(callee)
                if role is None and _WRAPPER_NAME.fullmatch(get_text(callee)):
                    return Callee("test", tables, is_inferred=True)
                return Callee(role, tables, is_inferred) if role == "test" or not needs_test else Callee(None)
            if callee.type == "member_expression":
                member, callee = get_text(get_field("property")), get_field("object")
                if role := self._get_member_role(callee, member):
                    return Callee(role, tables, is_inferred) if role == "test" or not needs_test else Callee(None)
                if member not in _MODIFIERS:
                    if _NON_TEST_MEMBER.fullmatch(member):
                        break
                    needs_test, is_inferred = True, is_inferred or member not in _TEST_MODIFIERS
            elif callee.type == "call_expression" and (callee := get_field("function")):
                if callee.type != "member_expression":
                    if callee.type == "identifier" and get_text(callee) in self._test_factories:
                        return Callee("test", tables)
                    needs_test = is_inferred = True
                elif get_field_text(callee, "property") in ("each", "for", "prop"):
                    tables += tuple(filter(None, [get_field("arguments")]))
            elif callee and callee.type == "parenthesized_expression":
                callee = callee.named_child(0)
            else:  # In `slow ? it.skip : it`, one branch determines the role.
                callee = get_field("consequence")
        return Callee(None)

    def _get_role(self, identifier: Node) -> Role | None:
        name = get_text(identifier)
        if scopes := self._shadowing_scopes.get(name):
            nearest = scopes[max(0, bisect_left(scopes, (identifier.end_byte,)) - 1)]
            if nearest.start <= identifier.start_byte < nearest.end:
                return None
        return self._roles.get(name)

    def _get_member_role(self, receiver: Node | None, member: str) -> Role | None:
        """Return the role of `receiver.member`, if `receiver` is the namespace of a framework."""
        if member not in _GLOBAL_ROLES:
            return None
        name = get_text(receiver)
        is_known = name in self._namespaces or (name in self._test_namespaces and member in _TEST_NAMES)
        return _GLOBAL_ROLES[member] if is_known else None

    def _returns_test_function(self, function: Node) -> bool:
        """Tell whether `function` returns a test function, as `ok => (ok ? it : it.skip)` does."""
        result = function.child_by_field_name("body")
        if result and result.type == "statement_block":
            returns = [child for child in result.named_children if child.type == "return_statement"]
            result = next(iter(returns[-1].named_children), None) if returns else None
        callee = self.resolve_callee(result)
        return callee.role == "test" and not callee.is_inferred

    def _bind_import(self, local_name: str, exported_name: str, module: str) -> None:
        if module in FRAMEWORK_MODULES and exported_name in _GLOBAL_ROLES:
            self._roles[local_name] = _GLOBAL_ROLES[exported_name]
        elif exported_name in ("it", "test") and module:
            self._roles[local_name] = "test"
        elif module in _TEST_MODULES and exported_name == "default":
            self._test_namespaces.add(local_name)
            self._roles[local_name] = "test"
        elif local_name not in _REEXPORTED_NAMES:
            self._roles.pop(local_name, None)

    def _read_import(self, statement: Node) -> None:
        module = get_field_text(statement, "source")[1:-1]
        clauses = [child for child in statement.named_children if child.type == "import_clause"]
        for part in (part for clause in clauses for part in clause.named_children):
            if part.type == "identifier":
                self._bind_import(get_text(part), "default", module)
            elif part.type == "namespace_import" and module in FRAMEWORK_MODULES:
                self._namespaces.add(get_text(part.named_children[-1]))
            elif part.type == "namespace_import" and module in _TEST_MODULES:
                self._test_namespaces.add(get_text(part.named_children[-1]))
            elif part.type == "named_imports":
                for specifier in part.named_children:
                    exported_name = get_field_text(specifier, "name")
                    self._bind_import(get_field_text(specifier, "alias") or exported_name, exported_name, module)

    def _read_declarator(self, declarator: Node) -> None:
        target, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        if target is None or value is None:
            return
        if module := _get_loaded_module(value):
            self._read_module_binding(target, module)
        elif target.type == "identifier":
            callee = self.resolve_callee(value)
            if callee.role and not callee.is_inferred:
                self._roles[get_text(target)] = callee.role
            elif value.type in FUNCTION_EXPRESSION_TYPES and self._returns_test_function(value):
                self._test_factories.add(get_text(target))
            else:
                self._bind_import(get_text(target), "", "")

    def _read_module_binding(self, target: Node, module: str) -> None:
        """Bind the names of the pattern `target` to the exports of `module`."""
        if target.type == "identifier":
            if module in FRAMEWORK_MODULES:
                self._namespaces.add(get_text(target))
            self._bind_import(get_text(target), "default", module)
        for entry in target.named_children if target.type == "object_pattern" else ():
            exported_name = get_text(entry.child_by_field_name("key") or entry)
            self._bind_import(get_text(entry.child_by_field_name("value") or entry), exported_name, module)


def _get_loaded_module(value: Node) -> str | None:
    """Return the module that `value` loads, through `require`, `await import` or `import.meta.vitest`."""
    if value.type in ("await_expression", "non_null_expression"):
        value = value.named_children[0]
    if value.type == "member_expression" and get_field_text(value, "property") == "vitest":
        return "vitest"
    callee = value.child_by_field_name("function") if value.type == "call_expression" else None
    if callee and callee.type in ("identifier", "import") and get_text(callee) in ("require", "import"):
        return get_field_text(value, "arguments").strip("()'\"` \t\r\n")
    return None
