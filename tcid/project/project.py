"""The state that the files of a check share: settings files, baselines and the scorer."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..config.settings import Config
from ..config.tree import ConfigTree
from ..core.cache_database import is_cache_inside
from ..errors import TcidError
from ..linter.baseline import Baseline
from ..linter.checker import Checker
from ..scoring.base import Scorer
from ..scoring.loader import load_scorer
from . import git
from .discovery import find_config_root, resolve_target
from .filesystem import open_config_tree, read_baseline
from .options import CheckOptions, StrPath
from .targets import TargetFile


class Project:
    """The paths to check, with their settings, baselines and scorer.

    Each is loaded once, on first use: create a new instance to see changes on disk.
    The paths may lie under several roots (see `find_root`), each with its own baseline.
    """

    def __init__(
        self,
        paths: StrPath | Iterable[StrPath],
        options: CheckOptions,
        source: bytes | None = None,
        *,
        scorer: Scorer | None = None,
    ) -> None:
        """Resolve `paths`. Raises `TcidError` if one does not exist.

        `source` replaces the content of the only path, which then need not exist.
        `scorer` replaces the model that `options` select, so that several projects can share one.
        """
        input_paths = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
        if source is not None and (len(input_paths) != 1 or input_paths[0].is_dir()):
            raise TcidError("cannot check a source without a file name; pass the path of exactly one file")
        self.options, self.source = options, source
        self.targets_by_root: dict[Path, list[Path]] = {}
        for path in input_paths:
            target, root = resolve_target(path, must_exist=source is None)
            self.targets_by_root.setdefault(root, []).append(target)
        self._scorer = scorer
        self._baselines: dict[Path, Baseline] = {}
        self._config_roots: dict[Path, Path] = {}
        self._config_trees: dict[Path, ConfigTree] = {}

    def __getstate__(self) -> dict[str, object]:
        """Omit what is loaded. A spawned worker process loads its own, since a scorer cannot be pickled."""
        return vars(self) | {"_scorer": None, "_baselines": {}, "_config_trees": {}}

    def get_scorer(self) -> Scorer:
        """Return the scorer. Raises `TcidError` if the model directory is invalid."""
        if self._scorer is None:
            # A repository that contains the cache could commit scores that hide its findings.
            is_cache_untrusted = any(is_cache_inside(root) and git.is_work_tree(root) for root in self.targets_by_root)
            use_cache = self.options.use_cache and not is_cache_untrusted
            directory = self.options.model_directory
            self._scorer = (
                load_scorer(directory, use_disk_cache=use_cache) if directory else _load_shipped_scorer(use_cache)
            )
        return self._scorer

    def get_baseline(self, root: Path) -> Baseline | None:
        """Return the baseline of `root`, or None if the options disable baselines. Raises `ConfigError`."""
        if self.options.baseline_mode == "ignore":
            return None
        if root not in self._baselines:
            self._baselines[root], _ = read_baseline(root, merge=self.options.baseline_mode == "merge")
        return self._baselines[root]

    def resolve_config(self, root: Path, relative_path: str, *, is_directory: bool) -> tuple[Config, str]:
        """Return the settings of `relative_path` under `root`, and its path as `find_exclusion` expects it."""
        if root not in self._config_roots:
            self._config_roots[root] = find_config_root(root)
        if (config_root := self._config_roots[root]) not in self._config_trees:
            self._config_trees[config_root] = open_config_tree(config_root)
        path = relative_path if config_root == root else (root / relative_path).relative_to(config_root).as_posix()
        if is_directory:
            path = "" if path == "." else f"{path}/"
        return self._config_trees[config_root].resolve_config(path), path

    def create_checker(self, file: TargetFile) -> Checker:
        """Return a checker with the settings, baseline and judge answers of `file`."""
        return Checker(file.config, self.get_scorer(), file.answers, self.get_baseline(file.root))


@cache
def _load_shipped_scorer(use_disk_cache: bool) -> Scorer:
    """Return the shipped model's scorer. Its files never change, so repeated library calls share it."""
    return load_scorer(use_disk_cache=use_disk_cache)
