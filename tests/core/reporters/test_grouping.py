"""Copies of one mistake, and `--statistics`."""

import json
from dataclasses import replace

import pytest

import tcid
from tcid.cli import main
from tcid.editing.editor import EditResult, RejectedEdit
from tcid.reporters import WRITERS
from tcid.reporters.grouping import group_findings
from tests.support.git import write_files
from tests.support.samples import REPLACED_PARAM, STALE_PARAM


@pytest.fixture(autouse=True)
def project(working_directory):
    write_files(
        working_directory,
        {"A.java": STALE_PARAM, "B.java": REPLACED_PARAM, "C.java": STALE_PARAM.replace("int", "long")},
    )


def test_text_shows_a_mistake_once_and_lists_its_copies(report):
    output = report("text")
    assert output.count("warning[") == 2
    assert "note: the same mistake is in 1 more description\n --> C.java:5  void record(long grams) {}\n" in output
    assert output.endswith("3 findings in 5 descriptions; 2 distinct mistakes\n")


def test_text_gives_the_reason_that_a_copy_was_not_fixed(capsys):
    report = tcid.check()
    WRITERS["text"](report, EditResult(refused=[RejectedEdit(report.findings[2], "the file is read-only")]))
    assert "void record(long grams) {}\n     not fixed: the file is read-only\n" in capsys.readouterr().out


def test_different_corrections_or_classes_are_separate_groups(working_directory):
    write_files(working_directory, {"D.java": STALE_PARAM.replace("grams", "ounces")})
    findings = tcid.check().findings
    groups = group_findings([*findings, replace(findings[0], path="E.java", is_outcome=True)])
    assert ["".join(finding.path[0] for finding in group) for group in groups] == ["AC", "B", "D", "E"]


def test_statistics_count_each_rule(working_directory, report):
    write_files(working_directory, {"D.java": "class Tank {\n    /** @return the litres */\n    void drain() {}\n}\n"})
    assert report("text", "--statistics").splitlines() == [
        "findings  distinct      safe    unsafe  rule",
        "       3         2         2         1  unknown-param",
        "       1         1         0         0  void-return",
        "4 findings in 6 descriptions; 3 distinct mistakes",
    ]
    expected = {"rule": "unknown-param", "findings": 3, "distinct": 2, "safe": 2, "unsafe": 1}
    assert json.loads(report("json", "--statistics"))[0] == expected
    assert main(["check", "--statistics"]) == 1


@pytest.mark.parametrize("option", ["--diff", "--update-baseline", "--interactive", "--format=sarif"])
def test_statistics_reject_options_without_a_report(capsys, option):
    assert main(["check", "--statistics", option]) == 2
    assert "--statistics" in capsys.readouterr().err
