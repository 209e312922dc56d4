"""The interface between the registry and the extractors."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from ..core.lines import BARE_CARRIAGE_RETURN, Lines
from ..core.records import DescriptionType, Pair, Span
from .parsing import Captures, Grammar, parse_source, select_spans
from .recovery import MaskedRegion, recover_tree


class SourceFile:
    """One file's source and syntax tree. The file is parsed on first use, once for all extractors."""

    def __init__(self, source: bytes, grammars: Sequence[Grammar], test_functions: Collection[str] = ()) -> None:
        """`test_functions` names the project's own functions that declare a JavaScript test."""
        self.source = BARE_CARRIAGE_RETURN.sub(b"\n", source)
        """The source with a line feed for each bare carriage return, which the grammars do not take for one."""
        self.test_functions = test_functions
        self.masked_regions: list[MaskedRegion] = []
        """The regions that the syntax tree omits. It is empty until the file is parsed."""
        self._saved_source, self._grammars = source, grammars
        self._captures: dict[str, Captures] = {}

    @cached_property
    def lines(self) -> Lines:
        """The line index."""
        return Lines(self._saved_source)

    @cached_property
    def _parse_result(self) -> tuple[Grammar, Node]:
        grammar, root = parse_source(self.source, self._grammars)
        if root.has_error or (grammar.misparsed_syntax and grammar.misparsed_syntax.search(self.source)):
            root, self.masked_regions = recover_tree(self.source, grammar, root)
        return grammar, root

    @property
    def root(self) -> Node:
        """The root of the syntax tree. Raises `SkippedFile` if the source has too many errors."""
        return self._parse_result[1]

    def run_query(self, query: str) -> Captures:
        """Return the captures of the tree-sitter `query`. Extractors that pass the same query share one run."""
        if query not in self._captures:
            self._captures[query] = self._parse_result[0].run_query(query, self.root)
        return self._captures[query]

    @cached_property
    def _malformed_spans(self) -> list[Span]:
        return [region.span for region in self.masked_regions if region.is_malformed]

    def is_malformed(self, node: Node) -> bool:
        """Tell whether `node` contains an unmatched bracket or quote, so that its extent is uncertain."""
        return node.has_error or bool(select_spans(self._malformed_spans, Span(node.start_byte, node.end_byte)))

    @cached_property
    def _masked_spans(self) -> list[Span]:
        return [region.span for region in self.masked_regions]

    def has_signature_error(self, declaration: Node) -> bool:
        """Tell whether part of `declaration` before its body did not parse, so that a parameter may be missing."""
        body = declaration.child_by_field_name("body")
        signature = Span(declaration.start_byte, body.start_byte if body else declaration.end_byte)
        return bool(select_spans(self._masked_spans, signature)) or (
            declaration.has_error and any(child.has_error for child in declaration.children if child != body)
        )


@dataclass(frozen=True, slots=True)
class Extractor:
    """Extracts the pairs of one description type."""

    description_type: DescriptionType
    grammars: Mapping[str, Sequence[Grammar]]
    """The grammars to try, by file suffix."""
    extract_pairs: Callable[[SourceFile], list[Pair]]
    description_start: re.Pattern[bytes]
    """Matches where a description may start. A match in a masked region is reported as skipped."""
