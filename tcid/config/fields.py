"""The types of settings. Each validates a TOML value, and states the same constraints as a JSON schema.

pydantic would do this too, but importing it adds about a third to the CPU time of checking one file.
Every regular expression goes into the schema, so it must mean the same in JavaScript.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import ConfigError
from .choices import require_choice
from .ignore_patterns import compile_patterns


@dataclass
class Field(ABC):
    """One setting."""

    description: str

    @abstractmethod
    def validate_value(self, name: str, value: object) -> None:
        """Raise `ConfigError` if `value` is invalid. `name` is the setting's dotted key."""

    @abstractmethod
    def build_constraints(self) -> dict[str, Any]:
        """Return the JSON schema keywords that correspond to `validate_value`."""


@dataclass
class Version(Field):
    """The version of the file format."""

    supported: int

    def validate_value(self, name: str, value: object) -> None:
        if value != self.supported or isinstance(value, bool):
            raise ConfigError(f"{name} is {value!r}, but this tcid reads only `{name} = {self.supported}`")

    def build_constraints(self) -> dict[str, Any]:
        return {"const": self.supported}


class Boolean(Field):
    """`true` or `false`."""

    def validate_value(self, name: str, value: object) -> None:
        if not isinstance(value, bool):
            raise ConfigError(f"{name} must be true or false, not {value!r}")

    def build_constraints(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass
class Count(Field):
    """An integer from 0 to `maximum`."""

    maximum: int

    def validate_value(self, name: str, value: object) -> None:
        if type(value) is not int or not 0 <= value <= self.maximum:
            raise ConfigError(f"{name} must be an integer from 0 to {self.maximum}, not {value!r}")

    def build_constraints(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": 0, "maximum": self.maximum}


@dataclass
class Choice(Field):
    """One of `choices`."""

    choices: Collection[str]

    def validate_value(self, name: str, value: object) -> None:
        require_choice(name, value, self.choices)

    def build_constraints(self) -> dict[str, Any]:
        return {"enum": list(self.choices)}


@dataclass(kw_only=True)
class String(Field):
    """A string that matches `pattern` or, if `is_negated`, that does not."""

    max_length: int
    pattern: str
    is_negated: bool = False
    error_template: str
    """Formatted with `name`, `value` and `max_length`."""

    def validate_value(self, name: str, value: object) -> None:
        if not isinstance(value, str):
            raise ConfigError(f"{name} must be a string, not {value!r}")
        if len(value) > self.max_length or bool(re.search(self.pattern, value)) == self.is_negated:
            raise ConfigError(self.error_template.format(name=name, value=value, max_length=self.max_length))

    def build_constraints(self) -> dict[str, Any]:
        pattern = {"pattern": self.pattern}
        return {"type": "string", "maxLength": self.max_length, **({"not": pattern} if self.is_negated else pattern)}


class FunctionNames(Field):
    """A list of JavaScript function names, each optionally qualified with dots."""

    _MAX_COUNT = 100
    _NAME_PATTERN = r"^[A-Za-z_$][A-Za-z0-9_$.]{0,99}$(?!\n)"

    def validate_value(self, name: str, value: object) -> None:
        if not isinstance(value, list) or len(value) > self._MAX_COUNT:
            raise ConfigError(f'{name} must be a list of up to {self._MAX_COUNT} names, such as ["scenario"]')
        for item in value:
            if not (isinstance(item, str) and re.match(self._NAME_PATTERN, item)):
                raise ConfigError(f'{name}: {item!r} is not a function name, such as "scenario" or "harness.check"')

    def build_constraints(self) -> dict[str, Any]:
        items = {"type": "string", "pattern": self._NAME_PATTERN}
        return {"type": "array", "maxItems": self._MAX_COUNT, "items": items}


class IgnorePatterns(Field):
    """A list of `.gitignore` patterns. A schema cannot express their syntax or their total size."""

    _MAX_COUNT = 1000
    _MAX_TOTAL_CHARACTERS = 20_000
    _MAX_TOTAL_RANGES = 200  # A wide character range takes milliseconds to compile.
    _BACKSLASH_SEPARATOR = r"\\(?:\w|[^\x00-\x7f])|[\x08\t\n\f\r]"
    """Matches control characters too, since in double quotes TOML reads the backslash of `src\\test` as a tab."""

    def validate_value(self, name: str, value: object) -> None:
        if not isinstance(value, list) or not all(isinstance(pattern, str) for pattern in value):
            raise ConfigError(f'{name} must be a list of patterns, such as ["legacy/", "*.e2e.ts"]')
        for unit, count, limit in (
            ("patterns", len(value), self._MAX_COUNT),
            ("characters", sum(map(len, value)), self._MAX_TOTAL_CHARACTERS),
            ("[ranges]", sum(pattern.count("[") for pattern in value), self._MAX_TOTAL_RANGES),
        ):
            if count > limit:
                raise ConfigError(f"{name} has more than the limit of {limit:,} {unit}; list directories, not files")
        for pattern in value:
            if re.search(self._BACKSLASH_SEPARATOR, pattern):
                raise ConfigError(f"{name}: write {pattern!r} with / between directories")
            try:
                compile_patterns([pattern])
            except ValueError, re.error:
                raise ConfigError(f"{name}: {pattern!r} is not a valid pattern") from None

    def build_constraints(self) -> dict[str, Any]:
        items = {"type": "string", "not": {"pattern": self._BACKSLASH_SEPARATOR}}
        return {"type": "array", "maxItems": self._MAX_COUNT, "items": items}


@dataclass
class Table(Field):
    """A TOML table. `declaration.py` validates its keys, since a hint may point to another table."""

    fields: Mapping[str, Field]

    def validate_value(self, name: str, value: object) -> None:
        if not isinstance(value, dict):
            example_key = next(iter(self.fields))
            raise ConfigError(f"{name} must be a table: write [{name}], then a line such as {example_key} = false")

    def build_constraints(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": False}
