"""A repository's settings and baseline, both read from one commit."""

from collections.abc import Mapping
from dataclasses import dataclass

from tcid.config.exclusion import find_exclusion
from tcid.config.settings import BASELINE_NAME, Config
from tcid.config.tree import ConfigTree
from tcid.core.records import Answer, Question
from tcid.errors import ConfigError, SkippedFile
from tcid.languages import is_supported
from tcid.linter.baseline import Baseline, parse_baseline
from tcid.linter.checker import Checker
from tcid.scoring.base import Scorer

from ..github.commit_tree import CommitTree
from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import PullRequest


@dataclass(frozen=True, slots=True)
class RepositoryConfig:
    """A commit's settings and baseline. A method that takes a path raises `ConfigError` for an invalid nested file."""

    root: Config
    """The root directory's settings, for what concerns the whole repository."""
    baseline: Baseline
    config_tree: ConfigTree

    def resolve_baseline(self, tree: CommitTree) -> Baseline:
        """Return the baseline for checking `tree`, from which some baselined files may have been removed."""
        return self.baseline.resolve_paths(lambda path: path if tree.may_contain(path) else None)

    def resolve_config(self, path: str) -> Config:
        """Return the settings for the file at `path`."""
        return self.config_tree.resolve_config(path)

    def create_checker(
        self, path: str, scorer: Scorer, baseline: Baseline, answers: Mapping[Question, Answer] | None = None
    ) -> Checker:
        """Return a checker with the settings for the file at `path`."""
        return Checker(self.resolve_config(path), scorer, answers, baseline)

    def should_check(self, path: str) -> bool:
        """Return whether the file at `path` is supported and not excluded."""
        return is_supported(path) and not find_exclusion(self.resolve_config(path), path)

    def should_scan(self, path: str) -> bool:
        """Return whether an automatic pull request may correct `path`: its directory has not opted out."""
        return self.should_check(path) and (
            self.resolve_config(path).fixes.on_push is not False or self.root.fixes.on_push is False
        )

    def select_judged_paths(self, paths: list[str], head: CommitTree, *, is_private: bool) -> set[str]:
        """Return those of `paths` whose code the judge may read.

        An opt-out at `head` counts too, since a new package is added in the same change as its settings.
        """
        judges = {path: self.resolve_config(path).judge for path in paths}
        permitted_paths = {
            path for path, judge in judges.items() if judge.enabled and (judge.private or not is_private)
        }
        try:
            head_configs = _open_config_tree(head) if permitted_paths else self.config_tree
            return {path for path in permitted_paths if head_configs.resolve_config(path).judge.enabled}
        except ConfigError:  # The invalid file may contain an opt-out.
            return set()


def read_repository_config(client: RepositoryClient, commit: str) -> RepositoryConfig:
    """Return the configuration at `commit`, or raise a `ConfigError` whose `path` is the invalid file."""
    tree = CommitTree(client, commit)
    config_tree = _open_config_tree(tree)
    return RepositoryConfig(
        config_tree.root, parse_baseline(_read_config_file(tree, BASELINE_NAME) or b"", BASELINE_NAME), config_tree
    )


def read_base_config(client: PullRequestClient, pull: PullRequest) -> RepositoryConfig:
    """Return the configuration of the base branch of `pull`, so that a pull request cannot configure its own review."""
    commit = client.repository.get_branch_tip(pull.base_branch) or pull.base_sha
    return read_repository_config(client.repository, commit)


def _open_config_tree(tree: CommitTree) -> ConfigTree:
    return ConfigTree(lambda path: _read_config_file(tree, path))


def _read_config_file(tree: CommitTree, path: str) -> bytes | None:
    try:
        return tree.read_file(path) if tree.find_entry(path) else None
    except SkippedFile as reason:
        raise ConfigError(str(reason), path=path) from None
