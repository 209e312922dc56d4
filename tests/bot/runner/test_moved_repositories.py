"""Jobs and records follow a repository's id through renames, transfers and deletion."""

import pytest

from tcid_bot.jobs.lease import Lease
from tcid_bot.jobs.queues import enqueue_job
from tcid_bot.jobs.types import ReviewJob
from tcid_bot.runner.access_audit import schedule_access_audit
from tcid_bot.storage.repository_store import list_stored_repositories
from tests.support.bot_driver import PARCEL, UNRELATED, WRONG, list_comment_locations, open_pull
from tests.support.fake_github.state import INSTALLATION_ID, Fault

NEW_INSTALLATION_ID = 88


def queue_review(github, pull):
    assert github.deliver_webhook("pull_request", github.build_pull_event(pull, "opened")) == 202


def assert_reviewed_once(driver, pull):
    assert (len(pull.reviews), list_comment_locations(pull), driver.get_check_run(pull)["title"]) == (
        1,
        [(PARCEL, 4)],
        "1 finding",
    )


def test_jobs_under_the_old_and_the_new_name_and_without_an_id_share_one_lease(driver, github, redis, queue):
    pull = open_pull(github, {PARCEL: WRONG})
    queue_review(github, pull)
    lease_key = ReviewJob.from_payload(queue.jobs[0].args[0]).lease_key
    enqueue_job(redis, ReviewJob("queued without an id", INSTALLATION_ID, "acme/shop", pull.number, pull.head_sha))
    github.move_repository(pull.repository, "acme/store")
    with Lease(redis, lease_key, send_heartbeat=lambda: None):
        driver.deliver_pull_event(pull)
    assert (pull.reviews, len(driver.list_scheduled_delays())) == ([], 3)
    driver.run_scheduled_jobs()
    assert_reviewed_once(driver, pull)


@pytest.mark.parametrize("installation", [None, NEW_INSTALLATION_ID], ids=["rename", "transfer"])
def test_job_does_not_act_on_another_repository_that_took_the_name(driver, github, installation):
    pull = open_pull(github, {PARCEL: WRONG})
    queue_review(github, pull)
    github.move_repository(pull.repository, "zeta/store" if installation else "acme/store", installation)
    other_pull = open_pull(github, {PARCEL: WRONG})
    other_pull.number = pull.number
    github.pulls["acme/shop", pull.number] = other_pull
    driver.run_workers()
    assert_reviewed_once(driver, pull)
    assert other_pull.reviews == []


@pytest.mark.parametrize("is_private", [False, True])
@pytest.mark.parametrize("operation", ["pulls/get", "pulls/create-review"])
def test_review_runs_in_the_new_owners_installation(driver, github, redis, is_private, operation):
    pull = open_pull(github, {PARCEL: WRONG})
    pull.repository.private = is_private
    github.before_call_hooks[operation] = lambda: github.move_repository(
        pull.repository, "zeta/shop", NEW_INSTALLATION_ID
    )
    driver.deliver_pull_event(pull)
    driver.run_scheduled_jobs()
    assert_reviewed_once(driver, pull)
    assert list_stored_repositories(redis) == {NEW_INSTALLATION_ID: {pull.repository.id}}


@pytest.mark.parametrize("installation", [0, NEW_INSTALLATION_ID], ids=["not installed", "not in TCID_ACCOUNTS"])
def test_transfer_out_of_reach_drops_the_job_and_the_records(driver, github, redis, caplog, installation):
    driver.accounts = {"acme"}
    pull = driver.review_pull({PARCEL: WRONG})
    pull.repository.commit("topic", UNRELATED)
    pull.synchronize()
    queue_review(github, pull)
    github.move_repository(pull.repository, "zeta/shop", installation)
    driver.run_workers()
    assert (len(github.check_runs), list_stored_repositories(redis), "failed permanently" in caplog.text) == (
        1,
        {},
        False,
    )


def test_transfer_event_deletes_the_former_owners_records(driver, github):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.deliver_event(*github.move_repository(pull.repository, "zeta/shop", NEW_INSTALLATION_ID))
    assert driver.list_outcomes() == []


def test_audit_deletes_the_records_of_a_repository_that_left_with_no_event(driver, github, redis):
    driver.review_pull({PARCEL: WRONG})
    remaining = driver.install_app(UNRELATED, "acme/other")
    del github.installed["acme/shop"]
    schedule_access_audit(redis)
    driver.run_workers()
    assert list_stored_repositories(redis) == {INSTALLATION_ID: {remaining.id}}


@pytest.mark.parametrize("cause", ["suspension", "outage", "404 for every route"])
def test_audit_keeps_records_when_access_cannot_be_determined(driver, github, redis, cause):
    driver.review_pull({PARCEL: WRONG})
    if cause == "suspension":
        github.suspended.add(INSTALLATION_ID)
    else:
        github.sample_fault = lambda _: Fault(503) if cause == "outage" else Fault(404, "Not Found")
    schedule_access_audit(redis)
    driver.run_workers()
    assert driver.list_outcomes() == ["open"]


def test_rerun_all_ignores_the_pull_requests_of_other_repositories(driver, github):
    pull = driver.review_pull({PARCEL: WRONG})
    upstream = github.create_repository("upstream/shop", installed=False)
    upstream.git("fetch", str(pull.repository.directory), "main:main")
    driver.deliver_event(
        *github.rerequest_check_suite(pull, github.open_pull(upstream, "main", "topic", fork=pull.repository))
    )
    assert_reviewed_once(driver, pull)
    assert github.calls.count("checks/update") == 1
