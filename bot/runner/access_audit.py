"""Periodically verify that the App can still access each stored repository."""

from redis import Redis

from .. import redis_keys
from ..jobs.queues import enqueue_job
from ..jobs.types import UninstallJob
from ..storage.repository_store import list_stored_repositories

AUDIT_INTERVAL_SECONDS = 3600


def schedule_access_audit(redis: Redis) -> None:
    """Enqueue an access check of every repository in `redis`, at most once per `AUDIT_INTERVAL_SECONDS`.

    GitHub sends an App no event when a repository is deleted, or transferred to an account without the App.
    """
    if redis.set(redis_keys.ACCESS_AUDIT, 1, nx=True, ex=AUDIT_INTERVAL_SECONDS):
        for installation_id, repository_ids in list_stored_repositories(redis).items():
            enqueue_job(redis, UninstallJob("access-audit", installation_id, sorted(repository_ids), is_repeat=True))
