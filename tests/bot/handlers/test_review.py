"""What the bot reads of a pull request, and what it says."""

from dataclasses import replace
from pathlib import PurePosixPath

import pytest

from tcid.core.records import Edit, Excerpt, Finding, Report, Span
from tcid.languages.source_filter import MAX_FILE_BYTES
from tcid.linter.checker import Checker
from tcid_bot.review import check
from tests.support.bot_driver import (
    PARCEL,
    RIGHT,
    UNRELATED,
    WRONG,
    build_class,
    build_method,
    list_comment_locations,
    open_pull,
    parse_suggestion,
)

THREE_FILES = {f"src/{name}.java": WRONG for name in "ABC"}
RULE_ONLY = b"[rules]\njavadoc = false\n"

JEST = b"it('opens', () => {\n  expect(door.close()).toBe(true);\n});\n"
SNAP = b"// Jest Snapshot v1\n\nexports[`opens 1`] = `true`;\n"
JEST_FINDING = Finding(
    path="",
    line=1,
    kind="test",
    rule="test-title",
    score=0.9,
    message="The title says `opens`; the test calls `close`.",
    text="opens",
    suggestion="closes",
    edit=Edit(Span(4, 9), "closes"),
    claim=Excerpt(1, "it('opens', () => {", 4, 9),
    evidence=Excerpt(2, "  expect(door.close()).toBe(true);", 14, 19),
    code_lines=(1, 3),
    fingerprint="0123abcd",
)


def stub_findings(monkeypatch, scores):
    """Have each of these files, whose source is `JEST`, flagged with its score."""

    def check(self, path, source, before, request_queue):
        return Report([replace(JEST_FINDING, path=path, score=scores[path])], pairs=1)

    monkeypatch.setattr(Checker, "check", check)


def test_wrong_description_gets_one_review_with_a_suggestion_and_a_check_run(driver):
    pull = driver.review_pull({PARCEL: WRONG})
    (review,), (comment,) = pull.reviews, pull.comments
    assert (review["state"], review["commit_id"]) == ("COMMENTED", pull.head_sha)
    assert (comment["path"], comment["line"], comment["side"]) == (PARCEL, 4, "RIGHT")
    assert parse_suggestion(comment) == "     * @param newGrams the reading for the weigh step"
    assert "void weigh(int newGrams) {" in comment["body"]
    assert driver.get_check_run(pull)["title"] == "1 finding"
    assert f"/blob/{pull.head_sha}/{PARCEL}#L4" in driver.get_check_run(pull)["summary"]


def test_true_description_gets_only_a_check_run(driver):
    pull = driver.review_pull({PARCEL: RIGHT})
    assert pull.reviews == []
    assert driver.get_check_run(pull)["title"] == "No findings"


def test_files_of_no_interest_are_not_downloaded(driver, github):
    pull = driver.review_pull(
        {**UNRELATED, "vendor/Parcel.java": WRONG, PARCEL: None}, base={PARCEL: RIGHT + b"//" * 999}
    )
    assert driver.get_check_run(pull)["title"] == "No findings"
    assert "git/get-blob" not in github.calls


def test_untouched_pair_in_a_changed_file_is_left_alone(driver):
    pull = driver.review_pull({PARCEL: build_class(build_method(), build_method("scan"))}, base={PARCEL: WRONG})
    assert list_comment_locations(pull) == [(PARCEL, 11)]


@pytest.mark.parametrize(("renamed", "lines"), [(WRONG, []), (build_class(build_method(), build_method("scan")), [11])])
def test_renamed_file_is_compared_with_its_old_self(driver, renamed, lines):
    padding = b"// A line that makes the two versions alike.\n" * 20
    pull = driver.review_pull({PARCEL: None, "lib/Parcel.java": renamed + padding}, base={PARCEL: WRONG + padding})
    assert [change.status for change in pull.compute_diff()[1]] == ["renamed"]
    assert list_comment_locations(pull) == [("lib/Parcel.java", line) for line in lines]


def test_base_that_moved_on_is_not_mistaken_for_the_merge_base(driver, github):
    pull = open_pull(github, {PARCEL: build_class(build_method(), build_method("scan"))}, base={PARCEL: WRONG})
    pull.repository.commit("main", {PARCEL: RIGHT})
    pull.synchronize()
    driver.deliver_pull_event(pull)
    assert driver.get_check_run(pull)["title"] == "1 finding"
    assert list_comment_locations(pull) == [(PARCEL, 11)]


def test_fork_is_read_through_the_base_repository(driver, github):
    repository = open_pull(github, UNRELATED).repository
    fork = github.create_repository("ada/shop", installed=False)
    fork.git("fetch", str(repository.directory), "main:main")
    fork.commit("main", {PARCEL: WRONG})
    pull = github.open_pull(repository, "main", "main", fork=fork)
    driver.deliver_pull_event(pull)
    assert list_comment_locations(pull) == [(PARCEL, 4)]


def test_description_outside_the_diff_is_quoted_on_the_changed_code(driver):
    before, after = build_class(build_method(parameter="weight", gap=5)), build_class(build_method(gap=5))
    pull = driver.review_pull({PARCEL: after}, base={PARCEL: before})
    (comment,) = pull.comments
    assert after.split(b"\n")[comment["line"] - 1] == b"    void weigh(int newGrams) {"
    assert "weight the reading for the weigh step" in comment["body"]
    assert "newGrams the reading for the weigh step" in comment["body"]
    assert parse_suggestion(comment) is None


def test_change_that_only_deletes_gets_its_comment_on_the_context(driver):
    after = build_class(build_method(gap=6))
    before = after.replace(b"weigh(int", b"weigh(\n        int weight,\n        int")
    pull = driver.review_pull({PARCEL: before.replace(b"        int weight,\n", b"")}, base={PARCEL: before})
    (comment,) = pull.comments
    assert comment["line"] in (12, 13)


def test_finding_in_a_file_without_a_patch_goes_in_the_review_body(driver, github):
    github.max_patch_lines = 12
    pull = driver.review_pull({PARCEL: WRONG, "src/Big.java": WRONG + b"\n" * 20})
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    assert "`src/Big.java:4`" in pull.reviews[0]["body"]
    driver.push_to_pull(pull, UNRELATED)
    assert len(pull.reviews) == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("    ", "\t"),
        lambda text: "// Größe 📦 \f \u2028\n" + text.replace("the reading", "the café's ``` reading"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["crlf", "bom", "tabs", "accents-and-backticks", "no-final-newline"],
)
def test_suggestion_changes_only_the_wrong_word(driver, save):
    source = save(WRONG.decode())
    (comment,) = driver.review_pull({"src/Pâté dir/Parcel.java": source.encode()}).comments
    line = source.split("\n")[comment["line"] - 1].removesuffix("\r")
    assert "@param weight" in line
    assert parse_suggestion(comment) == line.replace("@param weight", "@param newGrams")


@pytest.mark.parametrize(
    "source",
    [
        WRONG.replace(b"the reading", b"the caf\xe9 reading"),
        b"\xef\xbb\xbf" + b"class Parcel { /** @param weight the reading */ void weigh(int newGrams) {} }\n",
    ],
    ids=["latin-1", "bom-on-the-line"],
)
def test_line_that_a_click_could_damage_gets_the_wording_but_no_suggestion(driver, source):
    (comment,) = driver.review_pull({PARCEL: source}).comments
    assert parse_suggestion(comment) is None
    assert "could read" in comment["body"]


def test_title_is_no_one_click_suggestion_where_snapshots_are_keyed_by_it(driver, monkeypatch):
    scores = {"web/door.test.js": 0.9, "web/gate.test.js": 0.9}
    stub_findings(monkeypatch, scores)
    pull = driver.review_pull(dict.fromkeys(scores, JEST), base={"web/__snapshots__/door.test.js.snap": SNAP})
    assert [parse_suggestion(comment) for comment in pull.comments] == [None, "it('closes', () => {"]
    assert "`/tcid fix`" in pull.comments[0]["body"]


def test_unreadable_files_are_listed_and_the_rest_is_reviewed(driver, github):
    files = {
        "src/Binary.java": b"\0\1\2",
        "src/Huge.java": b" " * (MAX_FILE_BYTES + 1),
        "src/Link.java": PurePosixPath("Parcel.java"),
    }
    pull = driver.review_pull({PARCEL: WRONG, **files})
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    output = driver.get_check_run(pull)
    assert output["title"] == "1 finding, 3 files skipped"
    for name, reason in [
        ("Binary", "the file is binary"),
        ("Huge", "the file is larger than"),
        ("Link", "the path is a symbolic link"),
    ]:
        assert f"`src/{name}.java`: {reason}" in output["summary"]
    assert github.calls.count("git/get-blob") == 2


def test_pages_are_followed_and_a_truncated_tree_is_walked(driver, github):
    github.max_page_size = github.max_tree_entries = 2
    pull = driver.review_pull(THREE_FILES)
    driver.push_to_pull(pull, UNRELATED)
    assert list_comment_locations(pull) == [(path, 4) for path in THREE_FILES]


def test_partial_review_says_what_it_missed(driver, github, monkeypatch):
    github.max_files = 2
    monkeypatch.setattr(check, "MAX_FILES", 1)
    output = driver.get_check_run(driver.review_pull(THREE_FILES))
    assert output["title"] == "1 finding in a partial review"
    assert "GitHub left 1 changed file off its list" in output["summary"]
    assert "left 1 file unread" in output["summary"]


def test_cap_keeps_the_surest_findings(driver, monkeypatch):
    scores = {"a.test.js": 0.7, "b.test.js": 0.6, "c.test.js": 0.9}
    stub_findings(monkeypatch, scores)
    pull = driver.review_pull(dict.fromkeys(scores, JEST), base={".tcid.toml": b"max-comments = 2\n"})
    assert list_comment_locations(pull) == [("a.test.js", 1), ("c.test.js", 1)]


def test_cap_says_what_it_left_out_and_holds_on_later_pushes(driver):
    pull = driver.review_pull(THREE_FILES, base={".tcid.toml": b"max-comments = 2\n"})
    driver.push_to_pull(pull, UNRELATED)
    assert list_comment_locations(pull) == [("src/A.java", 4), ("src/B.java", 4)]
    assert "left out 1 more finding" in pull.reviews[0]["body"]
    assert "`src/C.java:4`" in driver.get_check_run(pull)["summary"].partition("comment cap")[2]


def test_very_many_findings_still_fit_githubs_limits(driver):
    many = build_class(*(build_method(f"step{number}") for number in range(400)))
    pull = driver.review_pull({PARCEL: many}, base={".tcid.toml": RULE_ONLY})
    assert len(pull.comments) == 10
    assert driver.get_check_run(pull)["title"] == "400 findings"
    assert driver.get_check_run(pull)["summary"].endswith(" more")


def test_settings_come_from_the_base_branch(driver):
    head = {".tcid.toml": b'ignore = ["src/"]\n', PARCEL: WRONG, "old/Parcel.java": WRONG}
    pull = driver.review_pull(head, base={".tcid.toml": b'ignore = ["old/"]\n'})
    assert list_comment_locations(pull) == [(PARCEL, 4)]


@pytest.mark.parametrize(
    ("settings", "named"),
    [(b"max-comments = -1\n", "max-comments"), (PurePosixPath("other"), "symbolic link")],
)
def test_bad_settings_are_named_and_a_rerun_after_mending_them_reviews(driver, github, settings, named):
    pull = driver.review_pull({PARCEL: WRONG}, base={".tcid.toml": settings})
    assert pull.reviews == []
    assert ".tcid.toml" in driver.get_check_run(pull)["title"]
    assert named in driver.get_check_run(pull)["summary"]

    pull.repository.commit("main", {".tcid.toml": b"max-comments = 5\n"})
    driver.deliver_pull_event(pull, "rerequested", "check_run", check_run=github.check_runs[0])
    assert list_comment_locations(pull) == [(PARCEL, 4)]
    assert driver.get_check_run(pull)["title"] == "1 finding"


@pytest.mark.parametrize(
    "arrange",
    [
        lambda pull: setattr(pull, "draft", True),
        lambda pull: setattr(pull, "state", "closed"),
        lambda pull: setattr(pull, "author", {"login": "updater[bot]", "type": "Bot"}),
        lambda pull: setattr(pull.repository, "archived", True),
    ],
    ids=["draft", "closed", "bot", "archived"],
)
def test_some_pull_requests_are_left_alone(driver, github, arrange):
    pull = open_pull(github, {PARCEL: WRONG})
    arrange(pull)
    driver.deliver_pull_event(pull)
    other_calls = set(github.calls) - {"apps/get-authenticated", "pulls/list"}  # The list finds stale fixes.
    assert other_calls == {"apps/create-installation-access-token", "pulls/get"}


def test_draft_is_reviewed_once_it_is_ready(driver):
    pull = driver.review_pull({PARCEL: WRONG}, draft=True)
    pull.draft = False
    driver.deliver_pull_event(pull, "ready_for_review")
    assert list_comment_locations(pull) == [(PARCEL, 4)]
