"""Pull requests and their reviews."""

import re

from flask import g, request

from ..openapi import Json
from ..repository import Change, Repository
from ..state import APP_USER, FakeGitHub, Pull
from .handling import MAX_BODY_CHARACTERS, ApiError, paginate, read_body_field, register_handler


def get_patch(github: FakeGitHub, pull: Pull, merge_base: str, change: Change) -> str:
    hunks = pull.repository.get_hunks(merge_base, pull.head_sha, change)
    return hunks if hunks.count("\n") < github.max_patch_lines else ""


@register_handler("pulls/get", "pull_requests")
def get_pull(github: FakeGitHub, pull: Pull) -> Json:
    return github.describe_pull(pull)


@register_handler("pulls/list-files", "pull_requests")
def list_files(github: FakeGitHub, pull: Pull) -> list[Json]:
    merge_base, changes = pull.compute_diff()
    files = []
    for change in paginate(github, changes[: github.max_files]):
        file = pull.repository.describe_change(pull.head_sha, change)
        if hunks := get_patch(github, pull, merge_base, change):
            file["patch"] = hunks
        files.append(file)
    return files


@register_handler("pulls/list-reviews", "pull_requests")
def list_reviews(github: FakeGitHub, pull: Pull) -> list[Json]:
    return paginate(github, pull.reviews)


def is_in_diff(github: FakeGitHub, pull: Pull, comment: Json) -> bool:
    """Return whether all lines of `comment` lie within one hunk of `pull`."""
    merge_base, changes = pull.compute_diff()
    hunks = "".join(get_patch(github, pull, merge_base, change) for change in changes if change.path == comment["path"])
    sign = "-" if comment.get("side") == "LEFT" else r"\+"
    last = comment.get("line", 0)
    first = comment.get("start_line", last)
    return any(
        int(start) <= first <= last < int(start) + int(length or 1)
        for start, length in re.findall(rf"^@@ [^@]*?{sign}(\d+)(?:,(\d+))?", hunks, re.MULTILINE)
    )


@register_handler("pulls/create-review", "pull_requests")
def create_review(github: FakeGitHub, pull: Pull) -> Json:
    request_body = request.get_json()
    comments = request_body.get("comments", [])
    commit = request_body.get("commit_id", pull.head_sha)
    if pull.repository.resolve(commit) is None:
        raise ApiError(422, "Unprocessable Entity", "The commitOID is not part of the pull request")
    if request_body.get("event") == "COMMENT" and not request_body.get("body"):
        raise ApiError(422, "Unprocessable Entity", "Body can't be blank")
    if any(len(post.get("body", "")) > MAX_BODY_CHARACTERS for post in [request_body, *comments]):
        raise ApiError(422, "Unprocessable Entity", "Body is too long")
    if not all(is_in_diff(github, pull, comment) for comment in comments):
        raise ApiError(422, "Unprocessable Entity", "Line could not be resolved")
    common_fields = {"user": g.user, "commit_id": commit}
    state = "COMMENTED" if "event" in request_body else "PENDING"
    review = {"id": next(github.ids), "body": request_body.get("body", ""), "state": state, **common_fields}
    pull.reviews.append(review)
    for comment in comments:
        pull.comments.append(
            {"id": next(github.ids), "pull_request_review_id": review["id"], **common_fields, **comment}
        )
    return review


def select_pulls(github: FakeGitHub, repository: Repository) -> list[Pull]:
    state = request.args.get("state", "open")
    pulls = reversed(list(github.pulls.values()))
    return [pull for pull in pulls if pull.repository is repository and state in ("all", pull.state)]


def summarize_pull(pull: Pull) -> Json:
    return {"number": pull.number, "state": pull.state, "body": pull.body, "user": pull.author}


def describe_merge(pull: Pull) -> Json:
    return {"merged_at": "2020-01-01T00:00:00Z" if pull.merged else None}


@register_handler("pulls/list", "pull_requests")
def list_pulls(github: FakeGitHub, repository: Repository) -> list[Json]:
    labels = ((f"{pull.source.name.partition('/')[0]}:{pull.head}", pull) for pull in select_pulls(github, repository))
    pulls = (pull for label, pull in labels if request.args.get("head", label) == label)
    pulls = (pull for pull in pulls if request.args.get("base", pull.base) == pull.base)
    return paginate(github, [summarize_pull(pull) | describe_merge(pull) for pull in pulls])


@register_handler("issues/list-for-repo", "issues")
def list_issues(github: FakeGitHub, repository: Repository) -> list[Json]:
    creator = request.args["creator"] if github.supports_creator_filter else None
    pulls = (pull for pull in select_pulls(github, repository) if pull.author["login"] == creator)
    return paginate(github, [summarize_pull(pull) | {"pull_request": describe_merge(pull)} for pull in pulls])


@register_handler("pulls/create", "pull_requests")
def create_pull(github: FakeGitHub, repository: Repository) -> Json:
    request_body, body = request.get_json(), read_body_field()
    if not all(repository.resolve(f"refs/heads/{request_body[side]}") for side in ("base", "head")):
        raise ApiError(422, "Validation Failed", {"code": "invalid"})
    if any(
        (other_pull.head, other_pull.base) == (request_body["head"], request_body["base"])
        for other_pull in select_pulls(github, repository)
    ):
        raise ApiError(422, "Validation Failed", {"code": "custom", "message": "A pull request already exists"})
    if not repository.list_commits(request_body["base"], request_body["head"]):
        raise ApiError(422, "Validation Failed", {"code": "custom", "message": "No commits between"})
    pull = github.open_pull(repository, request_body["base"], request_body["head"], author=APP_USER)
    pull.title, pull.body = request_body["title"], body
    github.audit_fix_pull_request(pull)
    github.pending_webhooks.append(("pull_request", github.build_pull_event(pull, "opened", sender=APP_USER)))
    return github.describe_pull(pull)


@register_handler("pulls/update", "pull_requests")
def update_pull(github: FakeGitHub, pull: Pull) -> Json:
    request_body = request.get_json()
    pull.title, pull.body = request_body.get("title", pull.title), read_body_field()
    if request_body.get("state") == "closed" and pull.state == "open":
        github.pending_webhooks.append(github.close_pull(pull, sender=APP_USER))
    return github.describe_pull(pull)
