"""The job types and their payloads. A job contains identifiers only: no source code and no token.

The keys in `to_payload` and `from_payload` are a stored format. A new key needs a default in `from_payload`.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

from tcid.errors import TcidError

QueueName = Literal["reviews", "scans"]
"""Users wait for the jobs of the first queue. Each queue has its own workers, so that no review waits for a scan."""

Payload = dict[str, Any]

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Job:
    """A job for one installation."""

    function_name: ClassVar[str]
    """The function in `tcid_bot.worker` that RQ calls. It is a stored format."""
    queue_name: ClassVar[QueueName] = "scans"

    delivery_id: str
    installation_id: int
    attempt: int = field(default=0, kw_only=True)
    """The number of earlier attempts that failed with a transient error."""

    @property
    def subject(self) -> str:
        """The installation, repository, branch or pull request that the job operates on, for the log."""
        return f"installation {self.installation_id}"

    @property
    def lease_key(self) -> str:
        """Jobs with equal keys run one at a time."""
        return self.subject

    def __str__(self) -> str:
        return f"delivery {self.delivery_id}, {self.subject}"

    def to_payload(self) -> Payload:
        """Serialize the job as the argument of its worker function."""
        return {
            "version": FORMAT_VERSION,
            "delivery": self.delivery_id,
            "installation": self.installation_id,
            "attempt": self.attempt,
        }


@dataclass(frozen=True)
class RepositoryJob(Job):
    """A job for one repository."""

    repository: str
    repository_id: int | None = field(default=None, kw_only=True)
    """Unlike the name, it survives a rename or a transfer. A worker looks up a missing one before it runs the job."""

    @property
    def subject(self) -> str:
        return self.repository

    @property
    def lease_key(self) -> str:
        return f"{self.repository_id or self.repository}{self.subject.removeprefix(self.repository)}"

    def to_payload(self) -> Payload:
        return super().to_payload() | {"repository": self.repository, "repository_id": self.repository_id}


@dataclass(frozen=True)
class PullRequestJob(RepositoryJob):
    """A job for one pull request."""

    number: int

    @property
    def subject(self) -> str:
        return f"{self.repository}#{self.number}"

    def to_payload(self) -> Payload:
        return super().to_payload() | {"number": self.number}


@dataclass(frozen=True)
class ReviewJob(PullRequestJob):
    """Review the commit `head_sha`."""

    function_name, queue_name = "run_review", "reviews"
    head_sha: str

    def __str__(self) -> str:
        return f"{super().__str__()} at {self.head_sha[:10]}"

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(*_read_pull_fields(payload), payload["head"], **_read_repository_options(payload))

    def to_payload(self) -> Payload:
        return super().to_payload() | {"head": self.head_sha}


@dataclass(frozen=True)
class CatchUpJob(PullRequestJob):
    """Review the commit that superseded a `ReviewJob`, unless its own event has already caused a review."""

    function_name, queue_name = "run_catch_up", "reviews"

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(*_read_pull_fields(payload), **_read_repository_options(payload))


@dataclass(frozen=True)
class CommandJob(PullRequestJob):
    """Execute `command`, if `sender` is authorized."""

    function_name, queue_name = "run_command", "reviews"
    command: str
    """One of `COMMANDS`, or `help` for any other word."""
    sender: str
    thread_id: int | None = None
    """The id of the first comment of the review thread that contains the command."""

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(
            *_read_pull_fields(payload),
            payload["command"],
            payload["sender"],
            payload["thread"],
            **_read_repository_options(payload),
        )

    def to_payload(self) -> Payload:
        return super().to_payload() | {"command": self.command, "sender": self.sender, "thread": self.thread_id}


@dataclass(frozen=True)
class CloseJob(PullRequestJob):
    """Record the outcomes of a closed pull request, and clean up its fix branches."""

    function_name = "run_close"

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(*_read_pull_fields(payload), **_read_repository_options(payload))


@dataclass(frozen=True)
class ScanJob(RepositoryJob):
    """Scan the default branch and update its fix pull request."""

    function_name = "run_scan"
    trigger: Literal["install", "push", "change", "rerun"]
    """`change` is a change to the repository's name, owner or visibility. It updates only the stored metadata."""
    is_opted_in: bool = False
    """Whether the repository was added in a selection small enough to imply consent to fix pull requests."""

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(
            *_read_common_fields(payload),
            payload["repository"],
            payload["cause"],
            payload["invited"],
            **_read_repository_options(payload),
        )

    def to_payload(self) -> Payload:
        return super().to_payload() | {"cause": self.trigger, "invited": self.is_opted_in}


@dataclass(frozen=True)
class ForcePushJob(RepositoryJob):
    """Withdraw the fix pull requests that would restore commits that a force-push removed from `branch`."""

    function_name, queue_name = "run_force_push", "reviews"
    branch: str

    @property
    def subject(self) -> str:
        return f"{self.repository}:{self.branch}"

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(
            *_read_common_fields(payload), payload["repository"], payload["branch"], **_read_repository_options(payload)
        )

    def to_payload(self) -> Payload:
        return super().to_payload() | {"branch": self.branch}


@dataclass(frozen=True)
class InstallJob(Job):
    """Enqueue a scan of each of `added_repositories`, or of every repository if that is None."""

    function_name = "run_install"
    added_repositories: list[str] | None = None
    is_selected: bool = True
    """False if the repositories were added only because the installation covers the whole account."""

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(
            *_read_common_fields(payload), payload["added"], payload["chosen"], attempt=payload.get("attempt", 0)
        )

    def to_payload(self) -> Payload:
        return super().to_payload() | {"added": self.added_repositories, "chosen": self.is_selected}


@dataclass(frozen=True)
class UninstallJob(Job):
    """Delete the records of `repository_ids`, or of the whole installation if that is None."""

    function_name = "run_forget"
    repository_ids: list[int] | None = None
    is_repeat: bool = False
    """The job runs twice: immediately, and after any job that was running has ended."""
    is_transfer: bool = False
    """Whether the installation is the repositories' new owner, so that other installations' records are deleted."""

    @classmethod
    def from_payload(cls, payload: Payload) -> Self:
        """Deserialize `payload`."""
        return cls(
            *_read_common_fields(payload),
            payload["repositories"],
            payload["is_repeat"],
            payload.get("is_transfer", False),
            attempt=payload.get("attempt", 0),
        )

    def to_payload(self) -> Payload:
        return super().to_payload() | {
            "repositories": self.repository_ids,
            "is_repeat": self.is_repeat,
            "is_transfer": self.is_transfer,
        }


def _read_common_fields(payload: Payload) -> tuple[str, int]:
    """Return the delivery id and installation id in `payload`. Raise `TcidError` for an unsupported format version."""
    if (version := payload.get("version")) != FORMAT_VERSION:
        raise TcidError(f"this worker reads job format {FORMAT_VERSION}, not {version}: upgrade it")
    return payload["delivery"], payload["installation"]


def _read_repository_options(payload: Payload) -> dict[str, Any]:
    return {"attempt": payload.get("attempt", 0), "repository_id": payload.get("repository_id")}


def _read_pull_fields(payload: Payload) -> tuple[str, int, str, int]:
    return *_read_common_fields(payload), payload["repository"], payload["number"]
