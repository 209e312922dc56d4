"""What an operator relies on: metrics, fairness, redelivery, rotation, backups, TLS and a clean stop."""

import json
import os
import select
import signal
import socket
import socketserver
import stat
import subprocess
import threading
import time
from contextlib import closing, suppress

import pytest
import requests
from github import GithubException
from prometheus_client.parser import text_string_to_metric_families

from tcid_bot.cli import main
from tcid_bot.jobs import queues
from tcid_bot.jobs.lease import LEASE_SECONDS
from tcid_bot.jobs.retry_policy import BACKOFF_SECONDS
from tcid_bot.jobs.types import ReviewJob
from tcid_bot.review import check
from tcid_bot.runner.redelivery import redeliver_failed_webhooks
from tcid_bot.settings import read_settings
from tcid_bot.web.app import create_app
from tests.support.bot_driver import PARCEL, RIGHT, WRONG, build_box_class, list_comment_locations, open_pull
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.server import run_fake_github
from tests.support.fake_github.state import Fault


def test_metrics_count_what_the_workers_did_and_name_no_repository(driver, github, receiver):
    github.rate_limit_remaining = 4321
    github.faults["pulls/get"].append(Fault(502))
    pull = driver.review_pull({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    driver.push_to_pull(pull, {PARCEL: RIGHT})
    github.deliver_webhook("pull_request", github.build_pull_event(pull, "reopened"))
    text = requests.get(f"{receiver}/metrics").text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    values = {(sample.name.removeprefix("tcid_"), *sorted(sample.labels.values())): sample.value for sample in samples}
    expected = {
        ("queue_jobs", "queued", "reviews"): 1,
        ("jobs_total", "done"): 2,
        ("jobs_total", "retried"): 1,
        ("findings_total", "unknown-param"): 1,
        ("outcomes_total", "applied"): 1,
        ("github_errors_total", "502"): 1,
        ("review_seconds_count",): 2,
        ("github_calls_left",): 4321,
    }
    assert {name: values[name] for name in expected} == expected
    assert values["queue_age_seconds", "reviews"] > values["queue_age_seconds", "scans"] == 0
    assert "acme" not in text


def test_a_quiet_installation_goes_ahead_of_anothers_flood(redis, queue):
    for number in range(200):
        queues.enqueue_job(redis, ReviewJob("flood", 1, "big/one", number, "a"))
    for name, installation in (("first", 2), ("flood", 1), ("second", 3)):
        queues.enqueue_job(redis, ReviewJob(name, installation, "some/one", 1, "a"))
    share, order = queues.FAIR_SHARE_PER_MINUTE["reviews"], [job.args[0]["delivery"] for job in queue.jobs]
    assert order == ["flood"] * share + ["first", "second"] + ["flood"] * (201 - share)


def test_only_the_deliveries_that_no_receiver_took_are_asked_for_again(driver, github, redis):
    github.max_page_size, address = 2, github.webhook_url
    pull = open_pull(github, {PARCEL: WRONG})
    github.webhook_url = address + "-gone"
    github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
    github.deliver_webhook("ping", {})
    github.webhook_url = address
    github.post_webhook(*github.deliveries[1][:2])
    github.post_webhook(malformed := b'{"action": "opened"}', github.build_headers("pull_request", malformed))
    for _ in range(2):
        redis.delete("tcid:v1:redelivery:swept")
        redeliver_failed_webhooks(driver.app, redis)
        while len(github.deliveries) < 4 + github.calls.count("apps/redeliver-webhook-delivery"):
            threading.Event().wait(0.01)
    driver.run_workers()
    assert ([delivery.status for delivery in github.deliveries], list_comment_locations(pull)) == (
        [404, 404, 200, 400, 202],
        [(PARCEL, 4)],
    )


def test_a_delivery_that_github_will_not_repeat_is_given_up_and_holds_up_no_other(driver, github, redis):
    github.webhook_url += "-gone"
    github.deliver_webhook("ping", {})
    github.deliver_webhook("ping", {})
    github.faults["apps/redeliver-webhook-delivery"] += [Fault(400)] * 99
    for _ in range(30):
        redis.delete("tcid:v1:redelivery:swept", *redis.keys("tcid:v1:redelivery:wait:*"))
        with suppress(GithubException):
            redeliver_failed_webhooks(driver.app, redis)
    assert github.calls.count("apps/redeliver-webhook-delivery") == 2 * 10


def test_no_job_looks_at_a_pull_request_while_a_write_to_it_may_still_land(driver, github):
    github.faults["pulls/create-review"].append(Fault(504))
    pull = driver.review_pull({PARCEL: WRONG})
    driver.deliver_pull_event(pull)
    assert (github.calls.count("pulls/list-files"), len(driver.list_scheduled_delays())) == (1, 2)


@pytest.mark.parametrize("operation", ["apps/create-installation-access-token", "pulls/get"])
def test_any_401_is_tried_again(driver, github, operation):
    github.faults[operation].append(Fault(401, "A JSON web token could not be decoded"))
    pull = driver.review_pull({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_a_lasting_fault_in_recording_feedback_leaves_the_check_run_alone(driver, github):
    pull = driver.review_pull({PARCEL: WRONG})
    github.faults["pulls/update-review-comment"].append(Fault(403, "Locked"))
    driver.push_to_pull(pull, {PARCEL: RIGHT})
    assert driver.get_check_run(pull)["title"] == "No findings"


def test_the_store_is_found_through_the_saved_settings(redis, redis_url, tmp_path, monkeypatch):
    (tmp_path / "tcid.env").write_text(f"TCID_REDIS_URL={redis_url}\n")
    for name, value in {"TCID_DATA_DIR": str(tmp_path), "TCID_REDIS_URL": "", "TCID_APP_ID": ""}.items():
        monkeypatch.setenv(name, value)
    assert (main(["feedback"]), (tmp_path / "redis").exists()) == (0, False)


def test_a_killed_workers_job_comes_back_ahead_of_the_backlog(github, redis, queue, redis_url, receiver):
    github.deliver_webhook("pull_request", github.build_pull_event(open_pull(github, {PARCEL: WRONG}), "opened"))
    (job,) = queue.jobs
    with run_bot(github, "worker", "--only", "reviews", TCID_REDIS_URL=redis_url) as bot:
        github.before_call_hooks["pulls/get"] = lambda: os.killpg(bot.process.pid, signal.SIGKILL)
        bot.process.wait()
    queues.enqueue_job(redis, ReviewJob("later", 2, "some/one", 1, "a"))
    queue.started_job_registry.cleanup(time.time() + LEASE_SECONDS + 1)
    assert (queue.job_ids[0], queue.count) == (job.id, 2)


def test_a_job_that_keeps_killing_its_worker_ends_in_a_check_run(driver, github, queue):
    pull = open_pull(github, {PARCEL: WRONG})
    github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
    (job,) = queue.jobs
    job.retries_left = 0
    job.save()
    driver.run_workers()
    assert "the worker process died on every attempt" in driver.get_check_run(pull)["summary"]


def test_a_review_outlasts_an_outage_that_also_hides_its_failure(driver, github):
    github.sample_fault = lambda _: Fault(503)
    pull = driver.review_pull({PARCEL: WRONG})
    for _ in BACKOFF_SECONDS:
        driver.run_scheduled_jobs()
    github.sample_fault = lambda _: None
    driver.run_scheduled_jobs()
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_a_review_that_runs_out_of_time_is_partial(driver, monkeypatch):
    monkeypatch.setattr(check, "CHECK_TIMEOUT_SECONDS", 0)
    assert driver.get_check_run(driver.review_pull({PARCEL: WRONG}))["title"] == "No findings in a partial review"


def test_either_secret_is_taken_during_a_rotation_and_only_named_accounts_are_served(github, redis):
    pull, old = open_pull(github, {PARCEL: WRONG}), github.webhook_secret
    given = {"TCID_WEBHOOK_SECRET": "new", "TCID_OLD_WEBHOOK_SECRET": old}

    def status(secret, accounts, event="pull_request", payload=None):
        settings, github.webhook_secret = (
            read_settings(github.build_credentials() | given | {"TCID_ACCOUNTS": accounts}),
            secret,
        )
        body = json.dumps(payload or github.build_pull_event(pull, "opened")).encode()
        client = create_app(settings.webhook_secrets, redis, settings.allowed_accounts).test_client()
        return client.post("/webhook", data=body, headers=github.build_headers(event, body)).status_code

    assert [status(secret, "other, ACME") for secret in (old, "new", "third")] == [202, 202, 401]
    assert (
        status("new", "other")
        == status("new", "other", "installation", github.build_installation_event(action="created"))
        == 200
    )
    assert status("new", "other", "installation", github.build_installation_event(action="deleted")) == 202


def test_a_backup_brings_the_store_back_and_a_damaged_one_changes_nothing(
    driver, redis, redis_url, monkeypatch, tmp_path
):
    monkeypatch.setenv("TCID_REDIS_URL", redis_url)
    pull = driver.review_pull({"Box.java": build_box_class()})
    driver.post_comment(pull, "/tcid ignore", thread=pull.comments[0])
    before, file = {key: redis.hgetall(key) for key in redis.keys("tcid:v1:installation:*")}, tmp_path / "store.jsonl"
    assert (main(["backup", str(file)]), stat.S_IMODE(file.stat().st_mode)) == (0, 0o600)
    redis.flushall()
    (tmp_path / "cut").write_text(file.read_text().rsplit("\n", 2)[0])
    assert (main(["restore", str(tmp_path / "cut")]), redis.keys()) == (2, [])
    assert main(["restore", str(file)]) == 0
    assert ({key: redis.hgetall(key) for key in redis.keys("*")}, driver.list_outcomes()) == (before, ["ignored"])


def test_sigterm_lets_a_running_review_finish(github):
    pull = open_pull(github, {PARCEL: WRONG})
    with run_bot(github, "serve", "--port", "0") as bot:

        def stop():
            bot.process.terminate()
            bot.wait_until(lambda: bot.find_log_entries("stopping"))

        github.before_call_hooks["git/get-blob"], github.webhook_url = stop, bot.wait_for_webhook_url()
        github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
        assert bot.process.wait() == 0
    assert (list_comment_locations(pull), len(github.check_runs)) == ([(PARCEL, 4)], 1)


def test_sigterm_stops_a_worker_that_is_looking_for_missed_deliveries(github, redis, redis_url):
    with run_bot(github, "worker", "--only", "scans", TCID_REDIS_URL=redis_url) as bot:
        github.before_call_hooks["apps/list-webhook-deliveries"] = lambda: (
            bot.process.terminate() or bot.process.wait(60)
        )
        assert bot.process.wait(60) == 0


@pytest.fixture
def certificate(tmp_path):
    files = str(tmp_path / "certificate.pem"), str(tmp_path / "key.pem")
    subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        *subject,
        "-out",
        files[0],
        "-keyout",
        files[1],
    ]
    subprocess.run(command, check=True, capture_output=True)
    return files


@pytest.fixture
def tls_redis(tmp_path, certificate):
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    tls = f"--port 0 --tls-port {port} --tls-auth-clients no --tls-cert-file certificate.pem --tls-key-file key.pem"
    with subprocess.Popen(
        ["redis-server", "--bind", "127.0.0.1", *tls.split()], cwd=tmp_path, stdout=subprocess.PIPE
    ) as server:
        if not any(b"Ready to accept" in line for line in server.stdout):
            pytest.skip("this redis-server was built without TLS")
        yield f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate[0]}"
        server.terminate()


class Tunnel(socketserver.StreamRequestHandler):
    """A proxy that leads to its server's `target`, whatever is asked for."""

    def handle(self):
        self.server.request_lines.append(self.rfile.readline())
        while self.rfile.readline().strip():
            pass
        with socket.create_connection(self.server.target) as upstream_socket:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: upstream_socket, upstream_socket: self.connection}
            while data := (end := select.select(other, [], [])[0][0]).recv(65536):
                other[end].sendall(data)


def test_redis_over_tls_and_github_through_a_proxy_with_a_private_authority(tmp_path, certificate, tls_redis):
    with (
        run_fake_github(tmp_path / "github", certificate) as github,
        socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy,
    ):
        proxy.daemon_threads, proxy.request_lines, proxy.target = (
            True,
            [],
            ("127.0.0.1", int(github.url.split(":")[2].split("/")[0])),
        )
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        settings = {"TCID_REDIS_URL": tls_redis, "REQUESTS_CA_BUNDLE": certificate[0], "no_proxy": "", "NO_PROXY": ""}
        pull = open_pull(github, {PARCEL: WRONG})
        github.faults["pulls/get"].append(Fault(502))  # RQ's scheduler makes a connection of its own.
        with run_bot(
            github, "serve", "--port", "0", https_proxy=f"http://127.0.0.1:{proxy.server_address[1]}", **settings
        ) as bot:
            github.webhook_url = bot.wait_for_webhook_url()
            github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened"))
            bot.wait_until(lambda: bot.find_log_entries(": reviewed"))
        proxy.shutdown()
    assert (list_comment_locations(pull), proxy.request_lines[0].split()[0]) == ([(PARCEL, 4)], b"CONNECT")
