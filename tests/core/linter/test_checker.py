"""`Checker`: the pipeline for one file."""

import pytest

from tcid.config.settings import Config
from tcid.languages.source_filter import MAX_FILE_BYTES
from tcid.linter.checker import Checker
from tests.support.samples import RIGHT_JAVA, STALE_PARAM, WRONG_JAVA, WRONG_JEST

SAMPLES = [("Box.java", WRONG_JAVA), ("field.test.jsx", WRONG_JEST), ("Scale.java", STALE_PARAM)]


def list_findings(checker, path, source, before=None):
    return checker.check(path, source.encode(), before and before.encode()).findings


def test_a_pasted_javadoc_is_reported_with_its_evidence_and_edit(checker):
    (finding,) = list_findings(checker, "Box.java", WRONG_JAVA)
    assert (finding.line, finding.kind, finding.rule, finding.code_lines) == (
        7,
        "summary",
        "javadoc",
        (8, 10),
    )
    assert finding.message.startswith("The Javadoc says `width`; the code has `getHeight`.")
    assert finding.evidence.text[finding.evidence.start : finding.evidence.end] == "getHeight"
    assert finding.suggestion == "Returns the height of the box."
    assert finding.edit.apply(WRONG_JAVA.encode()) == RIGHT_JAVA.encode()


def test_a_pasted_title_is_reported_with_its_edit(checker):
    (finding,) = list_findings(checker, "field.test.jsx", WRONG_JEST)
    assert (finding.line, finding.rule, finding.suggestion) == (9, "test-title", "calls onBlur")


@pytest.mark.parametrize(("path", "source"), SAMPLES)
def test_a_finding_is_gone_once_its_edit_is_made(checker, path, source):
    (finding,) = list_findings(checker, path, source)
    assert checker.check(path, finding.edit.apply(source.encode())).findings == []


@pytest.mark.parametrize(("path", "source"), SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("  ", "\t").rstrip().encode(),
        lambda text: text.replace("{\n", "{ // Zoë\n", 1).encode("latin-1"),
    ],
    ids=["crlf", "bom", "tabs", "latin-1"],
)
def test_the_way_a_file_is_saved_changes_nothing(checker, path, source, save):
    (clean,), (saved,) = list_findings(checker, path, source), checker.check(path, save(source)).findings
    for field in ("line", "score", "message", "text", "suggestion", "fingerprint"):
        assert getattr(saved, field) == getattr(clean, field)
    assert saved.edit.apply(save(source)) == save(clean.edit.apply(source.encode()).decode())


def test_no_suggestion_makes_a_duplicate_title(checker):
    again = "describe('Field', () => { it('calls onBlur', () => { expect(onBlur).toHaveBeenCalled(); }); });"
    (finding,) = list_findings(checker, "a.test.js", WRONG_JEST + again)
    assert (finding.suggestion, finding.edit) == (None, None)


def test_a_silenced_pair_is_not_reported(checker):
    assert list_findings(checker, "Box.java", WRONG_JAVA.replace("box. */", "box. <!-- tcid-ignore --> */")) == []


@pytest.mark.parametrize(
    ("tags", "signature", "suggestions"),
    [
        (["b the size"], "void f(int a)", ["a the size"]),
        (["a the size", "b the size"], "void f(int a)", [None]),
        (["b the size", "c the size"], "void f(int a)", [None, None]),
        (["rest the rest", "T the type", "<U> the type"], "<T, U> void f(T... rest)", []),
        (["number of items", "String name the name", "int count the count"], "void f(String name, int count)", []),
        (["the size"], "void f(int size)", []),
        (["a, the size"], "void f(final int a[])", []),
    ],
)
def test_unknown_param_suggests_a_name_only_where_one_fits(checker, tags, signature, suggestions):
    source = "class A {\n/**\n" + "".join(f" * @param {tag}\n" for tag in tags) + f" */\n{signature} {{}}\n}}"
    assert [f.suggestion for f in list_findings(checker, "A.java", source)] == suggestions


@pytest.mark.parametrize(
    ("tag", "returned", "rules"),
    [
        ("the size of the box", "void", ["void-return"]),
        ("the size of the box", "int", []),
        ("always null", "Void", []),
        ("nothing", "void", []),
        ("{@code void}", "void", []),
        ("This method does not return a value", "void", []),
        ("<p>", "void", []),
    ],
)
def test_void_return_reports_only_a_described_value(checker, tag, returned, rules):
    source = f"interface Box {{ /** @return {tag} */ {returned} size(); }}"
    assert [finding.rule for finding in list_findings(checker, "Box.java", source)] == rules


def test_a_rule_can_be_switched_off(scorer):
    checker = Checker(Config(rules=frozenset({"test-title"})), scorer)
    assert [len(list_findings(checker, path, source)) for path, source in SAMPLES] == [0, 1, 0]


@pytest.mark.parametrize(
    ("before", "reported"),
    [
        (RIGHT_JAVA, 1),
        (WRONG_JAVA.replace("return height", "return 0"), 1),
        (WRONG_JAVA.replace("return width", "return 0"), 0),
        (WRONG_JAVA.replace("    ", "\t").replace("\n", "\r\n"), 0),
        ("import a.B;\n\n" + WRONG_JAVA, 0),
        (WRONG_JAVA.replace("\n\n", "\n// tcid-ignore\n"), 1),
        ("\0", 1),
    ],
    ids=["description", "code", "sibling", "white space", "moved", "was silenced", "was binary"],
)
def test_with_an_earlier_version_only_touched_pairs_are_reported(checker, before, reported):
    assert len(list_findings(checker, "Box.java", WRONG_JAVA, before)) == reported


def test_white_space_inside_a_string_is_a_change(checker):
    before, after = (f"it('adds', () => f('{text}'));".encode() for text in ("a b", "ab"))
    assert checker.check("a.test.js", after, before).pairs == 1


def test_a_fingerprint_survives_moved_lines_and_a_renamed_class(checker):
    (first,) = list_findings(checker, "Box.java", WRONG_JAVA)
    (second,) = list_findings(checker, "Crate.java", "\n\n" + WRONG_JAVA.replace("class Box", "class Crate"))
    assert first.fingerprint == second.fingerprint


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"class A {}\0", "binary"),
        (WRONG_JAVA.encode("utf-16"), "UTF-16"),
        (b" " * (MAX_FILE_BYTES + 1), "larger than"),
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_source_is_skipped_with_its_cause(checker, source, reason):
    (skipped,) = checker.check("A.java", source).skipped
    assert reason in skipped.reason


@pytest.mark.parametrize(
    "header",
    ["// @generated", "// Code generated by a tool.\n// DO NOT EDIT.", "/* x */\n/* This file is auto-generated */"],
)
def test_a_generated_file_has_no_pairs(checker, header):
    assert checker.check("Box.java", f"{header}\n{WRONG_JAVA}".encode()).pairs == 0
    assert checker.check("Box.java", f"{WRONG_JAVA}\n{header}".encode()).pairs == 2


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("web/a.spec.mts", True),
        ("src/main/java/jpa/vendor/A.java", True),
        ("src/integration-test/java/vendor/A.java", True),
        ("vendor/lib/src/main/java/A.java", False),
        ("web/node_modules/x/a.test.js", False),
        ("a.min.js", False),
        ("a.py", False),
        ("legacy/A.java", False),
        ("legacy/Kept.java", True),
    ],
)
def test_vendored_and_ignored_paths_are_not_wanted(scorer, path, expected):
    assert Checker(Config(ignore=("legacy/*", "!Kept.java")), scorer).should_check(path) == expected


@pytest.mark.parametrize(("path", "source"), SAMPLES[:2])
def test_a_plain_correction_that_clears_the_description_is_sure(checker, path, source):
    assert [finding.is_safe for finding in list_findings(checker, path, source)] == [True]


@pytest.mark.parametrize(("width", "is_safe"), [(79, True), (80, False), (81, True), (100, False)])
def test_a_correction_that_would_make_the_only_overlong_line_is_not_sure(checker, width, is_safe):
    line = "    /** Returns the width of the box. */"
    source = line.rjust(width).join(WRONG_JAVA.rsplit(line, 1))
    assert [finding.is_safe for finding in list_findings(checker, "Box.java", source)] == [is_safe]
