"""`--fix`, `--diff`, `tcid.fix` and the reports distinguish safe corrections from unsafe ones."""

import json

import pytest

import tcid
from tcid.cli import main
from tests.support.git import write_files
from tests.support.samples import AUTH_TEST, REPLACED_PARAM, STALE_PARAM

SOURCES = {"Scale.java": STALE_PARAM, "Timer.java": REPLACED_PARAM}


@pytest.fixture
def project(working_directory):
    write_files(working_directory, SOURCES | {".tcid.toml": "[rules]\njavadoc = false\n"})
    return working_directory


@pytest.fixture
def auth_test(working_directory, judge):
    judge.corrections["returns false for a wrong password"] = (
        "false",
        "toBe(true)",
        "returns true for a wrong password",
    )
    write_files(working_directory, {"auth.test.js": AUTH_TEST})
    return working_directory / "auth.test.js"


def test_fix_applies_only_safe_corrections(project, capsys):
    assert main(["check", "--fix"]) == 1
    assert "@param grams" in (project / "Scale.java").read_text()
    assert (project / "Timer.java").read_text() == REPLACED_PARAM
    assert "not fixed: the correction is unsafe" in capsys.readouterr().out


def test_unsafe_fixes_applies_both_classes(project):
    assert main(["check", "--fix", "--unsafe-fixes"]) == 0
    assert "@param listener" in (project / "Timer.java").read_text()


def test_safe_correction_is_applied_beside_an_unsafe_one_in_the_same_file(project):
    write_files(project, {"Both.java": STALE_PARAM + REPLACED_PARAM})
    result = tcid.fix("Both.java")
    assert [finding.suggestion for finding in result.made] == ["grams the reading"]
    assert [refusal.finding.suggestion for refusal in result.refused] == ["listener the timeout"]


@pytest.mark.parametrize(("options", "expected_paths"), [([], ["Scale.java"]), (["--unsafe-fixes"], list(SOURCES))])
def test_diff_prints_what_fix_applies(project, capsys, options, expected_paths):
    main(["check", "--diff", *options])
    lines = capsys.readouterr().out.splitlines()
    assert [line.removeprefix("+++ b/") for line in lines if line.startswith("+++")] == expected_paths


def test_library_needs_unsafe_fixes_for_an_unsafe_correction(project):
    assert list(tcid.fix(write=False).changes) == ["Scale.java"]
    assert list(tcid.fix(write=False, unsafe_fixes=True).changes) == list(SOURCES)


def test_unsafe_fixes_alone_is_an_error(project, capsys):
    assert main(["check", "--unsafe-fixes"]) == 2
    assert "requires --fix or --diff" in capsys.readouterr().err


def test_json_carries_the_class(project, capsys):
    write_files(project, {"Clock.java": "class Clock {\n/** @return the time */\nvoid tick() {}\n}"})
    main(["check", "--format", "json"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [finding["applicability"] for finding in findings] == [None, "safe", "unsafe"]


def test_sarif_carries_the_class(project, capsys):
    main(["check", "--format", "sarif"])
    results = json.loads(capsys.readouterr().out)["runs"][0]["results"]
    assert [result["properties"]["applicability"] for result in results] == ["safe", "unsafe"]


def test_outcome_finding_says_first_that_the_code_may_be_the_bug(auth_test):
    (finding,) = tcid.check().findings
    assert finding.is_outcome
    assert finding.message.startswith("The code or the assertion may be the bug. ")


def test_outcome_is_edited_only_on_request(auth_test):
    assert main(["check", "--fix"]) == 1
    assert auth_test.read_text() == AUTH_TEST
    main(["check", "--fix", "--unsafe-fixes"])
    assert "returns true for a wrong password" in auth_test.read_text()


@pytest.mark.parametrize("declaration", ["<T> void put(T item) {}", "record Item<T>(T item) {}"])
def test_type_parameter_is_corrected(working_directory, declaration):
    source = f"class A {{\n  /** @param <E> the <b>element</b> type */\n  {declaration}\n}}\n"
    write_files(working_directory, {"A.java": source, ".tcid.toml": "[rules]\njavadoc = false\n"})
    assert main(["check", "--fix"]) == 0
    assert (working_directory / "A.java").read_text() == source.replace("<E>", "<T>")
