"""Code actions: corrections, snapshot keys, `tcid-ignore` and fix-all."""

import pytest

from tcid.config.settings import Config
from tcid.editing.suppression import build_suppression
from tcid.languages.source_filter import read_pairs
from tests.support.git import write_files

from .samples import CORRECT_PARAM, SNAPSHOT, STALE_PARAM, STALE_TITLE, VOID_RETURN

FIRST_LINE = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}
SNAPSHOT_NAME = "__snapshots__/field.test.js.snap"


def list_title_actions(client, path, text):
    """Open `path`, and return the actions on its first line once the judge has answered."""
    client.open_document(path, text)
    assert client.wait_for_diagnostics(path)
    return client.list_actions(path, FIRST_LINE)


def test_each_action_removes_the_finding(client, project):
    (diagnostic,) = client.open_document(path := project / "Scale.java", STALE_PARAM)
    assert client.list_actions(path, FIRST_LINE) == []
    actions = client.list_actions(path, diagnostic["range"])
    assert [(action["title"], action["kind"], action.get("isPreferred")) for action in actions] == [
        ('Change to "mass the reading"', "quickfix", True),
        ("Add tcid-ignore for this description", "quickfix", None),
        ("Apply all safe tcid corrections", "source.fixAll.tcid", None),
    ]
    texts = [client.apply_action(action, path) for action in actions]
    suppressed = STALE_PARAM.replace("the reading", "the reading <!-- tcid-ignore -->")
    assert texts == [CORRECT_PARAM, suppressed, CORRECT_PARAM]
    assert [client.change_document(path, text) for text in texts] == [[], [], []]
    assert not path.exists()


def test_finding_without_a_suggestion_can_only_be_suppressed(client, project):
    (diagnostic,) = client.open_document(path := project / "Scale.java", VOID_RETURN)
    (action,) = client.list_actions(path, diagnostic["range"])
    assert client.change_document(path, client.apply_action(action, path)) == []


def test_fix_all_applies_only_safe_corrections(client, project):
    unsafe = STALE_PARAM.replace("Scale", "Unsafe").replace("the reading", "the weight")
    diagnostics = client.open_document(path := project / "Scale.java", STALE_PARAM + unsafe + STALE_PARAM)
    (action,) = client.list_actions(path, FIRST_LINE, only=["source.fixAll"])
    assert client.apply_action(action, path) == CORRECT_PARAM + unsafe + CORRECT_PARAM
    correction, _ = client.list_actions(path, diagnostics[1]["range"], only=["quickfix"])
    assert correction["title"].endswith("(if the code is right)")
    assert not correction["isPreferred"]


def test_actions_are_for_the_latest_text(client, project):
    (diagnostic,) = client.open_document(path := project / "Scale.java", STALE_PARAM)
    client.send_change(path, text := STALE_PARAM.replace("* @param", "*    @param"))
    action = client.list_actions(path, diagnostic["range"])[0]
    assert client.apply_action(action, path) == text.replace("weight", "mass")


def test_title_correction_renames_snapshot_keys_on_disk_or_in_a_buffer(judge_client, project):
    write_files(project, {SNAPSHOT_NAME: SNAPSHOT})
    path, snapshot_path = project / "field.test.js", project / SNAPSHOT_NAME
    action = list_title_actions(judge_client, path, STALE_TITLE)[0]
    assert judge_client.apply_action(action, path) == STALE_TITLE.replace("onFocus", "onBlur")
    assert judge_client.apply_action(action, snapshot_path) == SNAPSHOT.replace("onFocus", "onBlur")
    judge_client.send_open(snapshot_path, unsaved := SNAPSHOT + "\nexports[`renders 1`] = `2`;\n")
    action = judge_client.list_actions(path, FIRST_LINE)[0]
    assert judge_client.apply_action(action, snapshot_path) == unsaved.replace("onFocus", "onBlur")
    assert snapshot_path.read_text() == SNAPSHOT


def test_refused_correction_is_disabled_with_its_reason(judge_client, project):
    write_files(project, {SNAPSHOT_NAME: "not a snapshot file"})
    action = list_title_actions(judge_client, project / "field.test.js", STALE_TITLE)[0]
    assert "edit" not in action
    assert "snapshot file" in action["disabled"]["reason"]


@pytest.mark.parametrize(
    ("path", "type_id", "template", "insertion"),
    [
        ("a.test.js", "jest", "{\n|\tit('adds', () => {});\n}", "\t// tcid-ignore\n"),
        ("a.test.js", "jest", "\ufeff|it('adds', () => {});\r\n", "// tcid-ignore\r\n"),
        ("a.test.js", "jest", "f();\n|// eslint-disable-next-line\nit('adds', () => {});", "// tcid-ignore\n"),
        ("a.test.js", "jest", "it.each`\n  a\n  ${1}\n`('adds', () => {|\n});\n", " // tcid-ignore"),
        ("a.test.js", "jest", "it.each`\n  a\n  ${1}\n`('adds', () => f(`\n`));\n|", None),
        ("a.js", "jsdoc", "/** Adds numbers.| */\nfunction add(a) {}\n", " <!-- tcid-ignore -->"),
        ("A.java", "javadoc", "class A {\n/** Returns\n * the size.| */\nint f() {}\n}", " <!-- tcid-ignore -->"),
        ("A.java", "java-comment", "class A { void f() {\n|// add one\ni++;\n} }", "// tcid-ignore\n"),
        (
            "ATest.java",
            "junit",
            "import org.junit.Test;\nclass ATest {\n@Test\n|void returnsTheSize() { f(); }\n}",
            "// tcid-ignore\n",
        ),
    ],
)
def test_suppression_is_inserted_where_it_changes_no_code(path, type_id, template, insertion):
    source = template.replace("|", "").encode()
    (pair,) = read_pairs(path, source, {type_id})
    edit = build_suppression(path, source, pair, Config())
    assert (edit and edit.apply(source).decode()) == (insertion and template.replace("|", insertion))
