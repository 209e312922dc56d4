"""The step `select`: queues the unlabelled pairs that a model ranks highest."""

from collections.abc import Container, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np

from ..common.languages import TYPE_IDS_BY_LANGUAGE, Language
from ..common.run_config import RunConfig
from ..corpus.repositories import list_repositories
from ..datasets.labels import PairLocation, load_labels
from ..evaluation.score_table import ScoreTable, load_score_table
from .queue import MAX_PER_REPOSITORY, build_rows, limit_per_source, write_queue


def select_pairs(config: RunConfig, language: Language, count: int, scores: Path | None) -> str:
    """Queue `count` pairs of `language`, from its two types in turn, by the last network of the score table."""
    table, labels, repositories = (
        load_score_table(config, scores),
        load_labels(config),
        list_repositories(config, language),
    )
    names = {repository.name for repository in repositories}
    rankings = (_rank_locations(table, type_id, names) for type_id in TYPE_IDS_BY_LANGUAGE[language])
    unlabelled = ((location for location in ranking if location not in labels) for ranking in rankings)
    interleaved = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*unlabelled))))
    rows = build_rows(config, repositories, islice(limit_per_source(interleaved, MAX_PER_REPOSITORY), count), "alarm")
    return write_queue(config.work_directory / f"{language}-to-label.jsonl", rows)


def _rank_locations(table: ScoreTable, type_id: str, repository_names: Container[str]) -> Iterator[PairLocation]:
    rows = table.filter_rows(lambda location: location.repo in repository_names and location.type_id == type_id)
    *_, logits = rows.logits.values()
    is_candidate = rows.is_sampled & np.isfinite(logits)
    return (rows.locations[index] for index in np.argsort(-logits, kind="stable") if is_candidate[index])
