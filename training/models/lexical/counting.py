"""Counts how the corpus uses each term. Tallies add up, so any part of the corpus can be left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from tcid.scoring.lexical.lexicon import POLARITY_STATES, UNKNOWN
from tcid.scoring.lexical.readings import KINDS, Language, Reading
from tcid.scoring.lexical.siblings import contrast
from tcid.text.terms import STOP_WORDS

from ...common.run_config import RunConfig
from ...corpus.repositories import FOLD_COUNT, Repository, list_repositories
from .inputs import map_repositories
from .mine import MinedFile, load_files

Tally = dict[str, Any]
"""Counts by name: mostly dense and sparse arrays with a row for each term."""

MAX_TERMS = 14_000
_CONTRAST_REACH = 8


def count_folds(config: RunConfig, language: Language) -> tuple[list[str], list[Tally]]:
    """Return the corpus's most widespread terms, and the tally of each fold over them."""
    repositories = list_repositories(config, language)
    spread: Counter[str] = Counter()
    for said, coded in map_repositories(config, "Listing terms", _list_terms, repositories):
        spread.update(dict.fromkeys(said, 3))
        spread.update(coded)
    terms = [UNKNOWN, *sorted(spread, key=lambda term: (-spread[term], term))[:MAX_TERMS]]
    job = partial(_tally, rows={term: row for row, term in enumerate(terms)})
    folds: list[Tally] = [{} for _ in range(FOLD_COUNT)]
    for repository, tally in zip(repositories, map_repositories(config, "Counting", job, repositories), strict=True):
        folds[repository.fold] = add_up([folds[repository.fold], tally])
    return terms, folds


def add_up(tallies: Iterable[Tally]) -> Tally:
    """Return the sum of some tallies."""
    total: Tally = {}
    for tally in tallies:
        total |= {name: total[name] + counts if name in total else counts for name, counts in tally.items()}
    return total


def _list_terms(config: RunConfig, repository: Repository) -> tuple[set[str], set[str]]:
    readings = [r for file in load_files(config, repository, pinned_only=True) for r in file.readings]
    return set[str]().union(*(r.said for r in readings)), set[str]().union(*(r.code.terms for r in readings))


def _tally(config: RunConfig, repository: Repository, rows: Mapping[str, int]) -> Tally:
    files = load_files(config, repository, pinned_only=True)
    readings = [reading for file in files for reading in file.readings]
    said = _incidence([reading.said for reading in readings], rows)
    code = _incidence([reading.code.terms for reading in readings], rows)
    focus = _incidence([reading.focus for reading in readings], rows)
    ungrounded = _incidence([reading.said - reading.code.terms - STOP_WORDS for reading in readings], rows)
    kinds = np.array([[reading.kind == kind for reading in readings] for kind in KINDS[repository.language]], float)
    uses = [(kinds @ matrix).T for matrix in (said, code, focus, said * code, said * focus)]
    hints = (ungrounded.T @ code).tocsr()
    return {
        "pairs": kinds.sum(axis=1),
        "uses": np.stack(uses, axis=2),
        "sayers": (said.sum(axis=0) > 0).astype(int),
        "coders": (code.sum(axis=0) > 0).astype(int),
        "ungrounded": ungrounded.sum(axis=0),
        "hints": hints,
        "hint_repositories": hints.sign(),
        "polarity": _polarity(readings, rows),
        "bigrams": _bigrams(readings, rows),
        "forms": Counter({r.text[w.start : w.end].lower() for r in readings for w in r.words if not w.parts}),
        **_contrasts(files, rows),
    }


def _incidence(sets: Sequence[frozenset[str]], rows: Mapping[str, int]) -> Any:
    """Return a sparse matrix that marks the known terms of each set."""
    columns = [[rows[term] for term in terms if term in rows] for terms in sets]
    starts = np.cumsum([0, *map(len, columns)])
    flat = np.array([column for row in columns for column in row], dtype=np.int32)
    matrix = sparse.csr_array((np.ones(len(flat), np.float32), flat, starts), shape=(len(sets), len(rows)))
    matrix.sort_indices()
    return matrix


def _square(values: Mapping[tuple[str, str], float], rows: Mapping[str, int]) -> Any:
    known = [(rows[a], rows[b], value) for (a, b), value in values.items() if a in rows and b in rows]
    cells = np.array(known, dtype=np.float32).reshape(-1, 3).T
    return sparse.csr_array((cells[2], cells[:2].astype(int)), shape=(len(rows), len(rows)))


def _polarity(readings: Sequence[Reading], rows: Mapping[str, int]) -> Any:
    seen = Counter(
        (rows.get(word.term, 0), int(word.negated), reading.polarity_state(word.term))
        for reading in readings
        for word in reading.words
        if word.term not in STOP_WORDS
    )
    counts = np.zeros((len(rows), 2, POLARITY_STATES), np.float32)
    for cell, count in seen.items():
        counts[cell] = count
    return counts


def _bigrams(readings: Sequence[Reading], rows: Mapping[str, int]) -> Any:
    """Count neighbouring words, damped so that one repository's refrain does not drown the others."""
    sequences = ([word.term for word in reading.words if not word.parts] for reading in readings)
    return _square(Counter(bigram for sequence in sequences for bigram in pairwise(sequence)), rows).sqrt()


def _contrasts(files: Sequence[MinedFile], rows: Mapping[str, int]) -> Tally:
    """Find the words that tell siblings apart, and how often their code differs by the same words."""
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for file in files:
        for kind in {reading.kind for reading in file.readings}:
            alike = [reading for reading in file.readings if reading.kind == kind]
            for index, one in enumerate(alike):
                for other in alike[index + 1 : index + 1 + _CONTRAST_REACH]:
                    if words := contrast(one, other):
                        follows = _follows(one, other, words[0]) and _follows(other, one, words[1])
                        outcomes[words].append(follows)
                        outcomes[words[1], words[0]].append(follows)
    return {
        "contrasts": _square(dict.fromkeys(outcomes, 1), rows),
        "follows": _square({words: sum(seen) / len(seen) for words, seen in outcomes.items()}, rows),
    }


def _follows(one: Reading, other: Reading, term: str) -> bool:
    return (term in one.code.terms, term in one.focus) > (term in other.code.terms, term in other.focus)
