import pytest

from tcid.errors import SkippedFile
from tcid.languages import extract_pairs, run_extractors
from tcid.languages.parsing import MAX_NESTING_DEPTH

from .helpers import list_texts, read_spans

BODY = "() => { expect(1).toBe(1); }"


def extract_tests(source, path="a.test.ts"):
    return extract_pairs(path, source.encode())


def read_zone(source, name):
    return read_spans(source, extract_tests(source)[-1].regions[name])


@pytest.mark.parametrize(
    ("prelude", "callee"),
    [
        *(("", callee) for callee in ("it", "test", "xit", "fit", "xtest", "it.only", "test.skip.failing")),
        ("", "test.concurrent.each([1])"),
        ("", "it.each`a\n${1}`"),
        ("", "test.for<number>([1])"),
        ("", "it.skipIf(slow).each([1])"),
        ("import { it as spec } from 'vitest';", "spec.only"),
        ("import * as v from 'vitest';", "v.it"),
        ("import { test } from './fixtures';", "test"),
        ("const { test: check } = require('@jest/globals');", "check"),
        ("const v = require('vitest');", "v.test.skip"),
        ("import { test as base } from 'vitest'; const mine = base.extend({});", "mine"),
        ("const maybe = linux ? it : it.skip;", "maybe"),
        ("", "(windows ? it.skip : it)"),
        ("", "it<Context>"),
        ("const t = test;", "t"),
        ("import { test } from './fixtures'; const mine = test.extend({});", "mine"),
        ("function setUp() { function it() {} }", "it"),
    ],
)
def test_a_test_is_found_under_each_of_its_names(prelude, callee):
    assert [pair.text for pair in extract_tests(f"{prelude}\n{callee}('adds', {BODY});")] == ["adds"]


@pytest.mark.parametrize(
    "source",
    [
        "it.todo('adds');",
        "test('adds', { todo: true });",
        f"pattern.test('adds', {BODY});",
        f"test.step('adds', {BODY});",
        f"it(title, {BODY});",
        f"it(`${{title}}`, {BODY});",
        f"import {{ fit }} from './layout'; fit('adds', {BODY});",
        f"function test(a, b) {{}} test('adds', {BODY});",
        f"// it('adds', {BODY});",
    ],
)
def test_look_alikes_are_not_pairs(source):
    assert extract_tests(source) == []


@pytest.mark.parametrize(
    ("title", "text"),
    [
        (r"'it\'s \u00e9 \x41 \u{1F600}'", "it's é A 😀"),
        (r"'half \ud83d'", r"half \ud83d"),
        ("'one ' + (count + ' two')", "one ${count} two"),
        ("'typed' as string", "typed"),
        ("`takes ${a.b} steps`", "takes ${a.b} steps"),
        ("`first\r\nsecond`", "first\nsecond"),
    ],
)
def test_a_title_is_read_as_javascript_reads_it(title, text):
    assert extract_tests(f"it({title}, {BODY});")[0].text == text


def test_a_pair_carries_its_describes_tables_and_only_the_hooks_around_it():
    source = f"""
        beforeAll(start);
        describe('other', () => {{ beforeEach(elsewhere); }});
        describe.each([1])(Cart, () => {{
          describe('when ' + state, () => {{
            it.each([2])('adds', {BODY});
            afterEach(tidy);
          }});
        }});
    """
    assert extract_tests(source)[0].context == ("Cart", "when ${state}")
    assert read_zone(source, "hooks") == ["start", "([1])", "tidy"]
    assert read_zone(source, "table") == ["([2])"]


def test_a_pair_carries_the_helpers_that_it_uses():
    source = "const used = 1, unused = 2; it('a', () => { const own = 3; }); it('b', () => used + own);"
    assert read_zone(source, "helpers") == ["used = 1"]


@pytest.mark.parametrize(
    ("assertion", "zone"),
    [
        ("expect(a).toBe(1)", "affirmed"),
        ("expect(a).not.toBeNull()", "affirmed"),
        ("expect(a).toEqual({ b: false })", "affirmed"),
        ("expect(a).resolves.not.toBe(1)", "denied"),
        ("expect(a).toBe(false)", "denied"),
        ("expect(a).toHaveBeenCalledTimes(0)", "denied"),
        ("expect(a).to.be.false", "denied"),
    ],
)
def test_an_assertion_affirms_or_denies(assertion, zone):
    assert read_zone(f"it('a', () => {{ {assertion}; }});", zone) == [assertion]


@pytest.mark.parametrize(
    "syntax_error", ["call(;", "if (a) {", "const s = 'open;", "const s = `open;", "});});", "a + ;"]
)
def test_a_syntax_error_costs_only_its_own_pair(syntax_error):
    tests = [
        f"  it('{name}', () => {{\n    {code}\n  }});\n"
        for name, code in (("a", "x();"), ("b", syntax_error), ("c", "y();"))
    ]
    pairs = extract_tests(f"describe('all', () => {{\n{''.join(tests)}}});\n")
    checked_pairs = [(pair.text, pair.context) for pair in pairs if not pair.has_syntax_error and pair.text != "b"]
    assert checked_pairs == [("a", ("all",)), ("c", ("all",))]


def test_syntax_newer_than_the_grammar_does_not_hide_tests_with_outdented_templates():
    source = "vi.mock('m', async (load) => {\n  await load<typeof import('m')>()\n})\n"
    source += "describe('d', () => {\n  it('a', () => {\n    f(`\n<p>\n`)\n  })\n})\n"
    assert [(pair.text, pair.context, pair.is_suppressed) for pair in extract_tests(source)] == [("a", ("d",), False)]


def test_a_comment_silences_the_test_below_or_beside_it():
    source = f"// tcid-ignore: legacy\nit('a', {BODY});\nit('b', {BODY}); // tcid-ignore\nit('c', {BODY});\n"
    source += f"/* tcid-ignore */\nit.each([\n1,\n])('d', {BODY});\nit('e tcid-ignore', {BODY});"
    assert [pair.text for pair in extract_tests(source) if pair.is_suppressed] == ["a", "b", "d"]


def test_a_marker_reaches_past_further_comment_lines_only():
    source = f"// tcid-ignore: a long\r\n// reason\r\nit('a', {BODY});\r\n// remark\r\nit('b', {BODY});"
    assert [pair.is_suppressed for pair in extract_tests(source)] == [True, False]


@pytest.mark.parametrize("body", ["run", "helpers.run", "(() => {})", "wrapped(() => {})", "function* () {}"])
def test_any_callable_is_a_body(body):
    assert len(extract_tests(f"it('adds', {body}, 500);")) == 1


def test_a_very_deep_expression_costs_no_pair():
    source = "it('a', () => " + "f(" * 50_000 + ")" * 50_000 + f");\nit('b', {BODY});"
    assert [pair.text for pair in extract_tests(source)] == ["a", "b"]


def test_nesting_past_the_limit_is_skipped():
    def nested(depth):
        return "describe('d', () => {" * depth + f"it('a', {BODY});" + "});" * depth

    assert len(extract_tests(nested(MAX_NESTING_DEPTH - 1))) == 1
    with pytest.raises(SkippedFile, match="nested"):
        extract_tests(nested(MAX_NESTING_DEPTH))


@pytest.mark.parametrize(
    ("prelude", "callee"),
    [
        *(("", callee) for callee in ("specify", "specify.only", "xspecify", "Deno.test", "Deno.test.ignore")),
        *(("", callee) for callee in ("it.effect", "it.live.each([1])", "it.scopedLive", "test.serial", "test.fixme")),
        ("", "test.prop([fc.nat()])"),
        ("", "it.each<Row>`a\n${1}`"),
        ("", "itIf(linux)"),
        ("", "testOnPosix"),
        ("const when = (ok) => (ok ? it : it.skip);", "when(linux)"),
        ("function unless(off) { log(off); return off ? test.skip : test; }", "unless(windows).each([1])"),
        ("import { dbTest } from './fixtures';", "dbTest"),
        ("import { dbTest } from './fixtures';", "dbTest.skip"),
        ("import { test as scenario } from './fixtures';", "scenario"),
        ("const { test: spec } = import.meta.vitest;", "spec"),
        ("const { it: spec } = await import('vitest');", "spec"),
        ("import check from 'node:test';", "check"),
        ("const t = require('tap');", "t.test"),
    ],
)
def test_a_test_is_found_through_modifiers_wrappers_and_other_frameworks(prelude, callee):
    assert list_texts(extract_tests(f"{prelude}\n{callee}('adds one', {BODY});")) == ["adds one"]


@pytest.mark.parametrize(
    "source",
    [
        f"test.extend('a fixture', {BODY});",
        f"test.describe.serial('a block', {BODY});",
        f"test.beforeEach('a hook', {BODY});",
        f"it.layer(Live)('a block', {BODY});",
        f"it.subscribe('data', {BODY});",
        f"runTest('fixture-name', {BODY});",
        f"t.test('no parent', {BODY});",
        f"beforeEach(() => {{ setupTest('a helper', {BODY}); }});",
        f"function stop() {{ return; }} stop()('a list', {BODY});",
        f"items('a list', {BODY});",
    ],
)
def test_fixtures_blocks_and_helpers_are_not_tests(source):
    assert extract_tests(source) == []


def test_a_wrapper_that_declares_tests_is_not_a_test():
    assert list_texts(extract_tests(f"testSuite('a block', () => {{ it('adds', {BODY}); }});")) == ["adds"]


def test_a_wrapper_may_take_a_condition_first():
    assert list_texts(extract_tests(f"testIf(linux, 'adds one', {BODY});")) == ["adds one"]


@pytest.mark.parametrize("name", ["scenario", "harness.verify"])
def test_a_named_function_declares_tests(name):
    source = f"{name}('adds', {BODY}); {name}.skip('takes', {BODY});".encode()
    assert extract_pairs("a.js", source) == []
    assert list_texts(run_extractors("a.js", source, test_functions=[name]).pairs) == ["adds", "takes"]


def test_a_subtest_has_its_parents_as_context():
    source = f"""test('cart', async (t) => {{
        await t.test('total', (sub) => {{ sub.test('adds', {BODY}); }});
        pattern.test('no subtest', {BODY});
    }});"""
    expected = [("cart", ()), ("total", ("cart",)), ("adds", ("cart", "total"))]
    assert [(pair.text, pair.context) for pair in extract_tests(source)] == expected


@pytest.mark.parametrize(
    "arguments",
    [
        "{ name: 'adds', fn() { run(); } }",
        "{ fn: () => { run(); }, name: 'adds' }",
        "{ name: 'adds', ignore: true }, () => { run(); }",
        "'adds', { ignore: true }, () => { run(); }",
    ],
)
def test_each_form_of_deno_test_is_read(arguments):
    source = f"Deno.test({arguments});"
    (pair,) = extract_tests(source)
    assert pair.text == "adds"
    assert read_spans(source, [pair.code])[0].endswith("{ run(); }")


def test_a_model_reads_the_body_with_the_table_and_the_last_hook():
    source = f"beforeEach(first); beforeEach(last); it.each([1])('adds', {BODY});"
    (pair,) = extract_tests(source)
    code, setup = pair.description_type.get_model_spans(pair)
    assert read_spans(source, code) == [BODY]
    assert read_spans(source, setup) == ["([1])", "last"]
