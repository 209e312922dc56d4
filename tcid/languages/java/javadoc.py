"""Pairs each Javadoc description with its method, constructor or record.

Regions: the declaration's `name`, return `type`, `parameters` and `declared` exceptions; its body's `returns`,
`throws`, the `guards` that lead to them, `strings` and `comments`; the `owner` class's header and the whole
`doc` comment; the names of the `undocumented` parameters and `undocumented_types` parameters; and the `subject`
parameter that a `param` pair names.
"""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from ...core.records import DescriptionType, Pair, Span
from ..base import Extractor, SourceFile
from ..doc_comments import DOC_COMMENT_START, DOCUMENTED_CALLABLE, CommentIndex, Description, get_declaration_spans
from ..parsing import (
    get_field_spans,
    get_field_text,
    get_header_span,
    get_region_spans,
    get_span,
    select_spans,
    validate_pair_count,
)
from .declarations import Parameter, find_members, read_parameters
from .grammar import GRAMMARS, QUERY
from .javadoc_tags import get_documented_name, read_descriptions

JAVADOC = DescriptionType(
    id="javadoc",
    rule_id="javadoc",
    language_name="Java",
    description_noun="Javadoc",
    code_noun="code",
    get_model_spans=get_declaration_spans,
)
_DESCRIPTION_START = re.compile(DOCUMENTED_CALLABLE + rb"|(?:(?<!/)///[^\n]*+\s*+){1,400}+[^;{(]{0,500}+\(", re.DOTALL)
_BLOCK_DOC_COMMENT = re.compile(rb"/\*\*.*?(?:\*/|\Z)", re.DOTALL)
_NON_MEMBER_DECLARATION = re.compile(
    rb"\s*+(?:(?:public|abstract|final|static|private|@\w++(?:\((?:[\w\s.,={}]|\"[\w .-]*+\")*+\))?)\s++)*+"
    rb"(?:package|import|class|interface|enum)\s"
)


def extract_pairs(file: SourceFile) -> list[Pair]:
    """Return the Javadoc pairs of `file`."""
    source = file.source
    doc_comments = _BLOCK_DOC_COMMENT.finditer(source)
    if b"///" not in source and all(_NON_MEMBER_DECLARATION.match(source, doc.end()) for doc in doc_comments):
        return []  # Many files document only their licence and their class, and need no parsing.
    reader, pairs = _JavadocReader(file), list[Pair]()
    for member, owners in find_members(file):
        pairs += reader.read_member(member, owners)
        validate_pair_count(len(pairs))
    return pairs


class _JavadocReader:
    """Builds the pairs of one file's members."""

    def __init__(self, file: SourceFile) -> None:
        self._file, self._source, self._lines = file, file.source, file.lines
        self._spans = get_region_spans(file.run_query(QUERY), ("returns", "throws", "guards", "strings", "comments"))
        self._comment_index = CommentIndex(file.source, file.lines, self._spans["comments"])

    def read_member(self, member: Node, owners: list[Node]) -> Iterator[Pair]:
        """Yield a pair for each description of `member`, which is declared in the types `owners`."""
        comments = self._comment_index.list_preceding(member.start_byte)
        if (doc_comment := self._find_doc_comment(comments)) is None:
            return
        code = get_header_span(member) if member.type == "record_declaration" else get_span(member)
        descriptions = read_descriptions(self._source, doc_comment)
        is_compact = member.type == "compact_constructor_declaration" and owners
        parameters = read_parameters(owners[-1] if is_compact else member)
        subjects = [_find_subject(description, parameters) for description in descriptions]
        undocumented = {name: parameter for name, parameter in parameters.items() if parameter not in subjects}
        regions = {region: select_spans(spans, code) for region, spans in self._spans.items()} | {
            "name": get_field_spans(member, "name"),
            "type": get_field_spans(member, "type"),
            "parameters": tuple(parameter.span for name, parameter in parameters.items() if name[0] != "<"),
            "undocumented": tuple(parameter.name_span for name, parameter in undocumented.items() if name[0] != "<"),
            "undocumented_types": tuple(
                parameter.name_span for name, parameter in undocumented.items() if name[0] == "<"
            ),
            "declared": tuple(get_span(child) for child in member.children if child.type == "throws"),
            "owner": tuple(map(get_header_span, owners[-1:])),
            "doc": (doc_comment,),
        }
        context = tuple(get_field_text(owner, "name") for owner in owners)
        is_suppressed = self._comment_index.has_suppression(comments, doc_comment)
        has_syntax_error = self._file.has_signature_error(member)
        for description, subject in zip(descriptions, subjects, strict=True):
            yield Pair(
                description.kind,
                self._lines.get_line_number(description.start),
                description.segments,
                description.text,
                code,
                context,
                regions | {"subject": (subject.span,) if subject else ()},
                is_suppressed=description.is_suppressed or is_suppressed,
                description_type=JAVADOC,
                has_syntax_error=has_syntax_error,
            )

    def _find_doc_comment(self, comments: list[Span]) -> Span | None:
        """Return the one that javac takes of the preceding `comments`: the nearest `/** */` or run of `///` lines."""
        run: list[Span] = []
        for comment in comments:
            if self._is_markdown_line(comment):
                if run and self._source.count(b"\n", comment.start, run[-1].start) > 1:
                    break
                run.append(comment)
            elif run:
                break
            elif DOC_COMMENT_START.match(self._source, comment.start):
                return comment
        return Span(run[-1].start, run[0].end) if run else None

    def _is_markdown_line(self, comment: Span) -> bool:
        """Tell a `///` line from a separator made of slashes."""
        return self._source.startswith(b"///", comment.start) and not self._source.startswith(b"////", comment.start)


def _find_subject(description: Description, parameters: Mapping[str, Parameter]) -> Parameter | None:
    """Return the one of `parameters` that `description` names. Authors often omit or misplace angle brackets."""
    if description.kind != "param":
        return None
    name = get_documented_name(description.text)
    return parameters.get(name) or parameters.get(f"<{name}>") or parameters.get(name.strip("<>"))


EXTRACTOR = Extractor(JAVADOC, GRAMMARS, extract_pairs, _DESCRIPTION_START)
