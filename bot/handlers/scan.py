"""Handle a `ScanJob`: propose the top safe corrections of the default branch, in at most one open pull request."""

from collections.abc import Iterator
from functools import cache

from tcid.config.settings import Config, Feedback
from tcid.core.records import Finding
from tcid.errors import ConfigError
from tcid.scoring.base import Scorer

from ..autofix.branch_scan import require_rate_limit_headroom, scan_tree
from ..autofix.branches import delete_orphan_branches
from ..autofix.corrections import plan_corrections
from ..autofix.pull_requests import BranchModifiedError, FixProposal, FixPullManager, FixRejectedError
from ..errors import RepositoryTooLargeError
from ..github.commit_tree import CommitTree
from ..github.repository import RepositoryClient
from ..jobs.types import ScanJob
from ..review.fix_messages import NO_CORRECTIONS_REASON, format_rejection_check
from ..review.markers import (
    AUTOMATIC_MARKER,
    SCAN_CHECK_ID,
    compute_digest,
    get_correction_key,
    has_marker,
    parse_correction_keys,
)
from ..review.repository_config import RepositoryConfig, read_repository_config
from ..storage.repository_store import RepositoryStore
from ..storage.serialization import ScanState
from .context import JobContext
from .install import MAX_OPT_IN_REPOSITORIES

SCAN_CHECK_NAME = "tcid fixes"
MAX_CORRECTIONS = 10


def handle_scan(context: JobContext, job: ScanJob) -> str:
    """Scan the current tip of the default branch of `job.repository`, and update its fix pull request."""
    client = context.open_repository(job)
    repository = client.fetch_info()
    store = context.open_store(repository)
    store.set_metadata(None)
    if job.is_opted_in:
        store.set_opted_in()
    require_rate_limit_headroom(context.installation)
    if repository.is_archived or not (tip := client.get_branch_tip(repository.default_branch)):
        return "not scanned: the repository is archived or empty"
    try:
        repository_config = read_repository_config(client, tip)
        store.set_metadata((config := repository_config.root).feedback)
        delete_orphan_branches(client, repository, config.fixes.branch_prefix)
        if not _should_scan(context, client, job, config, store):
            return f"not scanned: automatic fixes are not enabled for the trigger `{job.trigger}`"
        if store.is_in_scan_cooldown():
            return "not scanned: the repository exceeded a size limit less than a week ago"
        settings_digest = compute_digest(config.fixes.branch_prefix, config.fixes.commit_prefix, config.fixes.sign_off)
        if job.trigger == "rerun":
            store.unblock_fixes()
        if store.is_in_fix_backoff(settings_digest):
            return "not scanned: GitHub rejected a fix less than a day ago"
        tree = CommitTree(client, tip)
        state = scan_tree(client, tree, repository_config, context.scorer, store)
    except ConfigError:
        store.set_metadata(Feedback(export=False))  # The invalid setting may be an opt-out.
        return "not scanned: the repository's settings or baseline are invalid"
    except RepositoryTooLargeError as error:
        store.start_scan_cooldown()
        return f"not scanned: {error}"
    if state.rejected_count_at_update == len(store.load_rejected_corrections()):
        return "scanned already"
    manager = FixPullManager(client, repository, store, config)
    candidates = _rank_candidates(state, manager, tree, repository_config, context.scorer)
    edits = plan_corrections(candidates, tree, MAX_CORRECTIONS)
    try:
        if edits.made:
            number = manager.publish_proposal(FixProposal(tree, edits, config), store.reserve_writes)
            store.unblock_fixes()
            summary = f"corrections in #{number}: {len(edits.made)}"
        else:
            manager.withdraw_pull(NO_CORRECTIONS_REASON)
            summary = "no corrections"
    except BranchModifiedError:
        summary = "the fix pull request was not updated, because a user has committed to its branch"
    except FixRejectedError as error:
        if not store.was_fix_rejected(settings_digest):
            output = format_rejection_check(error.branch, error.cause)
            client.complete_check_run(SCAN_CHECK_NAME, SCAN_CHECK_ID, tip, output)
        store.block_fixes(settings_digest)
        return f"scanned: the fix was rejected: {error.cause}"
    state.rejected_count_at_update = len(store.load_rejected_corrections())
    store.save_scan_state(state)
    return f"scanned: {summary}"


def clean_up_failed_scan(context: JobContext, job: ScanJob, _cause: str) -> None:
    """Delete any branch that the failed `job` left without a pull request."""
    client = context.open_repository(job)
    repository = client.fetch_info()
    if tip := client.get_branch_tip(repository.default_branch):
        delete_orphan_branches(client, repository, read_repository_config(client, tip).root.fixes.branch_prefix)


def _should_scan(
    context: JobContext, client: RepositoryClient, job: ScanJob, config: Config, store: RepositoryStore
) -> bool:
    fixes = config.fixes
    on_install = fixes.on_push if fixes.on_install is None else fixes.on_install
    if {"install": on_install, "push": fixes.on_push, "change": False, "rerun": None}[job.trigger] is False:
        return False
    if fixes.on_install or fixes.on_push or store.is_opted_in():
        return True
    # Both conditions survive a loss of Redis.
    return context.installation.count_repositories() <= MAX_OPT_IN_REPOSITORIES or any(
        has_marker(pull.body, AUTOMATIC_MARKER) for pull in client.list_own_pulls()
    )


def _rank_candidates(
    state: ScanState, manager: FixPullManager, tree: CommitTree, repository_config: RepositoryConfig, scorer: Scorer
) -> Iterator[Finding]:
    """Yield the findings of the corrections in `state` that are not declined, by descending score.

    Those in the open pull request come first, so that its content is stable during a review.
    """
    declined_keys = manager.load_declined_keys(tree.files)
    proposed_keys = parse_correction_keys(manager.open_pull.body if manager.open_pull else "")
    ranked_corrections = sorted(
        (key not in proposed_keys, -score, path, key)
        for path, scores in state.safe_corrections.items()
        for key, score in scores.items()
        if key not in declined_keys
    )
    baseline = repository_config.resolve_baseline(tree)

    # Checked again from the blob: git attributes can make an archived file differ from it.
    @cache
    def check_file(path: str) -> list[Finding]:
        return repository_config.create_checker(path, scorer, baseline).check(path, tree.read_file(path)).findings

    for *_, path, key in ranked_corrections:
        yield from (finding for finding in check_file(path) if finding.is_safe and get_correction_key(finding) == key)
