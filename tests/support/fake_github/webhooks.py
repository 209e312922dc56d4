"""Build and validate webhook payloads with GitHub's published schemas, as trimmed by `scripts/trim_openapi.py`."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from .openapi import Json

DESCRIPTION: Json = json.loads(Path(__file__).with_name("webhooks.json").read_bytes())
_EMPTY_VALUES = {"array": [], "boolean": False, "integer": 0, "number": 0, "string": "", "object": {}}


def build_payload(event: str, fields: Json) -> Json:
    """Return `fields` with empty values for the missing required properties.

    Properties that the schema lacks are dropped, so that the bot cannot depend on one that GitHub never sends.
    """
    return _conform(_get_schema(event, fields.get("action", "")), fields)


def validate_payload(event: str, payload: Json) -> list[str]:
    """Return the schema violations in `payload`."""
    errors = _get_validator(event, payload.get("action", "")).iter_errors(payload)
    return [f"{event} webhook: {error.json_path}: {error.message[-200:]}" for error in errors]


def _get_schema(event: str, action: str) -> Json:
    return DESCRIPTION["webhooks"][f"{event}.{action}"]


@cache
def _get_validator(event: str, action: str) -> Draft202012Validator:
    return Draft202012Validator(_get_schema(event, action) | {"components": DESCRIPTION["components"]})


def _flatten(schema: Json) -> Json:
    """Resolve references, select the first alternative, and merge the members of `allOf`."""
    if "$ref" in schema:
        return _flatten(DESCRIPTION["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    if alternatives := schema.get("oneOf") or schema.get("anyOf"):
        non_null = (alternative for alternative in alternatives if alternative.get("type") != "null")
        return _flatten(next(non_null))
    if "allOf" not in schema:
        return schema
    properties, required = {}, []
    for member in map(_flatten, schema["allOf"]):
        for name, member_schema in member.get("properties", {}).items():
            properties[name] = {"allOf": [properties[name], member_schema]} if name in properties else member_schema
        required += member.get("required", [])
    members = [_flatten(member) for member in schema["allOf"]]
    merged = {key: value for member in reversed(members) for key, value in member.items()}
    if all("type" in member for member in members):
        merged["type"] = [name for name in _get_types(merged) if all(name in _get_types(m) for m in members)]
    return merged | {"properties": properties, "required": required}


def _get_types(schema: Json) -> list[str]:
    types = schema.get("type", "object")
    return [types] if isinstance(types, str) else types


def _conform(schema: Json, value: Any) -> Any:
    schema = _flatten(schema)
    if isinstance(value, list):
        return [_conform(schema["items"], item) for item in value]
    if not isinstance(value, dict) or not (properties := schema.get("properties")):
        return value
    missing = (name for name in schema.get("required", []) if name not in value)
    return {name: _create_empty_value(properties.get(name, {})) for name in missing} | {
        name: _conform(properties[name], item) for name, item in value.items() if name in properties
    }


def _create_empty_value(schema: Json) -> Any:
    schema = _flatten(schema)
    if "enum" in schema:
        return schema["enum"][0]
    types = _get_types(schema)
    return None if "null" in types else _conform(schema, _EMPTY_VALUES[types[0]])
