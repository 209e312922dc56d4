"""Open, update and withdraw fix pull requests. Their branches are only fast-forwarded, so no update loses a commit."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from itertools import count
from typing import NamedTuple

from tcid.config.settings import Config
from tcid.editing.editor import EditResult

from ..errors import JobDeferred
from ..feedback.tracking import create_digest_loader
from ..github.commit_tree import CommitTree, compute_blob_sha
from ..github.errors import WriteRejectedError, describe_error
from ..github.pull_request import PullRequestClient
from ..github.repository import RepositoryClient
from ..github.types import PullRequest, RepositoryInfo
from ..review import fix_messages
from ..review.markers import KeySet, get_correction_key, get_finding_key, parse_correction_keys
from ..storage.repository_store import RepositoryStore
from .branches import delete_own_branch, get_branch_stem, get_target_number

_RETRY_DELAY_SECONDS = 5
_CLOSE_TOLERANCE = timedelta(seconds=5)  # Deleting a branch closes its pull requests in no documented order.
_NON_BLOB_WRITE_COUNT = 5  # A tree, up to two commits, the branch and the pull request.


class BranchModifiedError(Exception):
    """A user has committed to the branch of a fix pull request, so the bot no longer writes to it."""


class FixRejectedError(Exception):
    """GitHub permanently rejected the commit, the branch or the pull request of a fix, typically for a ruleset."""

    def __init__(self, branch: str, error: WriteRejectedError) -> None:
        self.branch, self.cause = branch, describe_error(error)


class FixProposal(NamedTuple):
    """The `edits` to propose for a branch whose tip is `tree`."""

    tree: CommitTree
    edits: EditResult
    config: Config


class FixPullManager:
    """Manages the fix pull requests for the branch of `target`, or for the default branch if that is None."""

    def __init__(
        self,
        client: RepositoryClient,
        repository: RepositoryInfo,
        store: RepositoryStore,
        config: Config,
        target: PullRequest | None = None,
    ) -> None:
        self._client, self._repository, self._store, self._target = client, repository, store, target
        self._target_number = target.number if target else None
        self._base_branch = target.head_branch if target else repository.default_branch
        self._branch_stem = get_branch_stem(config.fixes.branch_prefix, target)
        self._own_pulls = {pull.number: pull for pull in client.list_own_pulls()}
        self.open_pull = self._find_open_pull()
        self._branch = self.open_pull.head_branch if self.open_pull else self._find_unused_branch()

    def load_declined_keys(self, paths: Iterable[str]) -> KeySet:
        """Return the keys of the corrections not to propose again, given the `paths` that currently exist.

        A correction is not declined if the pull request that declined it has been reopened.
        """
        closed_keys = {
            number: parse_correction_keys(pull.body) for number, pull in self._own_pulls.items() if not pull.is_open
        }
        rejected = self._store.load_rejected_corrections()
        for number, keys in list(closed_keys.items()):
            if self._own_pulls[number].is_merged or keys <= rejected.keys():
                continue
            if was_closed_with_target(self._client, PullRequestClient(self._client, number).fetch_pull()):
                del closed_keys[number]
            else:  # Reviews read only the store, which may have been lost.
                self._store.reject_corrections(keys, number)
        open_number = self.open_pull.number if self.open_pull else None
        stored_keys = {key for key, number in self._store.load_rejected_corrections().items() if number != open_number}
        return KeySet(stored_keys.union(*closed_keys.values()), paths)

    def publish_proposal(self, proposal: FixProposal, reserve_writes: Callable[[int], None] = lambda _: None) -> int:
        """Ensure that one pull request is open with exactly the edits of `proposal`, and return its number.

        `reserve_writes` is called with the number of write requests before a push.
        Raise `BranchModifiedError` or `FixRejectedError`.
        """
        title = fix_messages.format_title(proposal.edits, proposal.config.fixes)
        body = fix_messages.format_body(self._repository, proposal.tree.commit, proposal.edits, self._target_number)
        tip = self._client.get_branch_tip(self._branch)
        if bool(tip) != bool(self.open_pull):
            raise JobDeferred("the fix branch was created or deleted during this job", _RETRY_DELAY_SECONDS)
        if (parents := self._select_parents(tip, proposal)) is None:
            return self._replace_pull(proposal, reserve_writes, fix_messages.INCOMPATIBLE_COMMITS_REASON)
        pull_client = PullRequestClient(self._client, self.open_pull.number) if self.open_pull else None
        is_current = pull_client is not None and _has_same_changes(pull_client, proposal.edits)
        if not is_current:
            reserve_writes(len(proposal.edits.changes) + _NON_BLOB_WRITE_COUNT)
            try:
                self._push_commit(tip, parents, proposal, title)
            except WriteRejectedError as error:
                if self._client.get_branch_tip(self._branch) != tip:
                    raise BranchModifiedError from None
                if self.open_pull:
                    return self._replace_pull(proposal, reserve_writes, fix_messages.UPDATE_REJECTED_REASON)
                raise FixRejectedError(self._branch, error) from error
        if not pull_client:
            number = self._create_pull(proposal, title, body)
        elif not (pull := pull_client.fetch_pull()).is_open:  # Its body now records the declined corrections.
            return pull.number
        else:
            number = pull.number
            if not is_current or parse_correction_keys(pull.body) != set(map(get_correction_key, proposal.edits.made)):
                pull_client.update_pull(title=fix_messages.update_title_count(pull.title, proposal.edits), body=body)
        if proposal.config.feedback.record:
            self._save_records(number, proposal)
        return number

    def withdraw_pull(self, reason: str) -> None:
        """Close the open pull request for `reason` and delete its branch, or raise `BranchModifiedError`."""
        if not self.open_pull:
            return
        if (tip := self._client.get_branch_tip(self._branch)) and not self._client.is_own_commit(tip):
            raise BranchModifiedError
        withdraw_fix_pull(self._client, self.open_pull, reason)

    def _replace_pull(self, proposal: FixProposal, reserve_writes: Callable[[int], None], reason: str) -> int:
        """Withdraw the open pull request for `reason`, and open another for `proposal`."""
        self.withdraw_pull(reason)
        manager = FixPullManager(self._client, self._repository, self._store, proposal.config, self._target)
        return manager.publish_proposal(proposal, reserve_writes)

    def _create_pull(self, proposal: FixProposal, title: str, body: str) -> int:
        if not self._client.contains_commit(self._base_branch, proposal.tree.commit):
            delete_own_branch(self._client, self._branch)
            raise JobDeferred("the base branch was force-pushed or deleted during this job", _RETRY_DELAY_SECONDS)
        try:
            return self._client.create_pull(self._branch, self._base_branch, title, body)
        except WriteRejectedError as error:
            if self._client.list_pulls_from_branch(self._repository, self._branch):
                raise JobDeferred("a pull request was opened from the fix branch", _RETRY_DELAY_SECONDS) from None
            delete_own_branch(self._client, self._branch)
            raise FixRejectedError(self._branch, error) from error

    def _find_open_pull(self) -> PullRequest | None:
        for number in sorted((pull.number for pull in self._own_pulls.values() if pull.is_open), reverse=True):
            pull = PullRequestClient(self._client, number).fetch_pull()
            self._own_pulls[number] = self._own_pulls[number]._replace(is_open=pull.is_open, body=pull.body)
            # Updating one with another base would merge this branch's code into it. That of a closed target is only
            # withdrawn, and GitHub retargets it when the target's branch is deleted.
            is_base_accepted = pull.base_branch == self._base_branch or (self._target and not self._target.is_open)
            if pull.is_open and is_base_accepted and get_target_number(pull) == self._target_number:
                return pull
        return None

    def _find_unused_branch(self) -> str:
        """Return the first name that has no branch and has never had a pull request.

        This also finds pull requests that the list by author omits: it can lag behind a write that returned an error.
        """
        for serial_number in count(len(self._own_pulls) + 1):
            branch = f"{self._branch_stem}{serial_number}"
            pulls = self._client.list_pulls_from_branch(self._repository, branch)
            self._own_pulls |= {pull.number: pull for pull in pulls if pull.is_own}
            if any(pull.is_own and pull.is_open for pull in pulls):
                self.open_pull = self._find_open_pull()
            if self.open_pull:
                return self.open_pull.head_branch
            if not pulls and not self._client.get_branch_tip(branch):
                break
        return branch

    def _select_parents(self, tip: str | None, proposal: FixProposal) -> list[str] | None:
        """Return the parents of the commit that follows `tip`, or None if the branch's commits cannot be kept."""
        base = proposal.tree.commit
        if tip is None:
            return [base]
        if not self._client.is_own_commit(tip):
            raise BranchModifiedError
        commits = self._client.get_commit_range(base, tip)
        # Commits by others are ones that a force-push has removed from the base.
        if not (commits and commits.are_all_own):
            return None
        settings = proposal.config.fixes
        if not all(fix_messages.is_valid_commit_message(message, settings) for message in commits.messages):
            return None
        return [tip] if commits.merge_base == base else [tip, base]

    def _push_commit(self, tip: str | None, parents: list[str], proposal: FixProposal, message: str) -> None:
        tree, changes = proposal.tree, proposal.edits.changes
        files = {path: (tree.get_file_entry(path).mode, change.after) for path, change in changes.items()}
        commit = self._client.create_commit(tree.commit, files, message, parents, proposal.config.fixes.sign_off)
        (self._client.fast_forward_branch if tip else self._client.create_branch)(self._branch, commit)

    def _save_records(self, pull_number: int, proposal: FixProposal) -> None:
        load_digests = create_digest_loader(proposal.tree)
        old_records = self._store.load_records(pull_number)
        records = {key: replace(record, outcome="withdrawn") for key, record in old_records.items()}
        for finding in proposal.edits.made:
            record = load_digests(finding).create_record(finding, proposal.tree.commit, "fix")
            records[get_finding_key(finding)] = record
        self._store.set_default_metadata()
        self._store.save_records(pull_number, records)


def withdraw_fix_pull(client: RepositoryClient, fix_pull: PullRequest, reason: str) -> None:
    """Close `fix_pull` without declining its corrections, and delete its branch unless a user has committed to it."""
    if not (pull_client := PullRequestClient(client, fix_pull.number)).fetch_pull().is_open:
        raise JobDeferred(f"the fix pull request #{fix_pull.number} was closed during this job, possibly declined", 0)
    pull_client.update_pull(state="closed", body=fix_messages.format_withdrawn_body(reason))
    delete_own_branch(client, fix_pull.head_branch)


def was_closed_with_target(client: RepositoryClient, fix_pull: PullRequest) -> bool:
    """Return whether `fix_pull` was closed because the pull request that requested it ended, which declines nothing."""
    if fix_pull.is_merged or not fix_pull.closed_at or not (target_number := get_target_number(fix_pull)):
        return False
    target = PullRequestClient(client, target_number).fetch_pull()
    if not target.closed_at or target.closed_at > fix_pull.closed_at + _CLOSE_TOLERANCE:
        return False
    is_retargeted = fix_pull.base_branch != target.head_branch
    return target.closed_at < fix_pull.closed_at or is_retargeted or not client.get_branch_tip(fix_pull.base_branch)


def _has_same_changes(client: PullRequestClient, edits: EditResult) -> bool:
    """Return whether the pull request of `client` makes exactly the changes of `edits`."""
    expected_shas = {path: compute_blob_sha(change.after) for path, change in edits.changes.items()}
    return {file.path: file.sha for file in client.list_changed_files()[0]} == expected_shas
