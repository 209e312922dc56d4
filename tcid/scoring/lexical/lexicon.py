"""What the training corpus says about each term of one language."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import compress, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.records import Kind
from .readings import KIND_NUMBERS
from .vocabulary import Vocabulary

Arrays = Mapping[str, NDArray[Any]]
UNKNOWN = ""
"""The first term of every lexicon, which stands for all that it lacks."""
POLARITY_STATES = 16
FIT_FEATURES = ("fit.likeness", "fit.word", "fit.rival", "fit.gain")


class Rates(NamedTuple):
    """A term's habits in one kind of pair."""

    frequency: float
    """The logarithm of the share of descriptions that have it."""
    grounded: float
    """How often the code has it when the description does."""
    focused: float
    """How often the code's focus has it when the description does."""
    mentioned: float
    """How often the description has it when the code does."""
    mentioned_in_focus: float
    """How often the description has it when the focus does."""


class Entry(NamedTuple):
    """All that is known of one term."""

    contrasts: dict[str, list[float]]
    """For each word that takes its place in siblings: in how many repositories, and how often the code follows."""
    hints: dict[str, list[float]]
    """For each code term that stands in for it: P(said | hint), P(hint | said), and their lift."""
    negation: list[float]
    """By polarity state: how often it follows a negation."""
    states: list[list[float]]
    """Plain, then negated: how often each polarity state comes with it."""


class Lexicon:
    """A view on the arrays that training counted. Entries are unpacked when first asked for."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self._terms: list[str] = arrays["terms"].tobytes().decode().split("\n")
        self._rows = dict(zip(self._terms, range(len(self._terms)), strict=True))
        self._entries: dict[int, Entry] = {}
        self._rates: dict[int, list[Rates]] = {}
        self.prose = frozenset(compress(self._terms, arrays["prose"].tolist()))
        """The terms that descriptions in several repositories use."""

    @classmethod
    def load(cls, path: Path) -> Lexicon:
        """Read a lexicon's `.npz` file."""
        with np.load(path, allow_pickle=False) as arrays:
            return cls(dict(arrays))

    def __getitem__(self, term: str) -> Entry:
        row = self._rows.get(term, 0)
        if row not in self._entries:
            self._entries[row] = Entry(
                self._related("contrast", row),
                self._related("hint", row),
                self.arrays["negation"][row].tolist(),
                self.arrays["states"][row].tolist(),
            )
        return self._entries[row]

    def rates(self, term: str, kind: Kind) -> Rates:
        """Return a term's habits in one kind of pair."""
        row = self._rows.get(term, 0)
        if row not in self._rates:
            self._rates[row] = list(map(Rates._make, self.arrays["rates"][row].tolist()))
        return self._rates[row][KIND_NUMBERS[kind]]

    def all_rates(self, terms: Iterable[str], kinds: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return a row of the fields of `Rates` for each term, in the kind of pair that has the number beside it."""
        return np.asarray(self.arrays["rates"][self.rows(terms), kinds], np.float64)

    def rows(self, terms: Iterable[str]) -> NDArray[np.intp]:
        """Return where the arrays have each term."""
        return np.fromiter(map(self._rows.get, terms, repeat(0)), np.intp)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """The network's terms."""
        return Vocabulary(self.arrays["vocabulary"].tobytes().decode().split("\n"))

    def fit(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        """For rows of (word, rival, word before, word after), return how alike the two are and how each fits."""
        word, rival, before, after = self.arrays["vectors"][rows.T, [[0], [0], [1], [2]]].astype(np.float32)
        slot = before + after
        norms = np.linalg.norm(word, axis=1) * np.linalg.norm(rival, axis=1)
        word_fit, rival_fit = (word * slot).sum(axis=1), (rival * slot).sum(axis=1)
        likeness = (word * rival).sum(axis=1) / np.maximum(norms, 1e-6)
        return np.column_stack([likeness, word_fit, rival_fit, rival_fit - word_fit])

    def _related(self, table: str, row: int) -> dict[str, list[float]]:
        start, end = self.arrays[f"{table}_starts"][row : row + 2]
        others, values = self.arrays[f"{table}_terms"][start:end], self.arrays[f"{table}_values"][start:end]
        return {self._terms[other]: value for other, value in zip(others.tolist(), values.tolist(), strict=True)}
