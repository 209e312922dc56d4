"""Never the same comment twice, and never one about an old head."""

from tcid_bot.jobs.lease import Lease
from tests.support.bot_driver import (
    PARCEL,
    UNRELATED,
    WRONG,
    build_class,
    build_method,
    list_comment_locations,
    open_pull,
)
from tests.support.fake_github.state import HUMAN_USER, Fault


def test_repeated_delivery_leaves_one_review_and_one_check_run_even_if_redis_was_wiped(driver, queue):
    pull = driver.review_pull({PARCEL: WRONG})
    first = driver.get_check_run(pull)
    queue.connection.flushall()
    driver.deliver_pull_event(pull)
    assert len(pull.reviews) == 1
    assert driver.get_check_run(pull) == first


def test_later_push_comments_only_on_what_is_new(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {PARCEL: build_class(build_method("scan"), build_method())})
    assert len(pull.reviews) == 2
    assert list_comment_locations(pull) == [(PARCEL, 11), (PARCEL, 4)]
    assert "scan step" in pull.comments[1]["body"]
    assert driver.get_check_run(pull)["title"] == "2 findings"


def test_force_push_repeats_nothing(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {PARCEL: b"// Rebased.\n" + WRONG}, parent="main")
    assert len(pull.reviews) == 1
    assert driver.get_check_run(pull)["title"] == "1 finding"


def test_rename_between_pushes_repeats_nothing(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {PARCEL: None, "lib/Parcel.java": WRONG})
    assert len(pull.reviews) == 1
    assert "lib/Parcel.java:4" in driver.get_check_run(pull)["summary"]


def test_copy_in_another_file_is_a_new_finding(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {"lib/Parcel.java": WRONG})
    assert list_comment_locations(pull) == [(PARCEL, 4), ("lib/Parcel.java", 4)]


def test_deleted_comment_does_not_come_back(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    pull.comments.clear()
    driver.push_to_pull(pull, UNRELATED)
    assert pull.comments == []


def test_marker_counts_only_when_the_app_wrote_it(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    pull.comments[0]["user"] = HUMAN_USER
    pull.reviews[0]["user"] = None  # A deleted account.
    driver.push_to_pull(pull, UNRELATED)
    assert len(pull.reviews) == 2


def test_marker_in_quoted_source_does_not_count(driver, github):
    first = driver.review_pull({PARCEL: WRONG})
    marker = first.comments[0]["body"].rpartition("\n")[2]
    quoting = build_method("scan").replace("{\n", f"{{ // {marker}\n")
    first.repository.commit("other", {PARCEL: build_class(quoting)}, parent="main")
    pull = github.open_pull(first.repository, "main", "other")
    driver.deliver_pull_event(pull)
    assert marker in pull.comments[0]["body"]
    driver.push_to_pull(pull, {PARCEL: build_class(quoting, build_method())})
    assert list_comment_locations(pull) == [(PARCEL, 4), (PARCEL, 11)]


def test_writes_that_took_effect_but_were_answered_502_are_not_repeated(driver, github):
    for operation in ("pulls/create-review", "checks/create"):
        github.faults[operation].append(Fault(502, after_write=True))
    pull = driver.review_pull({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    driver.run_scheduled_jobs()
    assert driver.list_scheduled_delays() == []
    assert github.calls.count("pulls/create-review") == len(pull.reviews) == 1
    assert driver.get_check_run(pull)["title"] == "1 finding"


def test_second_worker_waits_for_the_first(driver, github, queue):
    pull = open_pull(github, {PARCEL: WRONG})
    with Lease(queue.connection, f"{pull.repository.id}#1", send_heartbeat=lambda: None):
        driver.deliver_pull_event(pull)
    assert github.calls == []
    assert len(driver.list_scheduled_delays()) == 1
    driver.run_scheduled_jobs()
    assert driver.list_scheduled_delays() == []
    assert len(pull.reviews) == len(github.check_runs) == 1


def test_a_worker_whose_lease_has_passed_to_another_writes_nothing(driver, github, redis):
    github.before_call_hooks["pulls/list-reviews"] = lambda: redis.set("tcid:v1:lock:1#1", "another's")
    pull = driver.review_pull({PARCEL: WRONG})
    assert (pull.reviews, github.check_runs, len(driver.list_scheduled_delays())) == ([], [], 1)


def test_a_head_whose_own_event_never_comes_is_caught_up_on_once(driver, github):
    pull = open_pull(github, {PARCEL: WRONG})
    late = github.build_pull_event(pull, "opened")
    pull.repository.commit("topic", UNRELATED)
    pull.synchronize()
    for _ in range(2):
        driver.deliver_event("pull_request", late)
        driver.run_scheduled_jobs()
    assert (driver.get_check_run(pull)["title"], github.calls.count("pulls/list-files")) == ("1 finding", 1)


def test_late_delivery_for_an_old_head_is_dropped(driver, github):
    pull = open_pull(github, {PARCEL: WRONG})
    late = github.build_pull_event(pull, "opened")
    driver.push_to_pull(pull, UNRELATED)
    github.calls.clear()
    assert github.deliver_webhook("pull_request", late) == 202
    driver.run_workers()
    assert github.calls == ["apps/create-installation-access-token", "pulls/get"]


def test_push_during_a_review_leaves_the_review_to_the_new_head(driver, github):
    pull = open_pull(github, {PARCEL: WRONG})
    pull.repository.commit("topic", {PARCEL: b"\n" * 9 + WRONG})
    github.before_call_hooks["git/get-blob"] = pull.synchronize
    driver.deliver_pull_event(pull)
    assert pull.reviews == github.check_runs == []
    driver.deliver_pull_event(pull, "synchronize")
    assert list_comment_locations(pull) == [(PARCEL, 13)]


def test_change_of_base_during_a_review_drops_it(driver, github):
    pull = open_pull(github, {PARCEL: WRONG})
    pull.repository.commit("next", UNRELATED, parent="topic")
    github.before_call_hooks["git/get-blob"] = lambda: setattr(pull, "base", "next")
    driver.deliver_pull_event(pull)
    assert pull.reviews == github.check_runs == []
