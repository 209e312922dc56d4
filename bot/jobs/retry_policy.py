"""Classify a job's errors as transient or permanent, and describe them without quoting source code or a token."""

from redis import RedisError
from rq.timeouts import JobTimeoutException

from ..errors import JobAbandonedError, RepositoryMovedError
from ..github.errors import ApiError, describe_error, get_min_retry_delay, is_suspension
from .queues import JOB_TIMEOUT_SECONDS

BACKOFF_SECONDS = (5, 30, 120, 600, 1800)


def get_retry_delay(error: Exception, attempt: int) -> int | None:
    """Return the delay in seconds after the zero-based `attempt` failed with `error`, or None for no retry."""
    min_delay = 0 if isinstance(error, RedisError) else get_min_retry_delay(error)
    return None if min_delay is None or attempt >= len(BACKOFF_SECONDS) else max(min_delay, BACKOFF_SECONDS[attempt])


def is_recoverable(error: Exception) -> bool:
    """Return whether `error` may end within hours: it is transient, or the installation is suspended."""
    return is_suspension(error) or get_retry_delay(error, 0) is not None


def may_have_moved(error: Exception) -> bool:
    """Return whether renaming, transferring or deleting the repository could have caused `error`."""
    is_denied = isinstance(error, ApiError) and error.status in (403, 404)
    return isinstance(error, RepositoryMovedError) or (is_denied and not is_recoverable(error))


def describe_job_error(error: Exception) -> str:
    """Return a short description of `error`, which may come from Redis, RQ or GitHub."""
    if isinstance(error, RedisError):
        return "Redis could not be reached"
    if isinstance(error, JobAbandonedError):
        return "the worker process died on every attempt, possibly for lack of memory"
    if isinstance(error, JobTimeoutException):
        return f"the job timed out after {JOB_TIMEOUT_SECONDS // 60} minutes"
    return describe_error(error)
