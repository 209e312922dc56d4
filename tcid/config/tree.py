"""Resolves the settings of each path from the `.tcid.toml` files in the directories above it."""

from collections.abc import Callable
from dataclasses import replace

from .exclusion import find_exclusion
from .settings import CONFIG_NAME, Config, Judge, parse_config


class ConfigTree:
    """The settings files of one project, each read at most once. Paths are relative to its root and use `/`."""

    def __init__(
        self,
        read_file: Callable[[str], bytes | None],
        display_path: Callable[[str], str] = str,
        *,
        allow_judge: bool = True,
    ) -> None:
        """`read_file` returns None for a missing file. `display_path` names a file in a `ConfigError`.

        Without `allow_judge`, the judge is disabled whatever the files say.
        """
        self._read_file, self._display_path = read_file, display_path
        self.root = parse_config(read_file(CONFIG_NAME) or b"", display_path(CONFIG_NAME))
        if not allow_judge:
            self.root = replace(self.root, judge=Judge(enabled=False))
        self._configs: dict[str, Config] = {}
        self._is_excluded: dict[str, bool] = {}

    def resolve_config(self, path: str) -> Config:
        """Return the settings for `path`, which ends with `/` for a directory. Raises `ConfigError`."""
        config, directory = self.root, ""
        for name in path.split("/")[:-1]:
            directory += f"{name}/"
            if directory not in self._is_excluded:
                self._is_excluded[directory] = bool(find_exclusion(config, directory))
            # An excluded directory may hold another project's settings, or a fixture that is not valid.
            if self._is_excluded[directory] and find_exclusion(config, path):
                break
            if directory not in self._configs:
                self._configs[directory] = self._load_config(directory, config)
            config = self._configs[directory]
        return config

    def _load_config(self, directory: str, parent: Config) -> Config:
        if (content := self._read_file(directory + CONFIG_NAME)) is None:
            return parent
        config = parse_config(content, self._display_path(directory + CONFIG_NAME), parent)
        # A nested file can disable the judge, but cannot enable what its parent disabled.
        judge = Judge(config.judge.enabled and parent.judge.enabled, config.judge.private and parent.judge.private)
        return replace(config, judge=judge, directory=directory, parent=parent)
