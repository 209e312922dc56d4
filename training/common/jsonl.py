"""Reads and writes JSON Lines files, compressed if their suffix is `.zst`."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from compression import zstd

from tcid.errors import TcidError

from .artifacts import write_atomically

Row = dict[str, Any]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Replace `path` with `rows`."""
    content = "".join(json.dumps(row) + "\n" for row in rows).encode()
    write_atomically(path, zstd.compress(content) if path.suffix == ".zst" else content)


def read_rows(path: Path) -> list[Row]:
    """Return the rows of `path`."""
    try:
        content = zstd.decompress(path.read_bytes()) if path.suffix == ".zst" else path.read_bytes()
        return [json.loads(line) for line in content.decode("utf-8-sig").split("\n") if line.strip()]
    except (ValueError, zstd.ZstdError) as error:
        raise TcidError(f"{path} is not one JSON object a line: {error}") from None


def read_versioned_rows(path: Path, expected_header: Mapping[str, Any]) -> tuple[Row, list[Row]]:
    """Return the first row of `path`, which must contain `expected_header`, and the other rows."""
    header, *rows = read_rows(path) or [{}]
    if not isinstance(header, dict) or not expected_header.items() <= header.items():
        raise TcidError(f"{path} must start with {json.dumps(expected_header)}")
    return header, rows
