"""Which edits the editor makes, and which it refuses."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tcid.editing.editor import Change, plan_edits
from tcid.editing.patch import format_patch
from tcid.editing.snapshots import SnapshotFile, get_natural_sort_key
from tests.core.languages.test_properties import endings, seeded
from tests.support.edits import build_findings, plan_test_edits
from tests.support.git import run_git

SNAP = "__snapshots__/a.test.js.snap"
STORES = "() => { expect(1).toMatchSnapshot(); }"


def build_snapshot_file(keys, runner="Jest", ending="\n"):
    """A snapshot file in the runner's order. `keys` may give each key's value."""
    values = keys if isinstance(keys, dict) else dict.fromkeys(keys, "1")
    escaped = {key: key.replace("\\", "\\\\").replace("`", "\\`").replace("${", "\\${") for key in values}
    entries = [f"exports[`{escaped[key]}`] = `{values[key]}`;" for key in sorted(values, key=get_natural_sort_key)]
    return ("\n\n".join([f"// {runner} Snapshot v1, link", *entries]) + "\n").replace("\n", ending).encode()


def build_javadoc(text):
    return f"class A {{\n  /**\n   * {text}\n   */\n  void f() {{}}\n}}"


@pytest.mark.parametrize(
    ("source", "old", "new", "reason"),
    [
        ("it.each(rows)('has $WRONG', () => {});", "WRONG", "right", "placeholder"),
        ("it.each(rows)('has WRONG', () => {});", "WRONG", "$right", "placeholder"),
        ("it.each(rows)('is 5%wrong', () => {});", "wrong", "side", "placeholder"),
        ("it('is WR' + 'ONG', () => {});", "WRONG", "right", "on one line"),
        ("it('is WRONG', () => {});", "WRONG", "it's", "same code"),
        ("it('is WRONG', () => {}); it.todo('is right');", "WRONG", "right", "already has the new title"),
        (f"it('is WRONG', {STORES});", "WRONG", "right", "not in `__snapshots__`"),
        (f"afterEach({STORES}); it('is WRONG', () => {{}});", "WRONG", "right", "not in `__snapshots__`"),
        ("it('WRONG', () => { expect(png).toMatchImageSnapshot(); });", "WRONG", "right", "custom matcher"),
        ("it('WRONG', () => { replay(expect.getState().currentTestName); });", "WRONG", "right", "custom matcher"),
        (
            "it('is WRONG', () => {}); withEnv(() => { it('is right', f); });",
            "WRONG",
            "right",
            "already has the new title",
        ),
        (
            "it('a WRONG', () => {}); describe('a', () => it('right', f));",
            "WRONG",
            "right",
            "already has the new title",
        ),
        ("test('is WRONG', (t) => { t.snapshot(page); });", "WRONG", "right", "custom matcher"),
        (build_javadoc("Reads C:\\wrong."), "wrong", "users", "markup"),
        (build_javadoc("Reads <kbd>this</kbd>."), "kbd", "key", "markup"),
        (build_javadoc("Reads a\n   * WRONG."), "a WRONG", "an item", "on one line"),
        (build_javadoc("Reads WRONG."), "WRONG", "it. Then", "would not read as suggested"),
        (build_javadoc("Reads the cafés."), "caf", "bar", "another encoding"),
    ],
)
def test_an_edit_that_cannot_be_shown_safe_is_refused_with_its_reason(source, old, new, reason):
    revision = plan_test_edits(
        "A.java" if "class" in source else "a.test.js", source.encode("latin-1"), old=old, new=new
    )
    assert (revision.changes, revision.made) == ({}, [])
    assert [reason in rejection.reason for rejection in revision.refused] == [True]


@pytest.mark.parametrize(
    ("source", "stored", "reason"),
    [
        (f"it('is WRONG', {STORES});", b"", "neither Jest's nor Vitest's"),
        (f"it('is WRONG', {STORES});", build_snapshot_file(["is WRONG 1"]) + b"run();", "line 4 of the snapshot file"),
        (f"it('is WRONG', {STORES});", build_snapshot_file(["other 1"]), "not in `__snapshots__`"),
        (f"it('is WRONG', {STORES});", build_snapshot_file(["is WRONG 1", "is right 1"]), "ambiguous keys"),
        (f"it('is WRONG', {STORES});", build_snapshot_file(["is WRONG 1", "Unseen is WRONG 1"]), "ambiguous keys"),
        (
            f"it('is WRONG', {STORES}); it(name, {STORES});",
            build_snapshot_file(["is WRONG 1"]),
            "indistinguishable from another",
        ),
        (
            f"it('a WRONG', {STORES}); describe('a', () => it('{{}}'.x, {STORES}));",
            build_snapshot_file(["a WRONG 1"]),
            "indistinguishable from another",
        ),
        (
            f"it('is WRONG', {STORES});\nit('is WRONG', () => check());",
            build_snapshot_file(["is WRONG 1", "is WRONG 2"]),
            "indistinguishable from another",
        ),
        (
            f"it('is WRONG', {STORES});\nit.skip('is WRONG', {STORES});",
            build_snapshot_file(["is WRONG 1", "is WRONG 2"]),
            "indistinguishable from another",
        ),
        (f"it.each(rows)('%s WRONG %s', {STORES});", build_snapshot_file(["a WRONG b WRONG c 1"]), "table's values"),
        (
            f"it('is WRONG', {STORES});\nitIf(a)('is WRONG', {STORES});",
            build_snapshot_file(["is WRONG 1", "is WRONG 2"]),
            "indistinguishable from another",
        ),
        (
            f"it.each(rows)('WRONG %s', {STORES});\nitIf(a)('WRONG b', f);",
            build_snapshot_file(["WRONG a 1", "WRONG b 1"]),
            "indistinguishable from another",
        ),
        (
            f"it('WRONG: a', {STORES});\nit('WRONG', () => check());",
            build_snapshot_file(["WRONG 1", "WRONG: a 1"]),
            "indistinguishable from another",
        ),
        (
            "it('WRONG', () => {});\ndescribe('WRONG', shared);",
            build_snapshot_file(["WRONG > works 1"], "Vitest"),
            "ambiguous keys",
        ),
        ("it.each(rows)('%s WRONG', () => {});", build_snapshot_file(["a WRONG 1"]), "ambiguous keys"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_rename_whose_snapshots_are_in_doubt_is_refused(source, stored, reason):
    revision = plan_test_edits("a.test.js", source.encode(), stored, lines=[1])
    assert revision.changes == {}
    assert [reason in rejection.reason for rejection in revision.refused] == [True]


def test_an_edit_that_breaks_its_string_does_not_take_the_others_with_it():
    source = b"it('A', () => {});\nit('B', () => {});"
    findings = [*build_findings("a.js", source, "A", "isn't"), *build_findings("a.js", source, "B", "is")]
    assert [outcome.line for outcome in plan_edits("a.js", source, findings, {}.get).made] == [2]


def test_two_renames_cannot_end_in_one_title():
    revision = plan_test_edits("a.test.js", b"it('is A', () => {});\nit('is B', () => {});", old="[AB]")
    assert ([outcome.line for outcome in revision.made], [outcome.finding.line for outcome in revision.refused]) == (
        [1],
        [2],
    )


@pytest.mark.parametrize("stored", [None, build_snapshot_file(["other 1"])])
def test_a_test_without_snapshots_is_renamed_beside_one_that_has_them(stored):
    source = f"it('is WRONG', () => {{ expect(1).toMatchInlineSnapshot(`1`); }}); it('other', {STORES});"
    assert plan_test_edits("a.test.js", source.encode(), stored).changes.keys() == {"a.test.js"}


def test_blocks_with_computed_names_are_told_apart_by_their_spelling():
    source = b"describe(A.name, () => it('WRONG', () => store.getSnapshot())); describe(B.name, () => it('right', f));"
    assert len(plan_test_edits("a.test.js", source).made) == 1


def test_shared_tests_are_followed_into_each_block_that_calls_them():
    source = f"function shared() {{ it('is WRONG', {STORES}); }} describe('A', shared); describe('B', shared);"
    revision = plan_test_edits("a.test.js", source.encode(), build_snapshot_file(["A is WRONG 1", "B is WRONG 1"]))
    assert revision.changes[SNAP].after == build_snapshot_file(["A is right 1", "B is right 1"])


def test_snapshots_that_a_helper_takes_are_renamed_too():
    revision = plan_test_edits(
        "a.test.js", b"it('is WRONG', () => check());", build_snapshot_file(["is WRONG: dark 1"])
    )
    assert revision.changes[SNAP].after == build_snapshot_file(["is right: dark 1"])


awkward = st.text("ab Z09'\"`\\{}<>*/&é漢😀\t", max_size=8)


@seeded
@given(st.lists(st.tuples(awkward, awkward), min_size=1, max_size=5), endings, st.sampled_from(["Jest", "Vitest"]))
def test_any_title_takes_its_snapshots_along(surroundings, ending, runner):
    def files(word):
        titles = [f"{n}{before} {word} {after}." for n, (before, after) in enumerate(surroundings)]
        tests = (f"  it({json.dumps(title, ensure_ascii=False)}, {STORES});" for title in titles)
        values = {f"Box{' > ' if runner == 'Vitest' else ' '}{title} 1": f"\n{n}\n" for n, title in enumerate(titles)}
        source = ending.join(["\ufeffdescribe('Box', () => {", *tests, "});"]).encode()
        return {"a.test.js": source, SNAP: build_snapshot_file(values | {"Box 3 1": "other"}, runner, ending)}

    before = files("WRONG")
    revision = plan_test_edits("a.test.js", before["a.test.js"], before[SNAP])
    assert {path: change.after for path, change in revision.changes.items()} == files("right")


markup = st.lists(
    st.sampled_from(["the", "{@code a}", "<b>é</b>", "&lt;", "{@link A#f()}", "\n\t * ", "*"]), max_size=4
)


@seeded
@given(markup, markup, endings, st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]))
def test_javadoc_keeps_its_wrapping_markup_and_encoding(before, after, ending, encoding):
    def source(word):
        return build_javadoc(" ".join(["@return a", *before, word, *after])).replace("\n", ending).encode(encoding)

    assert plan_test_edits("A.java", source("WRONG")).changes == {"A.java": Change(source("WRONG"), source("right"))}


@seeded
@given(st.sets(st.text("a1 `\\${}\n'", max_size=6).map("{} 1".format), max_size=5), endings)
def test_a_snapshot_file_is_read_and_written_back_whole(keys, ending):
    stored = build_snapshot_file(dict.fromkeys(keys, "\nexports[\\`x 1\\`] = \\`\\`;\n"), ending=ending)
    assert {key.replace("\r", "") for key in SnapshotFile(stored).keys} == keys
    assert SnapshotFile(stored).rename_keys({}) == stored


@pytest.mark.parametrize("path", ["a.js", "a.snap", "my dir/é.js", 'tab\t"quote"\n.js'])
def test_git_applies_a_patch_whatever_the_bytes(tmp_path, path):
    run_git(tmp_path, "init")
    (tmp_path / path).parent.mkdir(exist_ok=True)
    for before in (b"WRONG", b"\xef\xbb\xbfWRONG\r\ncaf\xe9\rx\r\n\x0c\r\n", b"a\n" * 9 + b"WRONG\n-- b"):
        (tmp_path / path).write_bytes(before)
        (tmp_path / "patch").write_bytes(format_patch({path: Change(before, before.replace(b"WRONG", b"right"))}))
        run_git(tmp_path, "apply", "patch")
        assert (tmp_path / path).read_bytes() == before.replace(b"WRONG", b"right")


def test_a_patch_shows_a_moved_snapshot_and_a_renamed_one_and_little_else(tmp_path):
    values = {f"{letter} 1": "\nsame\n" * 9 for letter in "bdfhjlnp"}
    before = build_snapshot_file(values)
    after = SnapshotFile(before).rename_keys({"b 1": "k 1", "n 1": "m 1"})
    run_git(tmp_path, "init")
    (tmp_path / "a.snap").write_bytes(before)
    (tmp_path / "patch").write_bytes(format_patch({"a.snap": Change(before, after)}))
    assert run_git(tmp_path, "apply", "--numstat", "--apply", "patch").split() == ["21", "21", "a.snap"]
    assert (tmp_path / "a.snap").read_bytes() == after
