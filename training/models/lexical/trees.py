"""Trains the trees that weigh each doubt, and scores every pair with trees that never saw its fold."""

from collections.abc import Mapping
from typing import NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from tcid.errors import TcidError
from tcid.scoring.lexical.doubts import Doubt, Form
from tcid.scoring.lexical.readings import Language
from tcid.scoring.lexical.table import strongest
from tcid.text.terms import NOT

from ...common.run_config import RunConfig
from ...corpus.repositories import FOLD_COUNT
from ...datasets.labels import Label, PairLocation
from .cases import Mistake
from .inputs import load_supported_labels
from .ranking import Ranked, load_ranked

NO_DOUBT = -60.0
_TREES = 600
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.035,
    "num_leaves": 32,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.3,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "extra_trees": True,
    "lambda_l2": 10,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
# Labelled pairs are mostly ones that looked suspicious. Unlabelled ones, nearly all right, show the rest.
_UNLABELLED_SHARE = 0.15
_UNLABELLED_WEIGHT = 0.5


class Lessons(NamedTuple):
    """Each doubt's answer and its weight, which is 0 for one to leave out."""

    answers: NDArray[np.bool_]
    weights: NDArray[np.float64]


def grow_trees(config: RunConfig, language: Language) -> str:
    """Keep the trees and the held-out scores."""
    ranked = load_ranked(config, language)
    lessons = lessons_of(ranked, load_supported_labels(config), config.seed)
    config.artifacts.save("trees", f"{language} held out", cross_validate(config, ranked, ranked.table.rows, lessons))
    config.artifacts.save("trees", language, _fit(config, ranked.table.rows, lessons, lessons.weights > 0))
    return f"{(lessons.weights > 0).sum():,} doubts, {lessons.answers.sum():,} of them founded"


def load_held_out(config: RunConfig, language: Language, ranked: Ranked) -> NDArray[np.float64]:
    """Return the joint odds of the network and the trees that never saw each pair's fold."""
    odds = config.artifacts.load("trees", f"{language} held out")
    if len(odds) != len(ranked.table.doubts):
        raise TcidError(f"the {language} trees are older than the ranking; run `tcid-train trees` first")
    return by_pair(ranked, ranked.table.joint_odds(odds))


def by_pair(ranked: Ranked, odds: NDArray[np.floating]) -> NDArray[np.float64]:
    """Give each pair the highest of its doubts' odds, whether or not it passed the gate."""
    best, highest = strongest(ranked.table.owners, odds), np.full(len(ranked.places), NO_DOUBT)
    highest[ranked.table.owners[best]] = odds[best]
    return highest


def cross_validate(
    config: RunConfig, ranked: Ranked, rows: NDArray[np.float32], lessons: Lessons
) -> NDArray[np.float64]:
    """Score each fold's rows with trees that were fitted to the others."""
    owners = ranked.table.owners
    folds, odds = ranked.folds[owners], np.zeros(len(owners))
    for fold in range(FOLD_COUNT):
        if (held := folds == fold).any():
            booster = _fit(config, rows, lessons, ~held & (lessons.weights > 0))
            odds[held] = booster.predict(rows[held], raw_score=True, num_threads=config.job_count)
    return odds


def _fit(config: RunConfig, rows: NDArray[np.float32], lessons: Lessons, used: NDArray[np.bool_]) -> lightgbm.Booster:
    data = lightgbm.Dataset(rows[used], lessons.answers[used], weight=lessons.weights[used])
    return lightgbm.train(_SETTINGS | {"seed": config.seed, "num_threads": config.job_count}, data, _TREES)


def names_mistake(doubt: Doubt, mistake: Mistake) -> bool:
    """Tell whether a doubt is about one of the wrong terms, or about a negation that is wrong or missing."""
    if doubt.form == Form.MISSING_NEGATION:
        return NOT in mistake.right
    return (NOT if doubt.form == Form.STRAY_NEGATION else doubt.word.term) in mistake.wrong


def lessons_of(ranked: Ranked, labels: Mapping[PairLocation, Label], seed: int) -> Lessons:
    """Return what each doubt teaches.

    Every doubt about a right description is unfounded. A wrong one teaches through a single doubt: the
    likeliest about the words that its label names or, where the label names none, the likeliest of all.
    """
    owners, doubts = ranked.table.owners, ranked.table.doubts
    drawn = ranked.pinned & (np.random.default_rng(seed).random(len(ranked.places)) < _UNLABELLED_SHARE)
    answers, weights = np.zeros(len(owners), bool), np.where(drawn[owners], _UNLABELLED_WEIGHT, 0.0)
    starts = np.searchsorted(owners, np.arange(len(ranked.places) + 1))
    for pair in np.unique(owners).tolist():
        if pair in ranked.written or not (label := labels.get(ranked.places[pair])):
            continue
        rows = range(starts[pair], starts[pair + 1])
        weights[rows.start : rows.stop] = label.value in "CV"
        if mistake := Mistake.of(label):
            named = [row for row in rows if not any(mistake) or names_mistake(doubts[row], mistake)]
            named.sort(key=lambda row: doubts[row].rival not in mistake.right)
            answers[named[:1]] = weights[named[:1]] = True
    return Lessons(answers, weights)
