"""A pair is checked whatever syntax surrounds it, or is reported as skipped."""

import pytest

from tcid.config.settings import Config
from tcid.editing.editor import plan_edits
from tcid.editing.inline_suggestions import build_inline_suggestions
from tcid.languages import extract_pairs, run_extractors
from tcid.linter.checker import Checker

from .helpers import list_texts, read_spans

JAVA_METHOD = "  /**\n   * Weighs it.\n   * @param weight the reading\n   */\n  void weigh(%s) {\n    %s\n  }\n"


def build_suite(statement, indentation="  "):
    tests = "".join(
        f"\tit('{title}', async () => {{\n\t\t{code}\n\t\texpect({title}).toBe(1);\n\t}});\n"
        for title, code in (("a", "x();"), ("b", statement), ("c", "y();"))
    )
    return f"describe('all', () => {{\n{tests}}});\n".replace("\t", indentation)


@pytest.mark.parametrize("indentation", ["  ", ""])
@pytest.mark.parametrize(
    "statement",
    [
        "const real = await load<typeof import('./http')>();",
        "const spy: import('vitest').Mock<() => void> = vi.fn();",
        "await using door: Door = open();",
        "const rows = await sql<Row[]>`select 1`;",
        "interface Box<in out T> { value: T }",
        "const sum = a |> double(%) |> log(%);",
        "const size = match (a) { when 1: 'one'; };",
        "f(1 +);",
    ],
)
def test_a_statement_that_the_grammar_rejects_leaves_its_test_checked(statement, indentation):
    source = build_suite(statement, indentation)
    pairs, unparsed_spans = run_extractors("a.test.ts", source.encode())
    assert [(pair.text, pair.context) for pair in pairs] == [(title, ("all",)) for title in "abc"]
    assert not any(pair.has_syntax_error for pair in pairs)
    assert read_spans(source, pairs[1].regions["affirmed"]) == ["expect(b).toBe(1)"]
    assert unparsed_spans == []


@pytest.mark.parametrize("padding", [0, 20_000])
def test_recovery_does_not_change_a_title(padding):
    source = "it(\"loads import('a') & more\", () => { load<typeof import('a')>(); });" + "\n" * padding
    assert list_texts(extract_pairs("a.ts", source.encode())) == ["loads import('a') & more"]


@pytest.mark.parametrize("statement", ["call(;", "if (a) {", "const s = 'open;", "const s = `open;", "});});"])
def test_a_test_with_an_unmatched_bracket_or_quote_is_reported_as_skipped(checker, statement):
    report = checker.check("a.test.js", build_suite(statement).encode())
    assert [skipped.reason.partition(":")[0] for skipped in report.skipped] == ["only the description at line 6"]


def test_a_test_whose_call_does_not_parse_is_reported_as_skipped(checker):
    source = b"it('a', () => {});\nit('b', => () {\n  x();\n});\nit('c', () => {});\n"
    assert list_texts(extract_pairs("a.js", source)) == ["a", "c"]
    assert "line 2:" in checker.check("a.js", source).skipped[0].reason


def test_a_class_header_that_does_not_parse_costs_no_member():
    source = "class A<T> where T: B {\n  /** Adds. */\n  f() {}\n}\n"
    assert [(pair.text, pair.context) for pair in extract_pairs("a.ts", source.encode())] == [("Adds.", ("A",))]


@pytest.mark.parametrize(
    ("member", "parameters", "statement"),
    [
        ("", "int grams, Object @Nullable ... rest", ""),
        ("", "int grams, Object @a.Size(max = 2) @B... rest", ""),
        ("", "int grams", "switch (a) { case B _, C _ -> run(); }"),
        ("", "int grams", "if (a) {"),
        ('  String name = "open;\n', "int grams", ""),
        (
            '  String name = "\x95\\";\n',
            "int grams",
            "",
        ),  # In Shift JIS, the second byte of this letter is a backslash.
        ("  int[] sizes = {1, 2;\n", "int grams", ""),
    ],
)
def test_javadoc_is_checked_beside_syntax_that_the_grammar_rejects(checker, member, parameters, statement):
    source = f"class A {{\n{member}{JAVA_METHOD % (parameters, statement)}}}\n".encode("latin-1")
    report = checker.check("A.java", source)
    assert "unknown-param" in [finding.rule for finding in report.findings]
    assert report.skipped == []


def test_javadoc_on_a_signature_that_does_not_parse_is_reported_as_skipped(checker):
    source = f"class A {{\n{JAVA_METHOD % ('int weight = 1 ~', '')}{JAVA_METHOD % ('int grams', '')}}}\n"
    report = checker.check("A.java", source.encode())
    assert [finding.line for finding in report.findings if finding.rule == "unknown-param"] == [11]
    assert "line 2:" in report.skipped[0].reason


@pytest.mark.parametrize("final_ending", ["", "\r", "\n"])
@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("A.java", f"// A parcel.\nclass A {{\n{JAVA_METHOD % ('int grams', '// none')}}}"),
        ("a.js", f"// A suite.\n{build_suite('// none')}/**\n * @param b c\n */\nfunction f(a) {{}}"),
    ],
)
def test_bare_carriage_returns_give_the_same_result_as_line_feeds(checker, path, source, final_ending):
    converted = (source.replace("\n", "\r") + final_ending).encode()
    assert extract_pairs(path, converted) == extract_pairs(path, source.encode())
    assert checker.check(path, converted).findings == checker.check(path, source.encode()).findings != []


def test_a_stray_carriage_return_ends_a_comment_but_not_a_line():
    source = b"// a\rit('a', () => {});\nit('b', () => {});\n"
    assert [pair.line for pair in extract_pairs("a.js", source)] == [1, 2]


def test_type_arguments_that_the_grammar_rejects_cost_no_test():
    source = b"test.each<[type: string, from: string]>([\n  ['a', 'b'],\n])('adds %s', () => {\n  x();\n});\n"
    (pair,) = extract_pairs("a.ts", source)
    assert pair.text == "adds %s"
    assert not pair.has_syntax_error


def test_a_member_that_the_grammar_rejects_costs_no_other_member():
    members = ["static +table: Name<this>", "observe(): Observable<this> {\n    x()\n  }", "b(~c) {\n  }", "d() {}"]
    source = (
        "class A {\n" + "".join(f"  /** Member {index}. */\n  {text}\n" for index, text in enumerate(members)) + "}"
    )
    pairs, unparsed_spans = run_extractors("a.js", source.encode())
    assert list_texts(pairs) == ["Member 1.", "Member 3."]
    assert [text.split()[2] for text in read_spans(source, unparsed_spans)] == ["2."]


def test_a_description_that_is_not_english_is_reported_as_skipped(shipped_scorer):
    checker = Checker(Config(), shipped_scorer)
    source = "it('荷物の重さを返す', () => { expect(weigh()).toBe(1); });"
    (skipped,) = checker.check("a.test.js", source.encode()).skipped
    assert skipped.reason.startswith("only the description at line 1: the text does not seem to be English")


def test_a_file_with_thousands_of_errors_is_skipped(checker):
    (skipped,) = checker.check("a.test.js", b"it('a', () => {});\n" + b"f(1 +);\n" * 3000).skipped
    assert "too many syntax errors" in skipped.reason


def test_a_file_whose_lines_git_numbers_differently_has_no_inline_suggestion(checker):
    source = b"class A {\r\r\r\r\r\r \n/** @param weight the reading */\nvoid f(int grams) {}}"
    revision = plan_edits("A.java", source, checker.check("A.java", source).findings, lambda _: None)
    assert len(revision.made) == 1
    assert build_inline_suggestions(revision) == {}
