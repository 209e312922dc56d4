"""Runs the `tcid` commands and the Python that the manual shows, in a project with one wrong description."""

import io
import re
import shlex
import sys
import tomllib
from itertools import takewhile
from pathlib import Path

import pytest

from tcid.cli import main
from tcid.cli.arguments import parse_arguments
from tcid.cli.commands import COMMANDS
from tcid.config.settings import get_attribute_name, parse_config
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import RIGHT_JAVA, WRONG_JAVA

ROOT = Path(__file__).parents[2]
NAMES = ("README.md", "docs/getting-started.md", "docs/usage.md", "docs/baseline.md", "docs/settings.md")
PAGES = {name: (ROOT / name).read_text("utf-8") for name in NAMES}


def find_code_blocks(language, pattern):
    parameters = [
        pytest.param(block[1], id=f"{name}:{page.count(chr(10), 0, block.start()) + 1}")
        for name, page in PAGES.items()
        for block in re.finditer(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        if re.search(pattern, block[1], re.MULTILINE)
    ]
    assert parameters
    return parameters


@pytest.fixture(autouse=True)
def project(working_directory):
    run_git(
        working_directory,
        "update-ref",
        "refs/remotes/origin/main",
        commit_files(working_directory, {"Box.java": RIGHT_JAVA}),
    )
    write_files(working_directory, {"Box.java": WRONG_JAVA})


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a line as far as its first pipe or redirection, and return what it prints."""

    def run(line):
        words = shlex.split(line, comments=True)
        if "<" in words:
            source = Path(words[words.index("<") + 1]).read_bytes()
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(source)))
        code = main([*takewhile(lambda word: word not in ("<", ">", "|", "||"), words[1:])])
        out, err = capsys.readouterr()
        assert code in (0, 1), err
        return out

    return run


def mask_scores(text):
    """Scores differ a little between processors, and with each training."""
    return re.sub(r"\b0\.\d+", "SCORE", text)


@pytest.mark.parametrize("block", find_code_blocks("console", r"^\$ tcid "))
def test_a_command_prints_what_is_shown(run, block):
    for line, expected_output in re.findall(r"^\$ (tcid .*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        assert mask_scores(run(line)) == mask_scores(expected_output)


@pytest.mark.parametrize("block", find_code_blocks("sh", "^tcid "))
def test_a_command_without_shown_output_acts_on_the_finding(working_directory, run, block):
    source_file, baseline_file = working_directory / "Box.java", working_directory / ".tcid-baseline.jsonl"
    for line in re.findall("^tcid .*", block, re.MULTILINE):
        write_files(working_directory, {source_file.name: WRONG_JAVA})
        baseline_file.unlink(missing_ok=True)
        output, words = run(line), shlex.split(line, comments=True)
        assert source_file.read_text() == (RIGHT_JAVA if "--fix" in words else WRONG_JAVA), line
        if "--update-baseline" in words:
            assert "Box.java" in baseline_file.read_text(), line
        elif "--fix" not in words:
            assert ("javadoc" if "--statistics" in words else "Box.java") in output, line


@pytest.mark.parametrize("block", find_code_blocks("python", "^import tcid"))
def test_the_librarys_example_prints_the_finding(capsys, block):
    exec(block, {})
    assert "Box.java 7" in capsys.readouterr().out


@pytest.mark.parametrize("block", find_code_blocks("toml", r"^[\w-]+ = "))
def test_shown_settings_are_parsed_to_the_shown_values(block):
    config, document = parse_config(block.encode(), "x"), tomllib.loads(block)
    document.pop("version", None)
    for rule, is_enabled in document.pop("rules", {}).items():
        assert (rule in config.rules) == is_enabled, rule
    assert_settings_match(config, document)


def assert_settings_match(settings, table):
    for key, expected in table.items():
        actual = getattr(settings, get_attribute_name(key))
        if isinstance(expected, dict):
            assert_settings_match(actual, expected)
        else:
            assert actual == (type(actual)(expected) if isinstance(expected, list) else expected), key


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_manual(capsys, command):
    with pytest.raises(SystemExit):
        parse_arguments([command, "--help"])
    usage, manual = capsys.readouterr().out.partition("\n\n")[0], "".join(PAGES.values())
    assert [name for name in (f"tcid {command}", *re.findall("--[a-z-]+", usage)) if name not in manual] == []
