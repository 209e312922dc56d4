"""The bot makes an unsafe correction only on a person's click or command."""

from tests.support.bot_driver import parse_suggestion, read_changed_files
from tests.support.samples import AUTH_TEST, REPLACED_PARAM, STALE_PARAM

EXACT_RULES_ONLY = {".tcid.toml": b"[rules]\njavadoc = false\n"}
SOURCES = {"Scale.java": STALE_PARAM.encode(), "Timer.java": REPLACED_PARAM.encode()}


def test_automatic_pull_request_has_only_safe_corrections(driver, github):
    driver.install_app(SOURCES | EXACT_RULES_ONLY)
    (fix_pull_request,) = github.list_app_pulls()
    assert list(read_changed_files(fix_pull_request)) == ["Scale.java"]


def test_automatic_pull_request_never_changes_a_claimed_outcome(driver, github):
    driver.install_app({"auth.test.js": AUTH_TEST.encode(), "Scale.java": SOURCES["Scale.java"]})
    (fix_pull_request,) = github.list_app_pulls()
    assert list(read_changed_files(fix_pull_request)) == ["Scale.java"]


def test_review_offers_an_unsafe_correction_as_a_suggestion(driver):
    pull = driver.review_pull({"Timer.java": SOURCES["Timer.java"]}, EXACT_RULES_ONLY)
    assert list(map(parse_suggestion, pull.comments)) == ["    /** @param listener the timeout */"]


def test_fix_command_makes_an_unsafe_correction(driver, github):
    settings = {".tcid.toml": b"max-comments = 0\n" + EXACT_RULES_ONLY[".tcid.toml"]}
    driver.post_comment(driver.review_pull(SOURCES, settings), "/tcid fix")
    (fix_pull_request,) = github.list_app_pulls()
    assert list(read_changed_files(fix_pull_request)) == list(SOURCES)
