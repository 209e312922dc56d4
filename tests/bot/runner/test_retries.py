"""Passing faults are tried again; lasting ones end in a check run that says so."""

import logging
import socket
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest
import redis

from tcid.linter.checker import Checker
from tcid_bot.github.app import App
from tcid_bot.jobs.retry_policy import BACKOFF_SECONDS
from tcid_bot.settings import read_settings
from tcid_bot.storage.repository_store import RepositoryStore
from tests.support.bot_driver import PARCEL, WRONG, list_comment_locations, open_pull
from tests.support.fake_github.state import Fault


@pytest.mark.parametrize(
    ("fault", "seconds"),
    [
        (Fault(502), 5),
        (Fault(429, "Too Many Requests"), 60),
        (Fault(403, "You have exceeded a secondary rate limit"), 60),
        (Fault(403, "Slow down", (("Retry-After", "900"),)), 900),
    ],
)
def test_passing_fault_is_tried_again_after_the_wait_it_calls_for(driver, github, fault, seconds):
    github.faults["git/get-blob"].append(fault)
    pull = driver.review_pull({PARCEL: WRONG})
    assert github.check_runs == []
    assert driver.list_scheduled_delays() == [pytest.approx(seconds, abs=20)]
    driver.run_scheduled_jobs()
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_spent_rate_limit_is_waited_out(driver, github):
    headers = (("X-RateLimit-Remaining", "0"), ("X-RateLimit-Reset", str(int(time.time()) + 3000)))
    github.faults["pulls/get"].append(Fault(403, "API rate limit exceeded", headers))
    driver.review_pull({PARCEL: WRONG})
    assert driver.list_scheduled_delays() == [pytest.approx(3000, abs=60)]


def test_token_that_lapses_in_mid_job_is_replaced(driver, github):
    github.before_call_hooks["git/get-blob"] = github.tokens.clear
    pull = driver.review_pull({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_a_moment_without_redis_is_tried_again(driver, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(RepositoryStore, "save_records", Mock(side_effect=redis.TimeoutError))
        pull = driver.review_pull({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    assert (driver.get_check_run(pull)["title"], driver.list_outcomes()) == ("1 finding", ["open"])


def test_app_that_lacks_the_permissions_for_fixes_still_reviews(driver, github):
    github.permissions |= {"contents": "read", "issues": ""}
    pull = driver.review_pull({PARCEL: WRONG})
    assert (list_comment_locations(pull), driver.get_check_run(pull)["title"]) == ([(PARCEL, 4)], "1 finding")


def test_unreachable_github_is_tried_again(driver, github):
    with socket.socket() as unresponsive_socket:
        unresponsive_socket.bind(("127.0.0.1", 0))
        settings = read_settings(github.build_credentials()).app
        driver.app = App(replace(settings, api_url=f"http://127.0.0.1:{unresponsive_socket.getsockname()[1]}"))
        driver.review_pull({PARCEL: WRONG})
    assert len(driver.list_scheduled_delays()) == 1


def test_fault_that_never_passes_ends_in_a_check_run(driver, github):
    github.faults["pulls/list-files"] += [Fault(500)] * 20
    pull = driver.review_pull({PARCEL: WRONG})
    for _ in BACKOFF_SECONDS:
        driver.run_scheduled_jobs()
    assert driver.list_scheduled_delays() == []
    assert "GitHub returned HTTP 500" in driver.get_check_run(pull)["summary"]


def test_missing_permission_is_reported_and_not_tried_again(driver, github):
    github.permissions["pull_requests"] = "read"
    pull = driver.review_pull({PARCEL: WRONG})
    assert driver.list_scheduled_delays() == []
    assert "403: Resource not accessible by integration" in driver.get_check_run(pull)["summary"]


def test_a_review_that_meets_a_suspension_is_made_once_that_is_lifted(driver, github, caplog):
    github.suspended.add(77)
    pull = driver.review_pull({PARCEL: WRONG})
    assert (driver.list_scheduled_delays(), "suspended" in caplog.text) == ([pytest.approx(1800, abs=60)], True)
    github.suspended.clear()
    driver.run_scheduled_jobs()
    assert list_comment_locations(pull) == [(PARCEL, 4)]


@pytest.mark.parametrize("leftover", [False, True])
def test_refused_review_is_posted_once_without_line_comments(driver, github, leftover):
    github.faults["pulls/create-review"].append(Fault(422, "Unprocessable Entity", after_write=leftover))
    pull = driver.review_pull({PARCEL: WRONG})
    (review,) = pull.reviews
    assert (f"{PARCEL}:4" in review["body"], len(pull.comments)) == ((False, 1) if leftover else (True, 0))
    assert driver.get_check_run(pull)["title"] == "1 finding"


def test_crash_is_reported_without_source_or_token(driver, github, monkeypatch, caplog):
    def crash(self, path, source, before, request_queue):
        raise ValueError(source)

    monkeypatch.setattr(Checker, "check", crash)
    caplog.set_level(logging.INFO)
    summary = driver.get_check_run(driver.review_pull({PARCEL: WRONG}))["summary"]
    assert driver.list_scheduled_delays() == []
    assert "ValueError" in summary
    assert "in crash" in caplog.text
    assert not any(secret in caplog.text + summary for secret in ["newGrams", *github.tokens])


def test_job_of_a_later_format_is_kept_and_not_guessed_at(driver, github, queue):
    github.deliver_webhook("pull_request", github.build_pull_event(open_pull(github, {PARCEL: WRONG}), "opened"))
    (job,) = queue.jobs
    job.args = [job.args[0] | {"version": 2}]
    job.save()
    driver.run_workers()
    assert github.calls == []
    assert queue.failed_job_registry.get_job_ids() == [job.id]
