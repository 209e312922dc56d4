"""The baseline, in reviews and scans."""

from tests.support.bot_driver import (
    BASELINE,
    PARCEL,
    WRONG,
    add_baseline,
    build_box_class,
    build_class,
    build_method,
    list_comment_locations,
    read_changed_files,
)

TOUCHED = WRONG.replace(b"weighStep", b"record")


def test_a_review_reports_only_what_the_base_branchs_baseline_lacks(driver, tmp_path):
    source = build_class(build_method(), build_method("carry")).replace(b"weighStep", b"record")
    head = add_baseline(tmp_path / "head", {PARCEL: source})
    pull = driver.review_pull(head, add_baseline(tmp_path / "base", {PARCEL: WRONG}))
    assert list_comment_locations(pull) == [(PARCEL, 11)]
    assert "The baseline hides 1 finding." in driver.get_check_run(pull)["summary"]


def test_an_entry_follows_its_file_to_a_new_name(driver, tmp_path):
    pull = driver.review_pull(
        {PARCEL: None, "lib/Parcel.java": TOUCHED}, add_baseline(tmp_path / "base", {PARCEL: WRONG})
    )
    assert pull.reviews == []
    assert "The baseline hides 1 finding." in driver.get_check_run(pull)["summary"]


def test_an_entry_does_not_hide_a_copy_in_another_file(driver, tmp_path):
    pull = driver.review_pull({"lib/Parcel.java": WRONG}, add_baseline(tmp_path / "base", {PARCEL: WRONG}))
    assert list_comment_locations(pull) == [("lib/Parcel.java", 4)]


def test_a_damaged_baseline_is_named(driver):
    output = driver.get_check_run(driver.review_pull({PARCEL: WRONG}, {BASELINE: b'{"version": 1}\noops\n'}))
    assert output["title"] == f"Not reviewed: {BASELINE} has an error"
    assert "line 2" in output["summary"]


def test_a_scan_offers_a_correction_only_once_the_baseline_lets_go_of_it(driver, github, tmp_path):
    repository = driver.install_app(add_baseline(tmp_path / "base", {"Box.java": build_box_class()}))
    assert github.list_app_pulls() == []
    driver.push_to_default_branch(repository, {BASELINE: None})
    assert list(map(read_changed_files, github.list_app_pulls())) == [{"Box.java": build_box_class(right=True)}]
