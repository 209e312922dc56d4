"""Loaders for the files that release 17fa763 wrote."""

import base64
import json
from pathlib import Path

from tcid.languages import DESCRIPTION_TYPES
from tcid.languages.source_filter import read_pairs

FIXTURE_DIRECTORY = Path(__file__).parent / "17fa763"
PROJECT_DIRECTORY = FIXTURE_DIRECTORY / "project"
EXACT_RULES_ONLY = "[rules]\ntest-title = false\njavadoc = false\n"


def read_json(name):
    return json.loads((FIXTURE_DIRECTORY / name).read_bytes())


def read_json_lines(name):
    return [json.loads(line) for line in (FIXTURE_DIRECTORY / name).read_bytes().splitlines()]


def read_source(path):
    return (PROJECT_DIRECTORY / path).read_bytes()


def find_pair(path, line, kind):
    pairs = read_pairs(path, read_source(path), DESCRIPTION_TYPES)
    (pair,) = (pair for pair in pairs if (pair.line, pair.kind) == (line, kind))
    return pair


def load_redis_dump(redis, name):
    """Write every key of the dump `name` to `redis`."""
    for key, entry in read_json(name).items():
        value = entry["value"]
        match entry["type"]:
            case "string":
                redis.set(key, value)
            case "hash":
                redis.hset(key, mapping={field: _decode_value(content) for field, content in value.items()})
            case "list":
                redis.rpush(key, *value)
            case "set":
                redis.sadd(key, *value)
            case "zset":
                redis.zadd(key, value)
        if entry["ttl"] > 0:
            redis.expire(key, entry["ttl"])


def _decode_value(value):
    return base64.b64decode(value["base64"]) if isinstance(value, dict) else value


def select_stored_keys(actual, stored):
    """Return `actual` without the object keys that `stored` lacks, at any depth: a format may gain keys."""
    if isinstance(actual, dict) and isinstance(stored, dict):
        return {key: select_stored_keys(value, stored[key]) for key, value in actual.items() if key in stored}
    if isinstance(actual, list) and isinstance(stored, list) and len(actual) == len(stored):
        return list(map(select_stored_keys, actual, stored, strict=False))
    return actual
