"""Handle `/tcid check`, `/tcid fix` and `/tcid ignore`. A command gets one reply, however often it is delivered."""

from tcid.errors import ConfigError

from ..autofix.branches import delete_orphan_branches
from ..autofix.corrections import plan_corrections
from ..autofix.pull_requests import BranchModifiedError, FixProposal, FixPullManager, FixRejectedError
from ..feedback.tracking import set_comment_status
from ..github.pull_request import PullRequestClient
from ..github.types import PullRequest
from ..jobs.types import CommandJob
from ..review import fix_messages, messages
from ..review.markers import format_reply_marker, get_correction_key, is_reply_to, parse_finding_keys
from ..review.publish import ReviewSkipped
from ..review.repository_config import RepositoryConfig, read_base_config
from ..review.selection import ReviewPlan
from .context import JobContext
from .review import complete_review

MAX_CORRECTIONS = 30  # With a snapshot file each, their blobs stay below GitHub's limit of 80 writes per minute.


def handle_command(context: JobContext, job: CommandJob) -> str:
    """Execute `job.command` and reply to it."""
    client = context.open_pull(job)
    pull = client.fetch_pull()
    # A reply would let any user make the bot post.
    if pull.repository.is_archived or not _is_authorized(client, pull, job.sender):
        return f"{job.command} rejected: the sender is not authorized, or the repository is archived"
    if _has_reply(client, job):
        return f"{job.command} skipped: it already has a reply"
    try:
        reply = _execute_command(context, client, pull, job, read_base_config(client, pull))
    except ConfigError as error:
        reply = messages.format_config_error_check(error).summary
    _post_reply(client, job, reply)
    return f"{job.command} executed"


def report_command_failure(context: JobContext, job: CommandJob, cause: str) -> None:
    """Reply to the command of `job`, which failed permanently because of `cause`."""
    client = context.open_pull(job)
    if _is_authorized(client, pull := client.fetch_pull(), job.sender) and not _has_reply(client, job):
        _post_reply(client, job, messages.format_failure_reply(cause))
        branch_prefix = read_base_config(client, pull).root.fixes.branch_prefix
        delete_orphan_branches(client.repository, pull.repository, branch_prefix, pull)


def _is_authorized(client: PullRequestClient, pull: PullRequest, login: str) -> bool:
    return login == pull.author or client.repository.has_write_access(login)


def _post_reply(client: PullRequestClient, job: CommandJob, text: str) -> None:
    client.post_reply(job.thread_id, f"{text}\n\n{format_reply_marker(job.delivery_id)}")


def _has_reply(client: PullRequestClient, job: CommandJob) -> bool:
    if job.thread_id is None:
        bodies = client.list_own_issue_comment_bodies()
    else:
        bodies = [comment.body for comment in client.list_own_comments()]
    return any(is_reply_to(body, job.delivery_id) for body in bodies)


def _execute_command(
    context: JobContext,
    client: PullRequestClient,
    pull: PullRequest,
    job: CommandJob,
    repository_config: RepositoryConfig,
) -> str:
    """Execute `job.command` on `pull`, and return the text of the reply."""
    config = repository_config.root
    if job.command == "help":
        return messages.format_help_reply(config.commands)
    if job.command not in config.commands:
        return messages.format_disabled_reply(job.command)
    if not pull.is_open:
        return messages.CLOSED_REPLY
    if pull.is_own:
        return messages.OWN_PULL_REPLY
    if job.command == "ignore":
        root_comment = next((comment for comment in client.list_own_comments() if comment.id == job.thread_id), None)
        if not root_comment or not parse_finding_keys(root_comment.body):
            return messages.NO_THREAD_REPLY
        set_comment_status(client, root_comment, "ignored")
    if job.command != "check":
        delete_orphan_branches(client.repository, pull.repository, config.fixes.branch_prefix, pull)
    plan = context.check_pull(client, pull, repository_config)
    try:  # Also for `fix`, which depends on the comments and their reactions.
        output = complete_review(context, client, pull, plan)
    except ReviewSkipped:
        return messages.IGNORED_REPLY if job.command == "ignore" else messages.SUPERSEDED_REPLY
    if job.command == "check":
        return messages.format_check_reply(pull, output)
    manager = FixPullManager(client.repository, pull.repository, context.open_store(pull.repository), config, pull)
    if job.command == "fix":
        return _propose_fixes(client, pull, plan, manager)
    if manager.open_pull:
        _propose_fixes(client, pull, plan, manager)
    return messages.IGNORED_REPLY


def _propose_fixes(client: PullRequestClient, pull: PullRequest, plan: ReviewPlan, manager: FixPullManager) -> str:
    """Update the fix pull request of `pull` to the corrections of `plan`, and return the text of the reply."""
    declined_keys = manager.load_declined_keys(plan.head.files)
    findings = plan.list_fixable_findings(client.list_own_comments())
    candidates = [finding for finding in findings if get_correction_key(finding) not in declined_keys]
    edits = plan_corrections(candidates, plan.head, MAX_CORRECTIONS)
    omissions = fix_messages.format_omissions(
        pull, edits, declined_count=len(findings) - len(candidates), candidate_count=len(candidates)
    )
    try:
        if not edits.made:
            manager.withdraw_pull(fix_messages.NO_CORRECTIONS_REASON)
            has_inline_suggestions = len(findings) < len(plan.list_fixable_findings([]))
            return fix_messages.format_no_corrections_reply(has_inline_suggestions, omissions)
        if pull.is_from_fork:
            return fix_messages.format_patch_reply(pull, edits, fix_messages.FORK_BRANCH_REASON, omissions)
        number = manager.publish_proposal(FixProposal(plan.head, edits, plan.config))
        return fix_messages.format_opened_reply(number, edits, omissions)
    except BranchModifiedError:
        return fix_messages.BRANCH_MODIFIED_REPLY
    except FixRejectedError as error:
        reason = fix_messages.format_rejection(error.branch, error.cause)
        return fix_messages.format_patch_reply(pull, edits, reason, omissions)
