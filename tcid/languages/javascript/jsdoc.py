"""Pairs each JSDoc or TSDoc description with its function, method, accessor or signature.

The regions are those of Javadoc, with `declared` and `undocumented_types` empty, and three more: the `documented_type`
in the tag's braces; `void`, the syntax that proves that the function returns no value; and `open_signature`, the
syntax that lets a `@param` use a name which the parameter list lacks.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.records import DescriptionType, Pair, Span
from ..base import Extractor, SourceFile
from ..doc_comments import DOC_COMMENT_START, DOCUMENTED_CALLABLE, CommentIndex, Description, get_declaration_spans
from ..parsing import (
    attach_ancestors,
    get_header_span,
    get_region_spans,
    get_span,
    get_text,
    select_spans,
    validate_pair_count,
)
from .declarations import (
    Function,
    Parameter,
    get_owner_name,
    get_return_type,
    is_overloaded,
    read_function,
    read_parameters,
)
from .grammar import GRAMMARS
from .jsdoc_tags import DocComment, match_parameter_path, read_doc_comment

JSDOC = DescriptionType(
    id="jsdoc",
    rule_id="jsdoc",
    language_name="JavaScript",
    description_noun="JSDoc",
    code_noun="code",
    get_model_spans=get_declaration_spans,
)
_QUERY = """
(return_statement) @returns
(throw_statement) @throws
(if_statement condition: (_) @guards consequence: [(throw_statement) (statement_block (throw_statement))])
[(string) (template_string)] @strings
(comment) @comments
"""
_OWNER_TYPES = ("class_declaration", "abstract_class_declaration", "class", "interface_declaration")
# A comment with one of these tags documents something other than the declaration that follows it.
_STANDALONE_TAGS = frozenset(
    {"typedef", "callback", "event", "external", "name", "import", "enum", "namespace"}
    | {"file", "fileoverview", "fileOverview", "overview", "packageDocumentation", "license", "preserve"}
)
_SIGNATURE_TAGS = frozenset({"param", "arg", "argument", "returns", "return"})
_VIRTUAL_SIGNATURE_TAGS = frozenset({"overload", "method", "function", "func"})
"""A comment with one of these declares a public signature, which need not be that of the code below it."""
_COPYRIGHT = re.compile(rb"(?i)\bcopyright\b|\blicensed? under\b|SPDX-|@module\b")
_BLANK_LINE = re.compile(rb"\n[ \t\r]*+\n")
# `arguments`, or `const { a, ...rest } = options`.
_UNNAMED_INPUTS = re.compile(rb"\barguments\b|\.\.\.[\w$]++\s*+\}\s*+=")
_DOC_COMMENT = re.compile(rb"/\*\*(?![/*]*+[/'\"`.]).*?(?:\*/|\Z)", re.DOTALL)
_NON_FUNCTION = re.compile(
    rb"\s*+(?:import\s++[\w{*'\"]|['\"]use "
    rb"|(?:export\s++)?(?:default\s++)?(?:abstract\s++)?(?:class|interface|enum)\s++\w"
    rb"|(?:readonly )?[\w$]++\??: [\w$.'\" |\[\]]++;)"
)
_MAX_ANCESTOR_COUNT = 200


def extract_pairs(file: SourceFile) -> list[Pair]:
    """Return the JSDoc pairs of `file`."""
    if not _may_have_documented_function(file.source):
        return []
    documented = dict(_find_documented_functions(file))
    if not documented:
        return []
    reader, pairs = _JsdocReader(file), list[Pair]()
    for node, _ in attach_ancestors(documented):
        pairs += reader.read_function(*documented[node])
        validate_pair_count(len(pairs))
    return pairs


def _may_have_documented_function(source: bytes) -> bool:
    """Tell whether to parse `source`. Many files document only their licence, their classes and their fields."""
    return not all(_NON_FUNCTION.match(source, comment.end()) for comment in _DOC_COMMENT.finditer(source))


def _find_documented_functions(file: SourceFile) -> Iterator[tuple[Node, tuple[Function, int]]]:
    """Yield the declaration of each function that follows a doc comment, with the function and its first offset."""
    visited_end = 0
    for match in DOC_COMMENT_START.finditer(file.source):
        node = file.root.descendant_for_byte_range(*match.span()) if match.start() >= visited_end else None
        if node is None or node.type != "comment" or node.start_byte != match.start():
            continue
        while node and node.type == "comment":
            node = node.next_sibling or _find_next_node(node)
        start = visited_end = node.start_byte if node else len(file.source)
        while node and node.type in ("decorator", "comment"):
            node = node.next_sibling
        if node and (function := read_function(node)):
            yield node, (function, start)


def _find_next_node(comment: Node) -> Node | None:
    """Return the node after `comment`, which the grammar attached to the end of a statement without a semicolon."""
    node = comment.parent
    while node and node.end_byte == comment.end_byte and not node.next_sibling:
        node = node.parent
    return node.next_sibling if node and node.end_byte == comment.end_byte else None


class _JsdocReader:
    """Builds the pairs of one file's functions."""

    def __init__(self, file: SourceFile) -> None:
        self._file, self._source = file, file.source
        self._spans = get_region_spans(file.run_query(_QUERY), ("returns", "throws", "guards", "strings", "comments"))
        self._comment_index = CommentIndex(file.source, file.lines, self._spans["comments"])

    def read_function(self, function: Function, start: int) -> Iterator[Pair]:
        """Yield a pair for each description of `function`, whose decorators or declaration begin at `start`."""
        comments = self._comment_index.list_preceding(start)
        doc_comments = list(self._read_doc_comments(comments, start))
        if not any(doc_comment.descriptions for _, doc_comment in doc_comments):
            return
        code, node = Span(start, function.declaration.end_byte), function.node
        owners, parameters = _list_owners(function.declaration), read_parameters(node)
        body, return_type = node.child_by_field_name("body"), get_return_type(node)
        regions = {region: select_spans(spans, code) for region, spans in self._spans.items()} | {
            "name": (get_span(function.name),) if function.name else (),
            "type": (get_span(return_type),) if return_type else (),
            "parameters": tuple(parameter.span for parameter in parameters),
            "declared": (),
            "undocumented_types": (),
            "owner": tuple(map(get_header_span, owners[-1:])),
        }
        if body and body.type != "statement_block":
            regions["returns"] = (get_span(body), *regions["returns"])
        is_overload = is_overloaded(function) or any(
            not _VIRTUAL_SIGNATURE_TAGS.isdisjoint(comment.tag_names) for _, comment in doc_comments
        )
        regions["open_signature"] = (code,) if is_overload else self._find_open_signature(function, parameters)
        is_void = get_text(return_type) == "void" and not (is_overload or function.has_declared_type)
        regions["void"] = regions["type"] if is_void else ()
        context, has_syntax_error = tuple(map(get_owner_name, owners)), self._file.has_signature_error(node)
        for span, doc_comment in reversed(doc_comments):
            is_suppressed = self._comment_index.has_suppression(comments, span)
            subjects = [_find_subject(description, parameters) for description, _ in doc_comment.descriptions]
            undocumented = tuple(
                get_span(parameter.name)
                for parameter in parameters
                if parameter.name and parameter.name.type != "this" and parameter not in subjects
            )
            for (description, type_span), subject in zip(doc_comment.descriptions, subjects, strict=True):
                own_regions = {
                    "doc": (span,),
                    "undocumented": undocumented,
                    "subject": (subject.span,) if subject else (),
                    "documented_type": (type_span,) if type_span else (),
                }
                yield Pair(
                    description.kind,
                    self._file.lines.get_line_number(description.start),
                    description.segments,
                    description.text,
                    code,
                    context,
                    regions | own_regions,
                    is_suppressed=description.is_suppressed or is_suppressed,
                    description_type=JSDOC,
                    has_syntax_error=has_syntax_error,
                )

    def _read_doc_comments(self, comments: list[Span], start: int) -> Iterator[tuple[Span, DocComment]]:
        """Yield the nearest doc comment of the preceding `comments`, and any `@overload` comments before it."""
        spans = (span for span in comments if DOC_COMMENT_START.match(self._source, span.start))
        for index, span in enumerate(spans):
            doc_comment = read_doc_comment(self._source, span)
            if index and "overload" not in doc_comment.tag_names:
                return
            if doc_comment.tag_names.isdisjoint(_STANDALONE_TAGS) and not self._is_file_header(
                span, doc_comment, start
            ):
                yield span, doc_comment

    def _is_file_header(self, span: Span, doc_comment: DocComment, start: int) -> bool:
        """Tell whether the comment at `span` is about the file, and only happens to precede the function at `start`."""
        if not doc_comment.tag_names.isdisjoint(_SIGNATURE_TAGS):
            return False
        is_detached = self._file.lines.get_line_number(span.start) == 1 and _BLANK_LINE.search(
            self._source, span.end, start
        )
        return bool(is_detached or _COPYRIGHT.search(self._source, *span))

    def _find_open_signature(self, function: Function, parameters: list[Parameter]) -> tuple[Span, ...]:
        """Return the destructured and rest `parameters`, and whatever else lets `function` take other arguments."""
        spans = [parameter.span for parameter in parameters if parameter.is_rest or not parameter.name]
        if match := _UNNAMED_INPUTS.search(self._source, *get_span(function.node)):
            spans.append(Span(*match.span()))
        # A placeholder such as `send() {}` or `send(/* topic */)` documents the parameters of its implementations.
        body, parameter_list = map(function.node.child_by_field_name, ("body", "parameters"))
        is_empty = (
            body
            and body.type == "statement_block"
            and all(child.is_extra or child.type == "throw_statement" for child in body.named_children)
        )
        has_comment = parameter_list and any(child.is_extra for child in parameter_list.named_children)
        if function.has_declared_type or (not parameters and (is_empty or has_comment)):
            spans.append(get_span(function.declaration))
        return tuple(spans)


def _list_owners(declaration: Node) -> list[Node]:
    """Return the classes and interfaces that enclose `declaration`, outermost first."""
    owners, node = [], declaration.parent
    for _ in range(_MAX_ANCESTOR_COUNT):
        if node is None:
            break
        if node.type in _OWNER_TYPES:
            owners.append(node)
        node = node.parent
    return owners[::-1]


def _find_subject(description: Description, parameters: list[Parameter]) -> Parameter | None:
    """Return the one of `parameters` that `description` names. An underscore only marks a parameter as unused."""
    if description.kind != "param" or not (path := match_parameter_path(description.text)):
        return None
    name = re.split(r"[.\[]", path[1])[0]
    by_name = {get_text(parameter.name): parameter for parameter in parameters if parameter.name}
    return by_name.get(name) or by_name.get(f"_{name}") or by_name.get(name.lstrip("_"))


EXTRACTOR = Extractor(JSDOC, GRAMMARS, extract_pairs, re.compile(DOCUMENTED_CALLABLE, re.DOTALL))
