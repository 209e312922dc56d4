"""Builds the JSON schema of `.tcid.toml` from its declaration."""

from collections.abc import Mapping
from typing import Any

from .declaration import SETTINGS
from .fields import Field, Table
from .settings import CONFIG_NAME, Config, get_attribute_name


def build_config_schema() -> dict[str, Any]:
    """Return the schema in draft 7, which editors support best."""
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": CONFIG_NAME,
        "type": "object",
        "additionalProperties": False,
        "properties": _build_properties(SETTINGS, Config()),
    }


def _build_properties(fields: Mapping[str, Field], defaults: object) -> dict[str, Any]:
    """Return the schema of each of `fields`. `defaults` is a dataclass, or the set of keys that are true."""
    properties = {}
    for key, field in fields.items():
        default = (
            key in defaults if isinstance(defaults, frozenset) else getattr(defaults, get_attribute_name(key), None)
        )
        properties[key] = {"description": field.description, **field.build_constraints()}
        if isinstance(field, Table):
            properties[key]["properties"] = _build_properties(field.fields, default)
        elif isinstance(default, int | str):
            properties[key]["default"] = default
    return properties
