"""Defective variants of the bot, which the harness must reject."""

from pathlib import Path
from unittest.mock import patch

from tcid_bot.autofix import stale_fixes
from tcid_bot.github.pull_request import PullRequestClient
from tcid_bot.github.repository import RepositoryClient
from tcid_bot.jobs import retry_policy

_post_review, _reply = PullRequestClient.post_review, PullRequestClient.post_reply

MUTANTS = {
    "double-comment": (
        PullRequestClient,
        "post_review",
        lambda client, head, body, comments: _post_review(client, head, body, [*comments, *comments]),
    ),
    "double-reply": (PullRequestClient, "post_reply", lambda *arguments: [_reply(*arguments) for _ in range(2)]),
    "no-retry": (retry_policy, "get_retry_delay", lambda *_: None),
    "stale-branch": (RepositoryClient, "delete_branch", lambda *_: None),
    "stale-diff": (stale_fixes, "has_foreign_commits", lambda *_: False),
}
"""By name, the object, the attribute and its defective replacement."""


def apply_mutant(name: str) -> None:
    """Apply the mutant `name` to this process for the rest of its life."""
    patch.object(*MUTANTS[name]).start()  # Unlike `setattr`, it raises if the attribute was renamed.


def build_environment(name: str | None) -> dict[str, str]:
    """Return the environment variables that make each worker process call `apply_mutant(name)`, if any."""
    directory = Path(__file__).parent
    return (
        {"PYTHONPATH": f"{directory / 'startup'}:{directory.parents[1]}", "FAULT_HARNESS_MUTANT": name} if name else {}
    )
