"""Measure the bot under load, against a fake GitHub on the same host. Run it as `make load`. It needs Linux."""

import json
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from tests.support.fake_github.processes import BotProcess, run_bot
from tests.support.fake_github.repository import Repository
from tests.support.fake_github.server import run_fake_github
from tests.support.fake_github.state import FakeGitHub, Pull
from tests.support.samples import CASE_FILES

API_LATENCY_SECONDS = 0.1


@contextmanager
def run_service(worker_count: int = 1) -> Iterator[tuple[FakeGitHub, BotProcess, Repository]]:
    with (
        tempfile.TemporaryDirectory(prefix="tcid-load-") as directory,
        run_fake_github(Path(directory)) as github,
        run_bot(github, "serve", "--port", "0", "--workers", str(worker_count)) as bot,
    ):
        github.is_validating, github.webhook_url = False, bot.wait_for_webhook_url()
        bot.wait_until(lambda: len(bot.find_log_entries("worker ready")) > worker_count)
        repository = github.create_repository("acme/shop")
        repository.commit("main", build_sources(20, b""))
        yield github, bot, repository


def build_sources(count: int, change: bytes) -> dict[str, bytes]:
    """Return `count` Java and Jest files of about 60 lines, with `change` inserted into each function body."""
    files = {
        f"src/{index}/{CASE_FILES[index % len(CASE_FILES)].name}": CASE_FILES[index % len(CASE_FILES)].read_bytes()
        + b"// %d" % index
        for index in range(count)
    }
    return {path: re.sub(rb"(?:=>|\)) \{", lambda brace: brace[0] + change, source) for path, source in files.items()}


def open_pulls(github: FakeGitHub, repository: Repository, count: int, file_count: int) -> list[Pull]:
    pulls = []
    for index in range(len(github.pulls), len(github.pulls) + count):
        repository.commit(f"topic{index}", build_sources(file_count, b" step%d();" % index), parent="main")
        pulls.append(github.open_pull(repository, "main", f"topic{index}"))
    return pulls


def time_reviews(github: FakeGitHub, bot: BotProcess, pulls: list[Pull]) -> float:
    """Return the seconds from the first webhook to the last check run."""
    events, expected_count = (
        [github.build_pull_event(pull, "opened") for pull in pulls],
        len(github.check_runs) + len(pulls),
    )
    start_time = time.monotonic()
    for event in events:
        github.deliver_webhook("pull_request", event)
    bot.wait_until(lambda: len(github.check_runs) >= expected_count)
    return time.monotonic() - start_time


def measure_webhook_latency() -> str:
    with run_service() as (github, _, repository), ThreadPoolExecutor(16) as senders:
        (pull,) = open_pulls(github, repository, 1, 1)
        pull.draft, pull.body = True, "x" * 15_000  # A real event is about this long.
        body, start_time = json.dumps(github.build_pull_event(pull, "opened")).encode(), time.monotonic()

        def send_webhook(index: int) -> float:
            time.sleep(max(0, (due := start_time + index / 100) - time.monotonic()))
            assert github.post_webhook(body, github.build_headers("pull_request", body)) == 202
            return 1000 * (time.monotonic() - due)

        times = list(senders.map(send_webhook, range(2000)))
    return f"webhook at 100 events a second: median {median(times):.0f} ms, p99 {quantiles(times, n=100)[98]:.0f} ms"


def measure_review_latency() -> str:
    with run_service() as (github, bot, repository):
        times = [time_reviews(github, bot, [pull]) for pull in open_pulls(github, repository, 60, 20)]
        calls = len(github.calls) / len(times)
    return f"20-file review: median {median(times):.2f} s, p95 {quantiles(times, n=20)[18]:.2f} s, {calls:.0f} calls"


def measure_worker_memory() -> str:
    with run_service() as (github, bot, repository):
        status, sizes = Path(f"/proc/{bot.find_log_entries('ready for reviews')[0]['process']}/status"), []
        for count in (100, 400, 500):
            time_reviews(github, bot, open_pulls(github, repository, count, 2 if sizes else len(CASE_FILES)))
            sizes.append(int(re.findall(r"VmRSS:\s+(\d+)", status.read_text())[0]) // 1024)
    return "worker after 100, 500 and 1,000 reviews: {} MB, {} MB, {} MB".format(*sizes)


def measure_throughput() -> str:
    rates = []
    for worker_count in (1, 2):
        with run_service(worker_count) as (github, bot, repository):
            github.sample_fault = lambda _: time.sleep(API_LATENCY_SECONDS)
            rates.append(60 * 16 / time_reviews(github, bot, open_pulls(github, repository, 16, 3)))
    return "3-file reviews a minute, at 100 ms a call: {:.0f} with one worker, {:.0f} with two".format(*rates)


if __name__ == "__main__":
    for measure in (measure_webhook_latency, measure_review_latency, measure_throughput, measure_worker_memory):
        print(measure(), flush=True)
