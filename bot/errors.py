"""The bot's exceptions, and the exit codes that tell a supervisor whether a restart can succeed."""

from tcid.errors import TcidError

EXIT_TRANSIENT_ERROR = 1
EXIT_MISCONFIGURED = 2


class RedisUnreachableError(TcidError):
    """Redis did not respond. The error is transient."""


class RepositoryTooLargeError(TcidError):
    """A commit's file listing or archive exceeds a size limit."""


class JobDeferred(Exception):
    """The job must be enqueued again after `delay_seconds`. This is not a failure, and counts as no attempt."""

    def __init__(self, reason: str, delay_seconds: float) -> None:
        super().__init__(reason)
        self.delay_seconds = max(1, int(delay_seconds) + 1)


class JobAbandonedError(Exception):
    """The job is on the last of the retries that RQ grants when a worker dies."""


class RepositoryMovedError(Exception):
    """A job's repository name and repository id do not denote the same repository, or the job has no id."""
