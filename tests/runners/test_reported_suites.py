"""The suites in `cases/` pass under their real runners after `--fix --unsafe-fixes`."""

import shutil
from pathlib import Path

import pytest

from tcid.cli import main
from tcid.languages import extract_pairs

from .test_real_tools import COMMANDS, MODULES, run_tool

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("case", "old_name", "new_name", "is_renamed"),
    [
        ("fixture-name", "onFocus", "onBlur", False),
        ("node-snapshot", "onPlay", "onPause", False),
        ("file-snapshot", "onSubmit", "onReset", False),
        ("extend-snapshot", "onExpand", "onCollapse", True),
        ("cr-key", "onStart", "onEnd", True),
    ],
)
def test_suite_passes_after_unsafe_fixes(working_directory, judge, case, old_name, new_name, is_renamed):
    shutil.copytree(CASES / case, working_directory, dirs_exist_ok=True)
    (working_directory / "node_modules").mkdir()
    (working_directory / "node_modules/vitest").symlink_to(MODULES / "vitest")
    (path,) = working_directory.glob("*.test.*js")
    source = path.read_bytes()
    # The judge proposes each correction, so that the result does not depend on the model.
    for pair in extract_pairs(path.name, source):
        if old_name in pair.text:
            judge.corrections[pair.text] = (old_name, new_name, pair.text.replace(old_name, new_name))
    is_refused = bool(judge.corrections) and not is_renamed
    assert main(["check", "--fix", "--unsafe-fixes"]) == int(is_refused)
    assert path.read_bytes() == (source.replace(old_name.encode(), new_name.encode()) if is_renamed else source)
    run_tool(
        working_directory,
        "node",
        *(["--test", path.name] if case == "node-snapshot" else COMMANDS["vitest"]),
        CI="true",
    )
