"""Record the findings of a pull request, track their outcomes, and show those in their comments."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import PurePosixPath

from tcid.config.tree import ConfigTree
from tcid.core.records import Finding
from tcid.errors import SkippedFile

from ..github.commit_tree import CommitTree
from ..github.pull_request import PullRequestClient
from ..github.types import PostedComment, PullRequest
from ..review.markers import (
    KeySet,
    get_correction_key,
    get_finding_key,
    parse_finding_keys,
    parse_status,
    replace_status,
)
from ..review.messages import STATUS_NOTICES
from ..review.outcomes import JUDGE_RULE_SUFFIX, FileDigests, FindingRecord, Outcome
from ..review.selection import ReviewPlan
from ..storage.repository_store import RepositoryStore

_MAX_VOTES_PER_COMMENT = 20  # Each may cost a request, to check the voter's permission.


def create_digest_loader(
    tree: CommitTree, fallback_paths: Iterable[str] = (), config_tree: ConfigTree | None = None
) -> Callable[[Finding | FindingRecord], FileDigests]:
    """Return a function that loads the digests of a finding's file in `tree`.

    A file that is not in `tree` is looked up by its base name in `fallback_paths`.
    """
    paths_by_name = {PurePosixPath(path).name: path for path in sorted(fallback_paths)}

    @lru_cache(8)
    def load_digests(path: str, comments: bool) -> FileDigests:
        current_path, source = path if tree.find_entry(path) else paths_by_name.get(PurePosixPath(path).name), None
        with suppress(SkippedFile):
            source = tree.read_file(current_path) if current_path else b""
        test_functions = config_tree.resolve_config(path).test_functions if config_tree else ()
        return FileDigests(path, source, comments=comments, test_functions=test_functions)

    return lambda finding: load_digests(finding.path, finding.kind == "comment")


def set_comment_status(client: PullRequestClient, comment: PostedComment, outcome: Outcome) -> None:
    """Set the status header of `comment` to `outcome`, or remove the header if `outcome` has no notice."""
    notice = STATUS_NOTICES.get(outcome)
    if parse_status(comment.body) != (status := outcome if notice else None):
        client.update_comment(comment.id, replace_status(comment.body, status, notice or ""))


def track_outcomes(client: PullRequestClient, pull: PullRequest, plan: ReviewPlan, store: RepositoryStore) -> None:
    """Update the records in `store` and the comments of `pull` to the head commit that `plan` checked."""
    is_trusted = pull.is_merged or not pull.is_from_fork  # Anyone can open a pull request from a fork.
    if is_trusted:
        store.reject_corrections(map(get_correction_key, plan.ignored))
    records = store.load_records(pull.number)
    load_digests = create_digest_loader(plan.head, plan.paths, plan.config_tree)
    published_findings = [positioned.finding for positioned in plan.selected if pull.is_open] + plan.ignored
    feedback = plan.config.feedback
    if not (records or published_findings) or not feedback.record:
        return
    # Any branch can deny consent to export, but only the default branch can grant it.
    store.set_default_metadata(
        feedback if pull.base_branch == pull.repository.default_branch or feedback.export is False else None
    )
    recorded_keys = KeySet(records, plan.paths)
    for finding in published_findings:
        if (key := get_finding_key(finding)) not in recorded_keys:
            records[key] = load_digests(finding).create_record(finding, pull.head_sha, "review")
        elif key in records and records[key].correction_key != get_correction_key(finding):  # A rewritten comment.
            new_record = load_digests(finding).create_record(finding, pull.head_sha, "review")
            records[key] = replace(new_record, outcome=records[key].outcome)
    store.save_records(pull.number, old_records := dict(records))

    comments = {key: comment for comment in client.list_own_comments() for key in parse_finding_keys(comment.body)}
    flagged_keys = {get_finding_key(finding) for finding in plan.report.findings}
    moved_fingerprints = {key.partition(":")[2] for key in flagged_keys - records.keys()}
    is_fully_judged = plan.report.judge is not None and not plan.report.judge.unread
    can_vote = cache(client.repository.has_write_access)
    for key, record in sorted(records.items()):
        comment, outcome = comments.get(key), load_digests(record).determine_outcome(record)
        if outcome is None or (outcome == "code-changed" and plan.is_partial):
            outcome = record.outcome
        has_moved = record.path not in plan.paths and key.partition(":")[2] in moved_fingerprints
        is_flagged = key in flagged_keys or has_moved
        # A judge's finding is not resolved by its absence if the judge may not have read the pair.
        is_flagged |= record.rule.endswith(JUDGE_RULE_SUFFIX) and outcome == "code-changed" and not is_fully_judged
        if comment and parse_status(comment.body) == "ignored":
            outcome = "ignored"
        elif outcome == "open" or (is_flagged and outcome in ("code-changed", "removed")):
            outcome = "open" if pull.is_open else "unanswered"
        records[key] = record = replace(record, outcome=outcome, is_trusted=is_trusted)
        if comment:
            records[key] = _update_vote_counts(client, comment, record, can_vote)
            set_comment_status(client, comment, outcome)
    store.save_outcomes(pull.number, old_records, records)
    store.reject_corrections(
        record.correction_key for record in records.values() if record.thumbs_down > record.thumbs_up
    )


def _update_vote_counts(
    client: PullRequestClient, comment: PostedComment, record: FindingRecord, can_vote: Callable[[str], bool]
) -> FindingRecord:
    votes = client.list_votes(comment.id)[:_MAX_VOTES_PER_COMMENT] if comment.has_votes else []
    valid_votes = [is_up for login, is_up in votes if can_vote(login)]
    return replace(record, thumbs_up=valid_votes.count(True), thumbs_down=valid_votes.count(False))
