"""The `tcid-bot` command: its refusals, and whole runs as real processes."""

import os
import signal
import socket
import stat
import sys

import pytest

from tcid_bot.cli import main
from tcid_bot.jobs.queues import connect_redis
from tcid_bot.supervisor.embedded_redis import run_embedded_redis
from tests.support.bot_driver import PARCEL, WRONG, list_comment_locations, open_pull
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.state import Fault


@pytest.fixture
def configured(github, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "not-a-key").write_text("hunter2")
    for name, value in (github.build_credentials() | {"TCID_REDIS_URL": "", "TCID_DATA_DIR": "data"}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("configured")
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TCID_APP_ID", ""),
        ("TCID_APP_ID", "hunter2"),
        ("TCID_WEBHOOK_SECRET", ""),
        ("TCID_PRIVATE_KEY_FILE", "hunter2"),
        ("TCID_PRIVATE_KEY_FILE", "not-a-key"),
        ("TCID_GITHUB_API_URL", "hunter2"),
        ("TCID_REDIS_URL", "hunter2"),
        ("TCID_REDIS_URL", ""),
        ("TCID_MODEL", "hunter2"),
    ],
)
def test_bad_setting_is_named_and_its_value_is_not(monkeypatch, capsys, name, value):
    monkeypatch.setenv(name, value)
    assert main(["worker"]) == 2
    message = capsys.readouterr().err
    assert name in message
    assert "hunter2" not in message


@pytest.mark.usefixtures("configured")
def test_a_worker_loads_the_model_that_is_named(monkeypatch, capsys):
    monkeypatch.setenv("TCID_REDIS_URL", "unix://unused.sock")
    monkeypatch.setenv("TCID_MODEL", ".")
    assert main(["worker", "--only", "reviews"]) == 2
    assert "config.json is missing" in capsys.readouterr().err


def test_missing_extra_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rq", None)
    assert main(["serve"]) == 2
    assert 'uv tool install --python 3.14 ".[bot]"' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "code", "message"),
    [
        ({"PATH": ""}, 2, "redis-server is not on PATH"),
        ({"TCID_DATA_DIR": "not-a-key"}, 2, "Set another TCID_DATA_DIR"),
        ({"TCID_REDIS_URL": "unix://{}/gone"}, 1, "cannot reach Redis"),
    ],
)
@pytest.mark.usefixtures("configured")
def test_serve_does_not_start_without_redis(github, tmp_path, settings, code, message):
    with run_bot(github, "serve", **{name: text.format(tmp_path) for name, text in settings.items()}) as bot:
        assert bot.process.wait() == code
    assert message in bot.log


def test_data_folder_serves_one_bot_at_a_time(github):
    with run_embedded_redis(github.directory / "data"), run_bot(github, "serve", "--port", "0") as bot:
        assert bot.process.wait() == 2
    assert "another tcid-bot" in bot.log


def test_busy_port_stops_serve(github):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        run_bot(github, "serve", "--port", str(taken.getsockname()[1])) as bot,
    ):
        assert bot.process.wait() == 2
    assert "Choose another --host or --port" in bot.log


@pytest.mark.parametrize("directory", ["a b%20c", "long" * 30])
def test_private_redis_is_off_the_network_and_keeps_its_data_through_a_kill(tmp_path, directory):
    with run_embedded_redis(tmp_path / directory) as (url, _):
        redis = connect_redis(url)
        assert redis.config_get("port") == {"port": "0"}
        redis.set("job", "kept")
        os.kill(redis.info()["process_id"], signal.SIGKILL)
    with run_embedded_redis(tmp_path / directory) as (url, _):
        assert connect_redis(url).get("job") == b"kept"
    assert stat.S_IMODE((tmp_path / directory / "redis").stat().st_mode) == 0o700


def test_serve_replaces_a_killed_worker_reviews_and_leaves_nothing_running(github):
    pull = open_pull(github, {PARCEL: WRONG})
    with run_bot(github, "serve", "--port", "0") as bot:
        github.webhook_url = bot.wait_for_webhook_url()
        os.kill(bot.wait_until(lambda: bot.find_log_entries("worker ready for reviews"))[0]["process"], signal.SIGKILL)
        bot.wait_until(lambda: bot.log.count("worker ready for reviews") == 2)
        assert github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened")) == 202
        bot.wait_until(lambda: github.check_runs)
    assert bot.process.returncode == 0
    assert github.webhook_url.startswith("http://127.0.0.1:")
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    assert not any(secret in bot.log for secret in ["newGrams", github.webhook_secret, *github.tokens])
    assert [entry["delivery"] for entry in bot.find_log_entries(": reviewed")] == [
        github.deliveries[0].headers["X-GitHub-Delivery"]
    ]
    assert not (github.directory / "data/redis/socket").exists()
    for pid in {entry["process"] for entry in bot.find_log_entries("")}:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.usefixtures("queue")
def test_web_and_worker_run_apart_and_the_scheduler_brings_back_a_retry(github, redis_url):
    pull = open_pull(github, {PARCEL: WRONG})
    github.faults["pulls/get"].append(Fault(502))
    with run_bot(github, "web", "--port", "0", TCID_REDIS_URL=redis_url) as web:
        github.webhook_url = web.wait_for_webhook_url()
        assert github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened")) == 202
    with run_bot(github, "worker", TCID_REDIS_URL=redis_url) as worker:
        worker.wait_until(lambda: github.check_runs)
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    assert "retrying" in worker.log
