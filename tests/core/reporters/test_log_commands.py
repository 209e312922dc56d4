"""Repository text never becomes a command of a CI runner."""

import json
import re

import pytest

from tcid.cli import main
from tests.support.git import run_git, write_files

TEXT = "weight the ##[error]reading ##vso[task.complete]"
SOURCE = f"class Scale {{\n/*\n::error::injected\n*/\n/** @param {TEXT} */\nvoid record(int grams) {{}}\n}}\n"
PATH = "::error::##[error].java"


@pytest.fixture(autouse=True)
def write_source(working_directory):
    write_files(working_directory, {PATH: SOURCE})


@pytest.mark.parametrize(
    "arguments",
    [
        *(["check", "--format", name] for name in ("text", "json", "sarif", "html")),
        ["check", "--fix"],
        ["check", "--fix", "--format", "json"],
        ["check", "##[error]missing"],
        ["pairs"],
        ["explain", f"{PATH}:5"],
    ],
    ids=" ".join,
)
def test_output_has_no_command(capsys, arguments):
    main(arguments)
    output = "".join(capsys.readouterr())
    assert "error]" in output or "error%5D" in output
    assert re.findall(r"##(?:vso)?\[|^\s*::", output, re.MULTILINE) == []


def test_json_keeps_the_exact_text(report):
    assert TEXT in [finding["text"] for finding in json.loads(report("json"))["findings"]]


def test_patch_on_a_runner_suspends_commands_and_still_applies(working_directory, capsys, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    run_git(working_directory, "init")
    main(["check", "--diff"])
    patch = capsys.readouterr().out
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*\n::\1::\n", patch, re.DOTALL)
    write_files(working_directory, {"patch": patch})
    run_git(working_directory, "apply", "patch")
    assert (working_directory / PATH).read_text() == SOURCE.replace("@param weight", "@param grams")
