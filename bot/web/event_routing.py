"""Map a webhook event to jobs. The worker decides whether to skip a job, from the state when it runs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from tcid.config.declaration import COMMANDS

from ..jobs.types import (
    CloseJob,
    CommandJob,
    ForcePushJob,
    InstallJob,
    Job,
    RepositoryJob,
    ReviewJob,
    ScanJob,
    UninstallJob,
)
from ..review.markers import SCAN_CHECK_ID

NEW_DIFF_ACTIONS = ("opened", "reopened", "synchronize", "ready_for_review")
_COMMAND = re.compile(r"^ */tcid(?![\w/-])[ \t]*(\w*)", re.IGNORECASE | re.MULTILINE)


def route_event(event: str, delivery_id: str, payload: Any, allowed_accounts: Collection[str] = ()) -> list[Job]:
    """Return the jobs for `event`, if its account is in `allowed_accounts` or that is empty.

    Raise `ValueError` if `payload` lacks a required field.
    """
    try:
        jobs = [
            replace(job, repository_id=int(payload["repository"]["id"])) if isinstance(job, RepositoryJob) else job
            for job in _JobFactory(delivery_id, payload).create_jobs(event)
        ]
        if jobs and allowed_accounts and _get_account(payload).lower() not in allowed_accounts:
            return [job for job in jobs if isinstance(job, UninstallJob)]  # The account may have been allowed before.
        return jobs
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"invalid payload for a {event} event") from error


def parse_command(comment: str) -> str | None:
    """Return the first command that starts a line of `comment`, outside block quotes, code and HTML."""
    tokens = MarkdownIt().disable("inline").parse(comment) if "/tcid" in comment.lower() else []
    text = "\n".join(token.content for token in tokens if token.type == "inline" and token.level == 1)
    if match := _COMMAND.search(text):
        return name if (name := match[1].lower()) in COMMANDS else "help"
    return None


class _JobFactory:
    def __init__(self, delivery_id: str, payload: Any) -> None:
        self._delivery_id, self._payload = delivery_id, payload

    def create_jobs(self, event: str) -> Iterator[Job]:
        payload = self._payload
        match event, payload.get("action"):
            case "pull_request", "closed":
                yield CloseJob(*self._get_repository_fields(), int(payload["pull_request"]["number"]))
            case "pull_request", action:
                if action in NEW_DIFF_ACTIONS or (action == "edited" and "base" in payload.get("changes", {})):
                    pull = payload["pull_request"]
                    yield self._create_review_job(pull["number"], pull["head"]["sha"])
            case "check_run", "rerequested" if payload["check_run"]["external_id"] == SCAN_CHECK_ID:
                yield ScanJob(*self._get_repository_fields(), "rerun")
            # These events list no pull request for a fork, so the check run's `external_id` stores the number.
            case "check_run", "rerequested":
                yield self._create_review_job(payload["check_run"]["external_id"], payload["check_run"]["head_sha"])
            case "check_run", "requested_action" if payload["requested_action"]["identifier"] == "fix":
                yield from self._create_command_jobs(payload["check_run"]["external_id"], "fix")
            case "check_suite", "rerequested":
                suite = payload["check_suite"]
                # The list also contains pull requests from this repository into others, with their numbers there.
                for pull in suite["pull_requests"]:
                    if pull["base"]["repo"]["id"] == payload["repository"]["id"]:
                        yield self._create_review_job(pull["number"], suite["head_sha"])
            case "issue_comment", "created" if "pull_request" in payload["issue"]:
                command = parse_command(payload["comment"]["body"])
                yield from self._create_command_jobs(payload["issue"]["number"], command)
            case "pull_request_review_comment", "created":
                comment = payload["comment"]
                thread_id = int(comment.get("in_reply_to_id") or comment["id"])
                command = parse_command(comment["body"])
                yield from self._create_command_jobs(payload["pull_request"]["number"], command, thread_id)
            case "push", _ if payload["ref"].startswith("refs/heads/"):
                branch = payload["ref"].removeprefix("refs/heads/")
                if payload.get("forced") and not payload.get("deleted"):
                    yield ForcePushJob(*self._get_repository_fields(), branch)
                if branch == payload["repository"]["default_branch"]:
                    yield ScanJob(*self._get_repository_fields(), "push")
            case "repository", "privatized" | "publicized" | "renamed":
                yield ScanJob(*self._get_repository_fields(), "change")
            case "repository", "transferred":  # Only the new owner's installation gets this event.
                yield UninstallJob(*self._get_common_fields(), [int(payload["repository"]["id"])], is_transfer=True)
                yield ScanJob(*self._get_repository_fields(), "change")
            case "repository", "deleted":  # Documented as never sent to Apps; the access audit does not need it.
                yield UninstallJob(*self._get_common_fields(), [int(payload["repository"]["id"])])
            case "installation", "created" | "new_permissions_accepted":
                yield InstallJob(*self._get_common_fields())
            case "installation", "deleted":
                yield UninstallJob(*self._get_common_fields())
            case "installation_repositories", "added":
                names = [_require_string(repository["full_name"]) for repository in payload["repositories_added"]]
                yield InstallJob(*self._get_common_fields(), names, payload["repository_selection"] != "all")
            case "installation_repositories", "removed":
                repository_ids = [int(repository["id"]) for repository in payload["repositories_removed"]]
                yield UninstallJob(*self._get_common_fields(), repository_ids)

    def _get_common_fields(self) -> tuple[str, int]:
        return self._delivery_id, int(self._payload["installation"]["id"])

    def _get_repository_fields(self) -> tuple[str, int, str]:
        return *self._get_common_fields(), _require_string(self._payload["repository"]["full_name"])

    def _create_review_job(self, number: Any, head_sha: Any) -> ReviewJob:
        return ReviewJob(*self._get_repository_fields(), int(number), _require_string(head_sha))

    def _create_command_jobs(
        self, number: Any, command: str | None, thread_id: int | None = None
    ) -> Iterator[CommandJob]:
        if command and (sender := self._payload["sender"])["type"] != "Bot":  # Bots include this App.
            login = _require_string(sender["login"])
            yield CommandJob(*self._get_repository_fields(), int(number), command, login, thread_id)


def _get_account(payload: Any) -> str:
    if repository := payload.get("repository"):
        return _require_string(repository["full_name"]).partition("/")[0]
    return _require_string(payload["installation"]["account"].get("login", ""))  # An enterprise has no login.


def _require_string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, not {type(value).__name__}")
    return value
