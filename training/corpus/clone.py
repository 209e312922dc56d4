"""The step `clone`."""

import shutil
from collections.abc import Sequence

from tcid.project import git
from tcid.project.progress import track_progress

from ..common.languages import Language
from ..common.run_config import RunConfig
from .repositories import Repository, list_repositories


def clone_corpus(config: RunConfig, language: Language, host: str) -> str:
    """Clone the missing repositories of the corpus of `language`."""
    return clone_repositories(config, list_repositories(config, language), host)


def clone_repositories(config: RunConfig, repositories: Sequence[Repository], host: str) -> str:
    """Make a bare clone from `host`, with history, of each of `repositories` that has none."""
    directory = config.clones_directory
    directory.mkdir(parents=True, exist_ok=True)
    missing = [each for each in repositories if not each.directory and not each.find_clone(directory)]
    for repository in track_progress(missing, "Cloning", len(missing)):
        temporary_path = directory / f"{repository.slug}.part"
        shutil.rmtree(temporary_path, ignore_errors=True)
        git.run_command(directory, "clone", "--bare", "--quiet", "--", f"{host}/{repository.name}", temporary_path.name)
        temporary_path.rename(directory / repository.slug)
    return f"{len(missing)} cloned, {len(repositories) - len(missing)} there already"
