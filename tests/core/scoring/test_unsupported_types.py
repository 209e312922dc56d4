"""Pairs of a description type that the model cannot score."""

from pathlib import Path

import pytest

import tcid
from tcid.cli import main

from .tiny_model import write_tiny_model

JUNIT = "class BoxTest {\n  @Test void returnsTrueWhenEmpty() { assertFalse(box.isEmpty()); }\n}\n"
JSDOC = "\n/** Opens the box. */\nfunction open() {}\n"

pytestmark = [
    pytest.mark.usefixtures("working_directory"),
    pytest.mark.parametrize(
        ("path", "source", "rule"), [("BoxTest.java", JUNIT, "junit-name"), ("box.js", JSDOC, "jsdoc")]
    ),
]


@pytest.fixture
def model_directory(tmp_path_factory, path, source):
    Path(path).write_text(source)
    return write_tiny_model(tmp_path_factory.mktemp("model"), ["jest", "javadoc"])


def test_enabled_rule_reports_the_pair_as_skipped(model_directory, path, rule):
    (skipped,) = tcid.check(path, enable=[rule], model=model_directory).skipped
    assert skipped.reason == (
        f"only the description at line 2: the model does not support the rule {rule}, so only a judge can check it"
    )


def test_disabled_rule_skips_nothing(model_directory, path, rule):
    assert not tcid.check(path, model=model_directory).skipped


def test_pair_that_a_judge_reads_is_not_skipped(model_directory, path, rule, judge):
    assert not tcid.check(path, enable=[rule], model=model_directory).skipped
    assert not tcid.fix(path, enable=[rule], model=model_directory).report.skipped


def test_pair_is_skipped_if_the_settings_disable_the_judge(model_directory, path, rule, judge):
    Path(".tcid.toml").write_text("judge.enabled = false")
    assert len(tcid.check(path, enable=[rule], model=model_directory).skipped) == 1


def test_explain_gives_the_same_reason(model_directory, path, rule, capsys):
    assert main(["explain", f"{path}:2", "--enable", rule, "--model", str(model_directory)]) == 0
    assert f"does not support the rule {rule}" in capsys.readouterr().out
