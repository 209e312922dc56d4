"""Shares pairs out among calls of the network, so that little of its work is on padding."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .encoding import Encoded

# Work is counted in cells of attention. These were tuned by timing, and change no score.
_CALL = 12_000
_MOST = 60_000
"""A larger batch would overflow the processor's cache."""
_UNPACKING = 8
"""Laying out what the words attend to takes as long as this many more words would."""


def cut_batches(encoded: Encoded, pairs: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """Cut some pairs in two, by the length of either side, for as long as that saves more than a call costs."""
    sizes, pending = np.array([encoded.word_counts, encoded.code_counts], np.int64), [pairs] if len(pairs) else []
    while pending:
        part = pending.pop()
        orders = part[sizes[:, part].argsort(kind="stable")]
        ordered = sizes[:, orders]
        heads, tails = _work(ordered), _work(ordered[..., ::-1])[:, ::-1]
        whole, halves = tails[0, 0], heads[:, :-1] + tails[:, 1:]
        if halves.min(initial=whole) + _CALL < whole:
            side, last = divmod(int(halves.argmin()), len(part) - 1)
            pending += orders[side, : last + 1], orders[side, last + 1 :]
        else:
            calls = whole // _MOST + 1
            yield from (part[first::calls] for first in range(calls))


def _work(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Given the lengths by side, order and pair, return the work of a batch that ends with each pair of each order."""
    words, code = np.maximum.accumulate(sizes, axis=2)
    work: NDArray[np.int64] = np.arange(1, sizes.shape[2] + 1) * (words + _UNPACKING) * (words + code)
    return work
