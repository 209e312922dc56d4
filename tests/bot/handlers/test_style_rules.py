"""The opt-in rules, switched on in `.tcid.toml`, from the webhook to the merged commit."""

import pytest

from tests.core.rules.test_style_rules import SHELF, TESTS
from tests.support.bot_driver import (
    add_baseline,
    build_box_class,
    list_comment_locations,
    parse_suggestion,
    read_changed_files,
)

SETTINGS = {".tcid.toml": b"[rules]\nvague-title = true\nnon-informative-comment = true\n"}
FILES = {"Shelf.java": SHELF.encode(), "slug.test.js": TESTS.encode()}
TITLE = b'returns "a-b" for "A b"'
RETITLED = TESTS.encode().replace(b"works", TITLE)
SNAPSHOTS = "__snapshots__/slug.test.js.snap"


def build_snapshot_file(title):
    return b"// Jest Snapshot v1\n\nexports[`slugify %b 1`] = `1`;\n" % title


def test_a_review_comments_on_each_and_suggests_a_title(driver):
    pull = driver.review_pull(FILES, SETTINGS)
    assert list_comment_locations(pull) == [
        ("Shelf.java", 6),
        ("Shelf.java", 15),
        ("slug.test.js", 2),
        ("slug.test.js", 5),
    ]
    assert list(map(parse_suggestion, pull.comments)) == [None, None, RETITLED.decode().split("\n")[1], None]
    assert pull.reviews[0]["body"].startswith("4 descriptions could say more.")
    assert driver.get_check_run(pull)["title"] == "4 findings"
    driver.push_to_pull(pull, {"Shelf.java": b"\n\n" + SHELF.encode()})
    assert (len(pull.reviews), len(pull.comments)) == (1, 4)


def test_a_pull_request_cannot_switch_them_on(driver):
    assert driver.review_pull(FILES | SETTINGS).reviews == []


def test_a_contradiction_goes_first_under_the_cap(driver):
    pull = driver.review_pull(
        FILES | {"z/Box.java": build_box_class()}, {".tcid.toml": b"max-comments = 1\n" + SETTINGS[".tcid.toml"]}
    )
    assert list_comment_locations(pull) == [("z/Box.java", 7)]


def test_the_baseline_hides_them(driver, tmp_path):
    touched = SHELF.replace("inputStream.close();", "inputStream.close();\n    count = 0;").encode()
    pull = driver.review_pull({"Shelf.java": touched}, add_baseline(tmp_path / "base", FILES | SETTINGS))
    assert (pull.reviews, "The baseline hides 1 finding." in driver.get_check_run(pull)["summary"]) == ([], True)


@pytest.mark.parametrize(
    ("path", "old", "new", "line", "outcome"),
    [
        ("Shelf.java", b"close the input stream", b"A leak here cost us a server.", 15, "description-changed"),
        ("Shelf.java", b"* Gets the name.", b"* Null until a clerk has labelled the shelf.", 6, "description-changed"),
        ("Shelf.java", b"// close the input stream", b"", 15, "removed"),
        ("Shelf.java", b"    // close the", b"    /* tcid-ignore */\n    // close the", 15, "silenced"),
        ("slug.test.js", b"works", TITLE, 2, "applied"),
    ],
)
def test_a_push_that_mends_one_says_so_on_its_comment_alone(driver, path, old, new, line, outcome):
    pull = driver.review_pull(FILES, SETTINGS)
    # The push moves or outdates the comment, so it is identified beforehand.
    (expected_id,) = (comment["id"] for comment in pull.comments if (comment["path"], comment["line"]) == (path, line))
    driver.push_to_pull(pull, {path: FILES[path].replace(old, new)})
    assert driver.list_outcomes() == sorted([outcome, "open", "open", "open"])
    assert [comment["id"] for comment in pull.comments if "tcid-status" in comment["body"]] == [expected_id]


def test_fix_renames_a_test_with_its_snapshot_and_leaves_the_comments(driver, github):
    pull = driver.review_pull(FILES | {SNAPSHOTS: build_snapshot_file(b"works")}, SETTINGS)
    assert not any(map(parse_suggestion, pull.comments))
    driver.post_comment(pull, "/tcid fix")
    (fix,) = github.list_app_pulls()
    assert read_changed_files(fix) == {"slug.test.js": RETITLED, SNAPSHOTS: build_snapshot_file(TITLE)}
    driver.close_pull(fix, merge=True)
    pull.synchronize()
    driver.deliver_pull_event(pull, "synchronize")
    assert driver.list_outcomes() == ["applied", "merged", "open", "open", "open"]


def test_a_scan_offers_only_the_contradictions(driver, github):
    repository = driver.install_app(FILES | SETTINGS)
    assert github.list_app_pulls() == []
    driver.push_to_default_branch(repository, {"Box.java": build_box_class()})
    assert list(map(read_changed_files, github.list_app_pulls())) == [{"Box.java": build_box_class(right=True)}]
