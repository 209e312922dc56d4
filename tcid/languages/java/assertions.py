"""Finds the assertions of Java tests: JUnit's, TestNG's, AssertJ's, Truth's, Hamcrest's and Mockito's."""

import re

from tree_sitter import Node

from ...core.records import Span
from ..base import SourceFile
from ..parsing import get_field_text, get_span

_ASSERTION_NAME = re.compile(rb"\b(?:assert\w*+|verify\w*+|then(?:Thrown\w*+|Code)?|expect\w*+)(?=\s*+\()")
_GROUPING_NAMES = ("assertAll", "assertSoftly")
_NEGATION = re.compile(r"Not(?![a-z])|No(?=[A-Z])|Zero(?=Interactions)")
_ABSENCE = re.compile(r"(?:False|Null|Empty|Zero|Absent)$")
_NEGATING_MATCHER = re.compile(rb"[\s(,.](?:not\(|never\(\)|times\(0\)|not(?=NullValue))")
_ABSENT_VALUE = re.compile(
    rb"[nN]ullValue\(|\b(?:is|equalTo|isEqualTo|hasSize)\(\s*+(?:false|null|0)\s*+\)|\bempty\(\)"
)
_ABSENT_LITERALS = (b"false", b"null", b"0", b'""')


def find_assertions(file: SourceFile) -> dict[str, list[Span]]:
    """Return the sorted spans of the `affirmed` and `denied` assertions of `file`, and their `subject` and `expected`.

    An assertion is denied if it has either a negation or an absent value, such as `false` or `null`, but not both.
    """
    regions: dict[str, list[Span]] = {region: [] for region in ("affirmed", "denied", "subject", "expected")}
    assertion_end = 0
    for match in _ASSERTION_NAME.finditer(file.source):
        if match.start() < assertion_end or match[0].decode() in _GROUPING_NAMES:
            continue
        name_node = file.root.named_descendant_for_byte_range(*match.span())
        if not (name_node and (call := name_node.parent) and call.type == "method_invocation"):
            continue
        receiver = call.child_by_field_name("object")
        if name_node.type != "identifier" or (receiver and receiver.type == "method_invocation"):
            continue
        chain = [call]
        while (parent := chain[-1].parent) and parent.type == "method_invocation":
            chain.append(parent)
        regions["denied" if _is_denied(chain) else "affirmed"].append(get_span(chain[-1]))
        for region, invocation in zip(("subject", "expected"), chain[:1] + chain[1:][-1:], strict=False):
            regions[region] += map(get_span, invocation.children_by_field_name("arguments"))
        assertion_end = chain[-1].end_byte
    return regions


def _is_denied(chain: list[Node]) -> bool:
    """Tell whether the assertion made by the calls `chain`, innermost first, denies its subject."""
    first_name = get_field_text(chain[0], "name")
    # After `verify(mock)` comes the mock's own method, whose name is no matcher.
    matcher = chain[0] if first_name.startswith("verify") else chain[-1]
    name, argument_list = get_field_text(matcher, "name"), matcher.child_by_field_name("arguments")
    arguments = [node.text or b"" for node in argument_list.named_children] if argument_list else []
    is_negated, is_absent = bool(_NEGATION.search(name)), bool(_ABSENCE.search(name))
    if name in ("assertThat", "verify", "should") and arguments:
        is_negated = bool(_NEGATING_MATCHER.search(b" " + arguments[-1]))
        is_absent = bool(_ABSENT_VALUE.search(arguments[-1]))
    elif name.endswith(("Equals", "EqualTo", "Same", "hasSize")):
        is_absent = any(argument in _ABSENT_LITERALS for argument in arguments[:2])
    elif name == "assertTrue":
        is_negated = any(argument.startswith(b"!") for argument in arguments)
    return is_negated != is_absent
