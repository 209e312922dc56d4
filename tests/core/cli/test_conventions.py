"""What any command is expected to do: help, standard input, colour, pipes and Ctrl-C."""

import io
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from tcid.cli import main
from tcid.cli.arguments import parse_arguments
from tcid.cli.commands import COMMANDS
from tests.support.git import commit_files, write_files
from tests.support.samples import RIGHT_JAVA, STALE_PARAM, WRONG_JAVA

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, process groups or a pseudo-terminal")
TCID = [sys.executable, "-m", "tcid"]
# Presses Ctrl-C as a module is imported, and loses the exception as an extension's start-up code can.
INTERRUPTED_IMPORT = """
import signal, sys
def press(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1]:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("initialization failed")
sys.addaudithook(press)
from tcid.cli import main
sys.exit(main(["check"]))
"""


pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture
def piped(monkeypatch, capsys):
    def run(source, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source.encode())))
        return main(arguments), capsys.readouterr().out

    return run


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_help_has_examples_that_parse(capsys, command):
    assert main([*command, "--help"]) == 0
    examples = capsys.readouterr().out.partition("\nexamples:\n")[2].splitlines()
    typed = [shlex.split(line.strip().split("   ")[0].split(" <")[0].split(" >")[0]) for line in examples]
    runs = [words[1:] for words in typed if words[:1] == ["tcid"] and "--help" not in words]
    assert runs
    assert {parse_arguments(words).command for words in runs} <= set(command or COMMANDS)


def test_help_and_the_version_load_no_heavy_library():
    script = "import sys; from tcid.cli import main; main(['--version']); main(['check', '-h']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert out.startswith("tcid 0.")
    assert {"numpy", "rich", "tree_sitter", "onnxruntime"}.isdisjoint(out.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("chekc", "did you mean 'check'?"),
        ("src", "choose from check, explain"),
        ("check --format=jsno", "did you mean 'json'?"),
        ("check --fromat json", "did you mean '--format'?"),
        ("check --update", "did you mean '--update-baseline'?"),
        ("check --enable vague", "did you mean 'vague-title'?"),
        ("--verison", "did you mean '--version'?"),
        ("pairs --fix", "unknown option '--fix'; see `tcid pairs --help`"),
        ("schema extra", "unexpected argument 'extra'"),
        ("check --fix --diff", "not allowed with"),
        ("check -", "needs --stdin-filename"),
        ("check - a --stdin-filename A.java", "no other path"),
        ("check - --stdin-filename A.java --fix", "--diff prints its edits"),
        ("check - --stdin-filename A.java --update-baseline", "not standard input"),
    ],
)
def test_a_mistake_is_answered_with_its_cure(capsys, typed, answer):
    assert main(typed.split()) == 2
    assert answer in capsys.readouterr().err


def test_paths_may_stand_on_both_sides_of_an_option():
    assert parse_arguments(["check", "a", "--fix", "b", "--", "-c"]).paths == ["a", "b", "-c"]


def test_standard_input_has_the_settings_of_its_name(working_directory, piped):
    write_files(working_directory, {"app/.tcid.toml": 'ignore = ["old/"]', "app/Box.java": RIGHT_JAVA})
    for name, found in (("app/Box.java", 1), ("app/new/Box.java", 1), ("app/old/Box.java", 0)):
        code, out = piped(WRONG_JAVA, "check", "-", "--stdin-filename", name, "--format", "json")
        assert (code, [finding["path"] for finding in json.loads(out)["findings"]]) == (found, [name] * found)
    assert "weight the reading" in piped(STALE_PARAM, "pairs", "--stdin-filename", "Scale.java")[1]


def test_standard_input_is_compared_with_the_base_and_gives_a_patch(working_directory, piped):
    commit_files(working_directory, {"Box.java": RIGHT_JAVA, "Old.java": WRONG_JAVA})
    for name, found in (("Box.java", 1), ("Old.java", 0), ("New.java", 1)):
        code, patch = piped(WRONG_JAVA, "check", "-", "--stdin-filename", name, "--base", "main", "--diff")
        assert (code, patch.count("+    /** Returns the height")) == (found, found)
    assert (working_directory / "Box.java").read_text() == RIGHT_JAVA


@posix_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color_is_set(working_directory, no_color):
    write_files(working_directory, {"Scale.java": STALE_PARAM})
    screen, terminal = os.openpty()
    subprocess.run([*TCID, "check"], stdout=terminal, env=os.environ | {"TERM": "xterm", "NO_COLOR": no_color})
    shown = os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert (b"unknown-param" in shown, b"33m" in shown) == (True, not no_color)


@posix_only
@pytest.mark.parametrize("typed", ["check", "explain Scale.java:5", "--version"])
def test_a_closed_pipe_ends_any_command_quietly(working_directory, typed):
    write_files(working_directory, {"Scale.java": STALE_PARAM})
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run([*TCID, *typed.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (process.stderr, process.returncode) == (b"", 141)


@posix_only
@pytest.mark.parametrize("module", ["argparse", "numpy"])
def test_ctrl_c_during_an_import_is_quiet(module):
    process = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT, module], capture_output=True)
    assert (process.stderr, process.returncode) == (b"", 130)


@posix_only
def test_ctrl_c_is_quiet_with_workers_and_leaves_none(working_directory):
    write_files(working_directory, {f"{n}.test.js": "it('adds', () => {});\n" * 50 for n in range(400)})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*TCID, "pairs"], start_new_session=True, **pipes) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        # A worker that stayed would hold the pipes open.
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
