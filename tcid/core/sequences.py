"""Operations on sequences that the standard library lacks."""

from collections.abc import Iterable, Sequence
from itertools import takewhile


def get_common_prefix[Item](first: Iterable[Item], second: Iterable[Item]) -> list[Item]:
    """Return the leading items that `first` and `second` have in common."""
    return [item for item, _ in takewhile(lambda items: items[0] == items[1], zip(first, second, strict=False))]


def count_common_affixes[Item](first: Sequence[Item], second: Sequence[Item]) -> tuple[int, int]:
    """Return the lengths of the common prefix of `first` and `second`, and of their common suffix after it."""
    prefix_length = len(get_common_prefix(first, second))
    return prefix_length, len(get_common_prefix(reversed(first[prefix_length:]), reversed(second[prefix_length:])))
