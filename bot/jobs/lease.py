"""A lock on a job's subject, which is renewed while the worker runs and expires soon after it is killed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from redis import Redis, RedisError
from redis.exceptions import LockError

from .. import redis_keys
from ..errors import JobDeferred

LEASE_SECONDS = 30
"""Longer than the timeout of a GitHub request, so that a killed worker's last write completes before expiry."""
_RETRY_DELAY_SECONDS = 4


class Lease:
    """A context manager for the lock `name`. Entering raises `JobDeferred` if another worker holds the lock."""

    def __init__(self, redis: Redis, name: str, send_heartbeat: Callable[[], None]) -> None:
        self._name, self._send_heartbeat = name, send_heartbeat
        self._lock = redis.lock(redis_keys.LEASE.format(name=name), timeout=LEASE_SECONDS, thread_local=False)
        self._stop_event = threading.Event()
        self._should_release = True
        self._renewal_thread = threading.Thread(target=self._run_renewal_loop, daemon=True)

    def __enter__(self) -> Self:
        if not self._lock.acquire(blocking=False):
            raise JobDeferred(f"the lock for {self._name} is held by another worker", _RETRY_DELAY_SECONDS)
        self._renewal_thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._renewal_thread.join()
        with suppress(RedisError):  # The lock has expired, or will.
            (self._lock.release if self._should_release else self._lock.reacquire)()

    def hold_until_expiry(self) -> None:
        """Do not release the lock on exit, so that no job reads from GitHub before a pending write completes."""
        self._should_release = False

    def renew(self) -> None:
        """Reset the lock's TTL, as before each write. Raise `JobDeferred` if it has expired."""
        try:
            self._lock.reacquire()
        except LockError:
            reason = f"the lock for {self._name} expired, so another worker may hold it"
            raise JobDeferred(reason, _RETRY_DELAY_SECONDS) from None

    def _run_renewal_loop(self) -> None:
        while not self._stop_event.wait(LEASE_SECONDS / 4):
            with suppress(RedisError, JobDeferred):
                self.renew()
                self._send_heartbeat()
