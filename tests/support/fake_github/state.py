"""The state of the fake GitHub: one App, its installations, and their repositories and pull requests."""

import hmac
import json
import secrets
import threading
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import SequenceMatcher
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import requests
import yaml
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .fix_diffs import find_code_changes
from .openapi import Json
from .repository import Change, Repository
from .webhooks import build_payload, validate_payload

APP_ID = 4242
APP_SLUG = "tcid-preview"
INSTALLATION_ID = 77
APP_USER = {"login": f"{APP_SLUG}[bot]", "type": "Bot"}
WORKFLOW_USER = {"login": "github-actions[bot]", "type": "Bot"}
HUMAN_USER = {"login": "ada", "type": "User"}
NULL_SHA = "0" * 40
VALIDATED_PAYLOAD_COUNT = 20
MANIFEST = yaml.safe_load((Path(__file__).parents[3] / "app.yml").read_bytes())

type Event = tuple[str, Json]


@cache
def get_app_key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Fault(NamedTuple):
    """An error response for one call. With `after_write`, the call takes effect before it fails."""

    status: int
    message: str = "Server Error"
    headers: tuple[tuple[str, str], ...] = ()
    after_write: bool = False
    stall_seconds: float = 0
    """The delay before the call is handled. It may exceed the client's timeout."""
    errors: tuple[str | Json, ...] = ()


# Both forms of "the endpoint has been spammed", as reported in cloudflare/pint#699 and cli/cli#4801.
THROTTLE_FAULTS = (
    Fault(422, "Validation Failed", errors=({"resource": "PullRequestReview", "code": "abuse", "field": "base"},)),
    Fault(422, "Validation Failed", errors=({"code": "custom", "message": "was submitted too quickly"},)),
)


class Token(NamedTuple):
    installation: int
    expires: float
    user: Json = APP_USER
    permissions: dict[str, str] | None = None
    """None means the App's permissions."""


class Delivery(NamedTuple):
    """One webhook delivery attempt. `status` is 0 if the request failed."""

    body: bytes
    headers: dict[str, str]
    status: int
    time: float


@dataclass
class Pull:
    """A pull request. As on GitHub, its SHAs change when it is synchronized, not when its base branch advances."""

    repository: Repository
    number: int
    base: str
    head: str
    source: Repository
    author: Json
    draft: bool
    state: str = "open"
    base_sha: str = ""
    head_sha: str = ""
    reviews: list[Json] = field(default_factory=list)
    comments: list[Json] = field(default_factory=list)
    issue_comments: list[Json] = field(default_factory=list)
    title: str = "A change"
    body: str = ""
    merged: bool = False
    closed_at: str | None = None

    def synchronize(self) -> None:
        """Update the SHAs to the tips of both branches, and fetch a fork's commits into the base repository."""
        ref = f"refs/pull/{self.number}/head"
        if self.source is self.repository:
            self.repository.git("update-ref", ref, self.head)
        else:
            self.repository.git("fetch", "--quiet", str(self.source.directory), f"+{self.head}:{ref}")
        old_head, new_head = self.head_sha, self.source.resolve(self.head)
        for comment in self.comments:
            if "line" in comment and old_head != new_head:
                self._move_comment(comment, old_head, new_head)
        self.base_sha, self.head_sha = self.repository.resolve(self.base), new_head

    def _move_comment(self, comment: Json, old_head: str, new_head: str) -> None:
        """Track the commented line across a push. The comment is outdated, with no `line`, once that line changes."""
        path, index = comment["path"], comment["line"] - 1
        old_lines, new_lines = (
            self.repository.read(sha, path).split(b"\n") if self.repository.resolve(f"{sha}:{path}") else []
            for sha in (old_head, new_head)
        )
        for old_start, new_start, size in SequenceMatcher(None, old_lines, new_lines).get_matching_blocks():
            if old_start <= index < old_start + size:
                comment["line"] += new_start - old_start
                return
        del comment["line"]

    def compute_diff(self) -> tuple[str, list[Change]]:
        """Return the merge base, and the changes between it and the head."""
        merge_base = self.repository.find_merge_base(self.base_sha, self.head_sha)
        return merge_base, self.repository.list_changes(merge_base, self.head_sha)


class FakeGitHub:
    """The state behind the API. Tests set it up, and assert on the bot's changes to it."""

    def __init__(self, directory: Path) -> None:
        directory.mkdir(exist_ok=True)
        self.directory = directory
        self.url = ""
        self.webhook_url = ""
        self.webhook_secret = secrets.token_hex()
        self.permissions: dict[str, str] = dict(MANIFEST["default_permissions"])
        self.suspended: set[int] = set()
        """The ids of suspended installations. An installation without repositories counts as deleted."""
        self.ids = count(1)
        self.tokens: dict[str, Token] = {}
        self.deliveries: list[Delivery] = []
        self.installed: dict[str, Repository] = {}
        self.repositories: dict[int, Repository] = {}
        self.redirects: dict[str, Repository] = {}
        """By former name, the repositories that were renamed or transferred."""
        self.lock = threading.RLock()
        """Held by each API write. A caller that changes state while the bot runs holds it too."""
        self.pulls: dict[tuple[str, int], Pull] = {}
        self.check_runs: list[Json] = []
        self.writers = {HUMAN_USER["login"]}
        """The logins with write access to every repository."""
        self.reactions: dict[int, list[Json]] = defaultdict(list)
        self.downloads: dict[str, bytes] = {}
        self.pending_webhooks: list[tuple[str, Json]] = []
        """The undelivered events that the App's own writes have caused."""

        # GitHub's limits, which a test lowers in order to reach them with a small repository.
        self.max_page_size = 100
        self.max_files = 3000
        self.max_compared_files = 300
        self.max_tree_entries = 100_000
        self.max_patch_lines = 20_000
        self.rate_limit_remaining = 5000
        """The value of `X-RateLimit-Remaining`. Calls still succeed at 0; use a `Fault` to reject them."""
        self.supports_creator_filter = True

        self.faults: dict[str, list[Fault]] = defaultdict(list)
        """By operation id, the errors that its next calls get."""
        self.sample_fault: Callable[[str], Fault | None] = lambda operation: None
        """Called with the operation id of each call that has no entry in `faults`."""
        self.is_validating = True
        """If false, no API call is validated, and only the first payloads of each webhook are."""
        self._payload_counts: Counter[tuple[str, str | None]] = Counter()
        self.before_call_hooks: dict[str, Callable[[], object]] = {}
        """By operation id, a callback that runs once, before the next call is handled."""
        self.calls: list[str] = []
        self.violations: list[str] = []
        """Violations of GitHub's schemas, and fix pull requests that change code."""

    def create_repository(
        self, name: str, *, installed: bool = True, installation: int = INSTALLATION_ID
    ) -> Repository:
        repository_id = next(self.ids)
        repository = Repository(name, self.directory / f"{repository_id}.git", repository_id)
        self.repositories[repository_id] = repository
        self.redirects.pop(name, None)  # Reusing a name ends its redirect.
        repository.installation = installation
        if installed:
            self.installed[name] = repository
        return repository

    def open_pull(
        self,
        repository: Repository,
        base: str,
        head: str,
        *,
        fork: Repository | None = None,
        author: Json = HUMAN_USER,
        draft: bool = False,
    ) -> Pull:
        pull = Pull(repository, len(self.pulls) + 1, base, head, fork or repository, author, draft)
        pull.synchronize()
        self.pulls[repository.name, pull.number] = pull
        return pull

    def describe_repository(self, repository: Repository) -> Json:
        return {
            "id": repository.id,
            "name": repository.name.partition("/")[2],
            "full_name": repository.name,
            "private": repository.private,
            "default_branch": repository.default_branch,
            "url": f"{self.url}/repos/{repository.name}",
            "html_url": f"https://github.example/{repository.name}",
            "archived": repository.archived,
        }

    def describe_pull(self, pull: Pull) -> Json:
        def describe_branch(repository: Repository, ref: str, sha: str) -> Json:
            return {"ref": ref, "sha": sha, "repo": self.describe_repository(repository)}

        return {
            "url": f"{self.url}/repos/{pull.repository.name}/pulls/{pull.number}",
            "number": pull.number,
            "state": pull.state,
            "draft": pull.draft,
            "title": pull.title,
            "body": pull.body,
            "merged": pull.merged,
            "closed_at": pull.closed_at,
            "user": pull.author,
            "changed_files": len(pull.compute_diff()[1]),
            "base": describe_branch(pull.repository, pull.base, pull.base_sha),
            "head": describe_branch(pull.source, pull.head, pull.head_sha)
            | ({"repo": None} if pull.source.deleted else {}),
        }

    def build_pull_event(self, pull: Pull, action: str, **fields: object) -> Json:
        """Return an event payload with the current state of `pull`, and the extra `fields`."""
        if not fields.keys() & {"check_run", "check_suite", "issue"}:
            fields["pull_request"] = self.describe_pull(pull)
        return self.build_repository_event(pull.repository, action=action, **fields)

    def build_repository_event(self, repository: Repository, **fields: object) -> Json:
        return self.build_installation_event(
            repository.installation, repository=self.describe_repository(repository), **fields
        )

    def build_installation_event(self, number: int = INSTALLATION_ID, **fields: object) -> Json:
        return {"installation": {"id": number, "account": {"login": "acme"}}, "sender": HUMAN_USER, **fields}

    def build_push_event(self, repository: Repository, branch: str, sender: Json = HUMAN_USER) -> tuple[str, Json]:
        """Return the event for the last push to `branch`."""
        before, after = repository.previous_tips.pop(branch, None), repository.resolve(branch)
        is_forced = bool(before and after and repository.list_commits(after, before))
        fields = {"before": before or NULL_SHA, "after": after or NULL_SHA, "forced": is_forced, "deleted": not after}
        return "push", self.build_repository_event(repository, ref=f"refs/heads/{branch}", sender=sender, **fields)

    def move_repository(self, repository: Repository, new_name: str, installation: int | None = None) -> Event:
        """Rename or transfer `repository`, and return the event.

        A transfer names the new owner's `installation`, or 0 if it has none; GitHub then delivers no event.
        """
        old_owner, _, old_name = repository.name.partition("/")
        self.redirects[repository.name] = repository
        self.redirects.pop(new_name, None)
        del self.installed[repository.name]
        repository.name = new_name
        self.pulls = {(pull.repository.name, pull.number): pull for pull in self.pulls.values()}
        if installation != 0:
            self.installed[new_name] = repository
        if installation is None:
            action, changes = "renamed", {"repository": {"name": {"from": old_name}}}
        else:
            repository.installation, repository.is_transferred = installation, True
            action, changes = "transferred", {"owner": {"from": {"user": {"login": old_owner}}}}
        return "repository", self.build_repository_event(repository, action=action, changes=changes)

    def delete_branch(self, repository: Repository, branch: str, sender: Json = HUMAN_USER) -> list[Event]:
        """Delete `branch`, and return the events.

        Pull requests based on the head of a merged one are retargeted to its base. Any other that uses it is closed.
        """
        repository.previous_tips[branch] = repository.resolve(branch)
        repository.git("update-ref", "-d", f"refs/heads/{branch}")
        events = [self.build_push_event(repository, branch, sender)]
        pulls = [pull for pull in self.pulls.values() if pull.repository is repository]
        merged = next(
            (pull for pull in pulls if pull.merged and (pull.source, pull.head) == (repository, branch)), None
        )
        for pull in (pull for pull in pulls if pull.state == "open"):
            if pull.base == branch and merged:
                events.append(self.retarget_pull(pull, merged.base))
            elif pull.base == branch or (pull.source, pull.head) == (repository, branch):
                events.append(self.close_pull(pull, sender=sender))
        return events

    def retarget_pull(self, pull: Pull, base: str) -> Event:
        """Change the base branch of `pull`, and return the event."""
        changes = {"base": {"ref": {"from": pull.base}, "sha": {"from": pull.base_sha}}}
        pull.base = base
        pull.synchronize()
        return "pull_request", self.build_pull_event(pull, "edited", changes=changes)

    def rerequest_check_suite(self, pull: Pull, *other_pulls: Pull) -> Event:
        """Return the event of "Re-run all checks". It also lists `other_pulls`, which have the same head."""
        descriptions = [self.describe_pull(listed_pull) for listed_pull in (pull, *other_pulls)]
        suite = {"head_sha": pull.head_sha, "pull_requests": descriptions}
        return "check_suite", self.build_pull_event(pull, "rerequested", check_suite=suite)

    def audit_fix_pull_request(self, pull: Pull) -> None:
        """Record a violation if merging the bot's commits in `pull` would change anything but descriptions."""
        repository = pull.repository
        if repository.describe_commit(pull.head_sha)["committer"]["name"] != "GitHub":
            return  # A person has committed to the branch.
        if paths := find_code_changes(repository, repository.resolve(pull.base), pull.head_sha):
            self.violations.append(f"fix pull request #{pull.number} changes more than descriptions in {paths}")

    def audit_open_fix_pull_requests(self) -> None:
        """Audit every open fix pull request. Call it once the bot has handled all events."""
        for pull in self.list_app_pulls():
            if pull.state == "open":
                self.audit_fix_pull_request(pull)

    def post_comment(
        self, pull: Pull, body: str, user: Json = HUMAN_USER, thread: int | None = None
    ) -> tuple[str, Json]:
        """Add an issue comment to `pull`, or a reply to the review comment `thread`, and return the event."""
        comment = {"id": next(self.ids), "body": body, "user": user}
        if thread is None:
            pull.issue_comments.append(comment)
            issue = {"number": pull.number, "pull_request": {}}
            return "issue_comment", self.build_pull_event(pull, "created", issue=issue, comment=comment, sender=user)
        pull.comments.append(comment := comment | {"in_reply_to_id": thread})
        return "pull_request_review_comment", self.build_pull_event(pull, "created", comment=comment, sender=user)

    def close_pull(
        self, pull: Pull, *, merge: bool = False, squash: bool = False, sender: Json = HUMAN_USER
    ) -> tuple[str, Json]:
        """Close or merge `pull`, and return the event. Branch deletion events go to `pending_webhooks`."""
        if merge:
            pull.repository.merge(pull.base, pull.head_sha, squash=squash)
        pull.state, pull.merged, pull.closed_at = "closed", merge, f"{datetime.now(UTC):%FT%TZ}"
        if merge and pull.repository.deletes_merged_branches:
            self.pending_webhooks += self.delete_branch(pull.source, pull.head)
        return "pull_request", self.build_pull_event(pull, "closed", sender=sender)

    def list_app_pulls(self) -> list[Pull]:
        return [pull for pull in list(self.pulls.values()) if pull.author == APP_USER]

    def deliver_webhook(self, event: str, payload: Json, attempt_count: int = 1) -> int:
        """Send a signed event, completed and validated against its schema, and return the response status."""
        payload = build_payload(event, payload)
        self._payload_counts[webhook := (event, payload.get("action"))] += 1
        if self.is_validating or self._payload_counts[webhook] <= VALIDATED_PAYLOAD_COUNT:
            self.violations += validate_payload(event, payload)
        body = json.dumps(payload).encode()
        headers = self.build_headers(event, body)  # A repeated attempt keeps its delivery id.
        return [self.post_webhook(body, headers) for _ in range(attempt_count)][-1]

    def build_headers(self, event: str, body: bytes) -> dict[str, str]:
        return {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-Hub-Signature-256": "sha256=" + hmac.digest(self.webhook_secret.encode(), body, "sha256").hex(),
        }

    def post_webhook(self, body: bytes, headers: dict[str, str]) -> int:
        with requests.Session() as session:
            session.trust_env = False  # No proxy: the webhook is on loopback.
            try:
                status = session.post(self.webhook_url, body, headers=headers, timeout=30).status_code
            except requests.RequestException:
                status = 0
        self.deliveries.append(Delivery(body, headers, status, time.time()))
        return status

    def create_token(self, user: Json = WORKFLOW_USER, **permissions: str) -> str:
        """Return a workflow token, or a personal access token if `user` is not a bot, with `permissions`."""
        token = f"{'ghs' if user['type'] == 'Bot' else 'ghp'}_{secrets.token_urlsafe()}"
        self.tokens[token] = Token(INSTALLATION_ID, time.time() + 3600, user, {"metadata": "read"} | permissions)
        return token

    def build_credentials(self) -> dict[str, str]:
        """Return the environment variables with which a bot authenticates as this App."""
        key_file = self.directory / "app.pem"
        key_file.write_bytes(
            get_app_key().private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
        )
        return {
            "TCID_APP_ID": str(APP_ID),
            "TCID_PRIVATE_KEY_FILE": str(key_file),
            "TCID_WEBHOOK_SECRET": self.webhook_secret,
            "TCID_GITHUB_API_URL": self.url,
        }
