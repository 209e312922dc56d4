"""Finds the source files at or below a path, and the root directory of each."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..config.settings import BASELINE_NAME, CONFIG_NAME
from ..errors import TcidError
from ..languages import is_supported
from ..languages.source_filter import VENDORED_DIRECTORIES
from . import git

_ROOT_MARKERS = (CONFIG_NAME, BASELINE_NAME)


class DiscoveredPath(NamedTuple):
    """A file, or a directory that could not be listed."""

    root: Path
    """The directory that holds its baseline."""
    relative_path: str
    """Relative to `root`, with `/`."""
    skip_reason: str | None = None


type _DirectoryFilter = Callable[[DiscoveredPath], bool]


def find_root(directory: Path) -> Path:
    """Return the work tree of `directory`, else its nearest ancestor with settings or a baseline, else itself."""
    ancestors = (directory, *directory.parents)
    marked_ancestors = (ancestor for name in _ROOT_MARKERS for ancestor in ancestors if (ancestor / name).is_file())
    return git.find_work_tree(directory) or next(marked_ancestors, directory)


def find_config_root(root: Path) -> Path:
    """Return the outermost directory whose settings apply to `root`. A work tree inherits no settings."""
    ancestors = () if git.is_work_tree(root) else reversed(root.parents)
    return next((ancestor for ancestor in ancestors if (ancestor / CONFIG_NAME).is_file()), root)


def resolve_target(path: Path, *, must_exist: bool) -> tuple[Path, Path]:
    """Return the real path of `path`, and its root. Raises `TcidError` if `must_exist` and it does not."""
    try:
        target = path.resolve(strict=must_exist)
    except OSError as error:
        raise TcidError(f"{path}: {error.strerror or error}") from None
    return target, find_root(target if target.is_dir() else target.parent)


def walk_target(target: Path, root: Path, should_enter: _DirectoryFilter) -> Iterator[DiscoveredPath]:
    """Yield `target` if it is a file, or else the supported files below it that git does not ignore.

    Symbolic links are not followed. Outside git, `should_enter` decides for each directory with a vendored name.
    """
    relative_path = target.relative_to(root).as_posix()
    if not target.is_dir():
        skip_reason = None if is_supported(relative_path) else "the file is not JavaScript, TypeScript or Java"
        yield DiscoveredPath(root, relative_path, skip_reason)
    elif git.is_work_tree(root) and (target == root or not git.is_ignored(root, relative_path)):
        paths = git.list_work_tree(root, relative_path)
        yield from (DiscoveredPath(root, path) for path in paths if is_source_file(root, path))
    else:  # `target` is outside git, or the user named a directory that git ignores.
        yield from _walk_directory(target, root, should_enter)


def is_source_file(root: Path, relative_path: str) -> bool:
    """Return whether `relative_path` under `root` is a regular file, not a link, of a supported language."""
    try:
        return is_supported(relative_path) and stat.S_ISREG(os.lstat(f"{root}/{relative_path}").st_mode)
    except OSError:
        return False


def _walk_directory(target: Path, root: Path, should_enter: _DirectoryFilter) -> Iterator[DiscoveredPath]:
    errors: list[OSError] = []
    for directory, subdirectories, file_names in target.walk(on_error=errors.append):
        relative_path = directory.relative_to(root)
        has_marker = not {".git", *_ROOT_MARKERS}.isdisjoint(subdirectories + file_names)
        if directory != target and has_marker and find_root(directory) == directory:
            subdirectories.clear()
            try:
                yield from walk_target(directory, directory, should_enter)
            except git.GitError as git_error:
                yield DiscoveredPath(root, relative_path.as_posix(), str(git_error))
            continue
        subdirectories[:] = [
            name
            for name in subdirectories
            if name not in VENDORED_DIRECTORIES or should_enter(DiscoveredPath(root, (relative_path / name).as_posix()))
        ]
        paths = ((relative_path / name).as_posix() for name in file_names)
        yield from (DiscoveredPath(root, path) for path in paths if is_source_file(root, path))
    for error in errors:
        skip_reason = f"cannot list the directory: {error.strerror}"
        yield DiscoveredPath(root, Path(error.filename).relative_to(root).as_posix(), skip_reason)
