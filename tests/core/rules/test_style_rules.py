"""The two rules that are off by default, with the weights that ship."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tcid
from tcid.cli import main
from tcid.config.settings import Config, parse_config
from tcid.languages import extract_pairs
from tcid.languages.java.comments import JAVA_COMMENT
from tcid.linter.checker import Checker
from tcid.rules.registry import RULES
from tcid.rules.title_templates import generate_title

TESTS = """describe('slugify', () => {
  it('works', () => {
    expect(slugify('A b')).toBe('a-b');
  });
  it('case 2', () => {
    const slug = slugify(long);
    expect(slug).toHaveLength(80);
  });
  it('drops punctuation at either end', () => {
    expect(slugify('(a)')).toBe('a');
  });
});
"""
SHELF = """/* Copyright the authors. */
package shop;

class Shelf {
  /**
   * Gets the name.
   * @return the name
   */
  public String getName() { return name; }

  /** Gets the depth, in millimetres, or 0 if nobody has measured it. */
  public int getDepth() { return depth; }

  void empty() {
    // close the input stream
    inputStream.close();

    // Windows keeps the lock unless we close first.
    outputStream.close();
  }
}
"""


@pytest.fixture
def all_rules_checker(scorer):
    return Checker(Config(rules=frozenset(RULES)), scorer)


def list_findings(checker, path, source, before=None):
    report = checker.check(path, source.encode(), before and before.encode())
    return [(finding.line, finding.kind, finding.rule, finding.suggestion) for finding in report.findings]


def test_both_are_off_until_switched_on(checker, scorer):
    assert list_findings(checker, "a.test.js", TESTS) == list_findings(checker, "Shelf.java", SHELF) == []
    one = Checker(parse_config(b"[rules]\nvague-title = true", "x"), scorer)
    assert (len(list_findings(one, "a.test.js", TESTS)), list_findings(one, "Shelf.java", SHELF)) == (2, [])


def test_vague_titles_are_found_and_one_plain_assertion_gives_a_title(all_rules_checker):
    assert list_findings(all_rules_checker, "a.test.js", TESTS) == [
        (2, "test", "vague-title", 'returns "a-b" for "A b"'),
        (5, "test", "vague-title", None),
    ]


def test_a_title_in_another_language_is_left_alone(all_rules_checker):
    assert (
        list_findings(all_rules_checker, "a.test.js", "it('空の入力では何も返さない', () => { expect(f()).toBe(1); });")
        == []
    )


def test_only_comments_that_repeat_their_code_are_found(all_rules_checker):
    assert list_findings(all_rules_checker, "Shelf.java", SHELF) == [
        (line, "comment", "non-informative-comment", None) for line in (6, 15)
    ]


@pytest.mark.parametrize(("path", "source"), [("a.test.js", TESTS), ("Shelf.java", SHELF)])
def test_a_file_saved_on_windows_gives_the_same_scores(all_rules_checker, path, source):
    saved = "\ufeff" + source.replace("\n", "\r\n").replace("  ", "\t")
    plain, windows = (all_rules_checker.check(path, variant.encode()).findings for variant in (source, saved))
    assert [(f.line, f.text, f.score) for f in windows] == [(f.line, f.text, f.score) for f in plain] != []


def test_a_change_gets_findings_only_on_what_it_touched(all_rules_checker):
    before = SHELF.replace("    // close the input stream\n", "")
    assert [line for line, *_ in list_findings(all_rules_checker, "Shelf.java", SHELF, before)] == [15]


def test_a_javadoc_that_contradicts_its_code_is_not_also_said_to_repeat_it(all_rules_checker):
    source = "class Box {\n" + "".join(
        f"  /** Returns the width. */\n  public int get{name}() {{ return {name.lower()}; }}\n\n"
        for name in ("Width", "Height")
    )
    rules = [(line, rule) for line, _, rule, _ in list_findings(all_rules_checker, "Box.java", source + "}")]
    assert rules == [(2, "non-informative-comment"), (5, "javadoc")]


def test_the_quoted_code_is_the_declaration_and_not_its_annotation(all_rules_checker):
    annotated = SHELF.replace("  public String", "  @Override\n  @Size(max = 3)\n  public String")
    assert (
        all_rules_checker.check("Shelf.java", annotated.encode())
        .findings[0]
        .evidence.text.startswith("  public String")
    )


@pytest.mark.parametrize(
    "body",
    [
        lambda n: "/* close the stream */\n" * n + f"stream.close({'abc,' * 5 * n}x);",
        lambda n: " " * 200 * n + "/* close it */ " * n,
    ],
    ids=["over one long line", "after a long indentation"],
)
def test_bytes_copied_from_the_source_are_linear_in_the_comment_count(all_rules_checker, body):
    class CountingBytes(bytes):
        copied_count = 0

        def __getitem__(self, key):
            item = super().__getitem__(key)
            self.copied_count += len(item) if isinstance(key, slice) else 1
            return item

    def count_copied_bytes(comment_count):
        source = CountingBytes(f"class A {{ void f() {{\n{body(comment_count)}\n}} }}".encode())
        assert all_rules_checker.check("A.java", source).skipped == []
        return source.copied_count

    assert 0 < count_copied_bytes(4000) < 10 * count_copied_bytes(500)


def test_a_marker_silences_a_comment(all_rules_checker):
    marked = SHELF.replace("  /**\n", "  // tcid-ignore\n  /**\n").replace("input stream", "input stream tcid-ignore")
    assert list_findings(all_rules_checker, "Shelf.java", marked) == []


def test_fix_writes_the_title_and_a_second_run_changes_nothing(tmp_path):
    (path := tmp_path / "a.test.js").write_text(TESTS)
    assert len(tcid.fix(path, unsafe_fixes=True, enable=["vague-title"]).made) == 1
    assert path.read_text() == TESTS.replace("'works'", """'returns "a-b" for "A b"'""")
    assert tcid.fix(path, unsafe_fixes=True, enable=["vague-title"]).made == []


def test_fix_changes_no_other_byte_of_a_file_saved_on_windows(tmp_path):
    saved = b"\xef\xbb\xbf// caf\xe9\r\n" + TESTS.replace("\n", "\r\n").encode()
    (path := tmp_path / "a.test.js").write_bytes(saved)
    tcid.fix(path, unsafe_fixes=True, enable=["vague-title"])
    assert path.read_bytes() == saved.replace(b"works", b'returns "a-b" for "A b"')


def test_a_renamed_file_keeps_its_entries_of_a_rule_that_is_off(tmp_path):
    (tmp_path / "Shelf.java").write_text(SHELF)
    tcid.update_baseline(tmp_path, enable=RULES)
    (tmp_path / "Shelf.java").rename(tmp_path / "Rack.java")
    tcid.update_baseline(tmp_path)
    report = tcid.check(tmp_path, enable=RULES)
    assert (report.findings, report.hidden) == ([], 2)
    (tmp_path / "Rack.java").write_text("class Rack {}")
    assert tcid.update_baseline(tmp_path, enable=RULES).written[0].entries == 0


def test_the_command_explains_and_accepts_such_findings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Shelf.java").write_text(SHELF)
    enable = ["--enable", "non-informative-comment"]
    main(["explain", "Shelf.java:15", *enable])
    assert "Reported by the rule non-informative-comment" in capsys.readouterr().out
    main(["check", "--update-baseline", *enable])
    main(["check", "--update-baseline"])
    capsys.readouterr()
    assert main(["check", "--format", "json", *enable]) == 0
    assert json.loads(capsys.readouterr().out)["hidden"] == 2


@pytest.mark.parametrize(
    ("test", "title"),
    [
        ("it('works', () => { expect(add(1, 2)).toBe(3) })", "add returns 3 for 1, 2"),
        ("it('Should work', () => { expect(parse('')).toBeNull() })", 'parse should return null for ""'),
        ('it("works", () => { expect(() => parse("a  b")).toThrow(Oops) })', "parse throws for 'a  b'"),
        ("it('Works', () => { expect(props.onClose).not.toHaveBeenCalled() })", "Does not call onClose"),
        ("it('works', () => {\n expect(\n add(1, 2),\n )\n .toBe(3) })", "add returns 3 for 1, 2"),
        ("it('case 2', () => { const sum = add(1, 2);\n expect(sum).toBe(3) })", "add returns 3 for 1, 2"),
        ("it('works', () => { expect(screen.getByText('Hi')).toBeInTheDocument() })", 'shows "Hi"'),
        ("it('should work', () => { expect(reply.status).toBe(404) })", "should respond with status 404"),
        ("it('works', () => { expect(() => add(1, 2)).not.toThrow() })", "add does not throw for 1, 2"),
        ("it('works', () => { // don't\n const s = pad('a  b')\n expect(s).toBe(4) })", 'pad returns 4 for "a  b"'),
        ("it('works', () => { expect(host('//a')) /* sure */ .toBe('a') })", 'host returns "a" for "//a"'),
        ("it('works', () => { // const sum = add(1, 2)\n expect(sum).toBe(3) })", None),
        ("it('works', () => { expect(() => add(1, 2)).not.toThrow(RangeError) })", None),
        pytest.param(f"describe('{'a ' * 1001}', () => it('works', () => expect(add(1)).toBe(1)))", None, id="long"),
        ("describe('a', () => it('works', () => expect(add(1)).toBe(1)))", "add returns 1 for 1"),
        ("it('integers', () => { expect(() => schema.parse(3.5)).toThrow() })", None),
        ("it('works', () => { expect(add(1, 2)).not.toBe(3) })", None),
        ("it('works', () => { expect(add(a, b)).toBe(3) })", None),
        ("it('works', () => { expect(add(1, 2)).toBe(3); expect(add(2, 2)).toBe(4) })", None),
        ("it('works', () => { expect(quote(\"it's\")).toBe(1) })", None),
        ("it(`works`, () => { expect(fill('${a}')).toBe(1) })", None),
        ("it.each([1])('case %i', () => { expect(add(1, 2)).toBe(3) })", None),
    ],
)
def test_a_title_is_made_only_of_what_one_assertion_says(test, title):
    (pair,) = extract_pairs("a.test.js", test.encode())
    assert generate_title(pair, test.encode()) == title


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("// one\n// two\na();\nb();\n\nc();", [("one two", "a();\nb();")]),
        ("a(); // beside\n// above\nb();", [("beside", "a(); "), ("above", "b();")]),
        ("/* one */\n\n// two\na();", [("one", "a();"), ("two", "a();")]),
        ('a(/* flag= */ true, "// no comment");', []),
        ("// ------\na();", []),
    ],
)
def test_a_comment_is_paired_with_its_code(body, expected):
    source = f"class A {{ void f() {{\n{body}\n\n}} }}".encode()
    assert [
        (pair.text, source[slice(*pair.code)].decode()) for pair in extract_pairs("A.java", source, [JAVA_COMMENT.id])
    ] == expected


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_comment_may_end_the_first_line(mark):
    source = f"{mark}class A {{ // the class\n}}".encode()
    assert [source[slice(*pair.code)] for pair in extract_pairs("A.java", source, [JAVA_COMMENT.id])] == [b"class A { "]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["// a", "/* é", "*/", "/** b", "\n", "\r\n", " ", "f();", "{", "}", '"', "///"])))
def test_any_source_gives_comments_that_spell_their_own_bytes(parts):
    source = "".join(parts).encode()
    for pair in extract_pairs("A.java", source, [JAVA_COMMENT.id]):
        assert all(
            source[slice(*fragment.span)].decode() == fragment.text for fragment in pair.segments if fragment.is_literal
        )
        assert 0 <= pair.code.start <= pair.regions["statement"][0].end <= pair.code.end <= len(source)
