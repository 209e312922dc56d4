"""Check the changes of a workflow's event. Files are read through the API, so the checkout is not used."""

from dataclasses import replace

from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import PullRequest, RepositoryInfo
from ..review.check import (
    ChangeChecker,
    ChangeResult,
    Changeset,
    fetch_full_changeset,
    fetch_pull_changeset,
    fetch_range_changeset,
)
from ..review.repository_config import read_base_config, read_repository_config
from .settings import ActionSettings


class EventSkipped(Exception):
    """The event changes no code."""


def check_pull(
    client: PullRequestClient, pull: PullRequest, settings: ActionSettings, checker: ChangeChecker
) -> ChangeResult:
    """Check `pull` at the event's head commit, to which the runner attaches the annotations and the job's status."""
    head_sha = settings.payload["pull_request"]["head"]["sha"]
    change = fetch_pull_changeset(client, pull) if pull.head_sha == head_sha else None
    if change is None or client.fetch_pull().head_sha != head_sha:
        change = fetch_range_changeset(client.repository, pull.base_sha, head_sha)
    repository_config = read_base_config(client, pull)
    root_config = replace(repository_config.root, commands=frozenset())  # The Action cannot respond to commands.
    return checker.check_change(change, replace(repository_config, root=root_config))


def check_commits(
    client: RepositoryClient, repository: RepositoryInfo, settings: ActionSettings, checker: ChangeChecker
) -> ChangeResult:
    """Check the event in `settings`, which has no pull request, or raise `EventSkipped`."""
    change, config_commit = _fetch_event_changeset(client, repository, settings)
    return checker.check_change(change, read_repository_config(client, config_commit))


def _fetch_event_changeset(
    client: RepositoryClient, repository: RepositoryInfo, settings: ActionSettings
) -> tuple[Changeset, str]:
    """Return the changes of the event in `settings`, and the commit whose configuration applies to them."""
    if settings.event == "merge_group":
        base, head = (settings.payload["merge_group"][key] for key in ("base_sha", "head_sha"))
        return fetch_range_changeset(client, base, head), base
    if settings.event == "push":
        return _fetch_push_changeset(client, repository, settings), settings.commit
    if settings.event in ("schedule", "workflow_dispatch"):
        return fetch_full_changeset(client, settings.commit), settings.commit
    raise EventSkipped(f"a `{settings.event}` event changes no code")


def _fetch_push_changeset(client: RepositoryClient, repository: RepositoryInfo, settings: ActionSettings) -> Changeset:
    ref, base, head = settings.payload["ref"], settings.payload["before"], settings.commit
    if settings.payload.get("deleted") or not ref.startswith("refs/heads/"):
        raise EventSkipped("this push is of a tag, or deletes a branch")
    is_new_branch = not base.strip("0")
    # The commits that a new or rebased branch shares with the default branch are not part of its change.
    if (is_new_branch or settings.payload.get("forced")) and ref != f"refs/heads/{repository.default_branch}":
        base = client.get_branch_tip(repository.default_branch)
    elif is_new_branch:
        base = None
    return fetch_range_changeset(client, base, head) if base else fetch_full_changeset(client, head)
