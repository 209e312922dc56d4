"""Withdraw a fix pull request after a force-push to its base branch has invalidated it."""

from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import PullRequest
from ..review.fix_messages import FOREIGN_COMMITS_REASON
from .pull_requests import withdraw_fix_pull


def has_foreign_commits(client: RepositoryClient, fix_pull: PullRequest) -> bool:
    """Return whether merging `fix_pull` would add commits that it was built on and its base branch lacks."""
    if not (base_tip := client.get_branch_tip(fix_pull.base_branch)):
        return False  # GitHub retargets or closes it.
    commits = client.get_commit_range(base_tip, fix_pull.head_sha)
    return commits is None or commits.has_foreign_commits


def withdraw_if_stale(client: RepositoryClient, fix_pull: PullRequest) -> bool:
    """Close `fix_pull` if it has foreign commits, and return whether it did. A branch with a user's commit is kept."""
    is_stale = fix_pull.is_open and has_foreign_commits(client, fix_pull)
    if is_stale:
        withdraw_fix_pull(client, fix_pull, FOREIGN_COMMITS_REASON)
    return is_stale


def verify_fix_pulls(client: RepositoryClient, base_branch: str) -> list[PullRequest]:
    """Withdraw the stale fix pull requests against `base_branch`, and return the other open ones."""
    numbers = [pull.number for pull in client.list_open_pulls(base_branch) if pull.is_own]
    fix_pulls = [PullRequestClient(client, number).fetch_pull() for number in numbers]
    return [fix_pull for fix_pull in fix_pulls if not withdraw_if_stale(client, fix_pull)]
