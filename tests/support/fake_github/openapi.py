"""GitHub's published description of its API, as trimmed by `scripts/trim_openapi.py`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openapi_schema_validator import OAS30Validator

Json = dict[str, Any]

DESCRIPTION: Json = json.loads(Path(__file__).with_name("openapi.json").read_bytes())


@dataclass(frozen=True)
class Operation:
    """One HTTP method on one path. The `validate_*` methods return the violations of its schemas."""

    method: str
    path: str
    spec: Json

    def validate_request(self, query: Mapping[str, str], body: Any) -> list[str]:
        parameters = map(_resolve_reference, self.spec.get("parameters", []))
        query_schemas = {
            parameter["name"]: parameter["schema"] for parameter in parameters if parameter["in"] == "query"
        }
        violations = [f"unknown parameter {name}" for name in query.keys() - query_schemas.keys()]
        for name in query.keys() & query_schemas.keys():
            is_numeric = query_schemas[name]["type"] == "integer" and query[name].isdigit()
            violations += _list_violations(query_schemas[name], int(query[name]) if is_numeric else query[name])
        if schema := _get_json_schema(self.spec.get("requestBody", {})):
            violations += _list_violations(schema, body)
        return violations

    def validate_response(self, status: int, body: Any) -> list[str]:
        """Return the violations in `body`. An undocumented error `status` is accepted: most errors are unlisted."""
        response = self.spec["responses"].get(str(status))
        if response is None:
            return [f"undocumented status {status}"] if status < 400 else []
        return _list_violations(_get_json_schema(response), body)

    def build_success_response(self, body: Any) -> tuple[int, Any]:
        """Return the success status, and `body` with empty values for its missing required fields."""
        status = min(self.spec["responses"])
        return int(status), _fill_required_fields(_get_json_schema(self.spec["responses"][status]), body)


OPERATIONS = {
    spec["operationId"]: Operation(method.upper(), path, spec)
    for path, methods in DESCRIPTION["paths"].items()
    for method, spec in methods.items()
}


def _resolve_reference(node: Json) -> Json:
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return _resolve_reference(DESCRIPTION["components"][kind][name])


def _get_json_schema(message: Json) -> Json:
    schema: Json = _resolve_reference(message).get("content", {}).get("application/json", {}).get("schema", {})
    return schema


def _list_violations(schema: Json, value: Any) -> list[str]:
    validator = OAS30Validator({**schema, "components": DESCRIPTION["components"]})
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def _select_first_alternative(schema: Json) -> Json:
    schema = _resolve_reference(schema)
    if len(members := list(map(_resolve_reference, schema.get("allOf", [])))) > 1:
        properties = {name: field for member in members for name, field in member.get("properties", {}).items()}
        required = [name for member in members for name in member.get("required", [])]
        return {"type": "object", "properties": properties, "required": required}
    alternatives = schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf")
    return _resolve_reference(alternatives[0]) if alternatives else schema


def _fill_required_fields(schema: Json, value: Any) -> Any:
    schema = _select_first_alternative(schema)
    if isinstance(value, list):
        return [_fill_required_fields(schema["items"], item) for item in value]
    if not isinstance(value, dict) or schema.get("additionalProperties"):
        return value
    # A KeyError here means that the fake returned a field that GitHub's schema lacks.
    fields = schema.get("properties", {})
    empty_values = {name: _create_empty_value(fields[name]) for name in schema.get("required", []) if name not in value}
    return empty_values | {name: _fill_required_fields(fields[name], item) for name, item in value.items()}


def _create_empty_value(schema: Json) -> Any:
    schema = _select_first_alternative(schema)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("nullable"):
        return None
    if schema["type"] == "object":
        return _fill_required_fields(schema, {})
    return {"array": [], "boolean": False, "integer": 0, "number": 0, "string": ""}[schema["type"]]
