"""`tcid explain`."""

import pytest

import tcid
from tcid.cli import main
from tcid.cli.arguments import parse_arguments
from tcid.languages import parsing
from tests.core.rules.test_style_rules import SHELF
from tests.support.fake_scorer import Contradiction
from tests.support.git import commit_files, write_files
from tests.support.samples import (
    JUDGE_ONLY_CORRECTION,
    JUDGE_ONLY_JAVA,
    JUDGE_ONLY_TEXT,
    RIGHT_JAVA,
    STALE_PARAM,
    WRONG_JAVA,
    WRONG_JEST,
)

GERMAN_TITLE = "berechnet den Gesamtpreis einschließlich Steuern"
GERMAN_TEST = f"it('{GERMAN_TITLE}', () => {{ expect(total()).toBe(3); }});\n"
SUPPRESSED = WRONG_JAVA.replace("box. */\n    public int getH", "box. <!-- tcid-ignore --> */\n    public int getH")


pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture
def explain(capsys):
    def run(*arguments):
        assert main(["explain", *arguments]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("location", "files", "expected_text"),
    [
        ("Box.java:7", {}, "Reported by the rule javadoc.\n  The model scores it 0."),
        (
            "Box.java:9",
            {},
            "The likeliest error: The Javadoc says `width`; the code has `getHeight`.\n\nwarning[javadoc]",
        ),
        ("Box.java:2", {}, "No rule or sensitivity would report it."),
        ("Box.java:6", {}, "The nearest:\n  Box.java:2: summary: Returns the width of the box.\n  Box.java:7: summary"),
        (
            "Box.java:7",
            {".tcid.toml": "rules.javadoc = false"},
            "the rule javadoc, which is disabled (--enable javadoc).",
        ),
        ("Box.java:7", {".tcid.toml": 'ignore = ["# a", "", "a/", "B*", "c/"]'}, "has the pattern `B*`"),
        ("Box.java:7", {"Box.java": SUPPRESSED}, "a `tcid-ignore` comment suppresses it"),
        ("Box.java:8", {"Box.java": "// @generated\n" + WRONG_JAVA}, "says that it is generated"),
        ("Box.java:1", {"Box.java": "\0"}, "Skipped: the file is binary"),
        ("Box.java:1", {"Box.java": ""}, "The file has no test"),
        ("Box.java:7", {".gitignore": "Box.java"}, "git ignores it"),
        ("vendor/Box.java:7", {"vendor/Box.java": WRONG_JAVA}, "vendored or built"),
        ("a.py:1", {"a.py": ""}, "Skipped: the file is not JavaScript"),
        ("a.test.js:2", {"a.test.js": "it('adds', () => {\n  f(;\n});\n"}, "its code has a syntax error"),
        ("a.test.js:1", {"a.test.js": GERMAN_TEST}, "reads only English"),
        (
            "a.test.js:14",
            {"a.test.js": WRONG_JEST.replace("\n", "\r\n")},
            "a.test.js:9: test: calls onFocus\n  Reported",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_each_outcome_is_named(working_directory, explain, scorer, location, files, expected_text):
    scorer.non_english_texts.add(GERMAN_TITLE)
    commit_files(working_directory, {"Box.java": WRONG_JAVA} | files)
    assert expected_text in explain(location)


def test_a_line_of_code_stands_for_all_of_its_descriptions_and_a_tag_for_itself(working_directory, explain):
    write_files(working_directory, {"Scale.java": STALE_PARAM})
    assert ["Records a reading." in explain(f"Scale.java:{line}") for line in (2, 3, 5, 7)] == [True, True, False, True]
    assert ["unknown-param" in explain(f"Scale.java:{line}") for line in (2, 3, 5, 7)] == [True, False, True, True]


def test_the_baseline_is_named(working_directory, explain):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    tcid.update_baseline()
    assert "Not reported: .tcid-baseline.jsonl holds this finding" in explain("Box.java:7")
    assert "Reported by" in explain("Box.java:7", "--no-baseline")


def test_a_base_leaves_out_what_the_change_does_not_touch(working_directory, explain):
    commit_files(working_directory, {"Box.java": RIGHT_JAVA})
    assert "it has not changed since" in explain("Box.java:7", "--base", "main")
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    assert "Reported by" in explain("Box.java:7", "--base", "main")
    assert "touches neither" in explain("Box.java:2", "--base", "main")


def test_the_judge_is_heard(working_directory, explain, judge):
    write_files(working_directory, {"Shelf.java": JUDGE_ONLY_JAVA, "Box.java": RIGHT_JAVA})
    judge.corrections[JUDGE_ONLY_TEXT] = JUDGE_ONLY_CORRECTION
    assert "Reported by the judge" in explain("Shelf.java:2")
    assert "Not reported." in explain("Shelf.java:2", "--no-judge")
    assert "The judge adds no finding" in explain("Box.java:2")


@pytest.mark.parametrize(("probability", "sensitivity"), [(0.5, "high"), (0.85, "normal")])
def test_lowest_reporting_sensitivity_is_named(working_directory, explain, scorer, probability, sensitivity):
    scorer.contradictions = [Contradiction("heaviest", "grams", "lightest", probability)]
    write_files(working_directory, {"Shelf.java": JUDGE_ONLY_JAVA, ".tcid.toml": 'sensitivity = "low"'})
    assert f'reported with sensitivity = "{sensitivity}"' in explain("Shelf.java:2")
    assert len(tcid.check(sensitivity=sensitivity).findings) == 1


def test_screened_out_pair_is_shown_with_its_full_score(working_directory, explain, scorer):
    scorer.screened_out_texts.add("Returns the width of the box.")
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    output = explain("Box.java:7")
    assert "screening stage clears it with a score of 0.\n  The full model would score it 0.95" in output


@pytest.mark.parametrize("after", ["", ":12", ":12:"])
@pytest.mark.parametrize("path", ["C:\\src\\Box.java", "C:/src/Box.java", "a:b.js", "Box.java"])
def test_a_drive_or_a_column_is_not_the_line(path, after):
    assert parse_arguments(["explain", f"{path}:7{after}"]).location == (path, 7)


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("Box.java", "write PATH:LINE"),
        ("Box.java:0", "write PATH:LINE"),
        ("Box.java:12", "has only 11 lines"),
        (".:1", "is a directory"),
        ("Gone.java:1", "Gone.java: "),
    ],
)
def test_a_bad_place_is_an_error(working_directory, capsys, location, cause):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    assert main(["explain", location]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("line", [6, 7, 15])
def test_the_rule_for_comments_is_named_while_it_is_off(working_directory, explain, line):
    write_files(working_directory, {"Shelf.java": SHELF})
    assert "(--enable non-informative-comment)" in explain(f"Shelf.java:{line}")
    assert "--enable" not in explain("Shelf.java:18")


def test_a_description_is_told_from_its_whole_comment(working_directory, explain):
    write_files(working_directory, {"Shelf.java": SHELF})
    output = explain("Shelf.java:6", "--enable", "non-informative-comment")
    assert "The rule non-informative-comment reports the comment that contains it." in output


def test_too_many_comments_do_not_stop_an_explanation_that_is_not_about_them(working_directory, explain, monkeypatch):
    monkeypatch.setattr(parsing, "MAX_PAIR_COUNT", 5)
    write_files(working_directory, {"Box.java": SUPPRESSED + "// More.\n" * 6})
    assert "No rule or sensitivity would report it." in explain("Box.java:2")
    assert "`tcid-ignore` comment suppresses it" in explain("Box.java:7")
