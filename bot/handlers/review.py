"""Handle a `ReviewJob` or a `CatchUpJob`, idempotently."""

import logging
import time
from contextlib import suppress

from tcid.errors import ConfigError

from ..autofix.branches import get_target_number
from ..autofix.corrections import plan_corrections
from ..autofix.pull_requests import BranchModifiedError, FixProposal, FixPullManager, FixRejectedError
from ..autofix.stale_fixes import verify_fix_pulls, withdraw_if_stale
from ..errors import JobDeferred
from ..feedback.tracking import track_outcomes
from ..github.pull_request import PullRequestClient
from ..github.types import CheckOutput, PullRequest
from ..jobs.queues import enqueue_job
from ..jobs.retry_policy import describe_job_error, is_recoverable
from ..jobs.types import CatchUpJob, ReviewJob
from ..review import fix_messages, messages
from ..review.markers import get_correction_key, parse_correction_keys
from ..review.publish import (
    ReviewSkipped,
    ReviewSuperseded,
    publish_review,
    require_automatic_review,
    require_reviewable,
)
from ..review.repository_config import read_base_config
from ..review.selection import ReviewPlan
from ..storage import metrics
from .context import JobContext

CATCH_UP_DELAY_SECONDS = 60

log = logging.getLogger(__name__)


def handle_review(context: JobContext, job: ReviewJob) -> str:
    """Review `job.head_sha`, if the pull request is eligible for an automatic review."""
    client = context.open_pull(job)
    try:
        require_reviewable(pull := client.fetch_pull(), job.head_sha)
        if pull.is_own and withdraw_if_stale(client.repository, pull):
            return "withdrew a fix pull request with foreign commits"
        if not pull.is_own:
            _refresh_requested_fix(context, client, pull)
        require_automatic_review(pull)
        plan = context.check_pull(client, pull, read_base_config(client, pull))
        return f"reviewed: {complete_review(context, client, pull, plan).title}"
    except ReviewSkipped as reason:
        if isinstance(reason, ReviewSuperseded):  # The newer event may be lost, or the API may lag behind this one.
            catch_up_job = CatchUpJob(
                job.delivery_id, job.installation_id, job.repository, job.number, repository_id=job.repository_id
            )
            enqueue_job(context.redis, catch_up_job, CATCH_UP_DELAY_SECONDS)
        return f"skipped: {reason}"
    except ConfigError as error:
        client.complete_check_run(job.head_sha, messages.format_config_error_check(error))
        return "not reviewed: the repository's settings or baseline are invalid"


def report_review_failure(context: JobContext, job: ReviewJob, cause: str) -> None:
    """Complete the check run of `job`, which failed permanently because of `cause`."""
    context.open_pull(job).complete_check_run(job.head_sha, messages.format_failure_check(cause))


def handle_catch_up(context: JobContext, job: CatchUpJob) -> str:
    """Enqueue a review of the current head of the pull request of `job`, unless it has a check run."""
    client = context.open_pull(job)
    pull = client.fetch_pull()
    if not pull.is_open or client.find_check_run(pull.head_sha):
        return "skipped: the pull request is closed, or its head has a check run"
    review_job = ReviewJob(
        job.delivery_id, job.installation_id, job.repository, job.number, pull.head_sha, repository_id=job.repository_id
    )
    enqueue_job(context.redis, review_job)
    return f"queued a review of {pull.head_sha[:10]}"


def complete_review(context: JobContext, client: PullRequestClient, pull: PullRequest, plan: ReviewPlan) -> CheckOutput:
    """Post the new findings of `plan`, complete and return the check run, and track the outcomes of earlier findings.

    Raise `ReviewSkipped` if `pull` has changed.
    """
    store = context.open_store(pull.repository)
    for positioned in publish_review(client, pull, plan, "the check run", store.load_rejected_corrections):
        metrics.increment_counter(context.redis, "findings", positioned.finding.rule)
    output = messages.format_review_check(pull, plan, client.list_own_comments() if plan.selected else [])
    client.complete_check_run(pull.head_sha, output)
    metrics.observe_review_latency(context.redis, time.time() - context.received_at)
    try:
        track_outcomes(client, pull, plan, store)
    except Exception as error:
        if isinstance(error, JobDeferred) or is_recoverable(error):
            raise
        log.error("the review was posted, but its feedback could not be recorded: %s", describe_job_error(error))
    return output


def _refresh_requested_fix(context: JobContext, client: PullRequestClient, pull: PullRequest) -> None:
    """Remove from the fix pull request of `pull` the corrections that its head no longer has. None is added."""
    if pull.is_from_fork:
        return
    if pull.number not in map(get_target_number, verify_fix_pulls(client.repository, pull.head_branch)):
        return
    with suppress(ConfigError, BranchModifiedError, FixRejectedError):
        plan = context.check_pull(client, pull, read_base_config(client, pull))
        require_reviewable(client.fetch_pull(), pull.head_sha)
        store = context.open_store(pull.repository)
        manager = FixPullManager(client.repository, pull.repository, store, plan.config, pull)
        proposed_keys = parse_correction_keys(manager.open_pull.body if manager.open_pull else "")
        findings = [finding for finding in plan.report.findings if get_correction_key(finding) in proposed_keys]
        if set(map(get_correction_key, findings)) == proposed_keys:
            return
        if (edits := plan_corrections(findings, plan.head, len(findings))).made:
            manager.publish_proposal(FixProposal(plan.head, edits, plan.config))
        else:
            manager.withdraw_pull(fix_messages.OUTDATED_REASON)
