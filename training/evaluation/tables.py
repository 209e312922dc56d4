"""Formats figures for a report."""

from collections.abc import Iterable, Sequence

from .metrics import compute_wilson_interval


def format_proportion(part: int, whole: int) -> str:
    """Return `part` of `whole` with its 95% Wilson interval."""
    if not whole:
        return "none"
    lower, upper = compute_wilson_interval(part, whole)
    return f"{part:,}/{whole:,} = {part / whole:.1%} ({lower:.0%}-{upper:.0%})"


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
