"""`--format sarif`, against the standard's schema."""

import json
from urllib.parse import unquote, urljoin

import pytest
from jsonschema.validators import validator_for

from tests.support.git import commit_files, write_files
from tests.support.samples import JUDGE_ONLY_JAVA, RIGHT_JAVA, SNAPSHOT_JEST, STALE_PARAM, WRONG_JAVA, WRONG_JEST
from tests.support.tools import TOOLS_DIRECTORY

SCHEMA = TOOLS_DIRECTORY / "runners/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
SNAPSHOT = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`Field calls onFocus 1`] = `1`;\n"


@pytest.fixture(scope="module")
def validator():
    assert SCHEMA.exists(), "run make test"
    schema = json.loads(SCHEMA.read_text("utf-8"))
    return validator_for(schema)(schema)


@pytest.fixture
def sarif(report, validator):
    """Return the one run of a valid log."""

    def run(*arguments):
        validator.validate(log := json.loads(report("sarif", *arguments)))
        (only,) = log["runs"]
        return only

    return run


def get_artifact_location(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]


def read_region(source, location):
    region = location["physicalLocation"]["region"]
    return source.split("\n")[region["startLine"] - 1][region["startColumn"] - 1 : region["endColumn"] - 1]


def list_fix_texts(run):
    """Return the new line of each result, or None."""
    changes = [result["fixes"][0]["artifactChanges"][0] if "fixes" in result else None for result in run["results"]]
    return [change and change["replacements"][0]["insertedContent"]["text"] for change in changes]


def test_the_schema_refuses_a_wrong_log(working_directory, report, validator):
    write_files(working_directory, {"Box.java": WRONG_JAVA})
    assert not validator.is_valid(json.loads(report("sarif").replace('"startColumn"', '"column"')))


def test_a_clean_run_lists_its_rules_and_no_results(working_directory, sarif):
    write_files(working_directory, {"Box.java": RIGHT_JAVA})
    run = sarif()
    assert run["results"] == []
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert "`javadoc = false`" in rules["javadoc"]["help"]["text"]
    assert [rules[name]["defaultConfiguration"]["level"] for name in ("javadoc", "vague-title")] == ["warning", "note"]


@pytest.mark.parametrize(("opening", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_columns_count_characters_and_a_fix_is_a_whole_line(working_directory, sarif, opening, ending):
    source = WRONG_JAVA.replace("    /**", "\t/* é😀 */ /**").replace("public int", "public /* 😀 */ int")
    write_files(working_directory, {"Box.java": opening + source.replace("\n", ending)})
    run = sarif()
    (result,) = run["results"]
    assert run["columnKind"] == "unicodeCodePoints"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "javadoc"
    assert read_region(source, result["locations"][0]) == "width"
    assert read_region(source, result["relatedLocations"][0]) == "getHeight"
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 7},
            "insertedContent": {"text": "\t/* é😀 */ /** Returns the height of the box. */"},
        }
    ]


def test_uris_are_encoded_and_start_at_the_top_of_the_repository(working_directory, sarif, monkeypatch):
    commit_files(working_directory, {"web app/é #1 100%.test.js": WRONG_JEST})
    monkeypatch.chdir("web app")
    run = sarif()
    file = get_artifact_location(run["results"][0])
    assert file["uri"] == "web%20app/%C3%A9%20%231%20100%25.test.js"
    base = run["originalUriBaseIds"][file["uriBaseId"]]["uri"]
    assert urljoin(base, file["uri"]) == (working_directory / unquote(file["uri"])).as_uri()


def test_files_of_several_repositories_or_none_can_all_be_found(working_directory, sarif, monkeypatch):
    commit_files(working_directory / "work/a", {"Box.java": WRONG_JAVA})
    commit_files(working_directory / "work/b", {"Box.java": WRONG_JAVA})
    write_files(working_directory, {"work/Box.java": WRONG_JAVA, "Box.java": WRONG_JAVA})
    monkeypatch.chdir("work")
    run = sarif(".", "../Box.java")
    bases = {name: base["uri"] for name, base in run["originalUriBaseIds"].items()}
    found = {
        urljoin(bases.get(file.get("uriBaseId"), ""), file["uri"])
        for file in map(get_artifact_location, run["results"])
    }
    assert found == {path.as_uri() for path in working_directory.rglob("Box.java")}


def test_fingerprints_tell_findings_apart_and_outlast_moved_lines(working_directory, sarif, monkeypatch):
    def fingerprints():
        return sorted(result["partialFingerprints"]["tcidDescription/v1"] for result in sarif()["results"])

    commit_files(working_directory, {"src/A.java": STALE_PARAM * 2, "src/B.java": STALE_PARAM})
    before = fingerprints()
    write_files(working_directory, {"src/A.java": "\n\n" + STALE_PARAM.replace("\n", "\r\n").replace("    ", "\t") * 2})
    monkeypatch.chdir("src")
    assert fingerprints() == before
    assert len(set(before)) == 3


def test_a_test_with_snapshots_gets_no_fix_and_its_neighbour_does(working_directory, sarif):
    write_files(working_directory, {"a.test.js": SNAPSHOT_JEST})
    assert list_fix_texts(sarif()) == [None]
    neighbour = WRONG_JEST.replace("Field'", "Input'").replace("Blur", "Click").replace("blur", "click")
    write_files(working_directory, {"a.test.js": SNAPSHOT_JEST + neighbour, "__snapshots__/a.test.js.snap": SNAPSHOT})
    run = sarif()
    lines = [result["locations"][0]["physicalLocation"]["region"]["startLine"] for result in run["results"]]
    assert dict(zip(lines, list_fix_texts(run), strict=True)) == {9: None, 24: "  it('calls onClick', () => {"}
    assert run["results"][lines.index(9)]["message"]["markdown"].endswith("write `calls onBlur`")


def test_each_fix_holds_its_own_edit_alone(working_directory, sarif):
    line = "class A { /** @param weight it */ void a(int grams) {} /** @param size it */ void b(int metres) {} }"
    write_files(working_directory, {"A.java": line})
    assert list_fix_texts(sarif()) == [line.replace("weight", "grams"), line.replace("size", "metres")]


def test_a_file_in_another_encoding_gets_no_fix(working_directory, sarif):
    (working_directory / "Box.java").write_bytes(f"// André\n{WRONG_JAVA}".encode("latin-1"))
    assert list_fix_texts(sarif()) == [None]


def test_repository_text_makes_no_link_or_placeholder(working_directory, sarif):
    write_files(
        working_directory, {"Scale.java": STALE_PARAM.replace("the reading", "the [reading](1) of {0} `or` a\\b")}
    )
    (result,) = sarif()["results"]
    assert result["message"]["text"].endswith(r"write ``grams the \[reading\](1) of {{0}} `or` a\\b``")


def test_skipped_files_and_the_judges_work_are_notifications(working_directory, sarif, judge):
    write_files(working_directory, {"a b.java": "\0", "Shelf.java": JUDGE_ONLY_JAVA})
    skipped, judge_notification = sarif()["invocations"][0]["toolExecutionNotifications"]
    assert (get_artifact_location(skipped)["uri"], skipped["message"]["text"]) == (
        "a%20b.java",
        "Skipped: the file is binary.",
    )
    assert judge_notification["message"]["text"].startswith("The judge read 1 description")
