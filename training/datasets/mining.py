"""The step `mine`: stores a sample of each repository, and every file that a label or rewrite points to."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from tcid.core.formatting import format_count

from ..common.languages import Language
from ..common.parallel import run_jobs
from ..common.run_config import RunConfig
from ..corpus.extraction import add_files, get_units_path, read_units, sample_units, write_units
from ..corpus.repositories import FileVersion, Repository, list_repositories
from .labels import PairLocation, load_labels, load_rewrites, load_user_labels


def mine_corpus(config: RunConfig, language: Language) -> str:
    """Write the units of each repository of `language`. A resumed run only adds the files of new labels."""
    repositories = list_repositories(config, language)
    user_locations = [location for location in load_user_labels(config) if location.language == language]
    unreachable = find_unreachable_locations(config, repositories, user_locations)
    locations = (load_labels(config).keys() - unreachable) | load_rewrites(config).keys()
    versions = group_file_versions(location for location in locations if location.language == language)
    tasks = [(repository, versions[repository.name]) for repository in repositories]
    summary = (
        f"{sum(run_jobs(config, 'Mining', _mine_repository, tasks)):,} descriptions from {len(tasks)} repositories"
    )
    return f"{summary}; {describe_unreachable(unreachable)}" if unreachable else summary


def group_file_versions(locations: Iterable[PairLocation]) -> defaultdict[str, set[FileVersion]]:
    """Return the files of `locations` by repository name."""
    versions = defaultdict(set)
    for location in locations:
        versions[location.repo].add((location.commit, location.path))
    return versions


def find_unreachable_locations(
    config: RunConfig, repositories: Sequence[Repository], locations: Collection[PairLocation]
) -> set[PairLocation]:
    """Return the `locations` whose file no clone of `repositories` has. Feedback may point to deleted commits."""
    unreachable = set(locations)
    for repository in repositories:
        if candidates := [location for location in locations if location.repo == repository.name]:
            blobs = repository.read_blobs(config.clones_directory, [(each.commit, each.path) for each in candidates])
            unreachable -= {location for location, blob in zip(candidates, blobs, strict=True) if blob is not None}
    return unreachable


def describe_unreachable(locations: Collection[PairLocation]) -> str:
    """Return the message for the user's labels at the unreachable `locations`."""
    names = ", ".join(sorted({location.repo for location in locations}))
    return f"no clone has the commits of {format_count(len(locations), 'label')} of yours, in {names}"


def _mine_repository(config: RunConfig, task: tuple[Repository, set[FileVersion]]) -> int:
    repository, versions = task
    path = get_units_path(config, repository)
    mined = read_units(path) if config.artifacts.is_reusable(path) else None
    if mined is None or any(each.is_sampled and each.commit != repository.commit for each in mined):
        mined = sample_units(config, repository)
    write_units(path, mined := add_files(config, repository, mined, versions))
    return sum(len(each.unit.descriptions) for each in mined)
