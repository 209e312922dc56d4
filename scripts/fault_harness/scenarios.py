"""What people do to a pull request and its repository, and the result that they expect.

A scenario is a generator. It yields a condition whenever its next step must wait for the bot.
"""

from collections.abc import Callable, Iterator
from random import Random

from tcid.rules.registry import RULES
from tests.support.bot_driver import AFTER_RENAME, BEFORE_RENAME, PARCEL, RIGHT, WRONG, build_class, build_method
from tests.support.fake_github.repository import Files, Repository
from tests.support.fake_github.state import FakeGitHub, Pull

from .expectations import Expectation, count_replies, get_check_title, list_fix_pulls

type Steps = Iterator[Callable[[], object]]

_RULE_LINES = "".join(f"{rule} = false\n" for rule in RULES if rule != "unknown-param")
SETTINGS = {".tcid.toml": f"[rules]\n{_RULE_LINES}".encode()}
"""Only an exact rule is enabled, so that no result depends on the model."""
_SECRET = {"secret.env": b"TOKEN=1\n"}


class Scenario:
    """One pull request. Each `run_*` method is a scenario, and queues its events in `github.pending_webhooks`."""

    expected: Expectation

    def __init__(self, github: FakeGitHub, name: str, random: Random, shared_repository: Repository) -> None:
        self._github, self._name, self._random, self._shared_repository = github, name, random, shared_repository
        self._branch = f"topic{next(github.ids)}"

    def start(self) -> Steps:
        """Return the steps. The first one opens the pull request and sets `expected`."""
        yield from getattr(self, f"run_{self._name.replace('-', '_')}")() or ()
        self.expected.is_complete = True

    def run_review(self) -> None:
        is_wrong = self._random.random() < 0.7
        self._open_pull(self._shared_repository, {PARCEL: WRONG if is_wrong else RIGHT})
        if not is_wrong:
            self.expected.check_title, self.expected.comment_count = "No findings", 0

    def run_deleted_fork(self) -> None:
        fork = self._create_fork(self._shared_repository)
        self._open_pull(self._shared_repository, {PARCEL: WRONG}, fork)
        fork.deleted = True

    def run_check_command(self) -> None:
        self._open_pull(self._shared_repository, {PARCEL: WRONG}, draft=True)
        self._post_command("/tcid check")

    def run_ignore_command(self) -> Steps:
        pull = self._open_pull(self._shared_repository, {PARCEL: WRONG})
        yield self._is_reviewed
        self._post_command("/tcid ignore", pull.comments[0]["id"])
        self.expected.check_title = "No findings, 1 ignored"

    def run_changed_suggestion(self) -> Steps:
        self._open_pull(self._shared_repository, {PARCEL: WRONG})
        yield self._is_reviewed
        self._push_to_pull({PARCEL: build_class(build_method(parameter="kilos"))})
        self.expected.suggested_text = "@param kilos"

    def run_rerun_all(self) -> Steps:
        pull = self._open_pull(self._shared_repository, {PARCEL: WRONG})
        yield self._is_reviewed
        upstream = self._create_fork(pull.repository)
        foreign_pull = Pull(upstream, 1_000_000, "main", pull.head, pull.repository, pull.author, draft=False)
        foreign_pull.synchronize()
        self._github.pending_webhooks.append(self._github.rerequest_check_suite(pull, foreign_pull))

    def run_fix_merged(self) -> Steps:
        yield from self._request_fix()
        self._github.pending_webhooks.append(self._github.close_pull(self._list_fixes()[0], merge=True))
        self._push_to_pull({})
        self.expected.check_title, self.expected.fix_states = "No findings", ["merged"]

    def run_fix_declined(self) -> Steps:
        yield from self._request_fix()
        self._github.pending_webhooks.append(self._github.close_pull(self._list_fixes()[0]))
        self._post_command("/tcid fix")
        self.expected.fix_states = ["declined"]

    def run_fix_force_push(self) -> Steps:
        yield from self._request_fix(_SECRET)
        self._push_to_pull({PARCEL: AFTER_RENAME}, parent="main")
        self.expected.fix_states = ["withdrawn"]

    def run_fix_retargeted(self) -> Steps:
        yield from self._request_fix()
        pull = self.expected.pull
        pull.repository.deletes_merged_branches = True
        self._github.pending_webhooks.append(
            self._github.close_pull(pull, merge=True, squash=self._random.random() < 0.5)
        )
        self._github.pending_webhooks.append(self._github.build_push_event(pull.repository, "main"))
        self.expected.fix_states = ["withdrawn", "open"]  # The scan offers it again, so nothing was declined.

    def run_fix_base_deleted(self) -> Steps:
        yield from self._request_fix()
        self._github.pending_webhooks += self._github.delete_branch(self.expected.pull.repository, self._branch)
        self.expected.fix_states = ["withdrawn"]

    def run_default_branch_pushes(self) -> Steps:
        repository = self._start_scan()
        yield self._list_fixes
        self._push(repository, "main", {"Other.java": WRONG})
        yield lambda: len(self._list_fixes()[0].compute_diff()[1]) == 2
        self._github.pending_webhooks.append(self._github.close_pull(self._list_fixes()[0], merge=True))
        self._github.pending_webhooks.append(self._github.build_push_event(repository, "main"))
        self.expected.fix_states = ["merged"]

    def run_default_branch_force_push(self) -> Steps:
        repository = self._start_scan(_SECRET)
        yield self._list_fixes
        self._push(repository, "main", {"Scale.java": WRONG}, parent="main^")
        self.expected.fix_states = ["withdrawn", "open"]

    def run_ruleset(self) -> Steps:
        repository = self._start_scan()
        repository.rulesets["creation"] = "tcid-*"
        self.expected.notice_count = 1
        yield lambda: sum(run["repository_id"] == repository.id for run in self._github.check_runs) == 2
        self._push(repository, "main", {"Other.java": WRONG})
        self._push(repository, "main", {".tcid.toml": SETTINGS[".tcid.toml"] + b'[fixes]\nbranch-prefix = "bots/"\n'})
        self.expected.fix_states = ["open"]

    def _create_repository(self, files: Files) -> Repository:
        """Create a repository with its own installation, and so its own budget of unrequested writes."""
        installation = 1000 + next(self._github.ids)
        repository = self._github.create_repository(f"team{installation}/shop", installation=installation)
        repository.commit("main", {**SETTINGS, **files})
        return repository

    def _create_fork(self, repository: Repository) -> Repository:
        fork = self._github.create_repository(f"fork/{self._branch}", installed=False)
        fork.git("fetch", str(repository.directory), "main:main")
        return fork

    def _open_pull(self, repository: Repository, files: Files, fork: Repository | None = None, **options) -> Pull:
        (fork or repository).commit(self._branch, files, parent="main")
        pull = self._github.open_pull(repository, "main", self._branch, fork=fork, **options)
        self.expected = Expectation(self._name, pull)
        self._github.pending_webhooks.append(("pull_request", self._github.build_pull_event(pull, "opened")))
        return pull

    def _push(self, repository: Repository, branch: str, files: Files, parent: str | None = None) -> None:
        repository.commit(branch, files, parent)
        self._github.pending_webhooks.append(self._github.build_push_event(repository, branch))

    def _push_to_pull(self, files: Files, parent: str | None = None) -> None:
        pull = self.expected.pull
        self._push(pull.repository, pull.head, files, parent)
        pull.synchronize()
        self._github.pending_webhooks.append(("pull_request", self._github.build_pull_event(pull, "synchronize")))

    def _post_command(self, command: str, thread: int | None = None) -> None:
        self._github.pending_webhooks.append(self._github.post_comment(self.expected.pull, command, thread=thread))
        self.expected.reply_count += 1

    def _request_fix(self, other_files: Files | None = None) -> Steps:
        repository = self._create_repository({PARCEL: BEFORE_RENAME})
        pull = self._open_pull(repository, {PARCEL: AFTER_RENAME, **(other_files or {})})
        yield self._is_reviewed
        self._post_command("/tcid fix")
        yield lambda: count_replies(pull) and self._list_fixes()

    def _start_scan(self, other_files: Files | None = None) -> Repository:
        repository = self._create_repository({})
        self._open_pull(repository, {PARCEL: WRONG})
        self._push(repository, "main", {"Scale.java": WRONG, **(other_files or {})})
        return repository

    def _is_reviewed(self) -> bool:
        return get_check_title(self._github, self.expected.pull) == "1 finding" and bool(self.expected.pull.comments)

    def _list_fixes(self) -> list[Pull]:
        return list_fix_pulls(self._github, self.expected.pull)


SCENARIOS_PER_THOUSAND = {
    "deleted-fork": 30,
    "check-command": 20,
    "ignore-command": 20,
    "changed-suggestion": 20,
    "rerun-all": 10,
    "fix-merged": 10,
    "fix-declined": 10,
    "fix-force-push": 10,
    "fix-retargeted": 10,
    "fix-base-deleted": 10,
    "default-branch-pushes": 10,
    "default-branch-force-push": 10,
    "ruleset": 10,
}
"""All other pull requests get the scenario `review`."""
