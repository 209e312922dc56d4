"""Opens SQLite files in the user's cache directory."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path


def get_cache_directory() -> Path:
    """Return tcid's directory in the user's cache. Raises `RuntimeError` if there is no home directory."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tcid"


def is_cache_inside(directory: Path) -> bool:
    """Tell whether the cache directory is below `directory`, by its name or through a symbolic link."""
    with suppress(RuntimeError):
        cache_directory = get_cache_directory().absolute()
        return any(parent.resolve().is_relative_to(directory) for parent in (cache_directory, *cache_directory.parents))
    return False


def open_cache_database(file_name: str, schema: str) -> sqlite3.Connection:
    """Open `file_name` in the cache directory and run `schema`. If that is not writable, use an in-memory database."""
    try:
        directory = get_cache_directory()
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(directory / file_name, timeout=0.05, isolation_level=None, check_same_thread=False)
    except OSError, RuntimeError, sqlite3.Error:
        database = sqlite3.connect(":memory:", check_same_thread=False)
    with suppress(sqlite3.Error):
        database.executescript(schema)
    return database
