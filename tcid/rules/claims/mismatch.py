"""The result of a claim check."""

from typing import NamedTuple

from ...core.records import Span


class Mismatch(NamedTuple):
    """A claim in a description, and the code that contradicts it."""

    flagged_range: tuple[int, int]
    """The characters of the description's text that make the claim."""
    evidence: Span
    correction: tuple[int, int, str] | None = None
    """A range of characters of the description's text, and its replacement."""
    is_correction_confident: bool = False


def match_case(original: str, replacement: str) -> str:
    """Return `replacement` in the letter case of the word `original`."""
    if original.isupper() and len(original) > 1:
        return replacement.upper()
    return replacement[0].upper() + replacement[1:] if original[0].isupper() else replacement
