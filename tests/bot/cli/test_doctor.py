"""`tcid-bot doctor`: each fault is found, with its cure, and the other checks go on."""

import shutil
import socket

import pytest
from flask import Flask, redirect

from tcid.scoring.loader import SHIPPED_MODEL
from tcid_bot.cli.doctor import run_diagnostics
from tests.support.fake_github.server import serve_app
from tests.support.fake_github.state import MANIFEST, Fault

CHECKS = ["settings", "key", "permissions", "events", "webhook", "redis", "model"]
AFTER_KEY = ["permissions", "events", "webhook"]


@pytest.fixture
def doctor(github, receiver, redis_url, tmp_path, capsys):
    """Run the checks with some settings changed, and return the lines of those that did not pass, by name."""
    healthy = github.build_credentials() | {"TCID_REDIS_URL": redis_url, "TCID_DATA_DIR": str(tmp_path / "data")}

    def run(**changes):
        code = run_diagnostics(healthy | changes)
        output = "".join(capsys.readouterr())
        for secret in (healthy["TCID_WEBHOOK_SECRET"], "PRIVATE KEY", redis_url.removeprefix("unix://"), "hunter2"):
            assert secret not in output
        lines = [line.split(maxsplit=2) for line in output.splitlines()]
        assert [name for _, name, _ in lines] == CHECKS
        failures = {name: f"{status} {text}" for status, name, text in lines if status != "ok"}
        assert code == (1 if failures else 0)
        return failures

    return run


def get_only_failure(failures, name, skipped=()):
    """Return the line of the one check that failed."""
    statuses = {each: line.split()[0] for each, line in failures.items()}
    assert statuses == {name: "FAIL", **dict.fromkeys(skipped, "skip")}
    return failures[name]


def test_healthy_bot_passes_and_nothing_is_queued(doctor, redis):
    assert doctor() == {}
    assert redis.keys("rq:job:*") == []


@pytest.mark.parametrize("name", ["TCID_APP_ID", "TCID_PRIVATE_KEY_FILE", "TCID_GITHUB_API_URL"])
def test_redis_and_model_are_checked_despite_a_bad_setting(doctor, name):
    assert name in get_only_failure(doctor(**{name: "hunter2"}), "settings", ["key", *AFTER_KEY])


def test_saved_settings_are_the_ones_checked(doctor, github, tmp_path):
    saved = github.build_credentials() | {"TCID_REDIS_URL": f"unix://{tmp_path}/gone"}
    (tmp_path / "tcid.env").write_text("".join(f"{name}={value}\n" for name, value in saved.items()))
    assert "Start Redis" in get_only_failure(doctor(**dict.fromkeys(saved, ""), TCID_DATA_DIR=str(tmp_path)), "redis")


def test_key_of_another_app(doctor):
    assert "Check TCID_APP_ID" in get_only_failure(doctor(TCID_APP_ID="1"), "key", AFTER_KEY)


def test_github_failing_is_not_blamed_on_the_key(doctor, github):
    github.faults["apps/get-authenticated"].append(Fault(503))
    line = get_only_failure(doctor(), "key", AFTER_KEY)
    assert "GitHub returned HTTP 503" in line
    assert "private key" not in line


def test_api_address_that_serves_pages(doctor):
    site = Flask(__name__)
    site.get("/app")(lambda: "<html>Sign in</html>")
    with serve_app(site) as address:
        assert "/api/v3" in get_only_failure(doctor(TCID_GITHUB_API_URL=address), "key", AFTER_KEY)


def test_only_missing_and_weaker_permissions_are_named(doctor, github):
    github.permissions |= {"contents": "read", "issues": "write"}
    del github.permissions["checks"]
    assert "lacks checks: write, contents: write. Grant" in get_only_failure(doctor(), "permissions")


def test_missing_event(doctor, monkeypatch):
    monkeypatch.setitem(MANIFEST, "default_events", [each for each in MANIFEST["default_events"] if each != "push"])
    assert "does not receive push. Subscribe" in get_only_failure(doctor(), "events")


@pytest.mark.parametrize(("unset", "hint"), [("webhook_url", "make it active"), ("webhook_secret", "does not sign")])
def test_webhook_that_github_lacks(doctor, github, unset, hint):
    setattr(github, unset, "")
    assert hint in get_only_failure(doctor(), "webhook")


def test_receiver_with_another_secret(doctor):
    assert "rejected a signed ping" in get_only_failure(doctor(TCID_WEBHOOK_SECRET="hunter2"), "webhook")


def test_receiver_that_is_down_is_named_without_its_password(doctor, github):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}/webhook"
        github.webhook_url = f"http://ada:hunter2@{address}?token=hunter2"
        assert f"http://{address} cannot be reached" in get_only_failure(doctor(), "webhook")


def test_receiver_without_tls(doctor, github):
    github.webhook_url = github.webhook_url.replace("http:", "https:")
    assert "the TLS handshake with" in get_only_failure(doctor(), "webhook")


@pytest.mark.parametrize(("path", "status"), [("welcome", 200), ("moved", 307), ("missing", 404)])
def test_something_else_at_the_webhook_address(doctor, github, receiver, path, status):
    other = Flask(__name__)
    other.add_url_rule("/welcome", "welcome", lambda: "It works!", methods=["POST"])
    other.add_url_rule("/moved", "moved", lambda: redirect(f"{receiver}/webhook", 307), methods=["POST"])
    with serve_app(other) as address:
        github.webhook_url = f"{address}/{path}"
        assert f"returned HTTP {status}, and not the bot's response" in get_only_failure(doctor(), "webhook")


def test_redis_that_is_down(doctor, tmp_path):
    assert "Start Redis" in get_only_failure(doctor(TCID_REDIS_URL=f"unix://{tmp_path}/hunter2"), "redis")


@pytest.mark.parametrize(
    ("option", "bad", "good"), [("appendonly", "no", "yes"), ("maxmemory-policy", "allkeys-lru", "noeviction")]
)
def test_redis_that_can_lose_jobs(doctor, redis, option, bad, good):
    redis.config_set(option, bad)
    try:
        assert f"Set `{option} {good}` in" in get_only_failure(doctor(), "redis")
    finally:
        redis.config_set(option, good)


def test_private_redis_needs_its_program_and_a_folder(doctor, monkeypatch, tmp_path):
    assert doctor(TCID_REDIS_URL="") == {}
    (tmp_path / "data").touch()
    assert "another TCID_DATA_DIR" in get_only_failure(doctor(TCID_REDIS_URL=""), "redis")
    monkeypatch.setenv("PATH", "")
    assert "not on PATH" in get_only_failure(doctor(TCID_REDIS_URL=""), "redis")


@pytest.mark.parametrize(
    "name", sorted(path.relative_to(SHIPPED_MODEL).as_posix() for path in SHIPPED_MODEL.glob("*/*"))
)
def test_each_damaged_file_of_the_model_is_found(doctor, tmp_path, name):
    model = shutil.copytree(SHIPPED_MODEL, tmp_path / "model")
    (model / name).write_text("damaged")
    line = get_only_failure(doctor(TCID_MODEL=str(model)), "model")
    assert name in line
    assert "Set TCID_MODEL" in line


def test_missing_model_is_not_named(doctor):
    assert "TCID_MODEL is not a directory" in doctor(TCID_MODEL="hunter2")["model"]
