"""Scores the pairs of one language with its network, trees and lexicon."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ...core.records import Pair
from ...errors import TcidError
from .. import SENSITIVITIES
from ..base import ParsedFile
from .case import Case, english_cases
from .compounds import has_split_compound
from .doubts import Doubt, Form
from .encoding import encode
from .graph import Graph
from .hunches import Hunches
from .lexicon import Lexicon
from .readings import Reading
from .table import tabulate

MODEL_FILES = ("lexicon.npz", "network.onnx", "trees.onnx")
_PAIRS_PER_BATCH = 500


class Verdict(NamedTuple):
    """The model's view of an English description."""

    score: float
    """From 0 to 1: how likely it is to be wrong."""
    doubt: Doubt | None = None
    """Its likeliest mistake."""
    credible: bool = False
    """Whether the doubt's rival is likely to be the right word."""
    suspicion: float = 0.0
    """The network's own log odds, which also rank the pairs that score 0."""
    is_gated: bool = False
    """Whether the network cleared it, so that the trees did not read it."""


def calibrated(odds: NDArray[np.floating], calibration: Sequence[float]) -> NDArray[np.float64]:
    """Turn joint log odds into scores, given a slope and an intercept."""
    slope, intercept = calibration
    scores: NDArray[np.float64] = 1 / (1 + np.exp(-slope * odds.astype(np.float64) - intercept))
    return scores.round(3)


class LanguageModel:
    """The part of a model that serves one language."""

    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        self._folder = folder
        self._network, self._trees = Graph(folder / "network.onnx"), Graph(folder / "trees.onnx")
        self._gate: float = settings["gate"]
        self._features: list[str] = settings["features"]
        self._calibration: Sequence[float] = settings["calibration"]
        self.thresholds: dict[str, float] = {name: float(settings["thresholds"][name]) for name in SENSITIVITIES}
        """The lowest score that is reported, by sensitivity."""

    @cached_property
    def lexicon(self) -> Lexicon:
        """What the corpus says about this language's terms."""
        try:
            return Lexicon.load(self._folder / "lexicon.npz")
        except BadZipFile, EOFError, KeyError, ValueError:
            raise TcidError(f"the model is damaged: {self._folder / 'lexicon.npz'} is no lexicon") from None

    def preload(self) -> None:
        """Read the large files now, side by side. No thread is left, so the process may then fork."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as threads:
            sessions = threads.map(Graph.load, (self._network, self._trees))
            _ = self.lexicon.vocabulary, *sessions

    def assess(
        self, file: ParsedFile, readings: Sequence[Reading], indices: Collection[int], *, gated: bool = True
    ) -> dict[int, Verdict]:
        """Return a verdict for each of `indices` into `readings`, those of `file.pairs`, whose text is English.

        Unless `gated`, the pairs that look ordinary get their exact low scores instead of 0.
        """
        verdicts: dict[int, Verdict] = {}
        cases = english_cases(readings, self.lexicon, indices)
        while batch := dict(islice(cases, _PAIRS_PER_BATCH)):
            verdicts.update(self._weigh(file, [*batch], [*batch.values()], self._gate if gated else -np.inf))
        return verdicts

    def _weigh(
        self, file: ParsedFile, positions: list[int], cases: list[Case], gate: float
    ) -> Iterator[tuple[int, Verdict]]:
        """Have the network read every case, and the trees weigh the doubts of those that it lets pass."""
        hunches = Hunches(cases, encode(cases, self.lexicon.vocabulary), self._network)
        suspicion: list[float] = hunches.suspicion.tolist()
        passing = hunches.passing(gate)
        for position, logit, has_passed in zip(positions, suspicion, passing.tolist(), strict=True):
            yield position, Verdict(0.0, suspicion=logit, is_gated=not has_passed)
        table = tabulate(((n, hunches[n]) for n in np.flatnonzero(passing).tolist()), self.lexicon)
        if not table.doubts:
            return
        if table.columns != self._features:
            raise TcidError(f"the model in {self._folder} was trained on other features; train it again")
        odds = table.joint_odds(self._trees({"rows": table.rows})[0].ravel())
        scores, owners, scored_cases = calibrated(odds, self._calibration), table.owners.tolist(), set[int]()
        for row in np.argsort(-odds, kind="stable").tolist():
            if (case := owners[row]) in scored_cases:
                continue
            position, doubt = positions[case], table.doubts[row]
            if not _is_spelling_variant(doubt, cases[case], file.pairs[position], file.source):
                scored_cases.add(case)
                yield position, Verdict(float(scores[row]), doubt, table.is_credible(row), suspicion[case])


def _is_spelling_variant(doubt: Doubt, case: Case, pair: Pair, source: bytes) -> bool:
    """Tell whether the doubted word is missing from the code's terms only because the code writes it in parts."""
    term = doubt.word.term
    is_missing = doubt.form in (Form.WORD, Form.COMPOUND) and term not in case.code
    return is_missing and has_split_compound(pair, source, term, is_identifier=bool(doubt.word.parts))
