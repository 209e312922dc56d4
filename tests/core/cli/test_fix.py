"""`--fix`, `--diff` and `tcid.fix`, with the shipped model on real files."""

import json
import os

import pytest

import tcid
from tcid.cli import main
from tcid.core.records import Report
from tcid.editing.editor import Change
from tcid.errors import UnsafeEdit
from tcid.linter.fix_loop import fix_file
from tcid.project.atomic_write import save_changes
from tests.support.edits import build_findings
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import RIGHT_JAVA, SNAPSHOT_JEST, STALE_PARAM, WRONG_JAVA

SNAP = "// Jest Snapshot v1\n\nexports[`Field calls onFocus 1`] = `1`;\n"


pytestmark = pytest.mark.usefixtures("working_directory")


def read_files(directory):
    files = (path for path in directory.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(directory).as_posix(): path.read_bytes().decode() for path in files}


def test_fix_keeps_the_way_a_file_is_saved_and_a_second_run_changes_nothing(working_directory, capsys):
    write_files(working_directory, {"Box.java": "\ufeff" + WRONG_JAVA.replace("\n", "\r\n")})
    (working_directory / "Box.java").chmod(0o754)
    mode = (working_directory / "Box.java").stat().st_mode  # Windows keeps only the bit for writing.
    assert main(["check", "--fix", "--unsafe-fixes"]) == 0
    assert capsys.readouterr().out == (
        "fixed Box.java:7: Returns the width of the box. -> Returns the height of the box.\n"
        "0 findings in 2 descriptions; 1 fixed\n"
    )
    assert read_files(working_directory) == {"Box.java": "\ufeff" + RIGHT_JAVA.replace("\n", "\r\n")}
    assert (working_directory / "Box.java").stat().st_mode == mode
    assert tcid.fix(unsafe_fixes=True).changes == {}


def test_diff_changes_nothing_and_its_patch_does_what_fix_does(working_directory, capsysbinary, tmp_path_factory):
    files = {
        "web app/a.test.js": SNAPSHOT_JEST,
        "web app/__snapshots__/a.test.js.snap": SNAP,
        "Scale.java": STALE_PARAM,
    }
    commit_files(working_directory, files)
    assert main(["check", "--diff", "--unsafe-fixes"]) == 1
    assert read_files(working_directory) == files
    (patch := tmp_path_factory.mktemp("out") / "patch").write_bytes(capsysbinary.readouterr().out)
    assert main(["check", "--fix", "--unsafe-fixes"]) == 0
    assert "`Field calls onBlur 1`" in read_files(working_directory)["web app/__snapshots__/a.test.js.snap"]
    run_git(working_directory, "apply", "--reverse", patch)
    assert read_files(working_directory) == files


def test_what_is_left_is_reported_with_the_reason(working_directory, capsys):
    write_files(working_directory, {"a.test.js": SNAPSHOT_JEST, "Box.java": WRONG_JAVA})
    assert main(["check", "--diff", "--unsafe-fixes"]) == 1
    assert "not fixed a.test.js:9: the test's snapshots are not in" in capsys.readouterr().err
    assert main(["check", "--fix", "--unsafe-fixes", "--format", "json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    paths = [[item["path"] for item in printed[name]] for name in ("fixed", "findings", "refused")]
    assert paths == [["Box.java"], ["a.test.js"], ["a.test.js"]]
    assert main(["check", "--fix", "--unsafe-fixes"]) == 1
    assert f"not fixed: {printed['refused'][0]['reason']}" in capsys.readouterr().out


def test_with_a_base_only_the_change_is_fixed(working_directory):
    commit_files(working_directory, {"Old.java": WRONG_JAVA})
    write_files(working_directory, {"New.java": WRONG_JAVA})
    assert main(["check", "--fix", "--unsafe-fixes", "--base", "HEAD"]) == 0
    assert read_files(working_directory) == {"Old.java": WRONG_JAVA, "New.java": RIGHT_JAVA}


def test_a_read_only_snapshot_file_keeps_its_test_as_it_is(working_directory):
    write_files(working_directory, files := {"a.test.js": SNAPSHOT_JEST, "__snapshots__/a.test.js.snap": SNAP})
    (working_directory / "__snapshots__/a.test.js.snap").chmod(0o444)
    fixed = tcid.fix(unsafe_fixes=True)
    assert (fixed.made, len(fixed.report.findings), read_files(working_directory)) == ([], 1, files)
    assert "read-only" in fixed.refused[0].reason


def test_no_snapshot_file_is_written_through_a_link(working_directory):
    write_files(working_directory, {"project/a.test.js": SNAPSHOT_JEST, "elsewhere/a.test.js.snap": SNAP})
    (working_directory / "project/__snapshots__").symlink_to(working_directory / "elsewhere")
    assert "symbolic link" in tcid.fix("project", unsafe_fixes=True).refused[0].reason
    assert read_files(working_directory)["elsewhere/a.test.js.snap"] == SNAP


def test_a_file_that_was_saved_in_the_meantime_is_left_alone(working_directory):
    write_files(working_directory, files := {"a": "old", "b": "newer"})
    with pytest.raises(UnsafeEdit, match="changed while"):
        save_changes({"a": Change(b"old", b"new"), "b": Change(b"old", b"new")})
    assert read_files(working_directory) == files


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can write another user's file")
def test_root_leaves_a_file_with_its_owner(working_directory):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    os.chown(working_directory / "Box.java", 1234, 5678)
    assert tcid.fix(unsafe_fixes=True).made
    assert (working_directory / "Box.java").stat()[4:6] == (1234, 5678)


@pytest.mark.parametrize(
    ("steps", "end"), [({"one": "two", "two": "six"}, b"it('six', () => {})"), ({"one": "two", "two": "one"}, None)]
)
def test_edits_go_on_until_they_settle_and_none_is_made_if_they_never_do(steps, end):
    class Stepping:
        def check(self, path, source, before):
            return Report([finding for old, new in steps.items() for finding in build_findings(path, source, old, new)])

    fixed = fix_file(Stepping(), "a.js", b"it('one', () => {})", None, {}.get, unsafe_fixes=True)
    assert [change.after for change in fixed.changes.values()] == ([end] if end else [])
    assert bool(fixed.refused) == (end is None)


def test_diff_has_no_json_form(capsys):
    assert main(["check", "--diff", "--format", "json"]) == 2
    assert "cannot be used with --format json" in capsys.readouterr().err
