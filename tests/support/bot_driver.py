"""A driver for the bot, and Java sources that the `unknown-param` rule reports without a model."""

import re
import signal
import time

import tcid
from tcid_bot.github.app import App
from tcid_bot.jobs.queues import QUEUE_NAMES, get_queue
from tcid_bot.runner.worker import Worker
from tcid_bot.storage.repository_store import load_all_records

from .fake_github.state import HUMAN_USER
from .git import write_files
from .samples import RIGHT_JAVA, WRONG_JAVA

PARCEL = "src/Parcel.java"
BASELINE = ".tcid-baseline.jsonl"
UNRELATED = {"notes.txt": b"Nothing to check.\n"}


def build_method(name="weigh", documented="weight", parameter="newGrams", gap=0):
    """Return a method whose third line is `@param {documented}`, followed by `gap` more Javadoc lines."""
    return (
        f"    /**\n     * Does the {name} step.\n     * @param {documented} the reading for the {name} step\n"
        + "     * @see Object\n" * gap
        + f"     */\n    void {name}(int {parameter}) {{\n        {name}Step({parameter});\n    }}\n"
    )


def build_class(*methods):
    """Return a class of `methods`. The first `@param` is on line 4, and a method without a gap has 7 lines."""
    return f"class Parcel {{\n{''.join(methods)}}}\n".encode()


WRONG = build_class(build_method())
RIGHT = build_class(build_method(documented="newGrams"))
# Renaming the parameter leaves its description wrong and outside the diff, where only `/tcid fix` corrects it.
BEFORE_RENAME, AFTER_RENAME = build_class(build_method(parameter="weight", gap=5)), build_class(build_method(gap=5))


def parse_suggestion(comment):
    """Return the line in the suggestion block of `comment`, or None if it has none."""
    match = re.search(r"^(`{3,})suggestion\n(.*)\n\1$", comment["body"], re.MULTILINE)
    return match and match[2]


def list_comment_locations(pull):
    return [(comment["path"], comment["line"]) for comment in pull.comments]


def add_baseline(directory, files):
    """Write `files` to `directory`, and return them with the baseline that `--update-baseline` creates."""
    write_files(directory, {path: content.decode() for path, content in files.items()})
    tcid.update_baseline(directory)
    return files | {BASELINE: (directory / BASELINE).read_bytes()}


def open_pull(github, head, base=None, **options):
    """Open a pull request from `topic` (files `head`) to `main` (files `base`). No webhook is delivered."""
    repository = github.create_repository("acme/shop")
    repository.commit("main", {"README.md": b"Shop\n", **(base or {})})
    repository.commit("topic", head, parent="main")
    return github.open_pull(repository, "main", "topic", **options)


class BotDriver:
    """Drives the bot through its webhook receiver, Redis and an RQ worker in this process."""

    def __init__(self, github, redis, settings, scorer):
        self.github = github
        self.redis = redis
        self.queues = [get_queue(redis, name) for name in QUEUE_NAMES]
        self.app = App(settings)
        self.scorer = scorer
        self.judge = None
        self.accounts = ()

    def run_workers(self, queue_names=QUEUE_NAMES):
        """Run workers until the queues are empty, and deliver the webhooks that the bot's writes cause."""
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            while pending_names := [name for name in queue_names if get_queue(self.redis, name).count]:
                worker = Worker(
                    self.redis, pending_names[0], self.app, self.scorer, self.judge, allowed_accounts=self.accounts
                )
                worker.work(burst=True, logging_level="WARNING")
                while self.github.pending_webhooks:
                    assert self.github.deliver_webhook(*self.github.pending_webhooks.pop(0)) in (200, 202)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def deliver_pull_event(self, pull, action="opened", event="pull_request", **fields):
        """Deliver an `event` about `pull`, and run the resulting jobs."""
        self.deliver_event(event, self.github.build_pull_event(pull, action, **fields))

    def deliver_event(self, event, payload):
        assert self.github.deliver_webhook(event, payload) == 202
        self.run_workers()
        assert not any(queue.failed_job_registry.count for queue in self.queues)
        if not self.list_scheduled_delays():
            self.github.audit_open_fix_pull_requests()

    def install_app(self, files, name="acme/shop"):
        """Install the App on a new repository that contains `files`, and return the repository."""
        repository = self.github.create_repository(name)
        repository.commit("main", files)
        self.deliver_event("installation", self.github.build_installation_event(action="created"))
        return repository

    def push_to_default_branch(self, repository, files, **options):
        """Commit `files` to the default branch of `repository`, and deliver the push event."""
        repository.commit("main", files, **options)
        self.deliver_event(*self.github.build_push_event(repository, "main"))

    def close_pull(self, pull, **options):
        self.deliver_event(*self.github.close_pull(pull, **options))
        if pull.merged and pull.base == "main":
            self.deliver_event(*self.github.build_push_event(pull.repository, "main"))

    def post_comment(self, pull, body, user=HUMAN_USER, thread=None):
        """Post `body` on `pull`, or in `thread`, and return the last comment there after the jobs have run."""
        self.deliver_event(*self.github.post_comment(pull, body, user, thread and thread["id"]))
        return (pull.comments if thread else pull.issue_comments)[-1]["body"]

    def list_outcomes(self):
        return sorted(stored.record.outcome for stored in load_all_records(self.redis))

    def review_pull(self, head, base=None, **options):
        pull = open_pull(self.github, head, base, **options)
        self.deliver_pull_event(pull)
        return pull

    def push_to_pull(self, pull, files, parent=None):
        pull.source.commit(pull.head, files, parent)
        pull.synchronize()
        self.deliver_pull_event(pull, "synchronize")

    def list_scheduled_delays(self):
        """Return the seconds until each scheduled job is due."""
        registries = [queue.scheduled_job_registry for queue in self.queues]
        return [
            registry.get_scheduled_time(job).timestamp() - time.time()
            for registry in registries
            for job in registry.get_job_ids()
        ]

    def run_scheduled_jobs(self):
        """Release all locks, and run the scheduled jobs immediately."""
        for lease in self.redis.keys("tcid:v1:lock:*"):
            self.redis.delete(lease)
        for registry in (queue.scheduled_job_registry for queue in self.queues):
            for job in registry.get_job_ids():
                registry.requeue(job)
        self.run_workers()

    def get_check_run(self, pull):
        """Return the output of the only check run on the head of `pull`, which must be completed and neutral."""
        (run,) = (run for run in self.github.check_runs if run["head_sha"] == pull.head_sha)
        assert (run["status"], run["conclusion"]) == ("completed", "neutral")
        return run["output"]


def build_box_class(name="Box", right=False):
    """Return a class called `name` with one safely correctable error on line 7, or none if `right`."""
    return (RIGHT_JAVA if right else WRONG_JAVA).replace("Box", name).replace("box", name.lower()).encode()


def read_changed_files(pull):
    """Return the content of each file that `pull` changes, by path."""
    return {change.path: pull.repository.read(pull.head_sha, change.path) for change in pull.compute_diff()[1]}
