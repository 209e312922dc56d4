"""The workflows, the Action and the manual's examples, as far as they can be checked away from GitHub."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from tcid_bot.web.event_routing import NEW_DIFF_ACTIONS
from tests.support.tools import PATH

ROOT = Path(__file__).parents[2]
WORKFLOWS = sorted((ROOT / ".github/workflows").iterdir())
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
DOCUMENTED_WORKFLOW = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/integrations.md").read_text("utf-8"))[1]
needs_actionlint = pytest.mark.skipif(
    not (ACTIONLINT := shutil.which("actionlint", path=PATH)), reason="run scripts/install-tool actionlint"
)


def run_actionlint(*arguments, workflow=None):
    process = subprocess.run([ACTIONLINT, *arguments], cwd=ROOT, input=workflow, capture_output=True, text=True)
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")


def lint_workflow_text(text):
    """Lint it as one of this repository's, so that `uses: ./` is checked against `action.yml`."""
    run_actionlint("-stdin-filename", WORKFLOWS[0], "-", workflow=text)


@needs_actionlint
def test_the_workflows_pass_actionlint():
    run_actionlint(*WORKFLOWS)


@needs_actionlint
def test_the_actions_steps_pass_actionlint():
    """It reads no composite action's steps, so they are given to it as a workflow's."""
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    lint_workflow_text(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}))


@needs_actionlint
def test_the_manuals_workflow_passes_actionlint():
    lint_workflow_text(re.sub(r"uses: OWNER/tcid@\S+", "uses: ./", DOCUMENTED_WORKFLOW))


def test_the_manuals_workflow_runs_on_every_action_that_the_bot_reviews():
    triggers = yaml.load(DOCUMENTED_WORKFLOW, yaml.BaseLoader)["on"]
    assert set(triggers["pull_request"]["types"]) == {"ready_for_review", *NEW_DIFF_ACTIONS}


def test_the_actions_scripts_interpolate_nothing_and_keep_python_out_of_the_workspace():
    install, check = (step["run"] for step in ACTION["runs"]["steps"] if "run" in step)
    for script in (install, check):
        assert "${{" not in script
        assert script.startswith('cd "$RUNNER_TEMP"\n')
        assert set(re.findall(r'(?im)^"\$python" (\S+)', script)) == {"-I"}
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert re.search(r"--extra (\w+)", install)[1] in extras
