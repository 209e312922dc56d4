"""Value types for GitHub API requests and responses."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class RepositoryInfo:
    """A snapshot of a repository's metadata."""

    id: int
    name: str
    url: str
    default_branch: str
    is_private: bool
    is_archived: bool


@dataclass(frozen=True, slots=True)
class PullRequest:
    """A snapshot of a pull request."""

    repository: RepositoryInfo
    number: int
    author: str | None
    title: str
    body: str
    head_sha: str
    head_branch: str
    base_sha: str
    """A commit of the base branch: neither the merge base nor always the branch's tip."""
    base_branch: str
    changed_file_count: int
    is_open: bool
    is_merged: bool
    closed_at: datetime | None
    is_draft: bool
    is_by_bot: bool
    is_own: bool
    """Whether this App opened it."""
    is_from_fork: bool


class PullRequestSummary(NamedTuple):
    """A pull request as a list endpoint returns it."""

    number: int
    body: str
    is_open: bool
    is_merged: bool
    is_own: bool


class ChangedFile(NamedTuple):
    """A file that a change adds or modifies."""

    path: str
    old_path: str | None
    """The path at the merge base, or None for a new file."""
    patch: str
    """The diff hunks. Empty where GitHub returns no diff: for a binary or very large file, or a pure rename."""
    sha: str | None


class TreeEntry(NamedTuple):
    """An entry of a git tree."""

    mode: str
    sha: str
    size: int


class CommitRange(NamedTuple):
    """The commits that are reachable from a branch but not from its base."""

    merge_base: str
    are_all_own: bool
    """Whether this App created every commit, and none was amended or rebased."""
    messages: list[str]
    has_foreign_commits: bool
    """Whether any is a commit by someone else that this App built on, or that was merged in."""


class RepositoryLocation(NamedTuple):
    """The installation and name under which the App can currently access a repository."""

    installation_id: int
    name: str
    id: int


class RateLimit(NamedTuple):
    """An installation's hourly request quota."""

    remaining: int
    limit: int
    reset_timestamp: int


class WebhookDelivery(NamedTuple):
    """One attempt to deliver an event. All attempts for the same event share a `guid`."""

    id: int
    guid: str
    event: str
    status_code: int
    timestamp: float


class NewComment(NamedTuple):
    """A review comment to post on one line of the head commit."""

    path: str
    line: int
    body: str


class PostedComment(NamedTuple):
    """A review comment that this App has posted."""

    id: int
    body: str
    has_votes: bool
    """Whether it has a thumbs-up or thumbs-down reaction."""
    path: str
    line: int | None
    """The line number in the current head commit."""

    @property
    def is_outdated(self) -> bool:
        """Whether the line has changed, so that a suggestion in the comment can no longer be applied."""
        return not self.line


class CheckRunAction(NamedTuple):
    """A button on a check run. The field names are the API's, which limits them to 20, 40 and 20 characters."""

    label: str
    description: str
    identifier: str


class CheckOutput(NamedTuple):
    """The content of a check run: a plain-text `title`, a Markdown `summary` and buttons."""

    title: str
    summary: str
    actions: tuple[CheckRunAction, ...] = ()
