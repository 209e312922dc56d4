"""Validates a name against a set of choices, and suggests the nearest for a misspelling."""

from collections.abc import Collection
from difflib import get_close_matches

from ..errors import ConfigError


def find_nearest_name(value: str, choices: Collection[str]) -> str | None:
    """Return the member of `choices` that `value` most likely misspells or abbreviates, or None."""
    choices_by_key = {choice.lower().lstrip("-"): choice for choice in choices}
    query = value.lower().lstrip("-")
    keys = get_close_matches(query, choices_by_key, n=1)
    keys = keys or [key for key in choices_by_key if len(query) > 2 and query in key]
    return choices_by_key[keys[0]] if keys else None


def require_choice(label: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is in `choices`. Otherwise raise a `ConfigError` that calls it an unknown `label`."""
    if isinstance(value, str) and value in choices:
        return value
    nearest_name = find_nearest_name(str(value), choices)
    hint = f"did you mean {nearest_name!r}?" if nearest_name else f"choose from {', '.join(choices)}"
    raise ConfigError(f"unknown {label} {value!r}; {hint}")
