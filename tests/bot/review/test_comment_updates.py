"""A posted comment follows its finding, and an unreadable file changes nothing."""

from pathlib import PurePosixPath

import pytest

from tcid.languages.source_filter import MAX_FILE_BYTES
from tests.support.bot_driver import (
    AFTER_RENAME,
    BEFORE_RENAME,
    PARCEL,
    RIGHT,
    UNRELATED,
    WRONG,
    build_class,
    build_method,
    parse_suggestion,
)

UNREADABLE_SOURCES = {
    "UTF-16": WRONG.decode().encode("utf-16"),
    "binary": b"\0" + WRONG,
    "oversized": WRONG + b" " * MAX_FILE_BYTES,
    "symbolic link": PurePosixPath("Other.java"),
    "LFS pointer": b"version https://git-lfs.github.com/spec/v1\n",
}


def test_button_follows_a_renamed_parameter_and_its_use_counts_as_applied(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {PARCEL: build_class(build_method(parameter="kilos"))})
    (comment,) = pull.comments
    assert parse_suggestion(comment) == "     * @param kilos the reading for the weigh step"
    assert "newGrams" not in comment["body"]
    driver.push_to_pull(pull, {PARCEL: build_class(build_method(documented="kilos", parameter="kilos"))})
    assert driver.list_outcomes() == ["applied"]


def test_suggestion_without_a_button_follows_a_renamed_parameter(driver):
    pull = driver.review_pull({PARCEL: AFTER_RENAME}, base={PARCEL: BEFORE_RENAME})
    driver.push_to_pull(pull, {PARCEL: build_class(build_method(parameter="kilos", gap=5))})
    (comment,) = pull.comments
    assert ("kilos" in comment["body"], "newGrams" in comment["body"], parse_suggestion(comment)) == (True, False, None)


@pytest.mark.parametrize("settings", [b"", b"[feedback]\nrecord = false"])
def test_button_is_disabled_while_its_finding_is_gone(driver, settings):
    pull = driver.review_pull({PARCEL: WRONG}, base={".tcid.toml": settings})
    (comment,) = pull.comments
    original_body = comment["body"]
    driver.push_to_pull(pull, {PARCEL: build_class(build_method(parameter="weight"))})
    assert parse_suggestion(comment) is None
    driver.push_to_pull(pull, {PARCEL: WRONG})
    assert comment["body"] == original_body


def test_comment_with_an_unchanged_finding_is_not_edited(driver, github):
    pull = driver.review_pull({PARCEL: WRONG, "Scale.java": AFTER_RENAME}, base={"Scale.java": BEFORE_RENAME})
    driver.push_to_pull(pull, {PARCEL: b"\n" + WRONG, "Scale.java": b"\n" + AFTER_RENAME, **UNRELATED})
    assert (len(pull.comments), github.calls.count("pulls/update-review-comment")) == (2, 0)


@pytest.mark.parametrize("kind", UNREADABLE_SOURCES)
def test_unreadable_file_changes_no_outcome(driver, kind):
    pull = driver.review_pull({PARCEL: WRONG})
    original_body = pull.comments[0]["body"]
    driver.push_to_pull(pull, {PARCEL: UNREADABLE_SOURCES[kind]})
    assert (driver.list_outcomes(), pull.comments[0]["body"]) == (["open"], original_body)


@pytest.mark.parametrize("source", [b"// @generated\n" + WRONG, WRONG.replace(b"void weigh(", b'void "weigh(')])
def test_generated_or_unparsable_file_changes_no_outcome(driver, source):
    driver.push_to_pull(driver.review_pull({PARCEL: WRONG}), {PARCEL: source})
    assert driver.list_outcomes() == ["open"]


def test_unreadable_file_does_not_undo_an_outcome(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    driver.push_to_pull(pull, {PARCEL: RIGHT})
    driver.push_to_pull(pull, {PARCEL: UNREADABLE_SOURCES["UTF-16"]})
    assert driver.list_outcomes() == ["applied"]
