import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.bot_driver import PARCEL, WRONG, open_pull


def run_demo(*arguments):
    command = [sys.executable, "-m", "scripts.demo", *map(str, arguments)]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def stat_files(directory):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in directory.rglob("*")}


@pytest.fixture
def bare(github):
    return open_pull(github, {PARCEL: WRONG}).repository.directory


def test_sample_gets_a_review_and_a_fix_pull_request():
    result = run_demo()
    assert result.returncode == 0, result.stderr
    assert "\nserver/src/main/java/shop/Parcel.java:17\n" in result.stdout
    assert "* @param newGrams the reading of the scales, in grams" in result.stdout
    assert "+    /** Returns the height of the parcel" in result.stdout.partition("Fix pull request #2")[2]


def test_detached_shallow_clone_with_a_space_in_its_path_is_reviewed_and_left_untouched(bare, tmp_path):
    clone = tmp_path / "my project"
    subprocess.run(["git", "clone", "-q", "--depth=2", "-b", "topic", bare.as_uri(), clone], check=True)
    subprocess.run(["git", "-C", clone, "checkout", "-q", "--detach"], check=True)
    before = stat_files(clone)
    result = run_demo("--repo", clone, "--base", "HEAD~1")
    assert f"\n{PARCEL}:4\n" in result.stdout, result.stderr
    assert stat_files(clone) == before


def test_bare_repository_is_reviewed_at_the_head_that_is_named(bare):
    result = run_demo("--repo", bare, "--base", "main", "--head", "topic")
    assert f"\n{PARCEL}:4\n" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name both"),
        (["--base", "nowhere"], "has no commit nowhere"),
        (["--base", "topic", "--head", "main"], "main has no commit that topic lacks"),
        (["--base", "main", "--repo", "no such folder"], "is not a git repository"),
    ],
)
def test_bad_arguments_get_a_plain_error(bare, arguments, message):
    result = run_demo("--repo", bare, *arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
