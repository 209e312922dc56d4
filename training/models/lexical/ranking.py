"""Scores the corpus with networks that never saw its labels, and describes the doubts of the suspicious pairs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tcid.errors import TcidError
from tcid.scoring.lexical.case import Case
from tcid.scoring.lexical.encoding import encode
from tcid.scoring.lexical.graph import Graph
from tcid.scoring.lexical.hunches import Hunches
from tcid.scoring.lexical.readings import Language
from tcid.scoring.lexical.table import Table, tabulate

from ...common.run_config import RunConfig
from ...corpus.repositories import Repository, list_repositories
from ...datasets.labels import Label, PairLocation, Rewrite
from .cases import Mistake, placed_cases, rewritten
from .inputs import load_supported_labels, load_supported_rewrites, map_repositories
from .lexicons import load_lexicon


@dataclass(frozen=True, slots=True)
class Ranked:
    """Pairs, and the doubts of those that passed the gate or have a label."""

    places: list[PairLocation]
    folds: NDArray[np.intp]
    pinned: NDArray[np.bool_]
    """Whether each pair is as its repository's pinned commit has it."""
    suspicion: NDArray[np.float32]
    """The network's own log odds for each pair."""
    passed: NDArray[np.bool_]
    written: dict[int, Mistake | None]
    """The positions of the written variants, each with its mistake."""
    table: Table


def rank(config: RunConfig, language: Language) -> str:
    """Keep the ranked corpus."""
    job = partial(_rank, labels=load_supported_labels(config), rewrites=load_supported_rewrites(config))
    ranked = _join(list(map_repositories(config, "Ranking", job, list_repositories(config, language))))
    config.artifacts.save("rank", language, ranked)
    return f"{ranked.passed[ranked.pinned].sum():,} of {ranked.pinned.sum():,} pairs pass the gate"


def load_ranked(config: RunConfig, language: Language) -> Ranked:
    """Return the ranked corpus."""
    ranked: Ranked = config.artifacts.load("rank", language)
    return ranked


def _rank(
    config: RunConfig,
    repository: Repository,
    labels: Mapping[PairLocation, Label],
    rewrites: Mapping[PairLocation, Rewrite],
) -> Ranked:
    lexicon = load_lexicon(config, repository.language, repository.fold)
    graph, gate = config.artifacts.load("finetune", f"{repository.language}-{repository.fold}")
    places: list[PairLocation] = []
    written: dict[int, Mistake | None] = {}

    def with_variants() -> Iterator[Case]:
        for place, case in placed_cases(config, repository, lexicon, labels):
            places.append(place)
            yield case
            for variant, mistake in rewritten(case, rewrites[place]) if place in rewrites else ():
                written[len(places)] = mistake
                places.append(place)
                yield variant

    cases = list(with_variants())
    hunches = Hunches(cases, encode(cases, lexicon.vocabulary), Graph(graph))
    passed = hunches.passing(gate)
    table = tabulate(((n, hunches[n]) for n, place in enumerate(places) if passed[n] or place in labels), lexicon)
    pinned = np.array([p.commit == repository.commit and n not in written for n, p in enumerate(places)], dtype=bool)
    return Ranked(places, np.full(len(places), repository.fold), pinned, hunches.suspicion, passed, written, table)


def _join(parts: list[Ranked]) -> Ranked:
    starts = np.cumsum([0, *(len(part.places) for part in parts)])[:-1].tolist()
    tables = [(part.table, start) for part, start in zip(parts, starts, strict=True) if part.table.doubts]
    if not tables:
        raise TcidError("no description of the corpus raises a doubt; it needs more repositories")
    joined = Table(
        [doubt for table, _ in tables for doubt in table.doubts],
        np.concatenate([table.owners + start for table, start in tables]),
        np.concatenate([table.rows for table, _ in tables]),
        tables[0][0].columns,
        np.concatenate([table.opinions for table, _ in tables]),
    )
    return Ranked(
        [place for part in parts for place in part.places],
        np.concatenate([part.folds for part in parts]),
        np.concatenate([part.pinned for part in parts]),
        np.concatenate([part.suspicion for part in parts]),
        np.concatenate([part.passed for part in parts]),
        {n + start: mistake for part, start in zip(parts, starts, strict=True) for n, mistake in part.written.items()},
        joined,
    )
