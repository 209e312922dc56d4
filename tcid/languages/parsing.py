"""Tree-sitter parsing with resource limits, and helpers for nodes and spans."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, groupby

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from ..core.lines import decode
from ..core.records import Span
from ..errors import SkippedFile

MAX_NESTING_DEPTH = 40
MAX_PAIR_COUNT = 50_000
TOO_MANY_ERRORS = "the file has too many syntax errors, such as unclosed comments or brackets"
SUPPRESSION_MARKER = re.compile(rb"tcid-ignore\b(?<!\wtcid-ignore)")
BLANKING_TABLE = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
"""A `bytes.translate` table that replaces every byte except the line feed with a space."""
# Query time is quadratic in the tree's depth, and in the length of a run of unparsed punctuation.
_MAX_QUERY_DEPTH = 500
_MAX_ERROR_TOKEN_RUN = 500
# The parser scans to the end of the file from each unclosed `/*`, so reads are limited in all but short files.
_SHORT_FILE_BYTES = 10_000
_CHUNK_BYTES = 256
_MAX_READS_PER_CHUNK = 50

type Captures = dict[str, list[Node]]
type Rewrite = tuple[re.Pattern[bytes], Callable[[re.Match[bytes]], bytes]]


class Grammar:
    """A lazily loaded tree-sitter grammar, with the data that error recovery needs for its language."""

    def __init__(
        self,
        load_language: Callable[[], object],
        fragment_templates: Sequence[bytes],
        rewrites: Sequence[Rewrite],
        misparsed_syntax: re.Pattern[bytes] | None = None,
    ) -> None:
        """`fragment_templates` embed a statement, member or argument in a complete source at `%b`.

        `rewrites` replace valid syntax that the grammar rejects with accepted syntax of the same length.
        `misparsed_syntax` matches syntax that needs them although the grammar reports no error.
        """
        self._load_language = load_language
        self._queries: dict[str, Query] = {}
        self.fragment_templates, self.rewrites = fragment_templates, rewrites
        self.misparsed_syntax = misparsed_syntax

    @cached_property
    def _language(self) -> Language:
        return Language(self._load_language())

    def parse(self, source: bytes | bytearray) -> Node:
        """Return the root node of `source`. Raises `SkippedFile` if its errors would make parsing slow."""
        parser = Parser(self._language)
        if len(source) > _SHORT_FILE_BYTES:
            read_counter, max_reads = count(), _MAX_READS_PER_CHUNK * len(source) // _CHUNK_BYTES
            trial_tree = parser.parse(
                lambda offset, _: source[offset : offset + _CHUNK_BYTES] if next(read_counter) < max_reads else b""
            )
            if next(read_counter) > max_reads:
                raise SkippedFile(TOO_MANY_ERRORS)
            if not trial_tree.root_node.has_error:  # Its nodes would read their text through the callback.
                return parser.parse(source, trial_tree).root_node
        return parser.parse(source).root_node

    def run_query(self, query: str, root: Node) -> Captures:
        """Return the nodes that `query` captures under `root`, in source order with outer nodes first."""
        validate_error_runs(root)
        if query not in self._queries:
            self._queries[query] = Query(self._language, query)
        cursor = QueryCursor(self._queries[query])
        cursor.set_max_start_depth(_MAX_QUERY_DEPTH)
        return {
            name: sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))
            for name, nodes in cursor.captures(root).items()
        }


def validate_error_runs(root: Node) -> None:
    """Raise `SkippedFile` if an error node under `root` has a run of punctuation too long to query."""
    pending = [root]
    while pending:
        node = pending.pop()
        runs = groupby(node.children if node.is_error else (), key=lambda child: child.is_named)
        if any(not is_named and len([*run]) > _MAX_ERROR_TOKEN_RUN for is_named, run in runs):
            raise SkippedFile(TOO_MANY_ERRORS)
        pending += (child for child in node.children if child.has_error)


def validate_pair_count(pair_count: int) -> None:
    """Raise `SkippedFile` if `pair_count` exceeds the limit for one file."""
    if pair_count > MAX_PAIR_COUNT:
        raise SkippedFile(f"the file has more than the limit of {MAX_PAIR_COUNT:,} tests or descriptions")


def parse_source(source: bytes, grammars: Sequence[Grammar]) -> tuple[Grammar, Node]:
    """Return the first of `grammars` that accepts `source`, or else the last, and the root node."""
    for grammar in grammars:
        root = grammar.parse(source)
        if not root.has_error:
            break
    return grammar, root


def walk_tree(root: Node) -> Iterator[Node]:
    """Yield every node under `root` in pre-order."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def get_span(node: Node) -> Span:
    """Return the byte range of `node`."""
    return Span(node.start_byte, node.end_byte)


def get_text(node: Node | None) -> str:
    """Return the source text of `node`, or an empty string for None."""
    return decode(node.text or b"") if node else ""


def get_field_text(node: Node, field_name: str) -> str:
    """Return the source text of the child of `node` in `field_name`, or an empty string."""
    return get_text(node.child_by_field_name(field_name))


def get_field_spans(node: Node, field_name: str) -> tuple[Span, ...]:
    """Return the span of the child of `node` in `field_name` as a region, which is empty without that child."""
    child = node.child_by_field_name(field_name)
    return (get_span(child),) if child else ()


def get_header_span(node: Node) -> Span:
    """Return the span of the declaration `node` up to its body."""
    return Span(node.start_byte, (node.child_by_field_name("body") or node).start_byte)


def get_region_spans(captures: Captures, regions: Iterable[str]) -> dict[str, list[Span]]:
    """Return the sorted spans in `captures` for each of the capture names `regions`."""
    return {region: [get_span(node) for node in captures.get(region, [])] for region in regions}


def select_spans(spans: Sequence[Span], outer: Span) -> tuple[Span, ...]:
    """Return those of the sorted `spans` that start inside `outer`."""
    return tuple(spans[bisect_left(spans, outer[:1]) : bisect_left(spans, outer[1:])]) if spans else ()


def attach_ancestors(nodes: Iterable[Node]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Yield each of `nodes`, which are in source order, with those of them that enclose it, outermost first.

    Nested pairs share their code, so work grows with depth. Raises `SkippedFile` past `MAX_NESTING_DEPTH`.
    """
    stack: list[Node] = []
    for node in nodes:
        while stack and stack[-1].end_byte <= node.start_byte:
            stack.pop()
        if len(stack) >= MAX_NESTING_DEPTH:
            raise SkippedFile(f"tests or declarations are nested more than {MAX_NESTING_DEPTH} levels deep")
        yield node, tuple(stack)
        stack.append(node)
