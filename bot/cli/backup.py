"""`tcid-bot backup` and `restore`: the store as JSON Lines, independent of the Redis version."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tcid.core.formatting import format_count
from tcid.errors import TcidError

from ..redis_keys import STORE_ROOT

_HEADER = {"format": "tcid-store", "version": 1}


def write_backup(redis: Any, path: Path) -> None:
    """Write every persistent hash in `redis` to `path`, atomically and with mode 0600."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as directory:
            (temporary_path := Path(directory) / "backup").touch(0o600)
            rows = list(_read_persistent_hashes(redis))
            temporary_path.write_text("".join(f"{json.dumps(row)}\n" for row in (_HEADER | {"keys": len(rows)}, *rows)))
            temporary_path.replace(path)
    except OSError as error:
        raise TcidError(f"cannot write {path}: {error.strerror}") from None
    print(f"Wrote {format_count(len(rows), 'key')} to {path}.")


def restore_backup(redis: Any, path: Path) -> None:
    """Add the fields of the backup at `path` that `redis` lacks. Existing fields are newer, and are kept."""
    pipeline = redis.pipeline()
    try:
        header, *rows = map(json.loads, path.read_text("utf-8-sig").strip().split("\n"))
        if not _HEADER.items() <= header.items() or header["keys"] != len(rows):
            raise ValueError
        for row in rows:
            if not row["key"].startswith(STORE_ROOT):
                raise ValueError
            for name, value in row["fields"].items():
                pipeline.hsetnx(row["key"], str(name), str(value))
    except OSError as error:
        raise TcidError(f"cannot read {path}: {error.strerror}") from None
    except ValueError, KeyError, TypeError, AttributeError:
        raise TcidError(
            f"{path} is not a complete backup of version {_HEADER['version']}; nothing was restored"
        ) from None
    pipeline.execute()
    print(f"Restored {format_count(len(rows), 'key')} from {path}.")


def _read_persistent_hashes(redis: Any) -> Iterator[dict[str, object]]:
    """Yield the store's hashes in `redis` that have no TTL. Every other key is a cache."""
    for key in sorted(set(redis.scan_iter(f"{STORE_ROOT}:*", 1000, "hash"))):
        if redis.ttl(key) == -1:
            yield {
                "key": key.decode(),
                "fields": {name.decode(): value.decode() for name, value in redis.hgetall(key).items()},
            }
