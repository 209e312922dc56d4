"""Caches network outputs by a hash of the weights and the input text."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..core.cache_database import open_cache_database

_FILE_NAME = "scores-v1.sqlite"
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS outputs (key BLOB UNIQUE, value TEXT);
"""
_MAX_STORED_ROWS = 1_000_000
_MAX_MEMORY_ROWS = 20_000


class ScoreCache:
    """A bounded cache in memory and, if `is_persistent`, on disk. A storage error is only a cache miss."""

    def __init__(self, namespace: str, *, is_persistent: bool) -> None:
        """`namespace` identifies the weights."""
        self._namespace, self._is_persistent = namespace, is_persistent
        self._recent_values: dict[bytes, Any] = {}
        self._unsaved_rows: list[tuple[bytes, str]] = []
        self._databases: dict[int, sqlite3.Connection] = {}

    def get_or_compute[Value](self, inputs: object, compute: Callable[[], Value]) -> Value:
        """Return the cached result for `inputs`, or else that of `compute`. Both must be JSON values."""
        key = hashlib.sha256(json.dumps([self._namespace, inputs]).encode()).digest()[:16]
        value: Value | None = self._recent_values.get(key)
        if value is None:
            value = self._read(key)
        if value is None:
            value = compute()
            if self._is_persistent:
                self._unsaved_rows.append((key, json.dumps(value)))
        if len(self._recent_values) >= _MAX_MEMORY_ROWS:
            self._recent_values.clear()
        self._recent_values[key] = value
        return value

    def flush(self) -> None:
        """Write the new results to disk in one transaction, and evict the oldest rows past the limit."""
        rows, self._unsaved_rows = self._unsaved_rows, []
        if rows:
            with suppress(sqlite3.Error), self._get_database() as database:
                database.execute("BEGIN IMMEDIATE")
                database.executemany("REPLACE INTO outputs VALUES (?, ?)", rows)
                eviction = "DELETE FROM outputs WHERE rowid <= (SELECT max(rowid) FROM outputs) - ?"
                database.execute(eviction, [_MAX_STORED_ROWS])

    def _read(self, key: bytes) -> Any:
        if self._is_persistent:
            with suppress(sqlite3.Error, ValueError):
                for (text,) in self._get_database().execute("SELECT value FROM outputs WHERE key = ?", [key]):
                    return json.loads(text)
        return None

    def _get_database(self) -> sqlite3.Connection:
        """Return this process's connection. A forked process must neither use nor close its parent's."""
        if (process_id := os.getpid()) not in self._databases:
            self._databases[process_id] = open_cache_database(_FILE_NAME, _SCHEMA)
        return self._databases[process_id]
