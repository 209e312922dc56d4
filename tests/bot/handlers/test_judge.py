"""The judge in the bot's reviews."""

import pytest

from tcid.judge.settings import read_judge_settings
from tests.support.bot_driver import UNRELATED, build_box_class, list_comment_locations, open_pull, parse_suggestion
from tests.support.fake_judge import API_KEY
from tests.support.samples import JUDGE_ONLY_CORRECTION, JUDGE_ONLY_JAVA, JUDGE_ONLY_TEXT

SHELF = {"Shelf.java": JUDGE_ONLY_JAVA.encode()}


@pytest.fixture(autouse=True)
def with_judge(driver, judge):
    driver.judge = read_judge_settings(judge.environment)
    judge.corrections[JUDGE_ONLY_TEXT] = JUDGE_ONLY_CORRECTION


def test_its_finding_is_a_comment_with_a_suggestion_and_a_later_push_costs_nothing(driver, judge, redis):
    pull = driver.review_pull(SHELF)
    (comment,) = pull.comments
    assert comment["body"].startswith("The judge finds that `heaviest` contradicts")
    assert parse_suggestion(comment) == "    /** Puts the smallest parcel on top. */"
    assert "for 1,000 tokens in 2 requests" in driver.get_check_run(pull)["summary"]
    driver.push_to_pull(pull, UNRELATED)
    assert (len(judge.request_bodies), driver.get_check_run(pull)["title"]) == (2, "1 finding")
    (key,) = redis.keys("tcid:*:judge:*")
    assert (b"parcel" in b"".join(redis.hvals(key)), redis.ttl(key) > 0) == (False, True)


@pytest.mark.parametrize(
    ("private", "base", "is_sent"),
    [(True, b"", False), (True, b"private = true", True), (False, b"enabled = false", False)],
)
def test_code_is_sent_only_with_the_base_branchs_leave(driver, github, judge, private, base, is_sent):
    head = {**SHELF, ".tcid.toml": b"[judge]\nprivate = true\nenabled = true"}
    pull = open_pull(github, head, base={".tcid.toml": b"[judge]\n" + base})
    pull.repository.private = private
    driver.deliver_pull_event(pull)
    assert bool(judge.request_bodies) == bool(pull.comments) == is_sent


def test_a_scan_never_asks_it(driver, github, judge):
    driver.install_app(SHELF)
    assert (judge.request_bodies, github.pulls) == ([], {})


def test_when_it_is_down_the_review_goes_on_says_so_and_calls_nothing_mended(driver, judge, caplog):
    caplog.set_level("DEBUG", "tcid_bot")
    pull = driver.review_pull(SHELF)
    judge.override_response = lambda _: (f"@all {API_KEY}", 503, {"Retry-After": "0.01"})
    driver.push_to_pull(
        pull, {"Shelf.java": JUDGE_ONLY_JAVA.replace("grams", "mass").encode(), "Box.java": build_box_class()}
    )
    output = driver.get_check_run(pull)
    assert (output["title"], list_comment_locations(pull)[1:]) == (
        "1 finding, 3 unread by the judge",
        [("Box.java", 7)],
    )
    assert "returned HTTP 503" in output["summary"]
    assert (API_KEY in output["summary"] + caplog.text, driver.list_outcomes()) == (False, ["open", "open"])
