"""What holds whatever the format."""

import io
import re
import sys
from dataclasses import replace

import pytest

import tcid
from tcid.reporters import WRITERS
from tests.core.rules.test_style_rules import SHELF, TESTS
from tests.support.git import write_files
from tests.support.samples import STALE_PARAM, WRONG_JAVA


@pytest.mark.parametrize("form", WRITERS)
def test_standard_input_gives_the_report_of_a_file_that_is_not_there(working_directory, report, monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(WRONG_JAVA.encode())))
    piped = report(form, "-", "--stdin-filename", "src/Box.java")
    write_files(working_directory, {"src/Box.java": WRONG_JAVA})
    assert piped == report(form)
    assert "getHeight" in piped


@pytest.mark.parametrize("form", ["sarif", "github", "html"])
def test_a_matter_of_taste_comes_after_any_contradiction(working_directory, capsys, form):
    write_files(working_directory, {"Apple.java": STALE_PARAM, "Box.java": WRONG_JAVA})
    certain, likely = tcid.check().findings
    style_finding = replace(certain, kind="comment", rule="non-informative-comment", suggestion=None, edit=None)
    WRITERS[form](tcid.Report([style_finding, likely]))
    printed = capsys.readouterr().out
    assert printed.index("Box.java") < printed.index("Apple.java")


def test_text_has_the_same_words_in_colour(working_directory, report, monkeypatch):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    plain = report("text")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = report("text")
    assert coloured != plain == re.sub(r"\x1b\[[\d;]*m", "", coloured)


@pytest.mark.parametrize("form", WRITERS)
def test_a_matter_of_taste_casts_no_doubt_on_the_code(working_directory, report, form):
    write_files(working_directory, {"Shelf.java": SHELF, "a.test.js": TESTS})
    printed = report(form, "--enable", "vague-title", "--enable", "non-informative-comment").lower()
    assert ("only repeats its code. say" in printed, "a-b" in printed) == (True, True)
    assert ("if you agree" in printed, "code is right" in printed) == (form != "json", False)
