"""Decides from syntax which methods JUnit 3 to 6 or TestNG would run as tests."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..base import SourceFile
from ..parsing import get_field_text
from .declarations import find_members, list_modifiers, read_annotations

# Annotations that extend `@Test` or `@TestTemplate` are named like them: `@CartesianTest`, `@RetryingTest`.
_TEST_ANNOTATION = r"(?!Before|After|\w*For)\w*Test|TestFactory|TestTemplate|Theory"
_TEST_ANNOTATION_NAME = re.compile(_TEST_ANNOTATION)
TEST_ANNOTATION = re.compile(rb"@(?:[a-z]\w*+\.)*+(?:%b)\b" % _TEST_ANNOTATION.encode())
JUNIT3_METHOD = re.compile(rb"void\s++test\w*+\s*+\(\s*+\)")
_TESTNG_CONFIGURATION = re.compile(r"(?:Before|After)\w+|DataProvider|Factory")


def find_test_methods(file: SourceFile) -> Iterator[tuple[Node, list[Node]]]:
    """Yield each test method of `file` that has a body, with its enclosing types."""
    has_annotations = bool(TEST_ANNOTATION.search(file.source))
    if not (has_annotations or JUNIT3_METHOD.search(file.source)):
        return
    inclusive_classes: dict[Node, tuple[bool, bool]] = {}
    for method, owners in find_members(file):
        if method.type != "method_declaration" or not method.child_by_field_name("body") or not owners:
            continue
        annotation_names = [name for name, _ in read_annotations(method)]
        if any(map(_TEST_ANNOTATION_NAME.fullmatch, annotation_names)):
            yield method, owners
        elif _is_public_void_method(method) and method.parent == owners[-1].child_by_field_name("body"):
            if (owner := owners[-1]) not in inclusive_classes:
                inclusive_classes[owner] = _is_junit3_class(owner, has_annotations), _is_testng_class(owner)
            is_junit3_class, is_testng_class = inclusive_classes[owner]
            if (is_junit3_class and JUNIT3_METHOD.search(file.source, method.start_byte, _get_body_start(method))) or (
                is_testng_class and not any(map(_TESTNG_CONFIGURATION.fullmatch, annotation_names))
            ):
                yield method, owners


def _get_body_start(method: Node) -> int:
    return (method.child_by_field_name("body") or method).start_byte


def _is_public_void_method(method: Node) -> bool:
    keywords = {modifier.type for modifier in list_modifiers(method)}
    return "public" in keywords and "static" not in keywords and get_field_text(method, "type") == "void"


def _is_junit3_class(owner: Node, file_has_annotations: bool) -> bool:
    """Tell whether `owner` may extend `TestCase`. An indirect superclass is in another file, so its name decides."""
    superclass = get_field_text(owner, "superclass")
    if superclass.endswith((" TestCase", ".TestCase")):
        return True
    return bool(superclass) and not file_has_annotations and "Test" in superclass + get_field_text(owner, "name")


def _is_testng_class(owner: Node) -> bool:
    """Tell whether `owner` has TestNG's class-level `@Test`, which makes a test of each public method."""
    return any(name == "Test" for name, _ in read_annotations(owner))
