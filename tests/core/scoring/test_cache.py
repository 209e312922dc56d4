import json
import shutil
from pathlib import Path

import pytest

import tcid
from tcid.cli import main
from tcid.scoring import cache
from tcid.scoring.cache import ScoreCache
from tcid.scoring.onnx_session import OnnxNetwork
from tests.support.git import run_git
from tests.support.samples import CASES_DIRECTORY, WRONG_JAVA


@pytest.fixture
def cache_home(tmp_path_factory, monkeypatch):
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory))
    return directory


def store_value(namespace, key, value):
    score_cache = ScoreCache(namespace, is_persistent=True)
    result = score_cache.get_or_compute(key, lambda: value)
    score_cache.flush()
    return result


def test_value_persists_under_its_weights_only(cache_home):
    store_value("weights", "input", [1.5])
    assert store_value("weights", "input", [2.5]) == [1.5]
    assert store_value("other weights", "input", [2.5]) == [2.5]


def test_oldest_rows_are_evicted(cache_home, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_STORED_ROWS", 2)
    for key in "abc":
        store_value("weights", key, "old")
    assert [store_value("weights", key, "new") for key in "cba"] == ["old", "old", "new"]


def test_corrupt_database_is_a_cache_miss(cache_home):
    (cache_home / "tcid").mkdir()
    (cache_home / "tcid" / "scores-v1.sqlite").write_text("not a database" * 100)
    assert store_value("weights", "input", [1.5]) == [1.5]


def test_repeated_run_needs_no_network(cache_home, working_directory, monkeypatch, cross_encoder_directory):
    Path("Box.java").write_text(WRONG_JAVA)
    first = tcid.check("Box.java", model=cross_encoder_directory)
    monkeypatch.delattr(OnnxNetwork, "run")
    assert first.findings
    assert tcid.check("Box.java", model=cross_encoder_directory) == first


def test_no_cache_option_writes_nothing(cache_home, working_directory, cross_encoder_directory):
    Path("Box.java").write_text(WRONG_JAVA)
    assert main(["check", "--no-cache", "--model", str(cross_encoder_directory)]) == 1
    assert not list(cache_home.iterdir())


def test_cache_inside_the_repository_is_not_used(working_directory, monkeypatch, cross_encoder_directory):
    run_git(working_directory, "init")
    Path("Box.java").write_text(WRONG_JAVA.replace("box", "crate"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(working_directory / ".cache"))
    assert tcid.check(model=cross_encoder_directory).pairs == 2
    assert not (working_directory / ".cache").exists()


def test_scores_do_not_depend_on_cache_or_process_count(
    cache_home, working_directory, capsys, monkeypatch, cross_encoder_directory
):
    for index in range(32):
        shutil.copy(CASES_DIRECTORY / "java" / "Parcel.java", f"Parcel{index}.java")

    def list_scores(process_count, *options):
        monkeypatch.setattr("os.process_cpu_count", lambda: process_count)
        main(["pairs", "--model", str(cross_encoder_directory), *options])
        return [json.loads(line)["score"] for line in capsys.readouterr().out.splitlines()]

    expected = list_scores(1, "--no-cache")
    assert len(set(expected)) > 2
    assert list_scores(2) == expected
    assert list_scores(1) == expected
