"""Reads the parts of Java declarations: enclosing types, parameters and annotations."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from ...core.records import Span
from ..base import SourceFile
from ..parsing import attach_ancestors, get_field_text, get_span, get_text
from .grammar import QUERY

_CLASS_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "annotation_type_declaration")


class Parameter(NamedTuple):
    """A formal parameter or a type parameter."""

    span: Span
    name_span: Span


def find_members(file: SourceFile) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each method, constructor and record of `file` with its enclosing types, outermost first."""
    constructed_records: set[tuple[Node, ...]] = set()
    for node, ancestors in attach_ancestors(file.run_query(QUERY).get("declaration", [])):
        if node.type == "compact_constructor_declaration":
            if ancestors in constructed_records:
                continue  # Java allows only one, and each would read all of the record's components again.
            constructed_records.add(ancestors)
        if node.type not in _CLASS_TYPES:
            yield node, [owner for owner in ancestors if owner.type in (*_CLASS_TYPES, "record_declaration")]


def read_parameters(declaration: Node) -> dict[str, Parameter]:
    """Return the parameters of `declaration` by their `@param` names. A type parameter's has angle brackets."""
    parameters = {}
    for field_name in ("type_parameters", "parameters"):
        parameter_list = declaration.child_by_field_name(field_name)
        for node in parameter_list.named_children if parameter_list else ():
            if node.type == "type_parameter":
                name_node = next((child for child in node.named_children if child.type == "type_identifier"), None)
            elif node.type == "spread_parameter":
                name_node = node.named_children[-1].child_by_field_name("name")
            else:
                name_node = node.child_by_field_name("name")
            if name_node and (name := get_text(name_node)):
                key = f"<{name}>" if field_name == "type_parameters" else name
                parameters[key] = Parameter(get_span(node), get_span(name_node))
    return parameters


def list_modifiers(declaration: Node) -> list[Node]:
    """Return the keywords and annotations that precede `declaration`."""
    first_child = declaration.child(0)
    return first_child.children if first_child and first_child.type == "modifiers" else []


def read_annotations(declaration: Node) -> list[tuple[str, Node]]:
    """Return each annotation of `declaration` with its unqualified name."""
    return [
        (get_field_text(node, "name").rpartition(".")[2], node)
        for node in list_modifiers(declaration)
        if node.type in ("annotation", "marker_annotation")
    ]


def read_elements(annotation: Node) -> dict[str, Node]:
    """Return the value of each element of `annotation` by name. An unnamed one is `value`."""
    arguments, elements = annotation.child_by_field_name("arguments"), {}
    for node in arguments.named_children if arguments else ():
        if node.type == "element_value_pair" and (value := node.child_by_field_name("value")):
            elements[get_field_text(node, "key")] = value
        elif not node.is_extra:
            elements["value"] = node
    return elements
