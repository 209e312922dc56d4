"""The shell steps of action.yml, run by bash with a fake interpreter that records its arguments."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
STEPS = {step["id"]: step for step in yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"]}
# Like a relocated build from actions/setup-python, it starts only if the loader is told where libpython is.
FAKE_PYTHON = """#!/bin/sh
[ -e "${LD_LIBRARY_PATH%%:*}/libpython3.14.so.1.0" ] || exit 127
echo "$*" >>"$RUNNER_TEMP/calls"
for last; do :; done
case $* in
    *--version) echo "Python $FAKE_VERSION" ;;
    *" venv "*) mkdir -p "$last/bin" && cp "$0" "$last/bin/python" ;;
esac
"""


@pytest.fixture
def run_steps(tmp_path):
    """Return a function that runs both steps, and returns the arguments of each call to Python."""
    python, library = tmp_path / "tool cache/bin/python", tmp_path / "tool cache/lib/libpython3.14.so.1.0"
    for path in (python, library):
        path.parent.mkdir(parents=True)
        path.touch(0o755)
    python.write_text(FAKE_PYTHON)
    output_file = tmp_path / "output"

    def run_steps(version):
        runner_environment = {
            "PATH": os.environ["PATH"],
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(output_file),
            "FAKE_VERSION": version,
        }
        bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
        subprocess.run([*bash, STEPS["install"]["run"]], env=runner_environment | {"PYTHON": str(python)}, check=True)
        outputs = dict(line.split("=", 1) for line in output_file.read_text().splitlines())
        step_environment = {
            name: outputs[match[1]]
            for name, expression in STEPS["check"]["env"].items()
            if (match := re.search(r"steps\.install\.outputs\.(\S+)", expression))
        }
        subprocess.run([*bash, STEPS["check"]["run"]], env=runner_environment | step_environment, check=True)
        return (tmp_path / "calls").read_text().splitlines()

    return run_steps


def test_a_relocated_python_starts_in_both_steps(run_steps):
    assert run_steps("3.14.8")[-1].endswith("-m tcid_bot.action")


def test_dependencies_come_only_from_the_lock_file(run_steps):
    export, dependencies, project = run_steps("3.14.8")[-4:-1]
    assert " export --frozen " in export
    assert re.search(r"--output-file (\S+)", export)[1] == re.search(r"--requirements (\S+)", dependencies)[1]
    assert "--require-hashes" in dependencies
    assert "--no-deps" in project


@pytest.mark.parametrize(("version", "expected"), [("3.14.8", "/bin/python"), ("3.12.1", "3.14"), ("3.15.1", "3.14")])
def test_only_a_python_of_the_required_version_runs_tcid(run_steps, version, expected):
    assert any(re.search(f"venv --python .*{expected} ", call) for call in run_steps(version))
