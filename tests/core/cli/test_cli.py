"""The command line and the library, on real folders and real git repositories."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import tcid
from tcid.cli import main
from tcid.project import progress
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import RIGHT_JAVA, STALE_PARAM, WRONG_JAVA, WRONG_JEST

pytestmark = pytest.mark.usefixtures("working_directory")


@pytest.fixture
def check(capsys):
    """Run `tcid check --format json`, and return the paths of its findings."""

    def run(*arguments):
        code = main(["check", "--format", "json", *arguments])
        paths = [finding["path"] for finding in json.loads(capsys.readouterr().out)["findings"]]
        assert code == bool(paths)
        return paths

    return run


def test_text_shows_the_description_the_code_and_the_edit(working_directory, capsys):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    assert main(["check"]) == 1
    assert capsys.readouterr().out == (
        "warning[javadoc]: The Javadoc says `width`; the code has `getHeight`. Either one may be the mistake.\n"
        " --> Box.java:7\n"
        "  |\n"
        "7 |     /** Returns the width of the box. */\n"
        "  |                     ^^^^^ the description\n"
        "8 |     public int getHeight() {\n"
        "  |                --------- the code\n"
        "help: if the code is right, write\n"
        "7 |     /** Returns the height of the box. */\n"
        "  |                     ~~~~~~\n"
        "\n"
        "1 finding in 2 descriptions\n"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file name")
def test_repository_text_cannot_steer_the_terminal(working_directory, capsys):
    write_files(working_directory, {"a\n\x1b[2J.java": STALE_PARAM.replace("the reading", "[red]\x1b[2J\u202e")})
    assert main(["check"]) == 1
    out = capsys.readouterr().out
    assert "--> a\ufffd\ufffd[2J.java:5" in out
    assert "[red]\ufffd[2J\ufffd" in out


def test_json_and_the_library_give_the_same_report(working_directory, capsys):
    write_files(working_directory, {"web app/é.test.js": WRONG_JEST, "Blob.java": "\0"})
    assert main(["check", "--format", "json"]) == 1
    printed, report = json.loads(capsys.readouterr().out), tcid.check([working_directory])
    assert printed == {
        "findings": [
            {
                "path": "web app/é.test.js",
                "line": 9,
                "kind": "test",
                "rule": "test-title",
                "score": report.findings[0].score,
                "message": report.findings[0].message,
                "text": "calls onFocus",
                "applicability": report.findings[0].applicability,
                "is_outcome": False,
                "by_judge": False,
                "suggestion": "calls onBlur",
            }
        ],
        "pairs": 2,
        "skipped": [{"path": "Blob.java", "reason": "the file is binary"}],
    }
    assert (report.pairs, report.skipped) == (2, [("Blob.java", "the file is binary")])


def test_several_processes_give_the_same_report_as_one(working_directory, monkeypatch, shipped_scorer):
    # A spawned worker does not inherit the fake scorer.
    monkeypatch.setattr("tcid.project.project._load_shipped_scorer", lambda use_disk_cache: shipped_scorer)
    write_files(working_directory, {f"{n}/Box.java": (WRONG_JAVA, RIGHT_JAVA, "\0")[n % 3] for n in range(33)})
    report = tcid.check(jobs=2)
    assert (len(report.findings), len(report.skipped)) == (11, 11)
    assert report == tcid.check()


def test_pairs_lists_every_pair_with_its_score(working_directory, capsys):
    write_files(working_directory, {"Box.java": WRONG_JAVA, "Blob.java": "\0"})
    assert main(["pairs"]) == 0
    out, err = capsys.readouterr()
    right, wrong = map(json.loads, out.splitlines())
    assert right.pop("score") < 0.1 < wrong["score"]
    assert right == {
        "path": "Box.java",
        "line": 2,
        "kind": "summary",
        "text": "Returns the width of the box.",
    }
    assert err == "skipped Blob.java: the file is binary\n"


def test_an_unreadable_file_is_skipped_and_the_run_goes_on(working_directory):
    write_files(working_directory, {"Box.java": WRONG_JAVA, "notes.txt": ""})
    if not Path("/proc/self/mem").exists():
        pytest.skip("needs a file that even root cannot read")
    (working_directory / "Mem.java").symlink_to("/proc/self/mem")
    report = tcid.check(["Box.java", "notes.txt", "Mem.java"])
    assert (len(report.findings), len(report.skipped)) == (1, 2)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_walk_leaves_out_vendored_linked_and_ignored_files(working_directory, check, in_git):
    write_files(working_directory, dict.fromkeys(["a/A.java", "vendor/B.java", "old/C.java"], STALE_PARAM))
    write_files(working_directory, {".tcid.toml": 'ignore = ["old/"]'})
    (working_directory / "Link.java").symlink_to("a/A.java")
    (working_directory / "loop").symlink_to(".")
    if in_git:
        run_git(working_directory, "init")
    assert check() == check("a", "a/A.java", "old/C.java") == ["a/A.java"]


def test_what_git_ignores_is_checked_only_by_name(working_directory, check):
    commit_files(working_directory / "repo", {".gitignore": "out/", "A.java": STALE_PARAM, "Gone.java": STALE_PARAM})
    write_files(working_directory / "repo", {"out/B.java": STALE_PARAM, "New.java": STALE_PARAM})
    (working_directory / "repo/Gone.java").unlink()
    assert check("repo") == check() == ["repo/A.java", "repo/New.java"]
    assert check("repo/out") == ["repo/out/B.java"]


def test_a_folder_of_projects_is_checked_project_by_project(working_directory):
    commit_files(working_directory / "one", {".gitignore": "*.gen.java", "a/A.gen.java": STALE_PARAM})
    write_files(
        working_directory,
        {"two/.tcid.toml": 'ignore = ["A.java"]', "two/A.java": STALE_PARAM, "stale/.git": "gitdir: gone"},
    )
    report = tcid.check([".", "one/a"])
    assert (report.pairs, [skipped.path for skipped in report.skipped]) == (0, ["stale"])


def test_from_a_subfolder_the_roots_settings_apply(working_directory, check, monkeypatch):
    commit_files(
        working_directory,
        {".tcid.toml": "[rules]\nunknown-param = false", "a/A.java": STALE_PARAM, "Box.java": WRONG_JAVA},
    )
    monkeypatch.chdir(working_directory / "a")
    assert check() == []
    assert check("..", "--enable", "unknown-param") == ["../Box.java", "A.java"]


def test_base_reports_what_the_branch_and_the_work_tree_touch(working_directory, check):
    commit_files(
        working_directory,
        {"Old.java": WRONG_JAVA, "Moved.java": STALE_PARAM, "a/Box.java": RIGHT_JAVA, "Gone.java": ""},
    )
    run_git(working_directory, "branch", "topic")
    commit_files(working_directory, {"Old.java": RIGHT_JAVA})  # The base moves on.
    run_git(working_directory, "switch", "topic")
    run_git(working_directory, "mv", "Moved.java", "Renamed.java")
    run_git(working_directory, "rm", "Gone.java")
    commit_files(working_directory, {"a/Box.java": WRONG_JAVA})
    run_git(working_directory, "rm", "--cached", "Old.java")
    write_files(working_directory, {"untracked.test.js": WRONG_JEST})
    assert check("--base", "main") == ["a/Box.java", "untracked.test.js"]
    assert check("a", "--base", "main") == ["a/Box.java"]


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        (["missing"], {"a": ""}, "missing: The system cannot" if sys.platform == "win32" else "missing: No such file"),
        (["--base", "nope"], {"a": ""}, "'nope' is not a commit"),
        (["--base=--output=x"], {"a": ""}, "'--output=x' is not a commit"),
        (["--base", "main"], None, "needs a git repository"),
        (["--enable", "javadocs"], None, "did you mean 'javadoc'"),
        ([], {".tcid.toml": "sensitivty = 1"}, ".tcid.toml: unknown setting 'sensitivty'"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(working_directory, capsys, arguments, files, cause):
    if files:
        commit_files(working_directory, files)
    assert main(["check", *arguments]) == 2
    out, err = capsys.readouterr()
    assert (out, cause in err) == ("", True)


def test_a_closed_pipe_ends_the_run_quietly(working_directory):
    write_files(working_directory, {"a.test.js": "it('adds', () => {});\n" * 3000})
    command = [sys.executable, "-m", "tcid", "pairs"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_progress_only_at_a_terminal(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    assert list(progress.track_progress(range(5), "Checking", 5)) == [0, 1, 2, 3, 4]
    assert ("Checking" in screen.getvalue()) == terminal
