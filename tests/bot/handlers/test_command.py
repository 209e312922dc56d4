"""`/tcid fix`, `/tcid check`, `/tcid ignore` and the check run's button."""

import base64
import json
import re

import pytest

from tcid_bot.web.event_routing import parse_command
from tests.support.bot_driver import (
    PARCEL,
    UNRELATED,
    WRONG,
    build_box_class,
    build_class,
    build_method,
    list_comment_locations,
    open_pull,
    read_changed_files,
)
from tests.support.fake_github.state import APP_USER, Fault
from tests.support.git import run_git
from tests.support.samples import SNAPSHOT_JEST

STRANGER = {"login": "eve", "type": "User"}
# Renaming the parameter leaves its Javadoc wrong, and outside the diff.
BEFORE, DRIFTED = build_class(build_method(parameter="weight", gap=5)), build_class(build_method(gap=5))
MENDED = build_class(build_method(documented="newGrams", gap=5))


@pytest.fixture
def drifted(driver):
    return driver.review_pull({PARCEL: DRIFTED, "Box.java": build_box_class()}, base={PARCEL: BEFORE})


def press_button(driver, pull, **fields):
    (run,) = driver.github.check_runs
    (button,) = run["actions"]
    driver.deliver_pull_event(pull, "requested_action", "check_run", check_run=run, requested_action=button, **fields)


@pytest.mark.parametrize(
    ("comment", "command"),
    [
        ("/tcid fix", "fix"),
        ("Not so.\r\n /TCID Ignore, please", "ignore"),
        ("/tcid fixit", "help"),
        ("/tcid", "help"),
        ("Try `/tcid fix`", None),
        ("> /tcid fix", None),
        ("```\n/tcid fix\n```\n/tcid check", "check"),
        ("```x``` is fine\n/tcid fix", "fix"),
        ("````\n```\n/tcid fix\n````", None),
        ("<!--\n/tcid fix\n-->", None),
        ("/tcid/cli.py is long", None),
    ],
)
def test_a_command_opens_a_line_outside_quotes_and_code(comment, command):
    assert parse_command(comment) == command


@pytest.mark.parametrize("ask", [lambda driver, pull: driver.post_comment(pull, "/tcid fix"), press_button])
def test_fix_opens_a_pull_request_with_what_no_click_can_apply_and_its_merge_mends_the_comment(
    driver, github, drifted, ask
):
    ask(driver, drifted)
    (fix,) = github.list_app_pulls()
    assert (fix.base, read_changed_files(fix)) == ("topic", {PARCEL: MENDED})
    assert f"Merge #{fix.number} into this branch" in drifted.issue_comments[-1]["body"]
    driver.close_pull(fix, merge=True)
    drifted.synchronize()
    driver.deliver_pull_event(drifted, "synchronize")
    assert drifted.repository.read("topic", PARCEL) == MENDED
    assert ["**Fixed:**" in comment["body"] for comment in drifted.comments] == [False, True]
    assert (driver.list_outcomes(), github.check_runs[-1]["actions"]) == (["applied", "merged", "open"], [])


def test_fix_given_again_keeps_to_one_pull_request_which_closes_with_its_target(driver, github, drifted):
    driver.post_comment(drifted, "/tcid fix")
    driver.push_to_pull(drifted, {PARCEL: b"// More.\n" + DRIFTED})
    driver.post_comment(drifted, "/tcid fix", thread=drifted.comments[0])
    (fix,) = github.list_app_pulls()
    assert read_changed_files(fix) == {PARCEL: b"// More.\n" + MENDED}
    driver.close_pull(drifted)
    assert (fix.state, fix.repository.resolve(fix.head)) == ("closed", None)


def test_a_declined_fix_is_offered_neither_again_nor_on_the_default_branch(driver, github, redis):
    pull = driver.review_pull({"Box.java": build_box_class()}, base={".tcid.toml": b"max-comments = 0"})
    driver.post_comment(pull, "/tcid fix")
    driver.close_pull(github.list_app_pulls()[0])
    redis.flushall()
    assert "1 correction that someone declined" in driver.post_comment(pull, "/tcid fix")
    driver.close_pull(pull, merge=True)
    assert len(github.list_app_pulls()) == 1


def test_fix_goes_by_the_suggestions_that_were_posted_and_still_apply(driver, github, drifted):
    driver.push_to_pull(drifted, {PARCEL: DRIFTED.replace(b"Does the weigh", b"Runs the weigh")})
    driver.post_comment(drifted, "/tcid fix")
    assert read_changed_files(github.list_app_pulls()[0]).keys() == {PARCEL}
    del drifted.comments[0]["line"]  # Outdated.
    driver.post_comment(drifted, "/tcid fix")
    assert read_changed_files(github.list_app_pulls()[0]).keys() == {PARCEL, "Box.java"}


def test_an_ignored_or_thumbed_down_correction_stays_out_of_the_fix(driver, github, drifted):
    driver.post_comment(drifted, "/tcid fix")
    driver.post_comment(drifted, "/tcid ignore", thread=drifted.comments[1])
    del drifted.comments[0]["line"]
    github.reactions[drifted.comments[0]["id"]].append({"content": "-1", "user": drifted.author})
    driver.post_comment(drifted, "/tcid fix")
    assert [fix.state for fix in github.list_app_pulls()] == ["closed"]


def test_fix_says_why_it_left_an_edit_out(driver, github):
    pull = driver.review_pull({"a.test.js": SNAPSHOT_JEST.encode()})
    assert github.check_runs[0]["actions"] == []
    for reply in (pull.comments[0]["body"], driver.post_comment(pull, "/tcid fix")):
        assert "the test's snapshots are not in" in reply
    assert github.list_app_pulls() == []


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_fork_gets_a_patch_that_applies(driver, github, tmp_path, ending):
    repository = open_pull(github, UNRELATED, base={PARCEL: BEFORE.replace(b"\n", ending)}).repository
    fork = github.create_repository("eve/shop", installed=False)
    fork.git("fetch", str(repository.directory), "main:main")
    fork.commit("main", {PARCEL: DRIFTED.replace(b"\n", ending)})
    answer = driver.post_comment(
        github.open_pull(repository, "main", "main", fork=fork, author=STRANGER), "/tcid fix", STRANGER
    )
    assert ("in a fork" in answer, github.list_app_pulls()) == (True, [])
    block = re.search(r"(?s)```\w+\n(.*)```", answer)[1].encode()
    (tmp_path / "tcid.patch").write_bytes(base64.b64decode(block) if "base64 -d" in answer else block)
    run_git(tmp_path, "clone", "--branch", "main", fork.directory, "clone")
    run_git(tmp_path / "clone", "apply", "../tcid.patch")
    assert (tmp_path / "clone" / PARCEL).read_bytes() == MENDED.replace(b"\n", ending)


def test_check_reviews_again_even_a_draft(driver):
    pull = driver.review_pull({PARCEL: WRONG}, draft=True)
    assert "again: 1 finding." in driver.post_comment(pull, "/tcid check")
    driver.post_comment(pull, "/tcid check")
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_ignore_silences_its_finding_in_the_check_run_in_fixes_and_after_the_merge(driver, github, redis):
    pull = driver.review_pull({"Box.java": build_box_class(), PARCEL: WRONG})
    assert "Ignored in this pull request" in driver.post_comment(pull, "/tcid ignore", thread=pull.comments[0])
    assert "**Ignored**" in pull.comments[0]["body"]
    assert driver.list_outcomes() == ["ignored", "open"]
    redis.flushall()
    driver.push_to_pull(pull, UNRELATED)
    assert driver.get_check_run(pull)["title"] == "1 finding, 1 ignored"
    assert "Box.java" not in driver.get_check_run(pull)["summary"]
    driver.close_pull(pull, merge=True)
    assert len(pull.reviews) == 1
    assert [list(read_changed_files(fix_pull_request)) for fix_pull_request in github.list_app_pulls()] == [[PARCEL]]


@pytest.mark.parametrize(
    ("settings", "command", "answer"),
    [
        (b"", "/tcid ignore", "as a reply to my comment"),
        (b"[commands]\ncheck = false", "/tcid mend @all", "These I do:\n\n- `/tcid fix`"),
        (b"[commands]\nfix = false", "/tcid fix", "switched off"),
        (b"[commands]\ncheck = false", "/tcid check", "switched off"),
        (b"[commands]\nignore = false", "/tcid ignore", "switched off"),
        (b"[command]", "/tcid fix", "did you mean 'commands'"),
    ],
)
def test_a_command_that_cannot_be_obeyed_is_answered(driver, github, settings, command, answer):
    pull = driver.review_pull({PARCEL: DRIFTED}, base={PARCEL: BEFORE, ".tcid.toml": settings})
    assert answer in driver.post_comment(pull, command)
    assert github.list_app_pulls() == []
    assert bool(github.check_runs[0]["actions"]) == (b"fix" not in settings and settings != b"[command]")


def test_only_writers_and_the_author_are_obeyed(driver, github, drifted):
    driver.post_comment(drifted, "/tcid fix", STRANGER)
    driver.post_comment(drifted, "/tcid ignore", STRANGER, thread=drifted.comments[0])
    press_button(driver, drifted, sender=STRANGER)
    assert (github.list_app_pulls(), driver.list_outcomes()) == ([], ["open", "open"])
    assert (len(drifted.issue_comments), len(drifted.comments)) == (1, 3)
    github.writers.add("eve")
    driver.post_comment(drifted, "/tcid fix", STRANGER)
    assert len(github.list_app_pulls()) == 1


def test_the_bots_own_comments_and_those_on_issues_queue_nothing(github, drifted):
    assert github.deliver_webhook(*github.post_comment(drifted, "/tcid fix", APP_USER)) == 200
    event, payload = github.post_comment(drifted, "/tcid fix")
    assert github.deliver_webhook(event, payload | {"issue": {"number": 9}}) == 200


def test_a_command_gets_one_answer_through_a_lost_reply_and_a_redelivery(driver, github, drifted):
    github.faults["issues/create-comment"].append(Fault(502, after_write=True))
    event, payload = github.post_comment(drifted, "/tcid fix")
    headers = github.build_headers(event, body := json.dumps(payload).encode())
    for _ in range(2):
        github.post_webhook(body, headers)
        driver.run_workers()
        driver.run_scheduled_jobs()
    assert (len(drifted.issue_comments), len(github.list_app_pulls())) == (2, 1)


def test_a_missing_permission_is_answered(driver, github, drifted):
    github.permissions["contents"] = "read"
    assert "403: Resource not accessible" in driver.post_comment(drifted, "/tcid fix")
