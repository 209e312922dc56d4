import pytest

from tcid.languages import extract_pairs

from .helpers import list_texts, read_spans


def extract_docs(source, path="a.ts"):
    return extract_pairs(path, source.encode(), ["jsdoc"])


def list_descriptions(*lines):
    comment = "\n * ".join(["/**", *lines]) + "\n */"
    return [(pair.kind, pair.text) for pair in extract_docs(f"{comment}\nfunction f(a) {{}}")]


@pytest.mark.parametrize(
    ("path", "template", "declaration"),
    [
        ("a.js", "%s", "export default async function* f() {}"),
        ("a.js", "%s", "export const f = (a) => a;"),
        ("a.js", "%s", "var f = function () {};"),
        ("a.js", "%s", "A.prototype.f = function () {};"),
        ("a.js", "const a = 1\n%s", "const f = a => a"),
        ("a.js", "x = { %s }", "f: () => {}"),
        ("a.js", "x = { %s }", "f() {}"),
        ("a.js", "class A { %s }", "static f = () => {}"),
        ("a.js", "class A { %s }", "@logged f() {}"),
        ("a.ts", "class A { %s }", "@logged() @timed f() {}"),
        ("a.ts", "class A { %s }", "get f(): number {}"),
        ("a.ts", "class A { a = 1\n%s }", "constructor(private a: A) {}"),
        ("a.ts", "abstract class A { %s; }", "abstract f(): void"),
        ("a.ts", "interface A { %s; }", "f(a: A): void"),
        ("a.ts", "interface A { a: B\n%s\n}", "f?: (a: A) => void"),
        ("a.ts", "interface A { %s; }", "(a: A): void"),
        ("a.ts", "%s", "export declare function f(a: A): void;"),
        ("a.ts", "%s", "type F = (a: A) => void;"),
        ("a.tsx", "%s", "const F: FC = () => <p />;"),
    ],
)
def test_each_form_of_function_is_paired_with_its_declaration(path, template, declaration):
    source = template % f"/** Adds one. */\n// a remark\n{declaration}"
    (pair,) = extract_docs(source, path)
    code, setup = pair.description_type.get_model_spans(pair)
    assert (pair.kind, pair.text) == ("summary", "Adds one.")
    assert read_spans(source, code) == [declaration]
    assert setup == ()


@pytest.mark.parametrize(
    "source",
    [
        "/** A class. */ class A { /** A field. */ a = 1 }",
        "/** A value. */ const a = make(() => 1);",
        "/* Adds one. */ function f() {}",
        "const a = '/** Adds one. */'; function f() {}",
        "/** @typedef {Object} A\n * @param b c */ function f() {}",
        "/** Is called back.\n * @callback A\n * @param b c */ function f() {}",
        "/** Copyright A. */ function f() {}",
        "/** Helpers for sums. */\n\nfunction f() {}",
        "/** {@inheritDoc A.f} */ function f() {}",
        "/** eslint-disable no-var */ function f() {}",
        "function f() { /** Adds one. */ } function g() {}",
    ],
)
def test_other_comments_are_not_pairs(source):
    assert extract_docs(source) == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Adds one. Then", "more.", "", "Details."], [("summary", "Adds one. Then more.")]),
        (["@description Adds one."], [("summary", "Adds one.")]),
        (
            ["Wraps @scope/name for @ada. @param a one"],
            [("summary", "Wraps @scope/name for @ada."), ("param", "a one")],
        ),
        (["@param {{b: {c: 1}}} [a={}] - the start"], [("param", "[a={}] - the start")]),
        (["@arg {{", "b: 1 }} a.b the start"], [("param", "a.b the start")]),
        (["@returns {number} - the sum"], [("return", "the sum")]),
        (["@returns {@link Sum} of both"], [("return", "{@link Sum} of both")]),
        (["@returns {number}"], []),
        (["@throws {RangeError} if negative"], [("throws", "{RangeError} if negative")]),
        (["@example", "```", "@param b c", "```", "@return the sum"], [("return", "the sum")]),
        (["Reads ` @param b` tags."], [("summary", "Reads ` @param b` tags.")]),
    ],
)
def test_a_comment_is_split_into_descriptions(lines, expected):
    assert list_descriptions(*lines) == expected


def test_a_pair_has_its_line_context_and_zones():
    source = """class Cart {
      /**
       * Adds.
       * @param a the start
       */
      add(a: number, b = 1): number { if (!a) throw new E('zero'); return a + b; }
    }"""
    summary, param = extract_docs(source)
    assert (summary.line, param.line) == (3, 4)
    assert summary.code == param.code
    assert param.context == ("Cart",)
    expected = {
        "name": ["add"],
        "type": ["number"],
        "parameters": ["a: number", "b = 1"],
        "subject": ["a: number"],
        "undocumented": ["b"],
        "guards": ["(!a)"],
        "throws": ["throw new E('zero');"],
        "returns": ["return a + b;"],
        "strings": ["'zero'"],
        "owner": ["class Cart "],
    }
    assert {zone: read_spans(source, param.regions[zone]) for zone in expected} == expected


def test_jsdoc_has_every_zone_of_javadoc():
    (javadoc,) = extract_pairs("A.java", b"class A { /** Adds. */ void f() {} }")
    assert extract_docs("/** Adds. */ function f() {}")[0].regions.keys() >= javadoc.regions.keys()


def test_only_the_nearest_comment_and_overloads_are_read():
    source = "/** Old. */\n/** Adds one.\n@overload */\n/** Adds. */\nfunction f() {}"
    assert list_texts(extract_docs(source, "a.js")) == ["Adds one.", "Adds."]


def test_a_marker_suppresses_its_own_description_or_from_outside_the_whole_comment():
    source = "/** Adds.\n@param a one tcid-ignore */ function f(a) {}\n// tcid-ignore\n/** Takes. */ function g() {}"
    assert [pair.is_suppressed for pair in extract_docs(source)] == [False, True, True]


def test_one_file_can_have_tests_and_jsdoc():
    pairs = extract_pairs("a.js", b"/** Adds. */ function f() {}\nit('adds', () => {});")
    assert [pair.description_type.id for pair in pairs] == ["jest", "jsdoc"]
