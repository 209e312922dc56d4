"""Traces a JavaScript name to its import or declaration in the same file."""

import re
from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from ..languages.javascript.grammar import FUNCTION_TYPES
from ..languages.parsing import get_field_text, get_text, walk_tree

_FRAMEWORK_GLOBAL = re.compile(r"[fx]?(?:it|test|describe)|x?specify|suite")
_FRAMEWORK_MODULES = frozenset(
    {"vitest", "@jest/globals", "node:test", "bun:test", "mocha"}
    | {"@effect/vitest", "@fast-check/jest", "@fast-check/vitest"}
)
_MODULE_LOAD = re.compile(rb"""(?:await\s++)?(?:(?:require|import)\(\s*+['"`]([^'"`]++)|import\.meta\.(vitest))""")
_MAX_TRACED_NODES = 100


class FileBindings:
    """The imports and declarations of one file, regardless of scope. Every binding of a name must be known."""

    def __init__(self, declarations: Iterable[Node]) -> None:
        self.modules: set[str] = set()
        """The specifier of each imported module."""
        self._origins = defaultdict[str, list[Node | str]](list)
        """For each name, the value of each declaration, or the module that it is imported from."""
        for node in declarations:
            if node.type == "import_statement":
                clauses = [child for child in node.named_children if child.type == "import_clause"]
                self._bind_module(clauses, get_field_text(node, "source")[1:-1])
            elif target := node.child_by_field_name("name"):
                value = node.child_by_field_name("value") or node
                if module_load := _MODULE_LOAD.match(value.text or b""):
                    self._bind_module([target], (module_load[1] or module_load[2]).decode(errors="replace"))
                else:
                    self._bind_names([target], value)

    def is_framework_function(self, callee: Node | None) -> bool:
        """Tell whether the chain `callee` starts with a test function that a known runner provides."""
        pending = [callee]
        for _ in range(_MAX_TRACED_NODES):
            if (node := pending.pop()) is None:
                return False
            get_field = node.child_by_field_name
            if node.type == "identifier":
                name = get_text(node)
                origins = self._origins.get(name, [])
                if name == "expect" or not (origins or _FRAMEWORK_GLOBAL.fullmatch(name)):
                    return False
                if not _FRAMEWORK_MODULES.issuperset(origin for origin in origins if isinstance(origin, str)):
                    return False
                pending += (origin for origin in origins if not isinstance(origin, str))
            elif node.type == "ternary_expression":
                pending += (get_field("consequence"), get_field("alternative"))
            elif node.type == "parenthesized_expression":
                pending.append(node.named_child(0))
            else:
                pending.append(get_field("object") or get_field("function"))
            if not pending:
                return True
        return False

    def find_function(self, reference: Node) -> Node | None:
        """Return the function that `reference` names, if the file declares that name once."""
        match self._origins.get(get_text(reference)):
            case [Node() as function] if function.type in FUNCTION_TYPES:
                return function
        return None

    def _bind_module(self, patterns: Iterable[Node], module: str) -> None:
        self.modules.add(module)
        self._bind_names(patterns, module)

    def _bind_names(self, patterns: Iterable[Node], origin: Node | str) -> None:
        for node in (node for pattern in patterns for node in walk_tree(pattern)):
            if node.type not in ("identifier", "shorthand_property_identifier_pattern"):
                continue
            alias = node.parent and node.parent.child_by_field_name("alias")
            if alias in (None, node):  # `import { test as base }` binds only `base`.
                self._origins[get_text(node)].append(origin)
