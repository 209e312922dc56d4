"""Selects the parts of a pair's code that its description refers to."""

from ..core.records import Kind, Pair, Span

PRIMARY_REGIONS: dict[Kind, tuple[str, ...]] = {
    "test": ("affirmed", "denied"),
    "summary": ("name", "type", "parameters"),
    "param": ("subject",),
    "return": ("name", "type", "returns"),
    "throws": ("declared", "throws", "guards"),
}


def get_primary_spans(pair: Pair) -> list[Span]:
    """Return the code that the description of `pair` primarily refers to, such as a test's assertions."""
    return [span for region in PRIMARY_REGIONS[pair.kind] for span in pair.regions[region]]


def get_code_spans(pair: Pair) -> list[Span]:
    """Return the code of `pair` without its comments, then its table of arguments."""
    edges = [pair.code.start, *(edge for comment in pair.regions["comments"] for edge in comment), pair.code.end]
    return [*map(Span, edges[::2], edges[1::2], strict=True), *pair.regions.get("table", ())]
