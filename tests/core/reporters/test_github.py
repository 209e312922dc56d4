"""`--format github`, read back as the Actions runner reads it."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcid.reporters.github import format_command
from tests.support.git import commit_files, write_files
from tests.support.samples import RIGHT_JAVA, SNAPSHOT_JEST, STALE_PARAM, WRONG_JAVA


def unescape_text(text, signs):
    for sign in f"{signs}%":
        text = text.replace(f"%{ord(sign):02X}", sign)
    return text


def parse_commands(output):
    """Return the name, properties and message of each command."""
    parsed_commands = []
    for line in output.splitlines():
        assert "##[" not in line
        if match := re.fullmatch(r"\s*::([^ :]+) ?(.*?)::(.*)", line):
            properties = (setting.split("=", 1) for setting in match[2].split(",") if setting)
            parsed_commands.append(
                (match[1], {k: unescape_text(v, "\r\n:,") for k, v in properties}, unescape_text(match[3], "\r\n"))
            )
    return parsed_commands


def test_a_finding_is_a_warning_and_a_skipped_file_a_notice(working_directory, report):
    write_files(working_directory, {"src/Box.java": WRONG_JAVA, "Blob.java": "\0"})
    assert report("github").splitlines() == [
        "::warning file=src/Box.java,line=7,col=21,endColumn=25,title=tcid (javadoc)::"
        "The Javadoc says `width`; the code has `getHeight`. Either one may be the mistake.%0A"
        "The description, at src/Box.java:7: Returns the width of the box.%0A"
        "The code, on line 8: public int getHeight() {%0A"
        "If the code is right, write: Returns the height of the box.",
        "::notice file=Blob.java,title=tcid::Skipped Blob.java: the file is binary.",
        "1 finding in 2 descriptions; 1 file skipped",
    ]


def test_a_clean_run_has_no_commands(working_directory, report):
    write_files(working_directory, {"Box.java": RIGHT_JAVA})
    assert report("github") == "0 findings in 2 descriptions\n"


def test_the_surest_come_first(working_directory, report):
    write_files(working_directory, {"A.java": WRONG_JAVA, "Z.java": STALE_PARAM})
    assert [command["file"] for _, command, _ in parse_commands(report("github"))] == ["Z.java", "A.java"]


@pytest.mark.parametrize(("start", "named"), [("repo/server", "."), ("repo/web", "../server"), (".", "repo")])
def test_paths_start_at_the_top_of_the_repository(working_directory, report, monkeypatch, start, named):
    commit_files(working_directory / "repo", {"server/Box.java": WRONG_JAVA, "web/README": ""})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(working_directory))
    monkeypatch.chdir(start)
    assert parse_commands(report("github", named))[0][1]["file"] == "server/Box.java"


def test_without_git_paths_start_at_the_workspace(working_directory, report, monkeypatch):
    write_files(working_directory, {"server/Box.java": WRONG_JAVA})
    monkeypatch.chdir("server")
    assert parse_commands(report("github"))[0][1]["file"] == "Box.java"
    monkeypatch.setenv("GITHUB_WORKSPACE", str(working_directory))
    assert parse_commands(report("github"))[0][1]["file"] == "server/Box.java"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_repository_text_starts_no_command(working_directory, report):
    path, text = "a,line=9::x%0A\n::error::é.java", "100%0A::error::no ##[error]no \x1b[2J \u2028::error::no"
    write_files(working_directory, {path: STALE_PARAM.replace("the reading", text), "\n::error::b.java": "\0"})
    (name, properties, message), skipped = parse_commands(report("github"))
    assert (name, properties["file"], properties["line"], skipped[0]) == ("warning", path, "5", "notice")
    assert "100%0A::error::no ## [error]no \ufffd[2J" in message


SIGNS = st.lists(st.sampled_from([*"%\r\n:,=é ", "::", "%0A", "%25", "%3A", "error"])).map("".join)


@settings(derandomize=True)
@given(SIGNS, SIGNS)
def test_any_message_and_property_read_back_as_they_were(message, path):
    assert parse_commands(format_command("notice", message, file=path, line=1)) == [
        ("notice", {"file": path, "line": "1"}, message)
    ]


def test_fix_tells_what_it_did_and_what_it_refused(working_directory, report):
    write_files(working_directory, {"Box.java": WRONG_JAVA, "a.test.js": SNAPSHOT_JEST})
    refused, fixed = parse_commands(report("github", "--fix", "--unsafe-fixes"))
    assert refused[2].endswith("Not fixed: the test's snapshots are not in `__snapshots__` beside it.")
    assert (fixed[0], fixed[2]) == ("notice", "Fixed Box.java:7: Returns the height of the box.")


def test_it_writes_utf_8_under_any_code_page_and_loads_no_other_format(working_directory):
    write_files(working_directory, {"箱.java": WRONG_JAVA})
    script = "import sys, tcid.cli; tcid.cli.main(['check', '--format', 'github']); print(*sys.modules)"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    output = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True).stdout
    assert parse_commands(output.decode())[0][1]["file"] == "箱.java"
    assert {b"rich", b"pygments", b"tcid.reporters.text"}.isdisjoint(output.split())
