"""The hooks, run by the real pre-commit from a local repository."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tcid.languages import SUFFIXES
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import REPLACED_PARAM, RIGHT_JAVA, SNAPSHOT_JEST, STALE_PARAM, WRONG_JAVA

MANIFEST = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
SYSTEM_MANIFEST = re.sub(r"language: python\n.*language_version.*", "language: system", MANIFEST)
SNAP = "// Jest Snapshot v1\n\nexports[`Field calls onFocus 1`] = `1`;\n"


@pytest.fixture
def project(tmp_path):
    """A project with both hooks. They use the installed tcid: building them an environment takes a minute."""
    hooks = tmp_path / "hooks"
    revision = commit_files(hooks, {".pre-commit-hooks.yaml": SYSTEM_MANIFEST})
    unsafe_hook = {"id": "tcid-fix", "alias": "unsafe", "args": ["--unsafe-fixes", "--"]}
    entries = [{"id": "tcid"}, {"id": "tcid-fix", "alias": "safe"}, unsafe_hook]
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": entries}]}
    commit_files(
        tmp_path / "shop", {".pre-commit-config.yaml": yaml.safe_dump(config), ".tcid.toml": 'ignore = ["old/"]'}
    )
    return tmp_path / "shop"


def run_hook(project, hook, files, *options):
    write_files(project, files)
    run_git(project, "add", "--all")
    return run_in_project(project, sys.executable, "-m", "pre_commit", "run", hook, *options)


def run_in_project(project, *command, **variables):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(project.parent / "home")} | variables
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


def test_the_hooks_take_every_supported_file_and_no_other():
    names = [f"a{suffix}" for suffix in SUFFIXES]
    for hook in yaml.safe_load(MANIFEST):
        assert [name for name in [*names, "a.json", "a.js.snap", "a.py"] if re.search(hook["files"], name)] == names


def test_the_check_reports_staged_files_but_not_ignored_or_vendored_ones(project):
    files = dict.fromkeys(["--fix.java", "old/Box.java", "vendor/Box.java", "notes.txt"], WRONG_JAVA)
    process = run_hook(project, "tcid", files)
    assert (process.returncode, re.findall(r"--> (\S+)", process.stdout)) == (1, ["--fix.java:7"])
    assert re.findall(r"^skipped (\S+):", process.stdout, re.MULTILINE) == ["old/Box.java", "vendor/Box.java"]
    assert run_hook(project, "tcid", {"--fix.java": RIGHT_JAVA}).returncode == 0


def test_the_fix_renames_snapshots_that_it_was_not_given_and_then_passes(project):
    commit_files(project, {"__snapshots__/a.test.js.snap": SNAP})
    process = run_hook(project, "unsafe", {"a.test.js": SNAPSHOT_JEST})
    assert (process.returncode, "files were modified by this hook" in process.stdout) == (1, True)
    assert run_git(project, "diff", "--name-only").split() == ["__snapshots__/a.test.js.snap", "a.test.js"]
    assert run_hook(project, "unsafe", {}).returncode == 0


def test_fix_hook_applies_only_safe_corrections(project):
    run_hook(project, "safe", {"Scale.java": STALE_PARAM, "Timer.java": REPLACED_PARAM})
    assert run_git(project, "diff", "--name-only").split() == ["Scale.java"]


STALE_PARAMETER = "class Old {\n    /** @param width the size */\n    void resize(int size) {}\n}\n"
UNRELATED_EDIT = STALE_PARAMETER + "// An unrelated line.\n"
NEW_MISTAKE = STALE_PARAMETER + "class New {\n    /** @param height the mass */\n    void weigh(int mass) {}\n}\n"


def get_locations(process):
    return re.findall(r"--> (\S+)", process.stdout + process.stderr)


@pytest.mark.parametrize("hook", ["tcid", "safe"])
def test_an_old_finding_does_not_block_an_unrelated_change(project, hook):
    commit_files(project, {"Old.java": STALE_PARAMETER})
    assert run_hook(project, hook, {"Old.java": UNRELATED_EDIT}).returncode == 0
    assert (project / "Old.java").read_text() == UNRELATED_EDIT


def test_a_renamed_file_keeps_its_old_findings_hidden(project):
    commit_files(project, {"Old.java": STALE_PARAMETER})
    run_git(project, "mv", "Old.java", "Renamed.java")
    assert run_hook(project, "tcid", {}).returncode == 0


@pytest.mark.parametrize("options", [["--all-files"], ["-a"], ["--files", "Old.java"]], ids=" ".join)
@pytest.mark.parametrize("staged_files", [{}, {"Old.java": UNRELATED_EDIT}], ids=["clean", "staged"])
def test_explicitly_named_files_are_checked_whole(project, options, staged_files):
    commit_files(project, {"Old.java": STALE_PARAMETER})
    assert get_locations(run_hook(project, "tcid", staged_files, *options)) == ["Old.java:2"]


def test_a_range_of_commits_reports_what_it_changes(project):
    base = commit_files(project, {"Old.java": STALE_PARAMETER})
    commit_files(project, {"Old.java": NEW_MISTAKE})
    assert get_locations(run_hook(project, "tcid", {}, "--from-ref", base, "--to-ref", "HEAD")) == ["Old.java:6"]


def test_git_commit_reports_only_the_new_mistake(project):
    commit_files(project, {"Old.java": STALE_PARAMETER})
    run_in_project(project, sys.executable, "-m", "pre_commit", "install")
    write_files(project, {"Old.java": NEW_MISTAKE})
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    process = run_in_project(project, "git", *identity, "commit", "-a", "-m", "Add a class", SKIP="tcid-fix")
    assert process.returncode == 1
    assert get_locations(process) == ["Old.java:6"]


def test_the_first_commit_is_checked_whole(project):
    run_git(project, "checkout", "--orphan", "first")
    assert get_locations(run_hook(project, "tcid", {"Old.java": STALE_PARAMETER})) == ["Old.java:2"]
