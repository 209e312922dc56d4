"""Reads a pair's code as text for regular expressions."""

from ...core.records import Pair, Span
from ...languages.parsing import select_spans


def read_code(pair: Pair, source: bytes, span: Span, masked_regions: tuple[str, ...] = ("comments",)) -> str:
    """Return the code in `span` with one character for each byte, and spaces in place of `masked_regions`."""
    code = bytearray(source[span.start : span.end])
    for region in masked_regions:
        for start, end in select_spans(pair.regions[region], span):
            code[start - span.start : end - span.start] = b" " * (end - start)
    return code.decode("latin-1")
