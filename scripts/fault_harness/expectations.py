"""Compare what the fake GitHub received with what each scenario expects. Nothing here changes any state."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tcid_bot.github.pull_request import CHECK_NAME
from tests.support.bot_driver import parse_suggestion
from tests.support.fake_github.openapi import Json
from tests.support.fake_github.state import APP_USER, FakeGitHub, Pull


@dataclass
class Expectation:
    """The final state of one pull request and, if it is the only one there, of its repository."""

    scenario: str
    pull: Pull
    check_title: str = "1 finding"
    comment_count: int = 1
    """Also the number of reviews: each has one comment."""
    suggested_text: str = ""
    reply_count: int = 0
    fix_states: list[str] = field(default_factory=list)
    """`open`, `merged`, `declined` or `withdrawn`, for each fix pull request of the repository, oldest first."""
    notice_count: int = 0
    """Check runs that report a blocked fix branch."""
    is_complete: bool = False
    """Whether every step of the scenario has run."""


class Mismatch(NamedTuple):
    """A result that is missing or wrong (`lost`), or surplus (`doubled`)."""

    kind: Literal["lost", "doubled"]
    pull_number: int
    message: str


def list_fix_pulls(github: FakeGitHub, pull: Pull) -> list[Pull]:
    """Return the fix pull requests in the repository of `pull`."""
    return [fix for fix in github.list_app_pulls() if fix.repository is pull.repository]


def list_check_runs(github: FakeGitHub, pull: Pull) -> list[Json]:
    """Return the check runs that carry the number of `pull`, on any commit. Numbers are unique across repositories."""
    external_id = str(pull.number)
    return [run for run in github.check_runs if run["external_id"] == external_id]


def get_check_title(github: FakeGitHub, pull: Pull) -> str | None:
    """Return the title of the completed check run on the head of `pull`."""
    runs = (run for run in list_check_runs(github, pull) if run["head_sha"] == pull.head_sha)
    return next((run["output"]["title"] for run in runs if run["status"] == "completed"), None)


def count_replies(pull: Pull) -> int:
    """Return how many answers to commands `pull` has, in its conversation and its review threads."""
    thread_replies = [comment for comment in pull.comments if "in_reply_to_id" in comment]
    return sum(comment["user"] == APP_USER for comment in pull.issue_comments + thread_replies)


def find_mismatches(github: FakeGitHub, expected: Expectation) -> Iterator[Mismatch]:
    """Yield each difference from `expected`. Nothing counts as lost in a repository that removed the App."""
    pull, repository = expected.pull, expected.pull.repository
    is_installed = repository.name in github.installed
    comments = [comment for comment in pull.comments if "in_reply_to_id" not in comment]
    fixes, runs = list_fix_pulls(github, pull), list_check_runs(github, pull)
    notices = [run for run in github.check_runs if run["repository_id"] == repository.id and run["name"] != CHECK_NAME]
    fix_branches = [branch for branch in repository.list_branches() if "fixes-" in branch]
    counts = {
        "reviews": (len(pull.reviews), expected.comment_count),
        "review comments": (len(comments), expected.comment_count),
        "replies": (count_replies(pull), expected.reply_count),
        "check runs on one commit": (max(Counter(run["head_sha"] for run in runs).values(), default=0), 1),
        "check runs in other repositories": (sum(run["repository_id"] != repository.id for run in runs), 0),
        "blocked-branch notices": (len(notices), expected.notice_count),
        "fix pull requests": (len(fixes), len(expected.fix_states)),
        "fix branches": (len(fix_branches), expected.fix_states.count("open")),
    }
    values = {
        "scenario completed": (expected.is_complete, True),
        "check title": (get_check_title(github, pull), expected.check_title),
        "failed reviews": (sum("could not" in run["output"]["title"] for run in runs), 0),
        "fix states": (list(map(_get_fix_state, fixes)), expected.fix_states),
    }
    if expected.suggested_text and comments:
        values["suggestion is current"] = expected.suggested_text in (parse_suggestion(comments[0]) or ""), True
    for name, (actual, expected_value) in (counts | values).items():
        is_surplus = name in counts and actual > expected_value
        if is_surplus or (actual != expected_value and is_installed):
            message = f"#{pull.number} ({expected.scenario}): {name}: expected {expected_value}, got {actual}"
            yield Mismatch("doubled" if is_surplus else "lost", pull.number, message)


def _get_fix_state(fix: Pull) -> str:
    if fix.state == "open" or fix.merged:
        return "merged" if fix.merged else "open"
    return "withdrawn" if fix.body.startswith("Withdrawn.") else "declined"
