"""The corpus and the labels as the lexical model reads them."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from tcid.scoring.lexical.scorer import LexicalScorer

from ...common.parallel import run_jobs
from ...common.run_config import RunConfig
from ...corpus.repositories import Repository
from ...datasets.labels import Label, PairLocation, Rewrite, load_labels, load_rewrites

TYPE_IDS = LexicalScorer.type_ids


def load_supported_labels(config: RunConfig) -> dict[PairLocation, Label]:
    """Return the labels of the description types that the model scores."""
    return _select_supported(load_labels(config))


def load_supported_rewrites(config: RunConfig) -> dict[PairLocation, Rewrite]:
    """Return the rewrites of the description types that the model scores."""
    return _select_supported(load_rewrites(config))


def map_repositories[Result](
    config: RunConfig, title: str, job: Callable[[RunConfig, Repository], Result], repositories: Sequence[Repository]
) -> Iterator[Result]:
    """Yield `job(config, repository)` for each of `repositories`, in order, with a progress bar named `title`."""
    return run_jobs(config, title, partial(_run_without_gc, job), repositories)


def _run_without_gc[Result](
    job: Callable[[RunConfig, Repository], Result], config: RunConfig, repository: Repository
) -> Result:
    """Run `job` with the cycle collector off. Searching millions of sets for cycles would take half its time."""
    gc.disable()
    try:
        return job(config, repository)
    finally:
        gc.enable()


def _select_supported[Value](values: Mapping[PairLocation, Value]) -> dict[PairLocation, Value]:
    return {location: value for location, value in values.items() if location.type_id in TYPE_IDS}
