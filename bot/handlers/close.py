"""Handle a `CloseJob`: record the final outcomes of a pull request, and clean up its fix branches."""

from contextlib import suppress
from dataclasses import replace

from tcid.config.settings import Config
from tcid.errors import ConfigError

from ..autofix.branches import delete_orphan_branches, delete_own_branch
from ..autofix.pull_requests import BranchModifiedError, FixPullManager, was_closed_with_target
from ..feedback.tracking import create_digest_loader, track_outcomes
from ..github.commit_tree import CommitTree
from ..github.pull_request import PullRequestClient
from ..github.types import PullRequest
from ..jobs.queues import enqueue_job
from ..jobs.types import CloseJob, ScanJob
from ..review.fix_messages import TARGET_CLOSED_REASON, format_withdrawn_body
from ..review.markers import WITHDRAWN_MARKER, has_marker, parse_correction_keys, remove_correction_keys
from ..review.outcomes import FindingRecord, Outcome
from ..review.repository_config import read_base_config
from ..storage.repository_store import RepositoryStore
from .context import JobContext


def handle_close(context: JobContext, job: CloseJob) -> str:
    """Finalize the pull request of `job`, unless it has been reopened."""
    client = context.open_pull(job)
    pull = client.fetch_pull()
    if pull.is_open or pull.repository.is_archived:
        return "skipped: the pull request was reopened, or the repository is archived"
    store = context.open_store(pull.repository)
    if pull.is_own:
        if parse_correction_keys(pull.body) and was_closed_with_target(client.repository, pull):
            pull = replace(pull, body=format_withdrawn_body(TARGET_CLOSED_REASON))
            client.update_pull(body=pull.body)
        _record_fix_outcomes(client, pull, store)
        delete_own_branch(client.repository, pull.head_branch)
        return "finalized the fix pull request"
    if store.load_records(pull.number):
        previously_rejected = store.load_rejected_corrections()
        with suppress(ConfigError):
            track_outcomes(client, pull, context.check_pull(client, pull, read_base_config(client, pull)), store)
        # The scan for the merge's push event may already have run.
        if pull.is_merged and store.load_rejected_corrections() != previously_rejected:
            enqueue_job(
                context.redis,
                ScanJob(job.delivery_id, job.installation_id, job.repository, "push", repository_id=job.repository_id),
            )
    if not pull.is_from_fork:
        config = Config()
        with suppress(ConfigError):
            config = read_base_config(client, pull).root
        delete_orphan_branches(client.repository, pull.repository, config.fixes.branch_prefix, pull)
        with suppress(BranchModifiedError):
            FixPullManager(client.repository, pull.repository, store, config, pull).withdraw_pull(TARGET_CLOSED_REASON)
    return "finalized the pull request"


def _record_fix_outcomes(client: PullRequestClient, fix_pull: PullRequest, store: RepositoryStore) -> None:
    load_digests = create_digest_loader(CommitTree(client.repository, fix_pull.head_sha))

    def get_final_outcome(record: FindingRecord) -> Outcome:
        if has_marker(fix_pull.body, WITHDRAWN_MARKER):
            return "withdrawn"
        # A user may have reverted or reworded a correction before merging.
        outcome = load_digests(record).determine_outcome(record) if fix_pull.is_merged else "open"
        if outcome is None:
            return record.outcome
        return "merged" if outcome == "applied" else "declined" if outcome == "open" else outcome

    # Declined records are included, since the pull request may have been reopened and merged.
    old_records = {
        key: record for key, record in store.load_records(fix_pull.number).items() if record.outcome != "withdrawn"
    }
    new_records = {key: replace(record, outcome=get_final_outcome(record)) for key, record in old_records.items()}
    store.save_outcomes(fix_pull.number, old_records, new_records)
    declined_keys = {record.correction_key for record in new_records.values() if record.outcome == "declined"}
    store.reject_corrections(declined_keys, fix_pull.number)
    # A key that stays in a closed pull request is never proposed again, but a fixed mistake may recur.
    merged_keys = {record.correction_key for record in new_records.values() if record.outcome == "merged"}
    merged_keys -= declined_keys
    if merged_keys and (body := remove_correction_keys(fix_pull.body, merged_keys)) != fix_pull.body:
        client.update_pull(body=body)
