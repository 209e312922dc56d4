"""Decides which paths are excluded from a check: by `ignore` patterns, or as vendored or built."""

import posixpath
from collections.abc import Iterator

from ..core.formatting import format_code_span
from ..languages import is_supported
from ..languages.source_filter import VENDORED_DIRECTORIES, is_own_source
from .settings import CONFIG_NAME, Config

_OWN_FILE_NAME = "source.java"
"""Replaces a file name where only the directories of a path are tested."""


def find_exclusion(config: Config, path: str) -> str | None:
    """Return why `path` is excluded, or None. `path` is relative to the root; a directory's ends with `/`."""
    for layer, relative_path in _list_layers(config, path):
        if not layer.ignore or (match := layer.ignore_spec.check_file(relative_path)).include is None:
            continue
        if not match.include:
            break
        pattern = [pattern for pattern in layer.ignore if pattern][match.index or 0]
        return f"`ignore` in {layer.directory}{CONFIG_NAME} has the pattern {format_code_span(pattern)}"
    if _is_own_path(path) or _is_own_path(_remove_restored_names(config, path)):
        return None
    return "its path marks it as vendored or built; to check it, name it in a `!` pattern in `ignore`"


def list_negated_names(config: Config) -> set[str]:
    """Return every path segment that a negated pattern of `config` or of its parents contains literally."""
    patterns = (pattern for layer, _ in _list_layers(config, "") for pattern in layer.ignore)
    return {name for pattern in patterns if pattern.startswith("!") for name in _split_pattern(pattern)}


def _list_layers(config: Config | None, path: str) -> Iterator[tuple[Config, str]]:
    """Yield the settings of each file that applies, innermost first, with `path` relative to that file."""
    while config:
        yield config, path.removeprefix(config.directory)
        config = config.parent


def _is_own_path(path: str) -> bool:
    return is_own_source(path if is_supported(path) else posixpath.join(posixpath.dirname(path), _OWN_FILE_NAME))


def _remove_restored_names(config: Config, path: str) -> str:
    """Return `path` without the vendored names that a matching negated pattern contains literally.

    So `!packages/vendor/` restores that directory, but `!*.test.js` restores nothing in `node_modules`.
    """
    *directories, file_name = path.split("/")
    for layer, relative_path in _list_layers(config, path):
        texts = [pattern for pattern in layer.ignore if pattern]
        for text, pattern in zip(texts, layer.ignore_spec.patterns if texts else (), strict=True):
            if pattern.include is False and pattern.match_file(relative_path):
                names = _split_pattern(text)
                directories = [name for name in directories if name not in VENDORED_DIRECTORIES or name not in names]
                if is_supported(names[-1]) and not is_own_source(names[-1]):
                    file_name = _OWN_FILE_NAME
    return "/".join([*directories, file_name])


def _split_pattern(pattern: str) -> list[str]:
    return pattern.removeprefix("!").rstrip().split("/")
