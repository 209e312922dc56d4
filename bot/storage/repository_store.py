"""Per-repository state in Redis: locations, digests and outcomes, but never source code."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from redis import Redis

from tcid.config.settings import Feedback

from .. import redis_keys
from ..errors import JobDeferred
from ..github.types import RepositoryInfo
from ..review.outcomes import FindingRecord
from .judge_cache import EncryptedCache
from .metrics import increment_counter
from .serialization import ScanState, deserialize_record, deserialize_scan_state, serialize_record, serialize_scan_state

FIX_BACKOFF_SECONDS = 24 * 3600
SCAN_COOLDOWN_SECONDS = 7 * 24 * 3600
# Writes by window length in seconds. Twice as many can occur around a window boundary, within GitHub's 80 and 500.
_AUTOMATIC_WRITE_QUOTAS = {60: 30, 3600: 200}
_OPT_IN_FIELD = "invited"  # A stored format.


class StoredRecord(NamedTuple):
    """A record, with its repository's name and consent to export."""

    repository: str
    is_exportable: bool
    record: FindingRecord


class RepositoryStore:
    """The state of one repository. Its keys contain the repository id, which survives a rename."""

    def __init__(self, redis: Redis, installation_id: int, repository: RepositoryInfo) -> None:
        self._redis: Any = redis  # redis-py types each response as possibly awaitable.
        self._installation_id, self._repository = installation_id, repository
        self._prefix = redis_keys.REPOSITORY_PREFIX.format(installation_id=installation_id, repository_id=repository.id)
        self._metadata_key = self._prefix + redis_keys.METADATA_SUFFIX
        self._rejected_corrections_key = self._prefix + redis_keys.REJECTED_CORRECTIONS_SUFFIX
        self._scan_state_key = self._prefix + redis_keys.SCAN_STATE_SUFFIX
        self._scan_cooldown_key = self._prefix + redis_keys.SCAN_COOLDOWN_SUFFIX
        self._fix_rejected_key = self._prefix + redis_keys.FIX_REJECTED_SUFFIX
        self._fix_backoff_key = self._prefix + redis_keys.FIX_BACKOFF_SUFFIX

    def set_metadata(self, feedback: Feedback | None) -> None:
        """Store the repository's name, its visibility and, unless `feedback` is None, its consent to export.

        Only scans may call this. They run one at a time, so that older metadata cannot overwrite newer.
        """
        self._redis.hset(self._metadata_key, mapping=self._build_metadata(feedback))

    def set_default_metadata(self, feedback: Feedback | None = None) -> None:
        """Set the missing fields of `set_metadata(feedback)`. Always write `private=true` and `export=false`."""
        for name, value in self._build_metadata(feedback).items():
            forbids_export = (name, value) in (("private", "true"), ("export", "false"))
            (self._redis.hset if forbids_export else self._redis.hsetnx)(self._metadata_key, name, value)

    def _build_metadata(self, feedback: Feedback | None) -> dict[str, str]:
        metadata = {"name": self._repository.name, "private": json.dumps(self._repository.is_private)}
        return metadata | ({"export": json.dumps(feedback.export if feedback.record else False)} if feedback else {})

    def set_opted_in(self) -> None:
        """Record that the repository was added in a selection small enough to imply consent to fix pull requests."""
        self._redis.hset(self._metadata_key, _OPT_IN_FIELD, "true")

    def is_opted_in(self) -> bool:
        """Return whether `set_opted_in` was called."""
        return bool(self._redis.hexists(self._metadata_key, _OPT_IN_FIELD))

    def load_records(self, pull_number: int) -> dict[str, FindingRecord]:
        """Return the records of `pull_number`, by finding key."""
        values = self._redis.hgetall(self._get_records_key(pull_number))
        return {key.decode(): deserialize_record(value) for key, value in values.items()}

    def save_records(self, pull_number: int, records: Mapping[str, FindingRecord]) -> None:
        """Add or replace `records` of `pull_number`."""
        if records:
            values = {key: serialize_record(record) for key, record in records.items()}
            self._redis.hset(self._get_records_key(pull_number), mapping=values)

    def save_outcomes(
        self, pull_number: int, old_records: Mapping[str, FindingRecord], new_records: Mapping[str, FindingRecord]
    ) -> None:
        """Save `new_records`, and count in the metrics each final outcome that differs from that in `old_records`."""
        self.save_records(pull_number, new_records)
        for key, record in new_records.items():
            if record.outcome not in ("open", old_records[key].outcome):
                increment_counter(self._redis, "outcomes", record.outcome)

    def _get_records_key(self, pull_number: int) -> str:
        return self._prefix + redis_keys.RECORDS_SUFFIX.format(pull_number=pull_number)

    def reject_corrections(self, keys: Iterable[str], fix_pull_number: int = 0) -> None:
        """Record correction `keys` as not to be offered. `fix_pull_number` declined them, unless it is 0."""
        set_field = self._redis.hsetnx if fix_pull_number else self._redis.hset
        for key in keys:
            set_field(self._rejected_corrections_key, key, fix_pull_number)

    def load_rejected_corrections(self) -> dict[str, int]:
        """Return the `fix_pull_number` of each correction key that was passed to `reject_corrections`."""
        values = self._redis.hgetall(self._rejected_corrections_key)
        return {key.decode(): int(number) for key, number in values.items()}

    def start_scan_cooldown(self) -> None:
        """Set the scan cooldown key, with a TTL of `SCAN_COOLDOWN_SECONDS`."""
        self._redis.set(self._scan_cooldown_key, 1, ex=SCAN_COOLDOWN_SECONDS)

    def is_in_scan_cooldown(self) -> bool:
        """Return whether the scan cooldown key exists."""
        return bool(self._redis.exists(self._scan_cooldown_key))

    def block_fixes(self, settings_digest: str) -> None:
        """Record that GitHub rejected a fix under the settings with `settings_digest`, and start the backoff."""
        with self._redis.pipeline() as transaction:
            transaction.set(self._fix_rejected_key, settings_digest)
            transaction.set(self._fix_backoff_key, settings_digest, ex=FIX_BACKOFF_SECONDS).execute()

    def unblock_fixes(self) -> None:
        """Undo `block_fixes`."""
        self._redis.delete(self._fix_rejected_key, self._fix_backoff_key)

    def was_fix_rejected(self, settings_digest: str) -> bool:
        """Return whether the last call of `block_fixes` had `settings_digest`."""
        return bool(self._redis.get(self._fix_rejected_key) == settings_digest.encode())

    def is_in_fix_backoff(self, settings_digest: str) -> bool:
        """Return whether the last call of `block_fixes` had `settings_digest` and was within `FIX_BACKOFF_SECONDS`."""
        return bool(self._redis.get(self._fix_backoff_key) == settings_digest.encode())

    def load_scan_state(self) -> ScanState | None:
        """Return the state of the last scan, if there was one."""
        value = self._redis.get(self._scan_state_key)
        return deserialize_scan_state(value) if value else None

    def save_scan_state(self, state: ScanState) -> None:
        """Save `state` for the next scan."""
        self._redis.set(self._scan_state_key, serialize_scan_state(state))

    def open_judge_cache(self, pull_number: int) -> EncryptedCache:
        """Return the judge cache of `pull_number`. It is not shared, so that no other pull request can poison it."""
        return EncryptedCache(self._redis, self._prefix + redis_keys.JUDGE_CACHE_SUFFIX.format(pull_number=pull_number))

    def reserve_writes(self, write_count: int) -> None:
        """Take `write_count` from the installation's quota of automatic writes, or raise `JobDeferred`."""
        charged_keys = []
        for window_seconds, quota in _AUTOMATIC_WRITE_QUOTAS.items():
            key = redis_keys.WRITE_QUOTA.format(installation_id=self._installation_id, window_seconds=window_seconds)
            charged_keys.append(key)
            pipeline = self._redis.pipeline().set(key, 0, window_seconds, nx=True).incrby(key, write_count).ttl(key)
            _, used_count, ttl_seconds = pipeline.execute()
            if used_count > quota:
                for key in charged_keys:  # Without `set`, `decrby` would recreate an expired key with no TTL.
                    self._redis.pipeline().set(key, write_count, 1, nx=True).decrby(key, write_count).execute()
                reason = f"the installation's quota of {quota} automatic writes per {window_seconds} s is exhausted"
                raise JobDeferred(reason, ttl_seconds)


def delete_stored_data(redis: Redis, installation_id: int, repository_ids: Iterable[int] | None = None) -> int:
    """Delete the keys of `repository_ids`, or of all of `installation_id` if that is None. Return their count."""
    installation_prefix = redis_keys.INSTALLATION_PREFIX.format(installation_id=installation_id)
    prefixes: tuple[str, ...] = (installation_prefix,)
    if repository_ids is not None:
        prefixes = tuple(
            redis_keys.REPOSITORY_PREFIX.format(installation_id=installation_id, repository_id=repository_id)
            for repository_id in repository_ids
        )
    keys = [key for key in redis.scan_iter(f"{installation_prefix}*", 1000) if key.decode().startswith(prefixes)]
    for key in keys:
        redis.delete(key)
    return len(keys)


def list_stored_repositories(redis: Redis) -> dict[int, set[int]]:
    """Return the ids of the repositories that have any key in `redis`, by installation id."""
    repository_ids = defaultdict[int, set[int]](set)
    pattern = redis_keys.REPOSITORY_PREFIX.format(installation_id="*", repository_id="*") + "*"
    for key in redis.scan_iter(pattern, 1000):
        installation_id, _, repository_id, *_ = key.decode().removeprefix(f"{redis_keys.STORE_ROOT}:").split(":")
        repository_ids[int(installation_id)].add(int(repository_id))
    return repository_ids


def load_all_records(redis: Any) -> Iterator[StoredRecord]:
    """Yield every record of every installation in `redis`."""
    records_infix = redis_keys.RECORDS_SUFFIX.format(pull_number="")
    pattern = f"{redis_keys.STORE_ROOT}:*:{records_infix}*"
    for key in sorted(set(redis.scan_iter(pattern, 1000))):  # SCAN may return a key twice.
        if metadata := redis.hgetall(key.decode().rpartition(records_infix)[0] + redis_keys.METADATA_SUFFIX):
            consent = json.loads(metadata.get(b"export", "false"))
            is_exportable = not json.loads(metadata[b"private"]) if consent is None else consent
            for value in redis.hvals(key):
                yield StoredRecord(metadata[b"name"].decode(), is_exportable, deserialize_record(value))
