"""Turns tallies into lexicons: one that ships, and one for each fold that has never seen that fold."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from tcid.errors import TcidError
from tcid.scoring.lexical.lexicon import Arrays, Lexicon
from tcid.scoring.lexical.outline import SIGNS
from tcid.scoring.lexical.readings import Language
from tcid.text.terms import split_token

from ...common.run_config import RunConfig
from ...corpus.repositories import FOLD_COUNT
from .counting import Tally, add_up, count_folds

# A habit counts when so many repositories have it: fewer, and it is one project's jargon.
_SAYERS = 3
_CODERS = 8
_HINT_REPOSITORIES = 3
_CONTRAST_REPOSITORIES = 2
_RELATED_PER_TERM = 48
_SMOOTHING = 8.0
_DIMENSIONS = 32
_NETWORK_TERMS = 4000


def build_lexicons(config: RunConfig, language: Language) -> str:
    """Keep the lexicons. A fold's features come from the other folds, as a new repository's would."""
    terms, folds = count_folds(config, language)
    if sum(map(bool, folds)) < 2:
        raise TcidError(f"the {language} corpus needs repositories of more owners, so that some can be held out")
    for fold in range(FOLD_COUNT):
        others = add_up(folds[:fold] + folds[fold + 1 :])
        config.artifacts.save("lexicon", f"{language}-{fold}", _build(terms, others, config.seed))
    whole = _build(terms, add_up(folds), config.seed)
    config.artifacts.save("lexicon", language, whole)
    return f"{len(whole['rates']):,} terms, {len(whole['contrast_terms']):,} contrasts"


def load_lexicon(config: RunConfig, language: Language, fold: int) -> Lexicon:
    """Return the lexicon that was counted without this fold."""
    return Lexicon(config.artifacts.load("lexicon", f"{language}-{fold}"))


def _build(terms: list[str], tally: Tally, seed: int) -> Arrays:
    prose = tally["sayers"] >= _SAYERS
    known = prose | (tally["coders"] >= _CODERS)
    known[0] = True
    kept = np.flatnonzero(known)

    def dense(name: str) -> Any:
        """Return the kept terms' counts. The unknown term takes those of the terms that just missed."""
        counts = tally[name][kept].astype(np.float64)
        counts[0] += tally[name][~known].sum(axis=0)
        return counts

    def square(name: str) -> Any:
        return tally[name][kept][:, kept]

    uses, forms = dense("uses"), defaultdict(list)
    for form, repositories in sorted(tally["forms"].items()):
        if repositories >= _SAYERS and form.isascii() and form.isalpha():
            forms[split_token(form)[0]].append(form)
    return {
        "terms": _packed(terms[row] for row in kept),
        "vocabulary": _packed([*terms[:_NETWORK_TERMS], *SIGNS]),
        "forms": _packed(" ".join(forms[terms[row]]) for row in kept),
        "prose": prose[kept],
        "rates": _rates(uses, tally["pairs"]),
        **_polarity(dense("polarity")),
        **_hints(square("hints"), square("hint_repositories"), dense("ungrounded"), uses, tally["pairs"].sum()),
        **_contrasts(square("contrasts"), square("follows")),
        "vectors": _vectors(square("bigrams"), seed),
    }


def _packed(lines: Iterable[str]) -> Any:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def _smoothed(hits: Any, tries: Any) -> Any:
    """Return each term's rate, drawn towards the rate of all terms where it has few tries."""
    prior = hits.sum(axis=0) / np.maximum(tries.sum(axis=0), 1)
    return ((hits + _SMOOTHING * prior) / (tries + _SMOOTHING)).astype(np.float16)


def _rates(uses: Any, pairs: Any) -> Any:
    said, coded, focused, said_and_coded, said_and_focused = uses.transpose(2, 0, 1)
    frequency = np.log10(said / np.maximum(pairs, 1) + 1e-5)
    frequency[0] = -6
    fractions = [(said_and_coded, said), (said_and_focused, said), (said_and_coded, coded), (said_and_focused, focused)]
    return np.stack([frequency.astype(np.float16), *(_smoothed(*fraction) for fraction in fractions)], axis=2)


def _polarity(counts: Any) -> Arrays:
    return {
        "negation": _smoothed(counts[:, 1], counts.sum(axis=1)),
        "states": _smoothed(counts, counts.sum(axis=2, keepdims=True)),
    }


def _hints(together: Any, repositories: Any, ungrounded: Any, uses: Any, pairs: float) -> Arrays:
    cells = (together * (repositories >= _HINT_REPOSITORIES)).tocoo()
    said = cells.data / (uses[:, :, 1].sum(axis=1)[cells.col] + _SMOOTHING)
    expected = cells.data / (ungrounded[cells.row] + _SMOOTHING)
    lift = np.log2(said * pairs / ungrounded[cells.row])
    values = np.column_stack([said, expected, lift])
    return _strongest("hint", cells, values, expected * (lift - 1))


def _contrasts(repositories: Any, follows: Any) -> Arrays:
    cells = (repositories * (repositories >= _CONTRAST_REPOSITORIES)).tocoo()
    followed = follows[cells.row, cells.col] if cells.nnz else cells.data
    return _strongest("contrast", cells, np.column_stack([cells.data, followed / cells.data]), cells.data)


def _strongest(table: str, cells: Any, values: Any, strength: Any) -> Arrays:
    """Lay out, term by term, the cells with the most strength above zero."""
    order = np.lexsort((cells.col, -strength, cells.row))
    order = order[strength[order] > 0]
    rank = np.arange(len(order)) - np.searchsorted(cells.row[order], cells.row[order])
    order = order[rank < _RELATED_PER_TERM]
    return {
        f"{table}_starts": np.searchsorted(cells.row[order], np.arange(cells.shape[0] + 1)).astype(np.int32),
        f"{table}_terms": cells.col[order].astype(np.uint16),
        f"{table}_values": values[order].astype(np.float16),
    }


def _vectors(bigrams: Any, seed: int) -> Any:
    """Factorise which words stand before and after each word, so that words for the same slot are near."""
    cells = sparse.hstack([bigrams.T, bigrams]).tocoo()
    chance = cells.sum(axis=1)[cells.row] * cells.sum(axis=0)[cells.col] / max(cells.sum(), 1)
    cells.data = np.maximum(np.log(cells.data / chance) + 1, 0) * np.minimum(cells.data, 4) / 4
    words, scale, slots = randomized_svd(cells.tocsr(), _DIMENSIONS, random_state=seed)
    before, after = np.split(slots.T, 2)
    return (np.stack([words, before, after], axis=1) * np.sqrt(scale)).astype(np.float16)
