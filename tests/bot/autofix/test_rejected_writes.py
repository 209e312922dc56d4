"""A 422 is retried if it is a throttle, and reported once if it is a ruleset."""

import pytest

from tcid_bot.jobs.retry_policy import BACKOFF_SECONDS
from tests.support.bot_driver import AFTER_RENAME, BEFORE_RENAME, PARCEL, WRONG, parse_suggestion, read_changed_files
from tests.support.fake_github.state import THROTTLE_FAULTS, Fault


@pytest.fixture
def restricted_repository(driver, github):
    repository = github.create_repository("acme/shop")
    repository.rulesets["creation"] = "tcid-*"
    driver.push_to_default_branch(repository, {PARCEL: WRONG})
    return repository


@pytest.mark.parametrize(
    "fault",
    [
        *THROTTLE_FAULTS,
        Fault(422, "Unprocessable Entity", errors=("was submitted too quickly",)),
        Fault(422, "Validation failed, or the endpoint has been spammed."),
    ],
)
def test_throttled_review_is_retried_with_its_suggestions(driver, github, fault):
    github.faults["pulls/create-review"].append(fault)
    pull = driver.review_pull({PARCEL: WRONG})
    assert (pull.reviews, driver.list_scheduled_delays()) == ([], [pytest.approx(60, abs=20)])
    driver.run_scheduled_jobs()
    assert "@param newGrams" in parse_suggestion(pull.comments[0])


@pytest.mark.parametrize("operation", ["git/create-ref", "pulls/create"])
def test_throttled_fix_is_retried(driver, github, operation):
    github.faults[operation].append(THROTTLE_FAULTS[1])
    repository = driver.install_app({PARCEL: WRONG})
    driver.run_scheduled_jobs()
    (fix,) = github.list_app_pulls()
    assert (repository.list_branches().keys(), github.check_runs) == ({"main", fix.head}, [])


@pytest.mark.parametrize("fault", [THROTTLE_FAULTS[1], Fault(422, "Validation Failed"), Fault(403, "Forbidden")])
def test_fix_that_can_never_be_opened_leaves_no_branch(driver, github, fault):
    github.sample_fault = lambda operation: fault if operation == "pulls/create" else None
    repository = driver.install_app({PARCEL: WRONG})
    for _ in BACKOFF_SECONDS:
        driver.redis.delete("tcid:v1:installation:77:writes:60")
        driver.run_scheduled_jobs()
    assert (repository.list_branches().keys(), driver.list_scheduled_delays()) == ({"main"}, [])


def test_ruleset_is_reported_once_and_scans_back_off(driver, github, redis, restricted_repository):
    (notice,) = github.check_runs
    assert (notice["head_sha"], notice["conclusion"]) == (restricted_repository.resolve("main"), "neutral")
    assert all(text in notice["output"]["summary"] for text in ("`tcid-fixes-1`", "branch-prefix"))
    driver.push_to_default_branch(restricted_repository, {"Scale.java": WRONG})
    assert github.calls.count("git/create-commit") == 1
    redis.delete(*redis.keys("*:fix-backoff"))
    driver.push_to_default_branch(restricted_repository, {"Crate.java": WRONG})
    assert (github.calls.count("git/create-commit"), github.check_runs) == (2, [notice])


def test_new_branch_prefix_ends_the_backoff_and_keeps_an_open_fix(driver, github, restricted_repository):
    driver.push_to_default_branch(restricted_repository, {".tcid.toml": b'[fixes]\nbranch-prefix = "bots/"'})
    driver.push_to_default_branch(
        restricted_repository, {".tcid.toml": b'[fixes]\nbranch-prefix = "other/"', "Scale.java": WRONG}
    )
    (fix,) = github.list_app_pulls()
    assert (fix.head, read_changed_files(fix).keys()) == ("bots/fixes-1", {PARCEL, "Scale.java"})


def test_rerunning_the_notice_ends_the_backoff(driver, github, restricted_repository):
    restricted_repository.rulesets.clear()
    driver.deliver_event(
        "check_run",
        github.build_repository_event(restricted_repository, action="rerequested", check_run=github.check_runs[0]),
    )
    assert len(github.list_app_pulls()) == 1


def test_command_under_a_ruleset_is_answered_with_the_cause_and_a_patch(driver):
    pull = driver.review_pull({PARCEL: AFTER_RENAME}, base={PARCEL: BEFORE_RENAME})
    pull.repository.rulesets["creation"] = "*"
    reply = driver.post_comment(pull, "/tcid fix")
    assert all(text in reply for text in ("Reference update failed", "branch-prefix", "+     * @param newGrams"))


def test_fix_whose_branch_cannot_be_updated_or_deleted_is_replaced(driver, github):
    repository = driver.install_app({PARCEL: WRONG})
    repository.rulesets = {"update": "tcid-*", "deletion": "tcid-*"}
    driver.push_to_default_branch(repository, {"Scale.java": WRONG})
    old_fix, new_fix = github.list_app_pulls()
    assert (old_fix.state, read_changed_files(new_fix).keys()) == ("closed", {PARCEL, "Scale.java"})
