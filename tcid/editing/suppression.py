"""Builds the edit that adds a `tcid-ignore` comment for one description."""

from collections.abc import Iterator

from ..config.settings import Config
from ..core.lines import Lines
from ..core.records import Edit, Pair, Span
from ..languages import get_grammars
from ..languages.parsing import parse_source, walk_tree
from ..languages.source_filter import read_pairs_or_empty


def build_suppression(path: str, source: bytes, pair: Pair, config: Config) -> Edit | None:
    """Return an insertion that suppresses `pair` and changes only comments, or None if no candidate does."""
    tokens = _list_code_tokens(path, source)
    for edit in _generate_candidates(source, pair):
        edited_source = edit.apply(source)
        code_end = pair.code.end + (len(edit.replacement) if edit.span.start < pair.code.end else 0)
        edited_pairs = read_pairs_or_empty(path, edited_source, {pair.description_type.id}, config.test_functions)
        is_suppressed = any(
            other.is_suppressed and (other.kind, other.code.end) == (pair.kind, code_end) for other in edited_pairs
        )
        if is_suppressed and _list_code_tokens(path, edited_source) == tokens:
            return edit
    return None


def _generate_candidates(source: bytes, pair: Pair) -> Iterator[Edit]:
    """Yield ASCII insertions in order of preference. A line may start or end inside a literal, so some are invalid."""
    lines = Lines(source)

    def read_line(line_number: int) -> bytes:
        return source[slice(*lines.span(line_number))].rstrip(b"\r")

    def insert_text(offset: int, text: str) -> Edit:
        return Edit(Span(offset, offset), text)

    line = read_line(pair.line)
    if pair.kind == "test" or (pair.kind == "comment" and line.lstrip().startswith(b"/")):
        first_line = pair.line
        # A directive such as `// eslint-disable-next-line` must stay directly above the test.
        while pair.kind == "test" and first_line > 1 and read_line(first_line - 1).lstrip().startswith(b"//"):
            first_line -= 1
        indent = line[: len(line) - len(line.lstrip())].decode()
        line_ending = "\r\n" if b"\r\n" in source else "\n" if b"\n" in source or b"\r" not in source else "\r"
        yield insert_text(lines.span(first_line).start, f"{indent}// tcid-ignore{line_ending}")
    if pair.kind == "test":
        yield insert_text(lines.span(pair.line).start + len(line), " // tcid-ignore")
    else:
        yield insert_text(pair.extent.end, " <!-- tcid-ignore -->")


def _list_code_tokens(path: str, source: bytes) -> list[bytes]:
    """Return the text of each leaf of the syntax tree, except comments."""
    nodes = walk_tree(parse_source(source, get_grammars(path))[1])
    leaves = (node for node in nodes if not node.child_count and not node.type.endswith("comment"))
    return [source[leaf.start_byte : leaf.end_byte] for leaf in leaves]
