"""Comments in a pull request's conversation and review threads, and their reactions."""

from collections import Counter

from ..openapi import Json
from ..repository import Repository
from ..state import APP_USER, FakeGitHub, Pull
from .handling import paginate, read_body_field, register_handler, require_found


@register_handler("pulls/list-review-comments", "pull_requests")
def list_review_comments(github: FakeGitHub, pull: Pull) -> list[Json]:
    totals = {
        number: dict(Counter(reaction["content"] for reaction in reactions))
        for number, reactions in list(github.reactions.items())
    }
    return [comment | {"reactions": totals.get(comment["id"], {})} for comment in paginate(github, pull.comments)]


def find_review_comment(github: FakeGitHub, repository: Repository, number: int) -> Json:
    comments = (
        comment for pull in list(github.pulls.values()) if pull.repository is repository for comment in pull.comments
    )
    return require_found(next((comment for comment in comments if comment["id"] == number), None))


@register_handler("pulls/update-review-comment", "pull_requests")
def update_review_comment(github: FakeGitHub, repository: Repository, comment_id: int) -> Json:
    comment = find_review_comment(github, repository, comment_id)
    comment["body"] = read_body_field()
    return comment


@register_handler("pulls/create-reply-for-review-comment", "pull_requests")
def create_reply(github: FakeGitHub, pull: Pull, comment_id: int) -> Json:
    root_comment = find_review_comment(github, pull.repository, comment_id)
    require_found(None if "in_reply_to_id" in root_comment else root_comment)  # A reply takes no replies.
    github.pending_webhooks.append(github.post_comment(pull, read_body_field(), APP_USER, comment_id))
    return pull.comments[-1]


@register_handler("reactions/list-for-pull-request-review-comment", "pull_requests")
def list_reactions(github: FakeGitHub, repository: Repository, comment_id: int) -> list[Json]:
    return paginate(github, github.reactions[find_review_comment(github, repository, comment_id)["id"]])


@register_handler("issues/list-comments", "pull_requests")
def list_issue_comments(github: FakeGitHub, pull: Pull) -> list[Json]:
    return paginate(github, pull.issue_comments)


@register_handler("issues/create-comment", "pull_requests")
def create_issue_comment(github: FakeGitHub, pull: Pull) -> Json:
    github.pending_webhooks.append(github.post_comment(pull, read_body_field(), APP_USER))
    return pull.issue_comments[-1]
