"""Reads the corpus's pairs, with the extractor and the readings that checking uses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from tcid.scoring.lexical.origins import trace
from tcid.scoring.lexical.readings import Language, Reading, read_file

from ...common.hashing import hash_text
from ...common.run_config import RunConfig
from ...corpus.repositories import FileVersion, Repository, list_repositories
from ...corpus.sources import list_sources, read_sources
from ...datasets.labels import load_user_labels
from ...datasets.mining import describe_unreachable, find_unreachable_locations
from .inputs import TYPE_IDS, load_supported_labels, load_supported_rewrites, map_repositories

PAIRS_PER_REPOSITORY = {"jest": 9000, "java": 5000}
"""Files are drawn by their hash until there are so many, so that no large repository sets the tone."""


@dataclass(frozen=True, slots=True)
class MinedFile:
    """The readings of one version of one file."""

    commit: str
    path: str
    readings: list[Reading]


def mine(config: RunConfig, language: Language) -> str:
    """Keep the readings of each repository's drawn files, and of every file that a label points to."""
    pointed: dict[str, dict[FileVersion, bool]] = {}
    repositories = list_repositories(config, language)
    user_locations = [
        location
        for location in load_user_labels(config)
        if location.language == language and location.type_id in TYPE_IDS
    ]
    unreachable = find_unreachable_locations(config, repositories, user_locations)
    labels = {place: label for place, label in load_supported_labels(config).items() if place not in unreachable}
    changes = [place for place, label in labels.items() if label.sampling == "change"]
    for places, as_change in ((labels, False), (load_supported_rewrites(config), False), (changes, True)):
        for place in places:
            pointed.setdefault(place.repo, {})[place.commit, place.path] = as_change
    counts = list(map_repositories(config, "Mining", partial(_mine_repository, pointed=pointed), repositories))
    summary = f"{sum(counts):,} pairs from {len(counts)} repositories"
    return f"{summary}; {describe_unreachable(unreachable)}" if unreachable else summary


def load_files(config: RunConfig, repository: Repository, *, pinned_only: bool = False) -> list[MinedFile]:
    """Return a repository's mined files, or those of its pinned commit alone."""
    files: list[MinedFile] = config.artifacts.load("mine", repository.slug) + config.artifacts.load(
        "mine", f"{repository.slug} labelled"
    )
    return [file for file in files if file.commit == repository.commit or not pinned_only]


def _mine_repository(
    config: RunConfig, repository: Repository, pointed: Mapping[str, Mapping[FileVersion, bool]]
) -> int:
    drawn = config.artifacts.load_or_compute("mine", repository.slug, lambda: list(_draw(config, repository)))
    versions = pointed.get(repository.name, {})
    labelled = [
        _with_origins(config, repository, file) if versions[file.commit, file.path] else file
        for file in _read(config, repository, sorted(versions.keys() - {(file.commit, file.path) for file in drawn}))
    ]
    config.artifacts.save("mine", f"{repository.slug} labelled", labelled)
    return sum(len(file.readings) for file in drawn + labelled)


def _draw(config: RunConfig, repository: Repository) -> Iterator[MinedFile]:
    listed = sorted(list_sources(config, repository), key=lambda version: hash_text(version[1]))
    pairs = 0
    for file in _read(config, repository, listed):
        yield file
        if (pairs := pairs + len(file.readings)) >= PAIRS_PER_REPOSITORY[repository.language]:
            return


def _with_origins(config: RunConfig, repository: Repository, file: MinedFile) -> MinedFile:
    """Return a file as a review of its commit would see it."""
    earlier = [r for old in _read(config, repository, [(f"{file.commit}^", file.path)]) for r in old.readings]
    return MinedFile(file.commit, file.path, trace(file.readings, earlier))


def _read(config: RunConfig, repository: Repository, versions: list[FileVersion]) -> Iterator[MinedFile]:
    for version, source, pairs in read_sources(config, repository, versions, TYPE_IDS):
        yield MinedFile(*version, read_file(source, pairs))
