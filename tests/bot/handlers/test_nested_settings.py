"""Settings by directory, in reviews and scans."""

import pytest

from tcid.judge.settings import read_judge_settings
from tests.support.bot_driver import open_pull, read_changed_files
from tests.support.samples import STALE_PARAM

SOURCE = STALE_PARAM.encode()
SECRET_SOURCE = SOURCE.replace(b"Records", b"Hides")
SOURCES = {"open/A.java": SOURCE, "secret/deep/A.java": SECRET_SOURCE}
REFUSAL = b"[judge]\nenabled = false\n"


def get_commented_paths(pull):
    return sorted({comment["path"] for comment in pull.comments})


@pytest.mark.parametrize("settings", [b'ignore = ["deep/"]', b"[rules]\nunknown-param = false\njavadoc = false"])
def test_review_applies_nested_settings_from_the_base(driver, settings):
    pull = driver.review_pull(SOURCES | {"open/.tcid.toml": settings}, {"secret/.tcid.toml": settings})
    assert get_commented_paths(pull) == ["open/A.java"]


def test_review_checks_a_restored_directory(driver):
    pull = driver.review_pull(
        {"vendor/A.java": SOURCE, "dist/A.java": SOURCE}, {".tcid.toml": b'ignore = ["!vendor/"]'}
    )
    assert get_commented_paths(pull) == ["vendor/A.java"]


@pytest.mark.parametrize("directory", ["secret", ".tcid-baseline.jsonl.d"])
def test_invalid_nested_file_is_named_in_the_check_run(driver, directory):
    pull = driver.review_pull({f"{directory}/A.java": SOURCE}, {f"{directory}/.tcid.toml": b"ignore = 1"})
    summary = driver.get_check_run(pull)["summary"]
    assert f"{directory}/.tcid.toml: ignore must be" in summary
    assert f"Fix `{directory}/.tcid.toml` on the base branch" in summary


@pytest.mark.parametrize(
    ("base_files", "head_files"),
    [
        ({"secret/.tcid.toml": REFUSAL}, {}),
        ({"secret/.tcid.toml": REFUSAL}, {"secret/.tcid.toml": b""}),
        ({"secret/.tcid.toml": REFUSAL, "secret/deep/.tcid.toml": b"[judge]\nenabled = true"}, {}),
        ({"secret/.tcid.toml": b"[judge]\nprivate = false"}, {}),
        ({}, {"secret/.tcid.toml": REFUSAL}),
    ],
    ids=["base", "removed by the head", "overruled below", "private", "added by the head"],
)
def test_nested_refusal_keeps_code_from_the_judge(driver, github, judge, base_files, head_files):
    driver.judge = read_judge_settings(judge.environment)
    pull = open_pull(github, SOURCES | head_files, base_files | {".tcid.toml": b"[judge]\nprivate = true"})
    pull.repository.private = True
    driver.deliver_pull_event(pull)
    assert sorted(judge.list_descriptions()) == ["Records a reading.", "weight the reading"]
    assert get_commented_paths(pull) == list(SOURCES)


@pytest.mark.parametrize(
    "settings", [b'ignore = ["deep/"]', b"[rules]\nunknown-param = false", b"[fixes]\non-push = false"]
)
def test_scan_follows_a_new_nested_file(driver, github, settings):
    repository = driver.install_app(SOURCES)
    assert list(read_changed_files(github.list_app_pulls()[-1])) == list(SOURCES)
    driver.push_to_default_branch(repository, {"secret/.tcid.toml": settings})
    assert list(read_changed_files(github.list_app_pulls()[-1])) == ["open/A.java"]
