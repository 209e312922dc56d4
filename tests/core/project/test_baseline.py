"""The baseline, on real folders and real git repositories."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tcid
from tcid.cli import main
from tcid.config.settings import BASELINE_NAME
from tcid.linter.baseline import BaselineEntry, parse_baseline, serialize_baseline
from tcid.project import baseline_update
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import (
    JUDGE_ONLY_CORRECTION,
    JUDGE_ONLY_JAVA,
    JUDGE_ONLY_TEXT,
    RIGHT_JAVA,
    STALE_PARAM,
    WRONG_JAVA,
    WRONG_JEST,
)

# Users commit these digests, so a change to them needs a new version of the format.
STORED = """\
{"version": 1}
{"path": "Box.java", "rule": "javadoc", "text": "Returns the width of the box.", \
"place": "3844bd99fc500b1f2a36", "content": "9d631bb809537de27443"}
"""


def build_overloads(*types):
    """Return a class with one finding for each type, all with the same description and method name."""
    methods = (
        f"    /** @param weight the reading */\n    void record({type_name} grams) {{}}\n" for type_name in types
    )
    return f"class Scale {{\n{''.join(methods)}}}\n"


@pytest.fixture(autouse=True)
def in_a_repository(working_directory):
    run_git(working_directory, "init")


def write_baseline(directory, files, **options):
    write_files(directory, files)
    return tcid.update_baseline(**options).written[0]


def list_reported(*paths, **options):
    report = tcid.check(paths or ".", **options)
    return [f"{finding.path}:{finding.line}" for finding in report.findings], report.hidden


def list_baseline_paths(directory):
    return [entry.path for entry in parse_baseline((directory / BASELINE_NAME).read_bytes(), "x").entries]


def test_only_new_findings_are_reported(working_directory, capsys):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    assert main(["check", "--update-baseline"]) == 0
    assert (working_directory / BASELINE_NAME).read_text() == STORED
    assert main(["check"]) == 0
    assert "1 more in the baseline" in capsys.readouterr().out
    write_files(working_directory, {"Scale.java": STALE_PARAM})
    assert main(["check", "--format", "json"]) == 1
    printed = json.loads(capsys.readouterr().out)
    assert ([finding["path"] for finding in printed["findings"]], printed["hidden"]) == (["Scale.java"], 1)
    assert list_reported(baseline=False) == (["Box.java:7", "Scale.java:5"], 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [("describe(", "\n\n\ndescribe("), ("\n", "\r\n"), ("  ", "\t"), ("'Field'", "'Input'"), ("textbox", "searchbox")],
    ids=["moved", "CRLF", "indented", "renamed block", "edited code"],
)
def test_an_entry_outlasts_changes_around_its_description(working_directory, old, new):
    write_baseline(working_directory, {"a.test.js": WRONG_JEST})
    write_files(working_directory, {"a.test.js": WRONG_JEST.replace(old, new)})
    assert list_reported() == ([], 1)


def test_an_entry_outlasts_tidied_capitals_and_punctuation(working_directory):
    write_baseline(working_directory, {"Scale.java": STALE_PARAM})
    write_files(working_directory, {"Scale.java": STALE_PARAM.replace("the reading", "The reading.")})
    assert list_reported() == ([], 1)


def test_a_reworded_description_is_new(working_directory):
    write_baseline(working_directory, {"Scale.java": STALE_PARAM})
    write_files(working_directory, {"Scale.java": STALE_PARAM.replace("weight", "mass")})
    assert list_reported() == (["Scale.java:5"], 0)


@pytest.mark.parametrize("base", [None, "main"])
@pytest.mark.parametrize(("types", "line"), [(("long", "int"), 2), (("int", "long"), 4), (("int", "int"), 4)])
def test_one_entry_hides_one_copy_and_the_new_one_is_reported(working_directory, base, types, line):
    write_baseline(working_directory, {"Scale.java": build_overloads("int")})
    commit_files(working_directory, {})
    write_files(working_directory, {"Scale.java": build_overloads(*types)})
    assert list_reported(base=base)[0] == [f"Scale.java:{line}"]


def test_an_untouched_finding_keeps_its_entry_from_a_new_copy_after_its_code_changed(working_directory):
    write_baseline(working_directory, {"Scale.java": build_overloads("int")})
    commit_files(working_directory, {"Scale.java": build_overloads("short")})
    write_files(working_directory, {"Scale.java": build_overloads("long", "short")})
    assert list_reported(base="main") == (["Scale.java:2"], 0)


def test_a_change_to_the_code_of_an_accepted_finding_stays_hidden_beside_its_correct_twin(working_directory):
    write_baseline(working_directory, {"a.test.js": WRONG_JEST})
    commit_files(working_directory, {})
    write_files(working_directory, {"a.test.js": WRONG_JEST.replace("const onBlur", "let onBlur")})
    assert list_reported(base="main") == ([], 1)


def test_entries_follow_a_renamed_file_but_not_a_copied_one(working_directory):
    write_baseline(working_directory, {"Box.java": WRONG_JAVA})
    write_files(working_directory, {"lib/Crate.java": WRONG_JAVA.replace("class Box", "class Crate")})
    assert list_reported() == (["lib/Crate.java:7"], 1)
    (working_directory / "Box.java").unlink()
    assert list_reported() == ([], 1)
    assert tcid.update_baseline("lib").written == [(BASELINE_NAME, 1, 0, 0)]
    assert list_baseline_paths(working_directory) == ["lib/Crate.java"]


def test_an_update_of_some_paths_keeps_the_other_entries(working_directory, monkeypatch):
    write_baseline(
        working_directory, {"a/Box.java": WRONG_JAVA, "b/Scale.java": STALE_PARAM, "c/a.test.js": WRONG_JEST}
    )
    (working_directory / "c/a.test.js").unlink()
    write_files(working_directory, {"a/Box.java": RIGHT_JAVA, "a/New.java": STALE_PARAM})
    monkeypatch.chdir(working_directory / "a")
    assert tcid.update_baseline().written == [(f"../{BASELINE_NAME}", 3, 1, 1)]
    assert list_baseline_paths(working_directory) == ["a/New.java", "b/Scale.java", "c/a.test.js"]
    assert list_reported("..") == ([], 2)
    tcid.update_baseline("..")
    assert list_baseline_paths(working_directory) == ["a/New.java", "b/Scale.java"]


def test_an_update_with_a_base_only_adds_what_the_change_touches(working_directory):
    write_baseline(working_directory, {"Scale.java": build_overloads("int"), "Box.java": WRONG_JAVA})
    commit_files(working_directory, {"Scale.java": build_overloads("short"), "a.test.js": WRONG_JEST})
    assert write_baseline(working_directory, {"Scale.java": build_overloads("long", "short")}, base="main")[1:] == (
        3,
        1,
        0,
    )
    assert list_reported() == (["a.test.js:9"], 3)


@pytest.mark.parametrize(
    "change",
    [{"Scale.java": "\0"}, {".tcid.toml": 'ignore = ["*.java"]'}, {".tcid.toml": "rules.unknown-param = false"}],
    ids=["skipped", "ignored", "rule off"],
)
def test_an_update_keeps_what_it_did_not_check(working_directory, change):
    write_baseline(working_directory, {"Scale.java": STALE_PARAM})
    assert write_baseline(working_directory, {"Scale.java": STALE_PARAM.replace("int", "long")} | change)[1:] == (
        1,
        0,
        0,
    )


def test_an_update_without_the_judge_keeps_the_judges_findings(working_directory, judge):
    judge.corrections[JUDGE_ONLY_TEXT] = JUDGE_ONLY_CORRECTION
    assert write_baseline(working_directory, {"Shelf.java": JUDGE_ONLY_JAVA}).added == 1
    assert write_baseline(working_directory, {}, judge=False).entries == 1
    assert list_reported() == ([], 1)


def test_fix_leaves_hidden_findings_alone_unless_told(working_directory):
    write_baseline(working_directory, {"Box.java": WRONG_JAVA})
    write_files(working_directory, {"Scale.java": STALE_PARAM})
    assert main(["check", "--fix"]) == main(["check", "--diff"]) == 0
    assert (
        (working_directory / "Box.java").read_text(),
        "weight" in (working_directory / "Scale.java").read_text(),
    ) == (WRONG_JAVA, False)
    assert main(["check", "--fix", "--no-baseline"]) == 0
    assert (working_directory / "Box.java").read_text() == RIGHT_JAVA


def test_several_processes_hide_what_one_does(working_directory):
    assert write_baseline(working_directory, {f"{n}/Scale.java": STALE_PARAM for n in range(33)}, jobs=2).entries == 33
    assert list_reported(jobs=2) == ([], 33)


def test_outside_git_the_baseline_marks_the_root(working_directory):
    (working_directory / ".git").rename(working_directory / "was-git")
    write_baseline(working_directory, {"src/Scale.java": STALE_PARAM})
    assert list_reported("src/Scale.java") == ([], 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_baseline_saved_on_windows_is_read_and_mended(working_directory, encoding):
    write_baseline(working_directory, {"é/Box.java": WRONG_JAVA})
    path = working_directory / BASELINE_NAME
    stored = path.read_text()
    path.write_bytes(stored.replace("/", "\\\\").replace("\n", " \r\n\r\n").encode(encoding))
    assert list_reported() == ([], 1)
    tcid.update_baseline()
    assert path.read_text() == stored


def test_an_update_resolves_a_real_merge_conflict(working_directory):
    write_baseline(working_directory, {"Box.java": WRONG_JAVA})
    start = commit_files(working_directory, {})
    for branch, files in (("one", {"Scale.java": STALE_PARAM}), ("two", {"a.test.js": WRONG_JEST})):
        run_git(working_directory, "switch", "--create", branch, start)
        write_baseline(working_directory, files)
        commit_files(working_directory, {})
    with pytest.raises(Exception, match="exit status 1"):
        run_git(working_directory, "-c", "merge.conflictStyle=diff3", "merge", "one")
    with pytest.raises(tcid.TcidError, match=r"line 3 is a merge conflict marker; .*--update-baseline"):
        tcid.check()
    tcid.update_baseline("Box.java")
    assert list_reported() == ([], 3)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [('{"version": 2}\n', "version is 2"), (STORED[:-9], "line 2 is not an entry"), ("[" * 100_000, "line 1 is not")],
    ids=["newer", "cut short", "nested"],
)
def test_a_bad_baseline_is_named_and_never_overwritten(working_directory, capsys, stored, cause):
    write_files(working_directory, {BASELINE_NAME: stored, "Box.java": RIGHT_JAVA})
    for arguments in (["check"], ["check", "--update-baseline"]):
        assert main(arguments) == 2
        assert cause in capsys.readouterr().err
    assert (working_directory / BASELINE_NAME).read_text() == stored
    assert main(["check", "--no-baseline"]) == main(["pairs"]) == 0


def test_a_failed_write_leaves_the_old_baseline(working_directory, monkeypatch):
    write_baseline(working_directory, {"Box.java": WRONG_JAVA})
    monkeypatch.setattr(baseline_update, "MAX_BASELINE_BYTES", len(STORED))
    with pytest.raises(tcid.TcidError, match="larger than the limit"):
        write_baseline(working_directory, {"Scale.java": STALE_PARAM})
    (working_directory / BASELINE_NAME).chmod(0o444)
    with pytest.raises(tcid.TcidError, match="read-only"):
        write_baseline(working_directory, {"Scale.java": "", "Box.java": ""})
    assert (working_directory / BASELINE_NAME).read_text() == STORED
    assert sorted(path.name for path in working_directory.iterdir()) == [
        ".git",
        BASELINE_NAME,
        "Box.java",
        "Scale.java",
    ]


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.builds(BaselineEntry, *[st.text(max_size=20)] * 5), max_size=5))
def test_any_entries_are_read_back_sorted(entries):
    assert list(parse_baseline(serialize_baseline(entries), "x").entries) == sorted(entries)
