"""`--format gitlab` and `--format junit`."""

import json
from xml.etree.ElementTree import fromstring

import pytest

from tcid.cli import main
from tests.support.git import commit_files, write_files
from tests.support.samples import STALE_PARAM

OVERLOADS = STALE_PARAM.removesuffix("}\n") + STALE_PARAM.partition("\n")[2].replace("int", "long")


def test_gitlab_issue_has_the_required_fields(working_directory, report, monkeypatch):
    commit_files(working_directory, {"src/Scale.java": STALE_PARAM})
    monkeypatch.chdir(working_directory / "src")
    (issue,) = json.loads(report("gitlab"))
    assert len(issue.pop("fingerprint")) == 64
    assert issue == {
        "type": "issue",
        "categories": ["Clarity"],
        "description": "The Javadoc has `@param weight`; the parameter is called `grams`. "
        "If the code is right, write: `grams the reading`",
        "check_name": "unknown-param",
        "severity": "minor",
        "location": {"path": "src/Scale.java", "lines": {"begin": 5, "end": 5}},
    }


@pytest.mark.parametrize("output_format", ["gitlab", "junit"])
def test_identifiers_are_unique_and_survive_moved_lines(working_directory, report, output_format):
    def read_identifiers():
        if output_format == "gitlab":
            return {issue["fingerprint"] for issue in json.loads(report("gitlab"))}
        return {(case.get("classname"), case.get("name")) for case in fromstring(report("junit")).iter("testcase")}

    write_files(working_directory, {"A.java": OVERLOADS, "B.java": OVERLOADS})
    expected = read_identifiers()
    write_files(working_directory, {"A.java": f"\n\n{OVERLOADS}"})
    assert len(expected) == 4
    assert read_identifiers() == expected


def test_gitlab_lists_skipped_files_on_standard_error(working_directory, capsys):
    write_files(working_directory, {"A.java": "\0"})
    assert main(["check", "--format", "gitlab"]) == 0
    assert capsys.readouterr() == ("[]\n", "skipped A.java: the file is binary\n")


def test_junit_has_a_failure_for_each_finding_and_a_skip_for_each_skipped_file(working_directory, report, monkeypatch):
    commit_files(working_directory, {"src/Scale.java": STALE_PARAM, "src/Binary.java": "\0"})
    monkeypatch.chdir(working_directory / "src")
    (suite,) = fromstring(report("junit"))
    assert suite.attrib == {"name": "tcid", "tests": "2", "failures": "1", "errors": "0", "skipped": "1"}
    failed, skipped = suite.iter("testcase")
    assert (failed.get("classname"), failed.find("failure").get("type")) == ("src/Scale.java", "unknown-param")
    assert "--> src/Scale.java:5" in failed.findtext("failure")
    assert (skipped.get("classname"), skipped.findtext("skipped")) == ("src/Binary.java", "the file is binary")


def test_junit_without_findings_has_one_passing_test(report):
    assert [(case.get("name"), len(case)) for case in fromstring(report("junit")).iter("testcase")] == [
        ("no findings", 0)
    ]


def test_junit_keeps_repository_text_as_text(working_directory, report):
    write_files(
        working_directory,
        {"A&\x01.java": STALE_PARAM.replace("the reading", 'the ]]></failure>&x; "é\x1b\uffff reading')},
    )
    output = report("junit")
    (failure,) = fromstring(output).iter("failure")
    assert output.isascii()
    assert 'the ]]></failure>&x; "é\ufffd\ufffd reading' in failure.text
