"""Parses a `.tcid.toml` into a `Config`."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..errors import ConfigError
from ..rules.registry import DEFAULT_RULES
from .declaration import COMMANDS, validate_settings
from .decoding import decode_text, reject_conflict_markers
from .ignore_patterns import compile_patterns

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CONFIG_NAME = ".tcid.toml"
BASELINE_NAME = ".tcid-baseline.jsonl"
_MAX_CONFIG_BYTES = 100_000
_MAX_KEY_PARTS = 20  # tomllib's time and memory are quadratic in the number of parts.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_MAX_KEY_PARTS}}}""")
_SYNTAX_HINTS = {
    "^```": "delete this line of Markdown",
    r"\\": "write paths with / between directories",
    "[\u2018\u2019\u201c\u201d]": 'write straight quotes: "',
    "\u00a0": "replace the no-break space with an ASCII space",
    r"^\s*[\w-]+\s*:": "write name = value",
    r"(?i)=\s*(?:true|false|yes|no|on|off)\s*$": "write true or false, in lower case",
    r"=[\s\[]*[A-Za-z]": "put strings in quotes",
}
"""Maps a regular expression for a common syntax error to its hint. The first match applies."""


@dataclass(frozen=True)
class Fixes:
    """When the bot opens fix pull requests automatically, and how it commits. None: by the installation's size."""

    on_install: bool | None = None
    on_push: bool | None = None
    commit_prefix: str = ""
    sign_off: bool = False
    branch_prefix: str = "tcid-"


@dataclass(frozen=True)
class Feedback:
    """What the bot may do with the responses to its findings."""

    record: bool = True
    export: bool | None = None
    """If None, they are exported unless the repository is private."""


@dataclass(frozen=True)
class Judge:
    """What a repository permits a judge to read. Only the environment can configure a judge."""

    enabled: bool = True
    private: bool = False
    """Whether the bot may send the code although the repository is private."""


@dataclass(frozen=True)
class Config:
    """The settings of one directory. `Config()` holds the defaults."""

    ignore: tuple[str, ...] = ()
    rules: frozenset[str] = DEFAULT_RULES
    sensitivity: str = "normal"
    max_comments: int = 10
    commands: frozenset[str] = frozenset(COMMANDS)
    fixes: Fixes = Fixes()
    feedback: Feedback = Feedback()
    judge: Judge = Judge()
    test_functions: frozenset[str] = frozenset()
    """The project's own functions that declare a JavaScript test."""
    directory: str = ""
    """The directory of the settings file, relative to the root and ending with `/`. `ignore` is relative to it."""
    parent: Config | None = None
    """The settings that a nested file inherits. Their `ignore` patterns still apply."""

    @cached_property
    def ignore_spec(self) -> GitIgnoreSpec:
        """The `ignore` patterns, compiled."""
        return compile_patterns(self.ignore)


def get_attribute_name(key: str) -> str:
    """Return the name of the dataclass field that holds the setting `key`."""
    return key.replace("-", "_")


def parse_config(data: bytes, origin: str, defaults: Config | None = None) -> Config:
    """Return the settings in `data`, with `defaults` for omitted keys. A `ConfigError` names `origin` and the key."""
    try:
        reject_conflict_markers(text := decode_text(data, _MAX_CONFIG_BYTES), "resolve the conflict")
        if _LONG_KEY.search(text):
            raise ConfigError(f"a dotted key has more than {_MAX_KEY_PARTS} parts")
        validate_settings(document := tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{error}{_format_syntax_hint(text, str(error))}", path=origin) from None
    except RecursionError:
        raise ConfigError("the values are nested too deeply", path=origin) from None
    except (ValueError, ConfigError) as error:
        raise ConfigError(str(error), path=origin) from None
    return _build_config(document, defaults or Config())


def _format_syntax_hint(text: str, error_message: str) -> str:
    """Return `; HINT` if the line of `text` that `error_message` names has a common error, else an empty string."""
    match = re.search(r"\(at line (\d+)", error_message)
    line = text.split("\n")[int(match[1]) - 1] if match else ""
    return next((f"; {hint}" for pattern, hint in _SYNTAX_HINTS.items() if re.search(pattern, line)), "")


def _build_config(document: Mapping[str, Any], defaults: Config) -> Config:
    """Apply the valid `document` to `defaults`. `ignore` and the three fields that are reset are not inherited."""

    def get_overrides(table_name: str) -> dict[str, Any]:
        return {get_attribute_name(key): value for key, value in document.get(table_name, {}).items()}

    return Config(
        ignore=tuple(document.get("ignore", ())),
        rules=_apply_toggles(defaults.rules, document.get("rules", {})),
        sensitivity=document.get("sensitivity", defaults.sensitivity),
        max_comments=document.get("max-comments", defaults.max_comments),
        commands=_apply_toggles(defaults.commands, document.get("commands", {})),
        fixes=replace(replace(defaults.fixes, on_install=None, commit_prefix=""), **get_overrides("fixes")),
        feedback=replace(replace(defaults.feedback, export=None), **get_overrides("feedback")),
        judge=replace(defaults.judge, **get_overrides("judge")),
        test_functions=defaults.test_functions.union(document.get("test-functions", ())),
    )


def _apply_toggles(enabled_names: frozenset[str], toggles: Mapping[str, bool]) -> frozenset[str]:
    return frozenset(name for name in enabled_names.union(toggles) if toggles.get(name, True))
