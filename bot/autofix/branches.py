"""Name the branches of fix pull requests, and delete those that no pull request needs."""

import re
from contextlib import suppress

from ..github.errors import WriteRejectedError
from ..github.repository import RepositoryClient
from ..github.types import PullRequest, RepositoryInfo

_BRANCH_SUFFIX = re.compile(r"(?:pull-(\d+)-)?fixes-\d+$")


def get_branch_stem(prefix: str, target: PullRequest | None) -> str:
    """Return a fix branch's name from `prefix` up to its serial number, for `target` or else for the default branch."""
    return f"{prefix}pull-{target.number}-fixes-" if target else f"{prefix}fixes-"


def get_target_number(fix_pull: PullRequest) -> int | None:
    """Return the number of the pull request that `fix_pull` was requested in, under any branch prefix."""
    match = _BRANCH_SUFFIX.search(fix_pull.head_branch)
    return int(match[1]) if match and match[1] else None


def delete_own_branch(client: RepositoryClient, branch: str) -> None:
    """Delete `branch`, unless a user has committed to it or a rule forbids its deletion."""
    if (tip := client.get_branch_tip(branch)) and client.is_own_commit(tip):
        with suppress(WriteRejectedError):
            client.delete_branch(branch)


def delete_orphan_branches(
    client: RepositoryClient, repository: RepositoryInfo, prefix: str, target: PullRequest | None = None
) -> None:
    """Delete the fix branches that an interrupted job created and never opened a pull request from.

    The caller must hold the lease of `target`, or of `repository` if `target` is None.
    """
    stem = get_branch_stem(prefix, target)
    for branch in client.list_branches(stem):
        if branch.removeprefix(stem).isdecimal() and not client.list_pulls_from_branch(repository, branch):
            delete_own_branch(client, branch)
