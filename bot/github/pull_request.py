"""API requests for one pull request. All use the base repository, because the token has no access to a fork."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from github import UnknownObjectException

from .repository import RepositoryClient, convert_changed_files
from .types import ChangedFile, CheckOutput, NewComment, PostedComment, PullRequest

CHECK_NAME = "tcid"
_VOTE_REACTIONS = ("+1", "-1")


class PullRequestClient:
    """One job's client for a pull request."""

    def __init__(self, repository: RepositoryClient, number: int) -> None:
        self.repository, self.number = repository, number
        self._cached_comments: list[PostedComment] | None = None
        """Valid until the next comment write. Only the job that holds the lease writes comments."""

    def fetch_pull(self) -> PullRequest:
        """Return the current state of the pull request."""
        pull = self.repository.api.get_pull(self.number)
        repository = self.repository.fetch_info(pull.base.repo)
        return PullRequest(
            repository=repository,
            number=self.number,
            author=pull.user.login if pull.user is not None else None,
            title=pull.title,
            body=pull.body or "",
            head_sha=pull.head.sha,
            head_branch=pull.head.ref,
            base_sha=pull.base.sha,
            base_branch=pull.base.ref,
            changed_file_count=pull.changed_files,
            is_open=pull.state == "open",
            is_merged=pull.merged,
            closed_at=pull.closed_at,
            is_draft=pull.draft,
            is_by_bot=pull.user is not None and pull.user.type == "Bot",
            is_own=self.repository.is_own_user(pull.raw_data["user"]),
            is_from_fork=pull.head.repo is None or pull.head.repo.id != repository.id,
        )

    def update_pull(self, **fields: str) -> None:
        """Set `fields`, any of `title`, `body` and `state`, in one request."""
        self.repository.send_write("PATCH", f"pulls/{self.number}", **fields)

    def list_changed_files(self) -> tuple[list[ChangedFile], int]:
        """Return the added and modified files, and the number of files that GitHub listed, including removed ones."""
        files = list(self.repository.api.get_pull(self.number).get_files())
        return convert_changed_files(files), len(files)

    def list_own_comments(self) -> list[PostedComment]:
        """Return this App's review comments."""
        if self._cached_comments is None:
            self._cached_comments = [
                PostedComment(
                    comment["id"],
                    comment["body"],
                    any(map(comment.get("reactions", {}).get, _VOTE_REACTIONS)),
                    comment["path"],
                    comment.get("line"),
                )
                for comment in self._list_own_items(f"pulls/{self.number}/comments")
            ]
        return self._cached_comments

    def list_own_review_bodies(self) -> list[str]:
        """Return the bodies of this App's submitted reviews."""
        reviews = self._list_own_items(f"pulls/{self.number}/reviews")
        return [review["body"] for review in reviews if review["state"] != "PENDING"]

    def list_own_issue_comment_bodies(self) -> list[str]:
        """Return the bodies of this App's issue comments, which are outside any review."""
        return [comment["body"] for comment in self._list_own_items(f"issues/{self.number}/comments")]

    def list_votes(self, comment_id: int) -> list[tuple[str, bool]]:
        """Return the login of each thumbs-up or thumbs-down reaction to `comment_id`, and whether it is a thumbs-up."""
        with suppress(UnknownObjectException):  # The comment was deleted concurrently.
            return [
                (reaction["user"]["login"], reaction["content"] == "+1")
                for reaction in self.repository.list_items(f"pulls/comments/{comment_id}/reactions")
                if reaction["user"] and reaction["content"] in _VOTE_REACTIONS
            ]
        return []

    def post_review(self, head_sha: str, body: str, comments: Sequence[NewComment]) -> None:
        """Post a review of `head_sha` with `body` and `comments`. Raise `WriteRejectedError` if it is invalid."""
        items = [{"path": path, "line": line, "side": "RIGHT", "body": text} for path, line, text in comments]
        self._send_comment_write(
            "POST", f"{self.number}/reviews", commit_id=head_sha, body=body, event="COMMENT", comments=items
        )

    def update_comment(self, comment_id: int, body: str) -> None:
        """Set the `body` of the review comment `comment_id`, unless it has been deleted."""
        with suppress(UnknownObjectException):
            self._send_comment_write("PATCH", f"comments/{comment_id}", body=body)

    def post_reply(self, thread_id: int | None, body: str) -> None:
        """Post `body` as a reply to the review comment `thread_id`, or as an issue comment if that is None."""
        if thread_id is None:
            self.repository.send_write("POST", f"issues/{self.number}/comments", body=body)
        else:
            self._send_comment_write("POST", f"{self.number}/comments/{thread_id}/replies", body=body)

    def complete_check_run(self, head_sha: str, output: CheckOutput) -> None:
        """Create or update this pull request's one neutral check run on `head_sha`."""
        self.repository.complete_check_run(CHECK_NAME, str(self.number), head_sha, output)

    def find_check_run(self, head_sha: str) -> int | None:
        """Return the id of this pull request's check run on `head_sha`, if there is one."""
        return self.repository.find_check_run(CHECK_NAME, str(self.number), head_sha)

    def _list_own_items(self, path: str) -> list[Any]:
        return [item for item in self.repository.list_items(path) if self.repository.is_own_user(item["user"])]

    def _send_comment_write(self, method: str, path: str, **body: object) -> None:
        self._cached_comments = None  # Invalidated first: a write that returns an error may have taken effect.
        self.repository.send_write(method, f"pulls/{path}", **body)
