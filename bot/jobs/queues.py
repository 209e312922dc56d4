"""Connect to Redis and enqueue jobs, with fair ordering between installations."""

import time
from datetime import timedelta
from typing import Any

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry as RedisRetry
from rq import Queue, Retry
from rq.serializers import JSONSerializer

from .. import redis_keys
from ..errors import RedisUnreachableError
from .types import Job, QueueName

QUEUE_NAMES: tuple[QueueName, ...] = ("reviews", "scans")
JOB_TIMEOUT_SECONDS = 600
FAIR_SHARE_PER_MINUTE = {"reviews": 30, "scans": 10}
_FAILED_JOB_TTL_SECONDS = 7 * 24 * 3600
_WORKER_MODULE = "tcid_bot.worker"  # Queued jobs store this import path.
# Keeps priority jobs in FIFO order: moves the new one from the front to after the previous one, if both are queued.
_ORDER_PRIORITY_JOBS_SCRIPT = """
local previous_id = redis.call('GETSET', KEYS[2], ARGV[1])
if previous_id and redis.call('LPOS', KEYS[1], previous_id) and redis.call('LREM', KEYS[1], 1, ARGV[1]) == 1 then
    redis.call('LINSERT', KEYS[1], 'AFTER', previous_id, ARGV[1])
end
"""


def connect_redis(redis_url: str) -> Redis:
    """Return a connection to `redis_url` that has responded to a ping, or raise `RedisUnreachableError`."""
    # GitHub's webhook timeout is ten seconds, so a stalled Redis must time out well before that.
    # The one retry replaces a pooled connection that a restart of Redis has closed.
    connection = Redis.from_url(redis_url, socket_timeout=3, socket_connect_timeout=3, retry=RedisRetry(NoBackoff(), 1))
    try:
        connection.ping()
    except RedisError as error:
        raise RedisUnreachableError(f"cannot reach Redis; check TCID_REDIS_URL. {error}") from None
    return connection


def get_queue(redis: Redis, queue_name: QueueName) -> Queue:
    """Return the RQ queue for `queue_name`."""
    # RQ's default serializer is pickle, which would execute any code that is written to Redis.
    return Queue(f"tcid-{queue_name}", connection=redis, serializer=JSONSerializer)


def enqueue_job(redis: Redis, job: Job, delay_seconds: int = 0, received_at: float | None = None) -> None:
    """Enqueue `job` to run after `delay_seconds`. `received_at` is the Unix time of its delivery, by default now."""
    # The function is passed by name, so that the webhook server imports neither the worker nor the model's runtime.
    function_path, queue = f"{_WORKER_MODULE}.{job.function_name}", get_queue(redis, job.queue_name)
    payload = job.to_payload()
    options: dict[str, Any] = {
        "description": str(job),
        "job_timeout": JOB_TIMEOUT_SECONDS,
        "result_ttl": 0,
        "failure_ttl": _FAILED_JOB_TTL_SECONDS,
        # For a worker that is killed or disconnected from Redis. The worker retries GitHub errors itself.
        "retry": Retry(max=5, enqueue_at_front=True),
        "meta": {"received": received_at or time.time()},
    }
    if delay_seconds:
        queue.enqueue_in(timedelta(seconds=delay_seconds), function_path, payload, **options)
    else:
        has_priority = _consume_fair_share(redis, job)
        rq_job = queue.enqueue(function_path, payload, at_front=has_priority, **options)
        if has_priority:
            last_job_key = redis_keys.LAST_PRIORITY_JOB.format(queue_name=job.queue_name)
            redis.eval(_ORDER_PRIORITY_JOBS_SCRIPT, 2, queue.key, last_job_key, rq_job.id)


def _consume_fair_share(redis: Any, job: Job) -> bool:
    """Count `job`, and return whether its installation is within `FAIR_SHARE_PER_MINUTE`.

    An installation that exceeds its share has no priority until it has enqueued nothing for a minute.
    """
    key = redis_keys.FAIR_SHARE_COUNT.format(installation_id=job.installation_id, queue_name=job.queue_name)
    if redis.pipeline().set(key, 0, ex=60, nx=True).incr(key).execute()[1] <= FAIR_SHARE_PER_MINUTE[job.queue_name]:
        return True
    redis.expire(key, 60)
    return False
