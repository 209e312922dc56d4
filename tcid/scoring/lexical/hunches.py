"""Asks the network about cases, and reads its answers as opinions on doubts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...text.terms import NOT, STOP_WORDS
from .batches import cut_batches
from .case import Case
from .doubts import Doubt, Form, negatable_word
from .encoding import Encoded, Padder, read_slots
from .graph import Graph
from .lexicon import UNKNOWN

PLANTED, REAL = 0, 1
"""The network's two kinds of odds: that a mistake was planted in a word, and that a real description is wrong there."""
_UNREAD = -20.0


class Opinion(NamedTuple):
    """The network's view of one doubt."""

    odds: float
    """The log odds that its word is wrong."""
    pointed: float
    """If it is, how likely the rival is to belong in its place."""


class Hunch:
    """What the network makes of one case."""

    def __init__(self, case: Case, odds: NDArray[np.float32], pointers: NDArray[np.float32]) -> None:
        self.case, self._pointers = case, pointers
        self._odds: list[float] = odds.mean(axis=1).tolist()
        self._likeliest: list[int] = odds.argmax(axis=0).tolist()
        self._words = read_slots(case)
        self._shares: dict[int, dict[str, float]] = {}

    def proposals(self) -> Iterator[Doubt]:
        """Yield a doubt about the slot that has the highest odds of each kind."""
        for slot in dict.fromkeys(self._likeliest):
            word = self._words[slot - 1] if slot else negatable_word(self.case)
            if word is None or word.term in STOP_WORDS:
                continue
            negated = next((w for w in self.case.content if w.start >= word.end and not w.parts), None)
            if not slot:
                yield Doubt(Form.MISSING_NEGATION, word, NOT)
            elif word.term == NOT and negated:
                yield Doubt(Form.STRAY_NEGATION, negated, UNKNOWN)
            else:
                rivals = {t: share for t, share in self._rivals(slot).items() if t in self.case.unsaid or not t}
                yield Doubt(Form.WORD, word, max(rivals, key=rivals.__getitem__))

    def opinion(self, doubt: Doubt) -> Opinion:
        """Return what the network holds of a doubt."""
        slot = max(self._slots(doubt), key=self._odds.__getitem__, default=None)
        if slot is None:
            return Opinion(_UNREAD, 0.0)
        rivals, parts = self._rivals(slot), self.case.reading.code.compounds.get(doubt.rival, (doubt.rival,))
        return Opinion(self._odds[slot], sum(rivals.get(part, 0.0) for part in dict.fromkeys(parts)))

    def _slots(self, doubt: Doubt) -> list[int]:
        if doubt.form == Form.MISSING_NEGATION:
            return [0]
        word, slots = doubt.word, list(enumerate(self._words, start=1))
        if doubt.form == Form.STRAY_NEGATION:
            return [slot for slot, other in slots if other.term == NOT and other.start < word.start][-1:]
        return [slot for slot, other in slots if word.start <= other.start < word.end]

    def _rivals(self, slot: int) -> dict[str, float]:
        """Return how likely each term of the outline is to belong in a slot."""
        if slot in self._shares:
            return self._shares[slot]
        shares = self._shares[slot] = {}
        terms = (UNKNOWN, *self.case.reading.code.outline.terms)
        for term, share in zip(terms, np.exp(self._pointers[slot, : len(terms)]).tolist(), strict=True):
            shares[term] = shares.get(term, 0.0) + share
        return shares


class Hunches:
    """The network's answers for some cases."""

    def __init__(self, cases: Sequence[Case], encoded: Encoded, network: Graph) -> None:
        self._cases, self._sizes = cases, encoded.word_counts
        self._answers: dict[int, tuple[NDArray[np.float32], NDArray[np.float32]]] = {}
        self.suspicion = np.empty(len(cases), np.float32)
        """By case: how much the network suspects it."""
        for batch, odds, pointers in run_network(network, encoded, np.arange(len(cases))):
            self.suspicion[batch] = suspicion_of(odds)
            self._answers.update(zip(batch.tolist(), zip(odds, pointers, strict=True), strict=True))

    def passing(self, gate: float) -> NDArray[np.bool_]:
        """Return, by case, whether it is worth a closer look: the network suspects it, or a change does."""
        passed = np.array([case.reading.origin is not None for case in self._cases], bool)
        passed[self.suspicion >= gate] = True
        return passed

    def __getitem__(self, position: int) -> Hunch:
        odds, pointers = self._answers[position]
        return Hunch(self._cases[position], odds[: self._sizes[position]], pointers)


def run_network(
    network: Graph, encoded: Encoded, pairs: NDArray[np.intp]
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]]:
    """Yield some pairs in batches of like lengths: their positions, their odds and their pointers."""
    padder = Padder(encoded)
    for batch in cut_batches(encoded, pairs):
        odds, pointers = network(padder.inputs(batch))
        yield batch, odds, pointers


def suspicion_of(odds: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return, for each pair of a batch, its log odds of a mistake anywhere, with both kinds of odds counting alike."""
    return np.asarray(np.logaddexp.reduce(odds.mean(axis=2), axis=1), np.float32)
