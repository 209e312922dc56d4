"""Post a pull request's findings as one review, idempotently."""

from collections.abc import Callable, Iterable

from ..github.errors import WriteRejectedError
from ..github.pull_request import PullRequestClient
from ..github.types import NewComment, PullRequest
from . import messages
from .comment_position import PositionedFinding
from .comment_updates import update_comments
from .markers import KeySet, get_correction_key, get_finding_key, parse_finding_keys
from .selection import ReviewPlan


class ReviewSkipped(Exception):
    """The pull request is not, or is no longer, eligible for a review."""


class ReviewSuperseded(ReviewSkipped):
    """The pull request's head commit or base branch has changed."""


def require_reviewable(pull: PullRequest, head_sha: str) -> None:
    """Raise `ReviewSkipped` unless a review of `head_sha` can be posted on `pull`."""
    if not pull.is_open:
        raise ReviewSkipped("the pull request is closed")
    if pull.repository.is_archived:
        raise ReviewSkipped("the repository is archived")
    if pull.head_sha != head_sha:
        raise ReviewSuperseded("the pull request has another head")


def require_automatic_review(pull: PullRequest) -> None:
    """Raise `ReviewSkipped` if `pull` is reviewed only on request."""
    if pull.is_draft or pull.is_by_bot:
        raise ReviewSkipped(f"the pull request {'is a draft' if pull.is_draft else 'was opened by a bot'}")


def publish_review(
    client: PullRequestClient,
    pull: PullRequest,
    plan: ReviewPlan,
    summary_location: str,
    get_rejected_keys: Callable[[], Iterable[str]] = set,
) -> list[PositionedFinding]:
    """Post and return the findings of `plan` that are not yet reported, and update outdated comments.

    `summary_location` tells readers where all findings are listed. `get_rejected_keys` returns the keys of the
    corrections not to suggest. Raise `ReviewSkipped` if `pull` has changed.
    """
    try:
        posted = _post_new_findings(client, pull, plan, summary_location, get_rejected_keys, inline=True)
    except WriteRejectedError:
        posted = _post_new_findings(client, pull, plan, summary_location, get_rejected_keys, inline=False)
    update_comments(client, pull, plan, get_rejected_keys)
    return posted


def _post_new_findings(
    client: PullRequestClient,
    pull: PullRequest,
    plan: ReviewPlan,
    summary_location: str,
    get_rejected_keys: Callable[[], Iterable[str]],
    *,
    inline: bool,
) -> list[PositionedFinding]:
    """Post the new findings of `plan`: as line comments if `inline`, and otherwise in the review's body."""
    new_findings: list[PositionedFinding] = []
    if plan.selected:
        # Read before every attempt: a write that returned an error may have taken effect.
        bodies = [*client.list_own_review_bodies(), *(comment.body for comment in client.list_own_comments())]
        reported_keys = KeySet((key for body in bodies for key in parse_finding_keys(body)), plan.paths)
        new_findings = [
            positioned for positioned in plan.selected if get_finding_key(positioned.finding) not in reported_keys
        ]
    # The files endpoint takes no SHA, so its response is valid only if the head and base are unchanged.
    require_reviewable(current_pull := client.fetch_pull(), pull.head_sha)
    if current_pull.base_branch != pull.base_branch:
        raise ReviewSuperseded("the pull request has another base")
    if current_pull.is_draft and not pull.is_draft:
        raise ReviewSkipped("the pull request is a draft")
    if not new_findings:
        return []
    new_findings.sort(key=lambda positioned: (positioned.finding.path, positioned.finding.line))
    rejected_keys = KeySet(get_rejected_keys(), plan.head.files)
    new_findings = [
        positioned.remove_suggestion() if get_correction_key(positioned.finding) in rejected_keys else positioned
        for positioned in new_findings
    ]
    if not inline:
        new_findings = [positioned._replace(line=None) for positioned in new_findings]
    commands = plan.config.commands
    comments = [
        NewComment(positioned.finding.path, positioned.line, messages.format_comment(pull, positioned, commands))
        for positioned in new_findings
        if positioned.line
    ]
    body = messages.format_review_body(pull, new_findings, len(plan.omitted), summary_location)
    client.post_review(pull.head_sha, body, comments)
    return new_findings
