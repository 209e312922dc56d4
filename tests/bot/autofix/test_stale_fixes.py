"""A fix pull request never outlives the commits, the code or the pull request that it was made for."""

import pytest

from tcid_bot.review.markers import WITHDRAWN_MARKER
from tests.support.bot_driver import (
    AFTER_RENAME,
    BEFORE_RENAME,
    PARCEL,
    UNRELATED,
    WRONG,
    build_class,
    build_method,
    read_changed_files,
)
from tests.support.fake_github.state import Fault

SECRET = {"secret.env": b"TOKEN=1\n"}


@pytest.fixture
def pull(driver):
    return driver.review_pull({PARCEL: AFTER_RENAME, **SECRET}, base={PARCEL: BEFORE_RENAME})


@pytest.fixture
def fix(driver, github, pull):
    driver.post_comment(pull, "/tcid fix")
    return github.list_app_pulls()[0]


def assert_withdrawn(fix):
    assert (fix.state, WITHDRAWN_MARKER in fix.body, fix.repository.resolve(fix.head)) == ("closed", True, None)


def force_push_without_secret(pull):
    pull.repository.commit(pull.head, {PARCEL: AFTER_RENAME}, parent="main")
    pull.synchronize()


@pytest.mark.parametrize(("event", "is_draft"), [("push", False), ("synchronize", False), ("synchronize", True)])
def test_force_push_withdraws_a_requested_fix(driver, github, pull, fix, event, is_draft):
    pull.draft = is_draft
    force_push_without_secret(pull)
    if event == "push":
        driver.deliver_event(*github.build_push_event(pull.repository, pull.head))
    else:
        driver.deliver_pull_event(pull, event)
    assert_withdrawn(fix)
    driver.post_comment(pull, "/tcid fix")
    assert read_changed_files(github.list_app_pulls()[1]).keys() == {PARCEL}


def test_force_push_is_handled_after_a_suspension(driver, github, pull, fix):
    force_push_without_secret(pull)
    github.suspended.add(pull.repository.installation)
    driver.deliver_event(*github.build_push_event(pull.repository, pull.head))
    github.suspended.clear()
    driver.run_scheduled_jobs()
    assert_withdrawn(fix)


def test_force_push_closes_a_fix_with_a_persons_commit_and_keeps_its_branch(driver, pull, fix):
    tip = fix.repository.commit(fix.head, UNRELATED)
    fix.synchronize()
    driver.deliver_pull_event(fix, "synchronize")
    assert fix.state == "open"
    driver.push_to_pull(pull, {PARCEL: AFTER_RENAME}, parent="main")
    assert (fix.state, fix.repository.resolve(fix.head)) == ("closed", tip)


def test_force_push_during_the_command_opens_nothing_on_the_dropped_commit(driver, github, pull):
    github.before_call_hooks["git/create-ref"] = lambda: force_push_without_secret(pull)
    driver.post_comment(pull, "/tcid fix")
    assert (github.list_app_pulls(), pull.repository.list_branches().keys()) == ([], {"main", "topic"})
    driver.run_scheduled_jobs()
    assert read_changed_files(github.list_app_pulls()[0]).keys() == {PARCEL}


@pytest.mark.parametrize("settings", [b"[fixes]\non-push = false", b"not toml"])
def test_force_push_to_the_default_branch_withdraws_its_fix_when_no_scan_runs(driver, github, settings):
    repository = driver.install_app(UNRELATED)
    driver.push_to_default_branch(repository, {PARCEL: WRONG, **SECRET})
    driver.push_to_default_branch(repository, {PARCEL: WRONG, ".tcid.toml": settings}, parent="main^")
    (fix,) = github.list_app_pulls()
    assert_withdrawn(fix)


def test_fix_that_is_retargeted_to_a_branch_without_its_base_commits_is_withdrawn(driver, github, fix):
    driver.deliver_event(*github.retarget_pull(fix, "main"))
    assert_withdrawn(fix)


@pytest.mark.parametrize("squash", [False, True])
def test_fix_that_github_retargets_closes_with_its_parent_and_declines_nothing(driver, github, pull, fix, squash):
    pull.repository.deletes_merged_branches = True
    driver.close_pull(pull, merge=True, squash=squash)
    assert fix.base == "main"
    assert_withdrawn(fix)
    assert read_changed_files(github.list_app_pulls()[1]).keys() == {PARCEL}


@pytest.mark.parametrize("is_scan_first", [False, True])
def test_fix_that_github_closes_with_a_deleted_branch_declines_nothing(driver, github, pull, fix, is_scan_first):
    events = github.delete_branch(pull.repository, pull.head)[1:]
    pull.repository.commit("main", {PARCEL: AFTER_RENAME})
    events.insert(0 if is_scan_first else len(events), github.build_push_event(pull.repository, "main"))
    for event in events:
        driver.deliver_event(*event)
    assert_withdrawn(fix)
    assert ("declined" in driver.list_outcomes(), read_changed_files(github.list_app_pulls()[1]).keys()) == (
        False,
        {PARCEL},
    )


def test_push_removes_outdated_corrections_from_a_requested_fix(driver, github):
    pull = driver.review_pull(
        {PARCEL: AFTER_RENAME, "Scale.java": AFTER_RENAME}, base={PARCEL: BEFORE_RENAME, "Scale.java": BEFORE_RENAME}
    )
    driver.post_comment(pull, "/tcid fix")
    (fix,) = github.list_app_pulls()
    renamed_again = build_class(build_method(parameter="kilos", gap=5))
    driver.push_to_pull(pull, {PARCEL: renamed_again})
    assert read_changed_files(fix).keys() == {"Scale.java"}
    driver.push_to_pull(pull, {"Scale.java": renamed_again})
    assert_withdrawn(fix)


def test_branch_of_an_interrupted_command_is_deleted_when_its_pull_request_closes(driver, github, pull):
    github.faults["pulls/create"].append(Fault(429))
    driver.post_comment(pull, "/tcid fix")
    assert len(pull.repository.list_branches()) == 3
    driver.close_pull(pull)
    assert pull.repository.list_branches().keys() == {"main", "topic"}
