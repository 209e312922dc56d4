"""Settings by directory, and paths that are excluded although the user names them."""

import pytest

import tcid
from tcid.cli import main
from tests.support.git import commit_files, run_git, write_files
from tests.support.samples import STALE_PARAM

REFUSAL = "[judge]\nenabled = false\n"
RULE_OFF = "[rules]\nunknown-param = false\n"


@pytest.fixture(params=["git", "no git"])
def project(request, working_directory):
    if request.param == "git":
        run_git(working_directory, "init")
    return working_directory


def write_sources(project, *paths):
    write_files(project, dict.fromkeys(paths, STALE_PARAM))


def get_flagged_paths(*arguments, **options):
    findings = tcid.check(*arguments, **options).findings
    return sorted({finding.path for finding in findings if finding.rule == "unknown-param"})


def test_nested_rules_apply_to_their_directory(project):
    write_files(project, {"a/.tcid.toml": RULE_OFF, "a/on/.tcid.toml": "[rules]\nunknown-param = true"})
    write_files(project, {"a/inherits/.tcid.toml": 'sensitivity = "low"'})
    write_sources(project, "A.java", "a/A.java", "a/inherits/A.java", "a/on/A.java", "ab/A.java")
    assert get_flagged_paths() == ["A.java", "a/on/A.java", "ab/A.java"]


def test_enable_overrides_a_nested_file(project):
    write_files(project, {"a/.tcid.toml": RULE_OFF})
    write_sources(project, "a/A.java")
    assert get_flagged_paths(enable=["unknown-param"]) == ["a/A.java"]


def test_nested_patterns_are_relative_and_add_to_the_outer_ones(project):
    write_files(project, {".tcid.toml": 'ignore = ["Old*"]', "a/.tcid.toml": 'ignore = ["/A.java", "!OldKept.java"]'})
    write_sources(project, "A.java", "OldKept.java", "a/A.java", "a/b/A.java", "a/Old.java", "a/OldKept.java")
    assert get_flagged_paths() == ["A.java", "a/OldKept.java", "a/b/A.java"]


@pytest.mark.parametrize("path", [".", "packages/secret", "packages/secret/deep/A.java"])
@pytest.mark.parametrize("refusing_directory", [".", "packages", "packages/secret"])
def test_refusal_at_any_level_keeps_code_from_the_judge(project, judge, path, refusing_directory):
    write_files(project, {f"{refusing_directory}/.tcid.toml": REFUSAL})
    write_files(project, {"packages/secret/deep/.tcid.toml": "[judge]\nenabled = true"})
    write_sources(project, "packages/secret/deep/A.java")
    assert get_flagged_paths(path) == ["packages/secret/deep/A.java"]
    assert judge.request_bodies == []


def test_refusal_leaves_other_directories_to_the_judge(project, judge):
    write_files(project, {"secret/.tcid.toml": REFUSAL, "secret/A.java": STALE_PARAM.replace("Records", "Hides")})
    write_sources(project, "open/A.java")
    tcid.check()
    assert sorted(judge.list_descriptions()) == ["Records a reading.", "weight the reading"]


@pytest.mark.parametrize(
    ("settings", "is_judged"), [(REFUSAL + RULE_OFF, False), ("ignore = 1", False), (RULE_OFF, True)]
)
def test_nested_repository_inherits_only_a_refusal(project, judge, settings, is_judged):
    write_files(project, {"secret/.tcid.toml": settings})
    commit_files(project / "secret/library", {"A.java": STALE_PARAM, ".tcid.toml": "[judge]\nenabled = true"})
    assert get_flagged_paths("secret/library") == ["secret/library/A.java"]
    assert bool(judge.request_bodies) == is_judged


def test_refusal_applies_to_standard_input(project, judge):
    write_files(project, {"secret/.tcid.toml": REFUSAL})
    assert get_flagged_paths("secret/New.java", source=STALE_PARAM.encode()) == ["secret/New.java"]
    assert judge.request_bodies == []


def test_invalid_nested_file_is_an_error_that_names_it(project):
    write_files(project, {"a/.tcid.toml": "ignore = 1"})
    write_sources(project, "a/A.java")
    with pytest.raises(tcid.TcidError, match=r"^a/\.tcid\.toml: ignore must be"):
        tcid.check()


@pytest.mark.parametrize("directory", ["fixtures", "node_modules/library"])
def test_settings_in_an_excluded_directory_are_not_read(project, directory):
    write_files(project, {".tcid.toml": 'ignore = ["fixtures/"]', f"{directory}/.tcid.toml": "ignore = 1"})
    write_sources(project, "A.java", f"{directory}/A.java")
    assert get_flagged_paths() == ["A.java"]


@pytest.mark.parametrize(
    ("path", "expected_reason"),
    [
        ("packages/vendor/A.java", "vendored or built"),
        ("packages/vendor", "vendored or built"),
        ("packages/old/A.java", "`ignore` in packages/.tcid.toml has the pattern `old/`"),
        ("packages/old", "`ignore` in packages/.tcid.toml has the pattern `old/`"),
        ("packages/a.min.js", "vendored or built"),
        ("packages/Generated.java", "generated"),
    ],
)
def test_named_path_that_is_excluded_is_listed_with_the_reason(project, path, expected_reason):
    write_files(project, {"packages/.tcid.toml": 'ignore = ["old/"]', "packages/Generated.java": "// @generated\n"})
    write_files(project, {".tcid.toml": ""})
    write_sources(project, "packages/vendor/A.java", "packages/old/A.java", "packages/a.min.js")
    (skipped,) = tcid.check(path).skipped
    assert skipped.path == path
    assert expected_reason in skipped.reason
    assert tcid.check().skipped == []


def test_named_file_outside_the_change_is_listed_with_base(working_directory):
    commit_files(working_directory, {".gitignore": "Local.java", "notes.txt": "", "Same.java": STALE_PARAM})
    write_sources(working_directory, "Local.java", "vendor/A.java")
    report = tcid.check(["Local.java", "Same.java", "notes.txt", "vendor/A.java"], base="HEAD")
    assert [skipped.path for skipped in report.skipped] == ["Local.java", "notes.txt", "vendor/A.java"]


@pytest.mark.parametrize(
    ("pattern", "expected_paths"),
    [
        ("!packages/vendor/", ["packages/vendor/A.java"]),
        ("!packages/vendor/A.java", ["packages/vendor/A.java"]),
        ("!vendor/", ["packages/vendor/A.java", "vendor/A.java"]),
        ("!*.java", []),
        ("!packages/", []),
    ],
)
def test_negated_pattern_restores_the_vendored_directory_that_it_names(project, pattern, expected_paths):
    write_files(project, {".tcid.toml": f'ignore = ["{pattern}"]'})
    write_sources(project, "vendor/A.java", "packages/vendor/A.java", "packages/vendor/node_modules/A.java")
    assert get_flagged_paths() == expected_paths


def test_negated_pattern_restores_a_bundle(project):
    write_files(project, {".tcid.toml": 'ignore = ["!*.min.js"]', "a.min.js": "it('adds', () => {});"})
    assert tcid.check().pairs == 1


def test_restored_directory_keeps_its_refusal(project, judge):
    write_files(project, {".tcid.toml": 'ignore = ["!vendor/A.java"]', "vendor/.tcid.toml": REFUSAL})
    write_sources(project, "vendor/A.java")
    assert main(["check"]) == 1
    assert judge.request_bodies == []


def test_java_package_with_a_vendored_name_is_checked(project):
    write_sources(project, "src/main/java/shop/vendor/A.java")
    assert get_flagged_paths() == ["src/main/java/shop/vendor/A.java"]
