"""Sparse checkouts, large earlier versions, and git's own errors."""

import tracemalloc

import pytest

import tcid
from tcid.editing.editor import plan_edits
from tcid.languages.source_filter import MAX_FILE_BYTES
from tcid.project.filesystem import read_file_if_exists
from tests.support.edits import build_findings
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import STALE_PARAM

BASELINE = ".tcid-baseline.jsonl"


@pytest.fixture
def baselined_project(working_directory):
    commit_files(
        working_directory, {"kept/A.java": STALE_PARAM, "absent/A.java": STALE_PARAM.replace("record", "store")}
    )
    tcid.update_baseline()
    commit_files(working_directory, {})
    return working_directory


@pytest.mark.parametrize("index_option", ["--sparse-index", "--no-sparse-index"])
def test_update_keeps_entries_outside_a_sparse_checkout(baselined_project, index_option):
    expected_baseline = (baselined_project / BASELINE).read_text()
    run_git(baselined_project, "sparse-checkout", "set", "--cone", index_option, "kept")
    tcid.update_baseline()
    assert not (baselined_project / "absent").exists()
    assert (baselined_project / BASELINE).read_text() == expected_baseline


def test_entry_outside_a_sparse_checkout_does_not_hide_a_copy(baselined_project):
    source = (baselined_project / "absent/A.java").read_text()
    run_git(baselined_project, "sparse-checkout", "set", "--cone", "kept")
    write_files(baselined_project, {"kept/Copy.java": source})
    assert {finding.path for finding in tcid.check().findings} == {"kept/Copy.java"}


def test_update_does_not_replace_a_baseline_outside_the_checkout(baselined_project):
    run_git(baselined_project, "sparse-checkout", "set", "--no-cone", "/kept/")
    with pytest.raises(tcid.TcidError, match="tracked but not checked out"):
        tcid.update_baseline()


def test_baseline_outside_the_checkout_hides_its_findings(baselined_project):
    run_git(baselined_project, "sparse-checkout", "set", "--no-cone", "/kept/")
    assert tcid.check().findings == []


@pytest.mark.parametrize("directory", [".", "packages", "packages/secret"])
def test_settings_outside_the_checkout_apply(working_directory, judge, directory):
    settings = 'ignore = ["Old.java"]\n[judge]\nenabled = false\n'
    sources = dict.fromkeys(["packages/secret/A.java", "packages/secret/Old.java"], STALE_PARAM)
    commit_files(working_directory, sources | {f"{directory}/.tcid.toml": settings})
    run_git(working_directory, "sparse-checkout", "set", "--no-cone", "*.java")
    assert not (working_directory / directory / ".tcid.toml").exists()
    assert {finding.path for finding in tcid.check().findings} == {"packages/secret/A.java"}
    assert judge.request_bodies == []


def test_settings_link_whose_target_is_outside_the_checkout_is_an_error(working_directory, judge):
    write_files(working_directory, {"shared/tcid.toml": "[judge]\nenabled = false\n", "kept/A.java": STALE_PARAM})
    (working_directory / "kept/.tcid.toml").symlink_to("../shared/tcid.toml")
    commit_files(working_directory, {})
    run_git(working_directory, "sparse-checkout", "set", "--cone", "kept")
    with pytest.raises(tcid.TcidError, match=r"^kept/\.tcid\.toml: cannot read"):
        tcid.check()
    assert judge.request_bodies == []


@pytest.mark.parametrize("is_linked_work_tree", [False, True])
def test_title_is_not_edited_without_its_snapshot_file(working_directory, is_linked_work_tree):
    source = "import { check } from './helpers';\nit('is WRONG', () => { check(view); });\n"
    snapshots = "// Jest Snapshot v1\n\nexports[`is WRONG 1`] = `1`;\n"
    commit_files(working_directory, {"src/a.test.js": source, "src/__snapshots__/a.test.js.snap": snapshots})
    root = working_directory
    if is_linked_work_tree:
        run_git(working_directory, "worktree", "add", root := working_directory / "linked")
    path = str(root / "src/a.test.js")
    findings = list(build_findings(path, source.encode()))
    assert len(plan_edits(path, source.encode(), findings, read_file_if_exists).changes) == 2
    run_git(root, "sparse-checkout", "set", "--cone", "src/other")
    result = plan_edits(path, source.encode(), findings, read_file_if_exists)
    assert result.changes == {}
    assert "tracked but not checked out" in result.refused[0].reason


def test_named_file_is_checked_without_git(working_directory, monkeypatch):
    commit_files(working_directory, {"src/A.java": STALE_PARAM})
    monkeypatch.setenv("PATH", "")
    assert {finding.path for finding in tcid.check("src/A.java").findings} == {"src/A.java"}


def test_update_drops_the_entries_of_a_deleted_file(baselined_project):
    (baselined_project / "absent/A.java").unlink()
    tcid.update_baseline()
    assert "absent/" not in (baselined_project / BASELINE).read_text()


@pytest.mark.parametrize(
    ("paths", "size"),
    [
        (["dist/app.js"], 10 * MAX_FILE_BYTES),
        (["src/app.js"], 10 * MAX_FILE_BYTES),
        ([f"ignored/{index}.js" for index in range(10)], MAX_FILE_BYTES),
    ],
    ids=["vendored", "oversized", "ignored"],
)
def test_earlier_version_of_an_excluded_or_oversized_file_is_not_read(working_directory, paths, size):
    commit_files(working_directory, dict.fromkeys(paths, ";" * size) | {".tcid.toml": 'ignore = ["ignored/"]'})
    write_files(working_directory, dict.fromkeys(paths, "run();"))
    tcid.check(base="HEAD")  # Imports and the model are not part of the measurement.
    tracemalloc.start()
    try:
        tcid.check(base="HEAD")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 3 * MAX_FILE_BYTES


def test_rename_is_followed_beside_an_oversized_rename(working_directory):
    commit_files(working_directory, {"Old.java": STALE_PARAM, "old.js": ";" * (MAX_FILE_BYTES + 1)})
    run_git(working_directory, "mv", "Old.java", "New.java")
    run_git(working_directory, "mv", "old.js", "new.js")
    report = tcid.check(base="HEAD")
    assert report.findings == []
    assert [skipped.path for skipped in report.skipped] == ["new.js"]


@pytest.mark.parametrize("base", ["HEAD", None])
def test_dubious_ownership_is_reported_in_gits_words(working_directory, monkeypatch, base):
    commit_files(working_directory, {"A.java": STALE_PARAM})
    environment = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
    for name, value in (environment | {"GIT_CONFIG_GLOBAL": str(working_directory / "none"), "LC_ALL": "C"}).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(tcid.TcidError, match="dubious ownership"):
        tcid.check(base=base)


def test_unborn_head_is_not_reported_as_a_shallow_clone(working_directory):
    commit_files(working_directory, {"A.java": STALE_PARAM})
    run_git(working_directory, "checkout", "--orphan", "unborn")
    with pytest.raises(tcid.TcidError, match=r"git merge-base failed.*HEAD"):
        tcid.check(base="main")
