"""Tells whether the callback of a test, a hook or a fixture can read the context that its runner passes."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from ..languages.javascript.grammar import FUNCTION_TYPES
from ..languages.parsing import get_field_text, get_text, walk_tree

_DONE_NAMES = ("done", "cb", "callback")
_MOCHA_OPTIONS = ("timeout", "slow", "retries", "skip")
_REFERENCE_TYPES = ("identifier", "shorthand_property_identifier")


def can_read_context(
    function: Node, context_index: int | None, allowed_keys: Collection[str], *, is_fixture: bool = False
) -> bool:
    """Tell whether `function` can read more of its context than `allowed_keys`.

    The context is `this`, and the parameters from `context_index` on; None means that every parameter is data.
    """
    body, parameters = function.child_by_field_name("body"), _list_parameters(function)
    if is_fixture:
        del parameters[1:2]  # `use`
    if body is None or any(map(_is_implicit_context, _walk_own_scope(body))):
        return True
    context_parameters = [] if context_index is None else parameters[context_index:]
    has_rest = context_index is not None and any(parameter.type == "rest_pattern" for parameter in parameters)
    return has_rest or not all(_is_safe_parameter(parameter, body, allowed_keys) for parameter in context_parameters)


def _list_parameters(function: Node) -> list[Node]:
    """Return the pattern of each parameter of `function`, without TypeScript's annotations and `this`."""
    if single := function.child_by_field_name("parameter"):
        return [single]
    declared = function.child_by_field_name("parameters")
    patterns = [
        child.child_by_field_name("pattern") or child for child in (declared.named_children if declared else ())
    ]
    return [pattern for pattern in patterns if pattern.type not in ("comment", "this")]


def _walk_own_scope(body: Node) -> Iterator[Node]:
    """Yield the nodes of `body` that share its `this` and `arguments`."""
    pending = [body]
    while pending:
        yield (node := pending.pop())
        if node.type == "arrow_function" or node.type not in (*FUNCTION_TYPES, "class_body"):
            pending += node.named_children


def _is_implicit_context(node: Node) -> bool:
    if node.type == "this":
        return not node.parent or get_field_text(node.parent, "property") not in _MOCHA_OPTIONS
    return node.type == "identifier" and node.text == b"arguments"


def _is_safe_parameter(parameter: Node, body: Node, allowed_keys: Collection[str]) -> bool:
    """Tell whether `parameter` is unused, is Jest's `done` callback, or destructures only `allowed_keys`."""
    if parameter.type == "object_pattern":
        entries = (entry for entry in parameter.named_children if entry.type != "comment")
        return all((get_field_text(entry, "key") or get_text(entry)) in allowed_keys for entry in entries)
    if parameter.type != "identifier":
        return False
    references = [node for node in walk_tree(body) if node.type in _REFERENCE_TYPES and node.text == parameter.text]
    return not references or (get_text(parameter) in _DONE_NAMES and all(map(_is_callback_use, references)))


def _is_callback_use(reference: Node) -> bool:
    parent = reference.parent
    return parent is not None and (
        parent.type in ("call_expression", "arguments") or get_field_text(parent, "property") == "fail"
    )
