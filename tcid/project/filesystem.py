"""Reads sources, settings files and baselines from disk."""

import os
from functools import cache
from pathlib import Path, PureWindowsPath

from ..config.settings import BASELINE_NAME, CONFIG_NAME, parse_config
from ..config.tree import ConfigTree
from ..errors import ConfigError, SkippedFile
from ..languages.source_filter import MAX_FILE_BYTES, validate_file_size
from ..linter.baseline import Baseline, parse_baseline
from . import git


def get_display_path(path: Path) -> str:
    """Return `path` as it appears in reports: relative to the current directory, with `/`."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # `path` is on another Windows drive.
        return path.as_posix()


def read_source_bytes(path: Path) -> bytes:
    """Return the content of `path`. Raises `SkippedFile` if it is unreadable or too large."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SkippedFile(f"cannot read the file: {error.strerror}") from None
    validate_file_size(len(content))
    return content


def read_file_if_exists(path: str) -> bytes | None:
    """Return the content of `path`, or None if it is missing.

    Raises `SkippedFile` for a symbolic link, which could point anywhere, and for a file that a sparse checkout omits.
    """
    if git.is_omitted_by_sparse_checkout(Path(path).resolve()):
        raise SkippedFile("the file is tracked but not checked out; add it to the sparse checkout to update it")
    if not os.path.lexists(path):
        return None
    if Path(path).resolve() != Path(os.path.normpath(Path.cwd() / path)) or not Path(path).is_file():
        raise SkippedFile("the path contains a symbolic link, or is not a regular file")
    return read_source_bytes(Path(path))


def _read_index_file(root: Path, path: str) -> bytes:
    """Return the content of `path` in the git index of `root`. Raises `SkippedFile`."""
    if (content := git.read_small_blobs(root, [name := f":0:{path}"], MAX_FILE_BYTES).get(name)) is None:
        raise SkippedFile("the file is tracked but not checked out, and is too large or missing in git; check it out")
    return content


def open_config_tree(root: Path) -> ConfigTree:
    """Return the settings files at and below `root`, including those that a sparse checkout omits."""

    def read_file(path: str) -> bytes | None:
        try:
            if os.path.lexists(root / path):  # A broken link is an error: its target may disable the judge.
                return read_source_bytes(root / path)
            return _read_index_file(root, path) if git.is_omitted_by_sparse_checkout(root / path) else None
        except SkippedFile as reason:
            raise ConfigError(str(reason), path=get_display_path(root / path)) from None

    return ConfigTree(read_file, lambda path: get_display_path(root / path), allow_judge=_is_judge_allowed_above(root))


def _is_judge_allowed_above(root: Path) -> bool:
    """Return whether no settings file above `root` disables the judge, as a superproject's can for a submodule."""
    for directory in root.parents:
        if os.path.lexists(path := directory / CONFIG_NAME):
            try:
                if not parse_config(read_source_bytes(path), str(path)).judge.enabled:
                    return False
            except ConfigError, SkippedFile:  # The invalid file may contain an opt-out.
                return False
    return True


def read_baseline(root: Path, *, merge: bool) -> tuple[Baseline, bytes | None]:
    """Return the baseline of `root`, indexed by display path, and its content. `merge` accepts a merge conflict."""

    @cache
    def list_sparse_paths() -> set[str]:
        return git.list_sparse_paths(root) if git.is_work_tree(root) else set()

    def find_display_path(path: str) -> str | None:
        if PureWindowsPath(path).anchor:  # Even a stat of `//host/share` would connect to that host.
            return None
        return get_display_path(root / path) if (root / path).is_file() or path in list_sparse_paths() else None

    path = root / BASELINE_NAME
    should_read_index = not merge and git.is_omitted_by_sparse_checkout(path)
    try:
        content = _read_index_file(root, BASELINE_NAME) if should_read_index else read_file_if_exists(str(path))
    except SkippedFile as reason:
        raise ConfigError(str(reason), path=get_display_path(path)) from None
    return parse_baseline(content or b"", get_display_path(path), merge=merge).resolve_paths(find_display_path), content
