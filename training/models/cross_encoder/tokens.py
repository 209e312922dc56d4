"""Compares and edits lists of tokens."""

from collections.abc import Iterable, Sequence

from tcid.scoring.encoding import CONTINUATION, INDEX_MASK

NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SHAPE_MASK = ~INDEX_MASK


def get_indices(tokens: Iterable[int]) -> tuple[int, ...]:
    """Return the vocabulary indices of `tokens`, without their shapes."""
    return tuple(token & INDEX_MASK for token in tokens)


def get_stems(tokens: Iterable[int], stems: Sequence[int]) -> set[int]:
    """Return the stem ids of the content words among `tokens`."""
    return {stems[token & INDEX_MASK] for token in tokens} - {0}


def get_name_length(tokens: Sequence[int]) -> int:
    """Return the token count of the identifier that `tokens` start with."""
    return next((index for index in range(1, len(tokens)) if tokens[index] & SHAPE_MASK != CONTINUATION), len(tokens))


def find_difference(old: Sequence[int], new: Sequence[int]) -> tuple[int, int, int]:
    """Return (start, old_end, new_end) of the one span that covers every difference in vocabulary indices."""
    start, old_end, new_end = 0, len(old), len(new)
    while start < old_end and start < new_end and not (old[start] ^ new[start]) & INDEX_MASK:
        start += 1
    while old_end > start and new_end > start and not (old[old_end - 1] ^ new[new_end - 1]) & INDEX_MASK:
        old_end, new_end = old_end - 1, new_end - 1
    return start, old_end, new_end


def replace_span(tokens: list[int], start: int, end: int, indices: Sequence[int]) -> list[int]:
    """Replace `tokens[start:end]` with `indices` in the same shapes, so that case does not reveal the edit."""
    shapes = [token & SHAPE_MASK for token in tokens[start:end]]
    shapes += [CONTINUATION if shapes[-1] == CONTINUATION else 0] * len(indices)
    return [*tokens[:start], *(index | shape for index, shape in zip(indices, shapes, strict=False)), *tokens[end:]]


def locate_error(right: list[int], wrong: list[int], stems: Sequence[int]) -> tuple[list[int], int | None]:
    """Return the positions of the errors in `wrong`, and the vocabulary index that belongs at the first, if any."""
    start, right_end, wrong_end = find_difference(right, wrong)
    kept_stems = get_stems(right[start:right_end], stems) | {0}
    positions = [index for index in range(start, wrong_end) if stems[wrong[index] & INDEX_MASK] not in kept_stems]
    positions = positions or [min(start, len(wrong) - 1)]
    return positions, right[start] & INDEX_MASK if positions[0] == start and start < right_end else None
