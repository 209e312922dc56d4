"""The step `select` for the lexical model: queues the unlabelled pairs that it ranks highest."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tcid.scoring.lexical.doubts import Form
from tcid.scoring.lexical.readings import Language

from ..common.run_config import RunConfig
from ..corpus.repositories import list_repositories
from ..models.lexical.inputs import load_supported_labels
from ..models.lexical.ranking import Ranked, load_ranked
from ..models.lexical.trees import load_held_out
from .queue import MAX_PER_REPOSITORY, build_rows, limit_per_source, write_queue

_EXPLORATION_STRIDE = 10


def select_pairs(config: RunConfig, language: Language, count: int) -> str:
    """Queue the `count` unlabelled pairs of `language` with the highest out-of-fold scores."""
    ranked, labels = load_ranked(config, language), load_supported_labels(config)
    pair_indices = dict.fromkeys(_rank_pairs(ranked, load_held_out(config, language, ranked)))
    unlabelled = (
        ranked.places[pair_index]
        for pair_index in pair_indices
        if ranked.pinned[pair_index] and ranked.places[pair_index] not in labels
    )
    rows = build_rows(
        config,
        list_repositories(config, language),
        islice(limit_per_source(unlabelled, MAX_PER_REPOSITORY), count),
        "alarm",
    )
    return write_queue(config.work_directory / f"{language}-to-label.jsonl", rows)


def _rank_pairs(ranked: Ranked, logits: NDArray[np.float64]) -> list[int]:
    """Return pair indices by descending `logits`, interleaved with the network's top candidates of each `Form`.

    Without that exploration, a form that the trees score low would never be labelled.
    """
    table = ranked.table
    forms = np.array([candidate.form for candidate in table.doubts])
    by_network = np.argsort(-table.opinions[:, 0], kind="stable")
    queues = [
        np.argsort(-logits, kind="stable"),
        *(table.owners[by_network[forms[by_network] == form]] for form in Form),
    ]
    strides = [1] + [_EXPLORATION_STRIDE] * len(Form)
    priorities = np.concatenate([stride * np.arange(len(queue)) for stride, queue in zip(strides, queues, strict=True)])
    order: list[int] = np.concatenate(queues)[np.argsort(priorities, kind="stable")].tolist()
    return order
