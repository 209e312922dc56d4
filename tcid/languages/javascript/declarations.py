"""Reads the JavaScript or TypeScript function that a doc comment precedes."""

from typing import NamedTuple

from tree_sitter import Node

from ...core.records import Span
from ..parsing import get_field_text, get_span, get_text
from .grammar import FUNCTION_TYPES

SIGNATURE_TYPES = (
    *("function_signature", "method_signature", "abstract_method_signature"),
    *("call_signature", "construct_signature", "function_type", "constructor_type"),
)
# The field that holds the function, for each node type that can name or wrap one.
_VALUE_FIELDS = {
    "export_statement": ("declaration", "value"),
    "variable_declarator": ("value",),
    "public_field_definition": ("value", "type"),
    "field_definition": ("value",),
    "property_signature": ("type",),
    "type_alias_declaration": ("value",),
    "pair": ("value",),
    "assignment_expression": ("right",),
}
_WRAPPER_TYPES = (
    *("lexical_declaration", "variable_declaration", "ambient_declaration", "expression_statement"),
    *("parenthesized_expression", "parenthesized_type", "as_expression", "satisfies_expression", "type_annotation"),
)
_NAME_FIELDS = ("name", "key", "property", "left")
_MAX_WRAPPER_DEPTH = 10


class Function(NamedTuple):
    """A function, method, accessor or signature."""

    declaration: Node
    """The whole statement or member."""
    node: Node
    """The node that has the parameters and the body."""
    name: Node | None
    has_declared_type: bool
    """Whether a variable's type annotation gives the signature, which may differ from that of `node`."""


class Parameter(NamedTuple):
    """A formal parameter."""

    span: Span
    name: Node | None
    """None if the parameter is destructured."""
    is_rest: bool


def read_function(declaration: Node) -> Function | None:
    """Return the function that the statement or member `declaration` declares, if any."""
    node: Node | None = declaration
    name, has_declared_type = None, False
    for _ in range(_MAX_WRAPPER_DEPTH):
        if node is None:
            break
        name = name or next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if node.type in FUNCTION_TYPES or node.type in SIGNATURE_TYPES:
            return Function(declaration, node, name, has_declared_type)
        if node.type in _WRAPPER_TYPES:
            has_declared_type |= node.type == "as_expression"
            node = next((child for child in node.named_children if not child.is_extra), None)
        else:
            has_declared_type |= bool(node.child_by_field_name("type") and node.child_by_field_name("value"))
            node = next(filter(None, map(node.child_by_field_name, _VALUE_FIELDS.get(node.type, ()))), None)
    return None


def read_parameters(function: Node) -> list[Parameter]:
    """Return the parameters of `function`."""
    if single := function.child_by_field_name("parameter"):
        return [Parameter(get_span(single), single, is_rest=False)]
    parameter_list, parameters = function.child_by_field_name("parameters"), []
    for node in parameter_list.named_children if parameter_list else ():
        if not node.is_extra:
            pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
            is_rest = pattern.type == "rest_pattern"
            pattern = pattern.named_children[-1] if is_rest and pattern.named_children else pattern
            is_named = pattern.type in ("identifier", "this", "undefined")
            parameters.append(Parameter(get_span(node), pattern if is_named else None, is_rest))
    return parameters


def get_return_type(function: Node) -> Node | None:
    """Return the declared return type of `function`, without its colon."""
    node = function.child_by_field_name("return_type")
    return node.named_children[-1] if node and node.type.endswith("_annotation") and node.named_children else node


def is_overloaded(function: Function) -> bool:
    """Tell whether a neighbour of `function` is another signature of the same function."""
    for direction in ("prev_named_sibling", "next_named_sibling"):
        sibling = getattr(function.declaration, direction)
        while sibling and sibling.type in ("comment", "decorator"):
            sibling = getattr(sibling, direction)
        other = read_function(sibling) if sibling else None
        has_signature = other and not {function.node.type, other.node.type}.isdisjoint(SIGNATURE_TYPES)
        if other and has_signature and get_text(other.name) == get_text(function.name):
            return True
    return False


def get_owner_name(owner: Node) -> str:
    """Return the name of the class or interface `owner`. A class expression takes its variable's."""
    return get_field_text(owner, "name") or (get_field_text(owner.parent, "name") if owner.parent else "")
