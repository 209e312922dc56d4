"""Keeps the judge's answers, so that the same question is paid for once."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Protocol

from ..core.cache_database import open_cache_database


class Cache(Protocol):
    """Answers by all that decided them: the endpoint, the model, the prompt and the pair."""

    def get(self, asked: bytes) -> str | None:
        """Return the answer, if it is kept."""

    def put(self, asked: bytes, answer: str) -> None:
        """Keep an answer."""


class _FileCache:
    """A cache that is only ever missed: a full or read-only disk does not fail a check."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, asked: bytes) -> str | None:
        with suppress(sqlite3.Error):
            for (answer,) in self._database.execute("SELECT answer FROM answers WHERE asked = ?", [_key(asked)]):
                return str(answer)
        return None

    def put(self, asked: bytes, answer: str) -> None:
        with suppress(sqlite3.Error):
            self._database.execute("REPLACE INTO answers VALUES (?, ?)", [_key(asked), answer])


@contextmanager
def open_user_cache() -> Iterator[Cache]:
    """Yield the cache in the user's own folder, where no repository can plant an answer."""
    schema = "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS answers (asked BLOB PRIMARY KEY, answer TEXT)"
    with closing(open_cache_database("judge-v1.sqlite", schema)) as database:
        yield _FileCache(database)


def _key(asked: bytes) -> bytes:
    return hashlib.sha256(asked).digest()
