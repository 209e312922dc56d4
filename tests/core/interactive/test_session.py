"""`tcid check --interactive`, through a pseudo-terminal."""

import shlex
import sys

import pytest

import tcid
from tcid.cli import main
from tests.support.git import write_files
from tests.support.samples import JUDGE_ONLY_JAVA, REPLACED_PARAM, STALE_PARAM

FIXED_PARAM = STALE_PARAM.replace("weight", "grams")
VOID_RETURN = "class Tank {\n    /** @return the litres */\n    void drain() {}\n}\n"


def test_accept_skip_and_ignore_apply_to_one_finding_each(working_directory, start_session):
    write_files(working_directory, {"A.java": STALE_PARAM, "B.java": REPLACED_PARAM, "C.java": VOID_RETURN})
    session = start_session()
    assert "(3 left)" in session.output and "@param grams the reading" in session.output
    assert "does not determine this correction" in session.send_line("y")
    assert "[y]" not in session.send_line("n")
    assert "y - " not in session.send_line("y") and "i - add a tcid-ignore" in session.output
    assert "1 accepted, 0 edited, 1 ignored\n1 finding in" in session.send_line("i")
    assert session.wait_for_exit() == 1
    assert (working_directory / "A.java").read_text() == FIXED_PARAM
    assert (working_directory / "C.java").read_text() == VOID_RETURN.replace("litres", "litres <!-- tcid-ignore -->")
    assert [finding.path for finding in tcid.check().findings] == ["B.java"]


@pytest.mark.parametrize(("keys", "exit_code"), [("q\n", 1), ("\x04", 1), (None, 130)])
def test_quitting_keeps_accepted_edits(working_directory, start_session, keys, exit_code):
    write_files(working_directory, {"A.java": STALE_PARAM, "B.java": STALE_PARAM})
    session = start_session()
    session.send_line("y")
    session.send_keys(keys) if keys else session.send_interrupt()
    assert "Traceback" not in session.read_output()
    assert session.wait_for_exit() == exit_code
    assert [(working_directory / name).read_text() for name in ("A.java", "B.java")] == [FIXED_PARAM, STALE_PARAM]


def test_copies_are_accepted_or_skipped_together(working_directory, start_session):
    overloads = STALE_PARAM.removesuffix("}\n") + STALE_PARAM.partition("\n")[2].replace("int", "long")
    write_files(
        working_directory,
        {"A.java": overloads, "B.java": REPLACED_PARAM, "C.java": overloads, "D.java": REPLACED_PARAM},
    )
    session = start_session()
    assert "C.java:11  void record(long grams) {}" in session.output
    assert "--> A.java:11\n" in session.send_line("n")
    assert "--> B.java:2\n" in session.send_line("a")
    assert "3 accepted" in session.send_line("d")
    assert session.wait_for_exit() == 1
    locations = [(finding.path, finding.line) for finding in tcid.check().findings]
    assert locations == [("A.java", 5), ("B.java", 2), ("D.java", 2)]


def test_typed_text_is_rejected_until_it_passes_the_editor(working_directory, start_session):
    write_files(working_directory, {"A.java": STALE_PARAM})
    session = start_session()
    session.send_line("e")
    assert "not changed A.java:5" in session.send_line("grams the reading */ int injected; /*")
    session.send_line("e")
    assert "(1 left)" in session.send_line("")
    assert (working_directory / "A.java").read_text() == STALE_PARAM
    session.send_line("e")
    assert "1 edited" in session.send_line("grams the net reading, rounded")
    assert session.wait_for_exit() == 0
    assert (working_directory / "A.java").read_text() == FIXED_PARAM.replace("the reading", "the net reading, rounded")


def test_external_editor_starts_from_the_suggestion(working_directory, start_session):
    script = "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace('the', 'a'))"
    write_files(working_directory, {"A.java": STALE_PARAM})
    session = start_session(EDITOR=shlex.join([sys.executable, "-c", script]))
    assert "1 edited" in session.send_line("e")
    assert (working_directory / "A.java").read_text() == FIXED_PARAM.replace("the reading", "a reading")


def test_failing_external_editor_changes_nothing(working_directory, start_session):
    write_files(working_directory, {"A.java": STALE_PARAM})
    assert "exited with 1" in start_session(VISUAL="false").send_line("e")
    assert (working_directory / "A.java").read_text() == STALE_PARAM


def test_concurrent_changes_are_kept_and_checked_again(working_directory, start_session):
    write_files(working_directory, {"A.java": STALE_PARAM, "B.java": REPLACED_PARAM, "C.java": VOID_RETURN})
    session = start_session()
    write_files(working_directory, {"A.java": f"// saved meanwhile\n{STALE_PARAM}", "B.java": "class Timer {}\n"})
    (working_directory / "C.java").unlink()
    assert "the file changed while it was being checked" in session.send_line("y")
    assert "(1 left)" in session.output and "A.java:6" in session.output
    assert "skipped C.java" in session.send_line("y")
    assert (working_directory / "A.java").read_text() == f"// saved meanwhile\n{FIXED_PARAM}"


def test_input_typed_during_the_check_is_discarded(working_directory, start_session):
    write_files(working_directory, {"A.java": STALE_PARAM})
    session = start_session(wait=False)
    session.send_line("y")
    assert "0 accepted" in session.send_line("q")


def test_outcome_finding_warns_and_has_no_accept_all(working_directory, start_session, judge):
    source = JUDGE_ONLY_JAVA.replace("Puts the heaviest parcel on top.", "Never puts a parcel on top.")
    judge.corrections["Never puts a parcel on top."] = ("Never", "top = parcels.get(0)", "Always puts a parcel on top.")
    write_files(working_directory, {"A.java": source, "B.java": source})
    output = start_session().output
    assert "The code may be the bug" in output and "skip this finding and fix the code" in output
    assert "[d] skip all" in output and "[a]" not in output


def test_repository_text_cannot_control_the_terminal(working_directory, start_session):
    payload = "\x1b]0;title\x07\x9b2J\u202e[blink]"
    source = STALE_PARAM.replace("the reading", f"the {payload} reading").replace("{}", f"{{/* {payload} */}}")
    write_files(working_directory, {"A\x1b[2J.java": source, "B\x1b[2J.java": source})
    session = start_session(NO_COLOR="", TERM="xterm")
    output = session.output + session.send_line("e") + session.send_line("grams */")
    assert output.count("[blink]") >= 4
    assert [sequence for sequence in ("\x1b]", "\x07", "\x9b", "\u202e", "\x1b[2J") if sequence in output] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "requires a terminal"),
        (["--fix"], "not allowed with"),
        (["--format", "json"], "cannot be used with --format json"),
        (["--stdin-filename", "A.java"], "reads its answers from standard input"),
    ],
)
def test_invalid_invocation_is_an_error(working_directory, capsys, arguments, message):
    assert main(["check", "--interactive", *arguments]) == 2
    assert message in capsys.readouterr().err
