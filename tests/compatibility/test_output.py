"""The JSON and SARIF that release 17fa763 printed, and the judge cache that it filled."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tcid.cli import main

from .fixtures import EXACT_RULES_ONLY, FIXTURE_DIRECTORY, read_json, read_json_lines, select_stored_keys

PROSE_KEYS = {"message", "reason", "shortDescription", "fullDescription", "help", "description"}


@pytest.fixture
def run_cli(project, capsys):
    def run(*arguments):
        assert main(list(arguments)) in (0, 1)
        return capsys.readouterr().out

    return run


def mask_values(value, keys):
    """Replace the value of each of `keys` with its type name, at any depth."""
    if isinstance(value, dict):
        return {key: type(item).__name__ if key in keys else mask_values(item, keys) for key, item in value.items()}
    return [mask_values(item, keys) for item in value] if isinstance(value, list) else value


def assert_compatible(actual, stored, masked_keys=PROSE_KEYS):
    """Assert that `actual` has every key and value of `stored`. Under `masked_keys`, only the type must match."""
    assert mask_values(select_stored_keys(actual, stored), masked_keys) == mask_values(stored, masked_keys)


def test_json_report(project, run_cli):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    assert_compatible(json.loads(run_cli("check", "--format", "json")), read_json("check.json"))


def test_json_report_with_baseline(project, run_cli):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    shutil.copy(FIXTURE_DIRECTORY / "baseline.jsonl", project / ".tcid-baseline.jsonl")
    assert_compatible(json.loads(run_cli("check", "--format", "json")), read_json("check-baseline.json"))


def test_json_report_of_fixes(project, run_cli):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    shutil.copy(project / "src/Scale.java", project / "src/Locked.java")
    (project / "src/Locked.java").chmod(0o444)
    assert_compatible(json.loads(run_cli("check", "--fix", "--format", "json")), read_json("fix.json"))


def test_pair_rows(run_cli):
    rows = list(map(json.loads, run_cli("pairs").splitlines()))
    assert_compatible(rows, read_json_lines("pairs.jsonl"), masked_keys={"score"})


def test_sarif_log(project, run_cli):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    log = json.loads(run_cli("check", "--format", "sarif").replace(project.as_uri(), "file:///project"))
    stored_log = read_json("check.sarif")
    stored_rules = stored_log["runs"][0]["tool"]["driver"]["rules"]
    del log["runs"][0]["tool"]["driver"]["rules"][len(stored_rules) :]
    assert_compatible(log, stored_log, PROSE_KEYS | {"version"})


def test_judge_cache_answers_without_a_request(run_cli, proxied_judge):
    (cache_directory := Path(os.environ["XDG_CACHE_HOME"]) / "tcid").mkdir()
    shutil.copy(FIXTURE_DIRECTORY / "judge-v1.sqlite", cache_directory)
    report = json.loads(run_cli("check", "--format", "json"))
    assert proxied_judge.request_bodies == []
    assert_compatible(report["judge"], read_json("check-judge.json")["judge"])
    assert "Puts the heaviest parcel on top." in [finding["text"] for finding in report["findings"]]
