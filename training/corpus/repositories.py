"""The repositories that training reads: their list, their splits and their clones."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tcid.config.choices import require_choice
from tcid.errors import ConfigError, TcidError
from tcid.project import git

from ..common.hashing import hash_text
from ..common.jsonl import read_versioned_rows, write_rows
from ..common.languages import LANGUAGES, Language
from ..common.run_config import RunConfig

FOLD_COUNT = 4
_VALIDATION_PERCENT = 12
_USER_LIST_NAME = "added-repositories.jsonl"
_USER_LIST_HEADER = {"format": "tcid-added-repositories", "version": 1}
_USER_SUFFIXES = {language: f"/own-{language}" for language in LANGUAGES}

FileVersion = tuple[str, str]
"""A commit and a path."""


def get_split(name: str) -> str:
    """Return `train`, `dev` or `reserved` for the repository `name`, as OWNER/NAME."""
    bucket = hash_text(name.lower()) % 100
    return "train" if bucket < 50 else "dev" if bucket < 74 else "reserved"


def is_validation_repository(name: str) -> bool:
    """Return whether `name` is in the part of the `train` split that no network trains on. No added clone is."""
    if name.endswith(tuple(_USER_SUFFIXES.values())) or get_split(name) != "train":
        return False
    return hash_text(f"val{name.partition('/')[0].lower()}") % 100 < _VALIDATION_PERCENT


@dataclass(frozen=True, slots=True)
class Repository:
    """A repository at its pinned commit."""

    name: str
    language: Language
    commit: str
    directory: Path | None = None
    """Set for a clone that the user added."""

    @property
    def slug(self) -> str:
        """The name as one file name."""
        return self.name.replace("/", "+")

    @property
    def fold(self) -> int:
        """Its cross-validation fold. Repositories of one owner share conventions, and so a fold."""
        return hash_text("fold " + self.name.partition("/")[0].lower()) % FOLD_COUNT

    def find_clone(self, clones_directory: Path) -> Path | None:
        """Return its clone, if `clones_directory` has one."""
        paths = clones_directory / self.slug / "repo", clones_directory / self.slug, clones_directory / self.name
        return next(filter(Path.is_dir, [self.directory] if self.directory else paths), None)

    def require_clone(self, clones_directory: Path) -> Path:
        """Return its clone, or raise `TcidError`."""
        if path := self.find_clone(clones_directory):
            return path
        if self.directory:
            raise TcidError(f"the added clone {self.directory} no longer exists; restore it, or use a new --work")
        expected_path = clones_directory / self.slug
        raise TcidError(f"no clone of {self.name}: put one in {expected_path}, or run `tcid-train clone`")

    def read_blobs(self, clones_directory: Path, versions: Iterable[FileVersion]) -> Iterator[bytes | None]:
        """Yield the content of each of `versions`, or None where the clone lacks it."""
        return git.read_blobs(self.require_clone(clones_directory), [f"{commit}:{path}" for commit, path in versions])


def read_repositories(path: Path) -> list[Repository]:
    """Read the `repositories.tsv` at `path`. A repository outside the `train` split is an error."""
    repositories = []
    with path.open(encoding="utf-8-sig", newline="") as file:
        for line, row in enumerate(csv.DictReader(file, delimiter="\t"), start=2):
            try:
                name, language, commit = row.get("repo"), row.get("language"), row.get("commit")
                if not (name and language and commit):
                    raise ConfigError("it needs repo, language and commit, with tabs between them")
                if get_split(name) != "train":
                    raise ConfigError(f"{name} is in the {get_split(name)} split, which is kept for measuring")
                require_choice("language", language, LANGUAGES)
            except ConfigError as error:
                raise ConfigError(f"{path}, line {line}: {error}") from None
            repositories.append(Repository(name, LANGUAGES[LANGUAGES.index(language)], commit))
    return repositories


def list_repositories(config: RunConfig, language: Language) -> list[Repository]:
    """Return the corpus of `language`, with the clones that the user added."""
    listed = read_repositories(config.require_data_directory() / "repositories.tsv") + list_user_repositories(config)
    repositories = [repository for repository in listed if repository.language == language]
    if config.only_cloned:
        repositories = [repository for repository in repositories if repository.find_clone(config.clones_directory)]
        if not repositories:
            raise TcidError(f"--present: {config.clones_directory} has no clone of the {language} corpus")
    return repositories


def list_user_or_corpus_repositories(config: RunConfig, language: Language) -> list[Repository]:
    """Return the clones that the user added or, without any, the corpus of `language`."""
    added = [repository for repository in list_user_repositories(config) if repository.language == language]
    return added or list_repositories(config, language)


def open_user_repository(directory: Path) -> list[Repository]:
    """Return the clone `directory` at its HEAD, once for each language. It is named after the directory."""
    directory = directory.resolve()
    commit = git.run_command(directory, "rev-parse", "--verify", "HEAD^{commit}").decode().strip()
    return [
        Repository(directory.name + suffix, language, commit, directory) for language, suffix in _USER_SUFFIXES.items()
    ]


def list_user_repositories(config: RunConfig) -> list[Repository]:
    """Return the clones that were added in the work directory."""
    path = config.work_directory / _USER_LIST_NAME
    rows = read_versioned_rows(path, _USER_LIST_HEADER)[1] if path.is_file() else []
    return [Repository(row["repo"], row["language"], row["commit"], Path(row["directory"])) for row in rows]


def add_user_repositories(config: RunConfig, directories: Sequence[Path]) -> None:
    """Add the clones `directories` to the corpus of every run in the work directory."""
    added = [repository for directory in directories for repository in open_user_repository(directory)]
    unique = {(each.directory, each.language): each for each in list_user_repositories(config) + added}.values()
    if len({repository.name.lower() for repository in unique}) < len(unique):
        raise TcidError("--add: two of the directories have the same name")
    rows = (
        {"repo": each.name, "language": each.language, "commit": each.commit, "directory": str(each.directory)}
        for each in unique
    )
    write_rows(config.work_directory / _USER_LIST_NAME, [_USER_LIST_HEADER, *rows])
