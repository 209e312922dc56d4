"""Expands the paths of a project to the files to check, each with its settings and previous version."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..config.exclusion import find_exclusion, list_negated_names
from ..config.settings import Config
from ..errors import TcidError
from ..languages.source_filter import MAX_FILE_BYTES
from . import git
from .discovery import DiscoveredPath, is_source_file, walk_target
from .filesystem import get_display_path
from .project import Project
from .targets import TargetFile

type _OldPaths = dict[DiscoveredPath, str | None]
"""Maps a file to its path at the merge base, or to None if it has no previous version."""


def collect_files(project: Project) -> list[TargetFile]:
    """Return each file of `project` to check or to report as skipped, once, sorted by path. Raises `TcidError`."""
    project.get_scorer()  # An invalid model is an error even if there is no file to check.
    collector = _Collector(project)
    files_by_path = {
        file.display_path: file
        for root, targets in project.targets_by_root.items()
        for file in collector.collect_targets(root, targets)
    }
    return [files_by_path[path] for path in sorted(files_by_path)]


class _Collector:
    def __init__(self, project: Project) -> None:
        self._project, self._options = project, project.options
        self._get_effective_config = cache(self._apply_overrides)

    def collect_targets(self, root: Path, targets: Sequence[Path]) -> list[TargetFile]:
        """Return the files at or below `targets`, which are under `root`."""
        # This also makes an invalid baseline or settings file an error even if there is no file to check.
        self._project.get_baseline(root)
        explicit_paths = {target for target in targets if not target.is_dir()}
        directories = [
            self._build_file(DiscoveredPath(root, target.relative_to(root).as_posix()), is_directory=True)
            for target in targets
            if target not in explicit_paths
        ]
        commit = self._find_base_commit(root, targets[0])
        old_paths = self._list_changed_paths(root, targets, commit) if commit else self._list_all_paths(root, targets)
        selected = []
        for path, old_path in old_paths.items():
            file = self._build_file(path, is_explicit=path.root / path.relative_path in explicit_paths)
            if file.is_explicit or path.skip_reason or not file.skip_reason:
                selected.append((file, None if file.skip_reason or not old_path else f"{commit}:{old_path}"))
        # Blobs are read after the selection, so that no previous version of an excluded file is read.
        blob_names = [name for _, name in selected if name]
        blobs = git.read_small_blobs(root, blob_names, MAX_FILE_BYTES) if blob_names else {}
        files = [replace(file, previous_source=blobs.get(name)) if name else file for file, name in selected]
        return files + [
            directory
            for directory in directories
            if directory.skip_reason
            and not any(file.relative_path.startswith(f"{directory.relative_path}/") for file in files)
        ]

    def _build_file(self, path: DiscoveredPath, *, is_directory: bool = False, is_explicit: bool = False) -> TargetFile:
        """Return `path` with its settings. An exclusion becomes its `skip_reason`."""
        config, match_path = self._project.resolve_config(path.root, path.relative_path, is_directory=is_directory)
        return TargetFile(
            display_path=get_display_path(path.root / path.relative_path),
            root=path.root,
            relative_path=path.relative_path,
            config=self._get_effective_config(config),
            skip_reason=path.skip_reason or find_exclusion(config, match_path),
            is_explicit=is_explicit,
            source=self._project.source,
        )

    def _apply_overrides(self, config: Config) -> Config:
        rules = config.rules | self._options.enabled_rules
        return replace(config, rules=rules, sensitivity=self._options.sensitivity or config.sensitivity)

    def _should_enter(self, directory: DiscoveredPath) -> bool:
        config, match_path = self._project.resolve_config(directory.root, directory.relative_path, is_directory=True)
        return not find_exclusion(config, match_path) or Path(match_path).name in list_negated_names(config)

    def _find_base_commit(self, root: Path, target: Path) -> str | None:
        if self._options.base_ref is None:
            return None
        if not git.is_work_tree(root):
            raise TcidError(f"--base needs a git repository, and {target} is not in one")
        return git.find_merge_base(root, self._options.base_ref)

    def _list_all_paths(self, root: Path, targets: Iterable[Path]) -> _OldPaths:
        return {path: None for target in targets for path in walk_target(target, root, self._should_enter)}

    def _list_changed_paths(self, root: Path, targets: Sequence[Path], commit: str) -> _OldPaths:
        """Return the files at or below `targets` that differ from `commit`."""
        old_paths = git.list_changed_paths(root, commit, MAX_FILE_BYTES)
        if self._project.source is not None:  # It may differ from `commit` although the file on disk does not.
            return {
                path: old_paths.get(path.relative_path, path.relative_path)
                for path in self._list_all_paths(root, targets)
            }
        target_set = set(targets)
        changed_paths = {
            DiscoveredPath(root, path): old_path
            for path, old_path in old_paths.items()
            if is_source_file(root, path) and not target_set.isdisjoint((root / path, *(root / path).parents))
        }
        for path in self._list_all_paths(root, [target for target in targets if not target.is_dir()]):
            if path.skip_reason:
                changed_paths[path] = None
            elif path not in changed_paths and git.is_ignored(root, path.relative_path):
                changed_paths[path._replace(skip_reason="git ignores it, so it is not part of the change")] = None
        return changed_paths
