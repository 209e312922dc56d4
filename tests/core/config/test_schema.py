"""The JSON schema of `.tcid.toml` and the validator accept the same files."""

import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from tcid.config.declaration import SETTINGS, TABLES
from tcid.config.json_schema import build_config_schema
from tcid.config.settings import Config, parse_config
from tcid.errors import ConfigError

SHIPPED = Path(__file__).parents[3] / "docs/tcid.schema.json"
KEYS = [*SETTINGS, "novel", *(f"{name}.{key}" for name in TABLES for key in (*TABLES[name].fields, "novel"))]
VALUES = [
    *(True, False, -1, 0, 1, 2, 50, 51, 0.5, {}),
    *("", "low", "high", "loud", "docs:", "é" * 50, "x" * 51, "a\n", "@a", "#1", "<", "gH-1", "gh-x", "a://b"),
    *([], [1], ["a/"], ["a\\b"], ["a\\é"], ["a\test"], ["\\#a"], ["a"] * 1000, ["a"] * 1001),
]


def test_the_shipped_schema_is_valid_and_current():
    Draft7Validator.check_schema(build_config_schema())
    assert json.loads(SHIPPED.read_bytes()) == build_config_schema(), "run: tcid schema > docs/tcid.schema.json"


@pytest.mark.parametrize("key", KEYS)
def test_the_schema_and_the_validator_agree(key):
    schema = Draft7Validator(build_config_schema())
    for value in VALUES:
        text = f"{key} = {json.dumps(value)}"
        try:
            is_valid = bool(parse_config(text.encode(), "x"))
        except ConfigError:
            is_valid = False
        assert schema.is_valid(tomllib.loads(text)) == is_valid, text


def test_the_schemas_defaults_are_the_defaults():
    def defaults(table, prefix):
        for key, setting in table.get("properties", {}).items():
            if "default" in setting:
                yield f"{prefix}{key} = {json.dumps(setting['default'])}"
            yield from defaults(setting, f"{key}.")

    lines = list(defaults(build_config_schema(), ""))
    assert {'sensitivity = "normal"', "rules.javadoc = true", "fixes.sign-off = false"} <= set(lines)
    assert parse_config("\n".join(lines).encode(), "x") == Config()
