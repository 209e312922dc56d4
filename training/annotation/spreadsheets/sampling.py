"""Samples equally many pairs from the top and the bottom of a model's ranking."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from tcid.config.settings import CONFIG_NAME, parse_config
from tcid.core.lines import decode
from tcid.linter.checker import Checker
from tcid.scoring.base import ParsedFile
from tcid.scoring.loader import load_scorer

from ...common.hashing import hash_text
from ...common.jsonl import Row
from ...common.languages import Language
from ...common.parallel import run_jobs
from ...common.run_config import RunConfig
from ...corpus.repositories import Repository, list_user_or_corpus_repositories
from ...corpus.sources import list_sources, read_sources
from ...datasets.labels import PairLocation, load_labels
from ..queue import MAX_PER_REPOSITORY, build_rows, limit_per_source


class _ScoredPair(NamedTuple):
    reached_last_network: bool
    probability: float
    priority: float
    content_hash: int
    location: PairLocation


def select_extremes(
    config: RunConfig, languages: Sequence[Language], model: Path | None, pairing_count: int
) -> list[tuple[Row, Row]]:
    """Return up to `pairing_count` tuples of two unlabelled pairs, from the top and the bottom of the ranking.

    Each language has its own ranking, and the rankings are interleaved.
    """
    load_scorer(model)  # An invalid directory is reported before any repository is read.
    corpora = [list_user_or_corpus_repositories(config, language) for language in languages]
    interleaved = zip_longest(*(_pair_extremes(config, corpus, model, pairing_count) for corpus in corpora if corpus))
    selected_pairings = list(islice(filter(None, chain.from_iterable(interleaved)), pairing_count))
    top_rows, bottom_rows = (
        build_rows(config, chain(*corpora), [pairing[side_index] for pairing in selected_pairings], sampling)
        for side_index, sampling in enumerate(("alarm", "low"))
    )
    return list(zip(top_rows, bottom_rows, strict=True))


def _pair_extremes(
    config: RunConfig, repositories: list[Repository], model: Path | None, pairing_count: int
) -> Iterator[tuple[PairLocation, PairLocation]]:
    labels = load_labels(config)
    scored_pairs = chain.from_iterable(
        run_jobs(config, "Scoring", partial(_score_repository, model=model), repositories)
    )
    distinct = {scored_pair.content_hash: scored_pair for scored_pair in scored_pairs}.values()
    ranking = [
        scored_pair.location for scored_pair in sorted(distinct, reverse=True) if scored_pair.location not in labels
    ]
    half_count, limit = len(ranking) // 2, max(MAX_PER_REPOSITORY, -(-pairing_count // len(repositories)))
    return zip(
        limit_per_source(ranking[:half_count], limit), limit_per_source(ranking[::-1][:half_count], limit), strict=False
    )


def _score_repository(config: RunConfig, repository: Repository, model: Path | None) -> list[_ScoredPair]:
    """Score the pairs that `tcid check` would read at the repository's commit."""
    clone, commit, scorer = repository.require_clone(config.clones_directory), repository.commit, load_scorer(model)
    (settings,) = repository.read_blobs(config.clones_directory, [(commit, CONFIG_NAME)])
    checker = Checker(parse_config(settings or b"", str(clone / CONFIG_NAME)), scorer)
    versions = [version for version in list_sources(config, repository) if checker.should_check(version[1])]
    scored_pairs = []
    for (_, path), source, pairs in read_sources(config, repository, versions):
        # A label can name only the first pair of its kind on a line.
        first_indices = {(pair.line, pair.kind): index for index, pair in reversed(list(enumerate(pairs)))}.values()
        requested_indices = {
            index for index in first_indices if not (pairs[index].is_suppressed or pairs[index].has_syntax_error)
        }
        for index, prediction in scorer.predict_pairs(ParsedFile(source, pairs), requested_indices).items():
            pair = pairs[index]
            content_hash = hash_text(pair.text + decode(source[pair.code.start : pair.code.end]))
            location = PairLocation(repository.name, commit, path, pair.line, pair.kind)
            sort_key = not prediction.is_screened_out, prediction.probability, prediction.priority
            scored_pairs.append(_ScoredPair(*sort_key, content_hash, location))
    return scored_pairs
