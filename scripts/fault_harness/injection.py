"""Inject faults at the bot's API calls: error responses, killed processes and concurrent changes on GitHub."""

import os
import signal
import time
from collections import Counter
from contextlib import suppress
from random import Random

from redis import Redis, RedisError
from rq import Worker
from rq.job import Job

from tests.support.bot_driver import PARCEL, WRONG
from tests.support.fake_github.processes import BotProcess
from tests.support.fake_github.state import THROTTLE_FAULTS, FakeGitHub, Fault

from .expectations import Expectation

_POSTING_OPERATIONS = (
    "pulls/create-review",
    "pulls/create",
    "pulls/create-reply-for-review-comment",
    "issues/create-comment",
)
_WRITE_OPERATIONS = (
    *_POSTING_OPERATIONS,
    *("checks/create", "checks/update", "pulls/update", "pulls/update-review-comment"),
    *("git/create-ref", "git/update-ref", "git/delete-ref"),
)
_RESPONSES = {
    "5xx": Fault(503),
    "403-limit": Fault(403, "You have exceeded a secondary rate limit", (("Retry-After", "2"),)),
    "429-limit": Fault(429, "Too Many Requests", (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", "0"))),
    "422-abuse": THROTTLE_FAULTS[0],
    "422-too-quickly": THROTTLE_FAULTS[1],
    "timeout": Fault(504, stall_seconds=16),
    "write-after-timeout": Fault(504, after_write=True, stall_seconds=25),
    "write-then-502": Fault(502, after_write=True),
}
FAULTS_PER_THOUSAND = {
    "5xx": 50, "403-limit": 20, "429-limit": 20, "422-abuse": 15, "422-too-quickly": 15,
    "timeout": 5, "expired-token": 20, "write-then-502": 50, "write-after-timeout": 10,
    "concurrent-push": 40, "concurrent-force-push": 40, "rename": 15, "transfer": 10,
    "worker-killed": 25, "receiver-killed": 8, "redis-killed": 8,
}  # fmt: skip
_MAX_DELAY_CALLS = 16


class FaultInjector:
    """Holds scheduled faults, and applies each to a later API call."""

    def __init__(
        self, github: FakeGitHub, bot: BotProcess, redis: Redis, random: Random, expectations: dict[int, Expectation]
    ) -> None:
        self._github, self._bot, self._redis, self._random = github, bot, redis, random
        self._expectations = expectations
        self._pending: list[tuple[int, str]] = []
        """The index of the API call from which each fault is due, and its name."""
        self.counts: Counter[str] = Counter()
        self.kill_times: dict[str, float] = {}
        """By RQ job id, when its worker was killed."""
        self.stall_deadline = 0.0
        """The monotonic time by which every stalled write has taken effect."""
        self.pinned_installations: set[int] = set()
        """Their repositories are never transferred."""
        github.sample_fault = self._inject_fault

    def schedule_fault(self, name: str) -> None:
        """Apply the fault `name` to one of the next API calls that it fits."""
        delay = 0 if name.startswith("422") else self._random.randrange(_MAX_DELAY_CALLS)
        with self._github.lock:
            self._pending.append((len(self._github.calls) + delay, name))

    def _inject_fault(self, operation: str) -> Fault | None:
        if not self._pending:
            return None
        with self._github.lock:
            due = (entry for entry in self._pending if entry[0] < len(self._github.calls))
            if not (entry := next((entry for entry in due if _is_applicable(entry[1], operation)), None)):
                return None
            self._pending.remove(entry)
            name = entry[1]
            with suppress(RedisError, ProcessLookupError):  # The process is already down.
                self.counts[name] += name in _RESPONSES or self._apply_action(name)
            if fault := _RESPONSES.get(name):
                self.stall_deadline = max(self.stall_deadline, time.monotonic() + fault.stall_seconds + 1)
            return fault

    def _apply_action(self, name: str) -> bool:
        """Apply a fault that is not an error response, and return whether it had a target."""
        match name:
            case "expired-token":
                self._github.tokens.clear()
            case "redis-killed":
                os.kill(self._redis.info()["process_id"], signal.SIGKILL)
            case "receiver-killed":
                os.killpg(self._bot.find_log_entries("listening on")[-1]["process"], signal.SIGKILL)
            case _:
                workers = Worker.all(self._redis, serializer="json")
                running = [(worker, job) for worker in workers if (job := worker.get_current_job())]
                self._random.shuffle(running)
                return any(job.id not in self.kill_times and self._disrupt_job(name, w, job) for w, job in running)
        return True

    def _disrupt_job(self, name: str, worker: Worker, job: Job) -> bool:
        github, payload = self._github, job.args[0]
        if name == "worker-killed":
            os.kill(worker.pid, signal.SIGKILL)
            self.kill_times[job.id] = time.time()
            return True
        repository = github.repositories.get(payload.get("repository_id"))
        if not repository or repository.name not in github.installed:
            return False
        if name == "rename":
            github.pending_webhooks.append(
                github.move_repository(repository, f"{repository.name.split('/')[0]}/shop{next(github.ids)}")
            )
            return True
        if name == "transfer":
            # A new owner is told of a ruleset again.
            if repository.rulesets or repository.installation in self.pinned_installations:
                return False
            installation = 1000 + next(github.ids)
            github.pending_webhooks.append(github.move_repository(repository, f"team{installation}/shop", installation))
            return True
        expected = self._expectations.get(payload.get("number"))
        if not expected or expected.scenario != "review":
            return False
        pull = expected.pull
        source = WRONG + b"// After %b\n" % pull.head_sha.encode()
        repository.commit(pull.head, {PARCEL: source}, parent="main" if "force" in name else None)
        pull.synchronize()
        github.pending_webhooks += [
            github.build_push_event(repository, pull.head),
            ("pull_request", github.build_pull_event(pull, "synchronize")),
        ]
        expected.check_title, expected.comment_count = "1 finding", 1
        return True


def _is_applicable(fault_name: str, operation: str) -> bool:
    if fault_name.startswith("422"):
        return operation in _POSTING_OPERATIONS
    return not fault_name.startswith("write") or operation in _WRITE_OPERATIONS
