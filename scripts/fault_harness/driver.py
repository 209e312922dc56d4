"""Run scenarios against a live bot, deliver their events unreliably, and wait until the bot is idle."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random

from redis import RedisError

from tcid_bot.jobs.queues import QUEUE_NAMES, connect_redis, get_queue
from tcid_bot.storage.repository_store import list_stored_repositories
from tests.support.fake_github.processes import BotProcess
from tests.support.fake_github.state import Event, FakeGitHub

from .expectations import Expectation
from .injection import FAULTS_PER_THOUSAND, FaultInjector
from .scenarios import SCENARIOS_PER_THOUSAND, SETTINGS, Scenario, Steps

INSTALLATIONS = range(101, 111)
SUSPENDED_INSTALLATION, REMOVED_INSTALLATION = INSTALLATIONS[:2]
MAX_QUEUED_JOBS = 6
IDLE_TIMEOUT_SECONDS = 200


class Driver:
    """One run of the harness. It never repeats or repairs work that the bot gave up."""

    def __init__(self, github: FakeGitHub, bot: BotProcess, seed: int) -> None:
        self._github, self._bot, self._random = github, bot, Random(seed)
        github.webhook_url = bot.wait_for_webhook_url()
        self._redis = connect_redis((github.directory / "data/redis/address").read_text())
        self._queues = [get_queue(self._redis, lane) for lane in QUEUE_NAMES]
        self.expectations: dict[int, Expectation] = {}
        self.counts: Counter[str] = Counter()
        self.injector = FaultInjector(github, bot, self._redis, Random(seed), self.expectations)
        self.injector.pinned_installations = {SUSPENDED_INSTALLATION, REMOVED_INSTALLATION}
        self._recovery_seconds: list[float] = []
        self._delayed_events: list[Event] = []
        self._waiting_scenarios: dict[Steps, Callable[[], object]] = {}
        self._repositories = [github.create_repository(f"acme{n}/shop", installation=n) for n in INSTALLATIONS]
        for repository in self._repositories:
            repository.commit("main", SETTINGS)

    def run(self, pull_count: int, scenario_names: Sequence[str], fault_names: Sequence[str]) -> None:
        """Open `pull_count` pull requests, and return once the bot has no work left."""
        scenarios = [
            name for name in scenario_names for _ in range(max(1, SCENARIOS_PER_THOUSAND[name] * pull_count // 1000))
        ]
        scenarios = (scenarios + ["review"] * pull_count)[:pull_count]
        self._random.shuffle(scenarios)
        faults = defaultdict(list)
        for name in fault_names:
            for _ in range(max(1, FAULTS_PER_THOUSAND[name] * pull_count // 1000)):
                faults[self._random.randrange(max(1, pull_count * 9 // 10))].append(name)
        for index, scenario in enumerate(scenarios):
            for name in faults[index]:
                self.injector.schedule_fault(name)
            self._start_scenario(scenario)
            self._change_installations(index, pull_count)
            self._advance_scenarios()
            self._deliver_events()
            self._bot.wait_until(lambda: self._count_jobs()[0] < MAX_QUEUED_JOBS)
        self._wait_until_idle()
        self._github.audit_open_fix_pull_requests()
        self._audit_store()

    def get_max_recovery_seconds(self) -> float:
        """Return the longest time from killing a worker until its job ran again, or until now."""
        unrecovered = (time.time() - kill_time for kill_time in self.injector.kill_times.values())
        return max([*self._recovery_seconds, *unrecovered], default=0)

    def _start_scenario(self, name: str) -> None:
        github = self._github
        with github.lock:
            active = [
                repository
                for repository in self._repositories
                if repository.name in github.installed and repository.installation not in github.suspended
            ]
            scenario = Scenario(github, name, self._random, self._random.choice(active))
            self._run_next_step(scenario.start())
            self.expectations[scenario.expected.pull.number] = scenario.expected
        self.counts[f"scenario {name}"] += 1

    def _run_next_step(self, steps: Steps) -> None:
        self._waiting_scenarios.pop(steps, None)
        if condition := next(steps, None):
            self._waiting_scenarios[steps] = condition

    def _advance_scenarios(self) -> bool:
        """Run the next step of each scenario whose condition holds, and return whether there was one."""
        with self._github.lock:
            ready = [steps for steps, condition in self._waiting_scenarios.items() if condition()]
            for steps in ready:
                self._run_next_step(steps)
        return bool(ready)

    def _change_installations(self, index: int, pull_count: int) -> None:
        github = self._github
        with github.lock:
            for toggle_index in (pull_count // 3, pull_count // 2):
                if index == toggle_index:
                    github.suspended ^= {SUSPENDED_INSTALLATION}
            if index == pull_count * 2 // 3 and pull_count >= 40:  # In a smaller run it could hide a lost result.
                del github.installed[self._repositories[INSTALLATIONS.index(REMOVED_INSTALLATION)].name]
                github.pending_webhooks.append(
                    ("installation", github.build_installation_event(REMOVED_INSTALLATION, action="deleted"))
                )

    def _deliver_events(self) -> None:
        """Deliver the queued events: a tenth of them twice, and a tenth later and out of order."""
        while self._github.pending_webhooks:
            event, draw = self._github.pending_webhooks.pop(0), self._random.random()
            if draw < 0.1:
                self._delayed_events.append(event)
                self.counts["delayed delivery"] += 1
            else:
                self._deliver_event(event, attempt_count=2 if draw < 0.2 else 1)
                self.counts["duplicate delivery"] += draw < 0.2
        while self._delayed_events and self._random.random() < 0.2:
            self._deliver_event(self._delayed_events.pop(self._random.randrange(len(self._delayed_events))))

    def _deliver_event(self, event: Event, attempt_count: int = 1) -> None:
        self.counts["failed delivery"] += self._github.deliver_webhook(*event, attempt_count) not in (200, 202)

    def _count_jobs(self) -> tuple[int, int, int]:
        """Return the numbers of queued, running and scheduled jobs, and record which killed jobs have run again."""
        with suppress(RedisError):
            for job_id, kill_time in list(self.injector.kill_times.items()):
                jobs = [job for queue in self._queues if (job := queue.fetch_job(job_id))]
                if not jobs or (jobs[0].started_at and jobs[0].started_at.timestamp() > kill_time):
                    self._recovery_seconds.append(time.time() - self.injector.kill_times.pop(job_id))
            with self._redis.pipeline() as transaction:  # Atomic, so that a job that changes state is counted.
                for queue in self._queues:
                    transaction.llen(queue.key).llen(queue.intermediate_queue_key)
                    transaction.zcard(queue.started_job_registry.key).zcard(queue.scheduled_job_registry.key)
                sizes = transaction.execute()
            return sum(sizes[0::4]), sum(sizes[1::4] + sizes[2::4]), sum(sizes[3::4])
        return MAX_QUEUED_JOBS, 1, 1

    def _has_undelivered_events(self) -> bool:
        attempts = [(delivery.headers["X-GitHub-Delivery"], delivery.status) for delivery in self._github.deliveries]
        accepted = {guid for guid, status in attempts if 200 <= status < 300}
        return bool(self._github.pending_webhooks or self._delayed_events or {guid for guid, _ in attempts} - accepted)

    def _wait_until_idle(self) -> None:
        """Wait until no job, event or step is left. Retry delays are shortened; leases are not."""
        last_progress, deadline = None, 0.0
        while True:
            has_advanced = self._advance_scenarios()
            self._deliver_events()
            while self._delayed_events:
                self._deliver_event(self._delayed_events.pop())
            job_counts = self._count_jobs()
            is_stalled = time.monotonic() < self.injector.stall_deadline
            is_busy = has_advanced or any(job_counts) or is_stalled or self._has_undelivered_events()
            if not is_busy and not self._advance_scenarios():
                return
            if last_progress != (last_progress := (len(self._github.check_runs), len(self._github.pulls))):
                deadline = time.monotonic() + IDLE_TIMEOUT_SECONDS
            if time.monotonic() > deadline:
                self._github.violations.append(f"work was left after {IDLE_TIMEOUT_SECONDS} s with no progress")
                return
            if not job_counts[0]:
                self._shorten_delays()
            time.sleep(0.3)

    def _shorten_delays(self) -> None:
        with suppress(RedisError):
            self._redis.delete("tcid:v1:redelivery:swept", *self._redis.keys("tcid:v1:redelivery:wait:*"))
            for registry in (queue.scheduled_job_registry for queue in self._queues):
                if job_ids := self._redis.zrange(registry.key, 0, -1):
                    self._redis.zadd(registry.key, dict.fromkeys(job_ids, 0), xx=True)

    def _audit_store(self) -> None:
        for installation, repository_ids in list_stored_repositories(self._redis).items():
            for repository in map(self._github.repositories.get, repository_ids):
                if repository.installation != installation or repository.name not in self._github.installed:
                    self._github.violations.append(
                        f"installation {installation} still has records of {repository.name}"
                    )
