"""Lays the likeliest doubts of many pairs out as rows of numbers."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .doubt_features import change_features, swap_features, term_features, word_features
from .doubts import Doubt, Form, list_doubts
from .hunches import Hunch, Opinion
from .lexicon import FIT_FEATURES, Lexicon
from .pair_features import Features, pair_features, twin_features

_DOUBTS_PER_PAIR = 4
_CREDIBLE = 0.6


@dataclass(frozen=True, slots=True)
class Table:
    """Doubts, pair by pair and likeliest first, with one row of features for each."""

    doubts: list[Doubt]
    owners: NDArray[np.intp]
    """The number of each doubt's case."""
    rows: NDArray[np.float32]
    columns: list[str]
    """The features' names. A table without doubts has none."""
    opinions: NDArray[np.float32]
    """For each doubt, the fields of the network's `Opinion`."""

    def joint_odds(self, tree_odds: NDArray[np.floating]) -> NDArray[np.floating]:
        """Add the network's log odds to the trees'. Trained apart, the two seldom make the same error."""
        odds: NDArray[np.floating] = tree_odds + self.opinions[:, 0]
        return odds

    def is_credible(self, row: int) -> bool:
        """Tell whether a doubt's edit is likely to be the right one."""
        is_negation = self.doubts[row].form in (Form.STRAY_NEGATION, Form.MISSING_NEGATION)
        return is_negation or bool(self.opinions[row, 1] >= _CREDIBLE)


def tabulate(hunches: Iterable[tuple[int, Hunch]], lexicon: Lexicon) -> Table:
    """Return the doubts of some cases, which come with rising numbers."""
    doubts: list[Doubt] = []
    owners: list[int] = []
    columns: list[str] = []
    opinions: list[Opinion] = []
    values, terms = array("f"), list[str]()
    for owner, hunch in hunches:
        for doubt, opinion, groups in _describe(hunch):
            columns = columns or [f"{group}.{name}" for group, features in groups.items() for name in features]
            for features in groups.values():
                values.fromlist([*features.values()])
            terms += doubt.word.term, doubt.rival, *hunch.case.beside(doubt.word)
            doubts.append(doubt)
            owners.append(owner)
            opinions.append(opinion)
    if not doubts:
        return Table([], np.empty(0, np.intp), np.empty((0, 0), np.float32), [], np.empty((0, 2), np.float32))
    fit = lexicon.fit(lexicon.rows(terms).reshape(len(doubts), -1))
    rows = np.hstack([np.asarray(values).reshape(len(doubts), -1), fit])
    return Table(
        doubts, np.array(owners, dtype=np.intp), rows, [*columns, *FIT_FEATURES], np.array(opinions, np.float32)
    )


def strongest(owners: NDArray[np.intp], scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """Return the position of each owner's highest score, in order of owner."""
    order = np.lexsort((-scores, owners))
    return order[np.unique(owners[order], return_index=True)[1]]


def _describe(hunch: Hunch) -> Iterator[tuple[Doubt, Opinion, dict[str, Features]]]:
    """Yield the doubts that the network favours with their features by group, computing shared ones only once."""
    case = hunch.case
    if case.reading.kind == "param" and not case.reading.focus:
        return  # It names no parameter, which is for the exact rule to say.
    opinions = {doubt: hunch.opinion(doubt) for doubt in (*list_doubts(case), *hunch.proposals())}
    doubts = sorted(opinions, key=lambda doubt: -sum(opinions[doubt]))[:_DOUBTS_PER_PAIR]
    if not doubts:
        return
    shared = {
        "pair": pair_features(case),
        "text_twin": twin_features(case.reading, case.text_twin),
        "code_twin": twin_features(case.reading, case.code_twin),
    }
    terms = {term: term_features(case, term) for term in {t for d in doubts for t in (d.word.term, d.rival)}}
    words = {key: word_features(case, *key) for key in {doubt[:2] for doubt in doubts}}
    for doubt in doubts:
        own = {"word": words[doubt[:2]], "term": terms[doubt.word.term], "rival": terms[doubt.rival]}
        own |= {"swap": swap_features(case, doubt), "change": change_features(case.reading.origin, doubt)}
        yield doubt, opinions[doubt], shared | own
