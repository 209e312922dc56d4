import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcid.languages import extract_pairs
from tcid.scoring.encoding import INDEX_MASK, MAX_TOKENS, Tokenizer, build_sequence, group_descriptions
from tcid.scoring.units import build_units

from .tiny_model import VOCABULARY_PATH

TOKENIZER = Tokenizer(VOCABULARY_PATH.read_text("utf-8").removesuffix("\n").split("\n"))


def extract_units(path, text):
    return [unit for unit, _ in build_units(text.encode(), extract_pairs(path, text.encode()))]


def encode_file(path, text):
    units = map(TOKENIZER.encode_unit, extract_units(path, text))
    return [build_sequence(unit, group) for unit in units for group in group_descriptions(unit)]


def decode_tokens(sequence):
    return " ".join(TOKENIZER.vocabulary[token & INDEX_MASK] for token in sequence.tokens)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.test.js",
            "describe('Box', () => { beforeEach(() => reset()); it(\"doesn't open\", () => { expect(onOpen).not.toHaveBeenCalled(); }); });",  # noqa: E501
            "[jest] box [test] does not open [code] () => { expect ( on open ) not called () } [setup] () => reset ()",
        ),
        (
            "Box.java",
            "class Box { /** Gets the {@code width}.\n @return a size */ public int getWidth() { return 1; } }",
            "[javadoc] box [summary] gets the width . [return] a size [code] int get width () { return 1 } [end]",
        ),
        (
            "BoxTest.java",
            "class BoxTest { @Test void testReturnsNullWhenEmpty() { assertNull(x); } }",
            "[junit] box test [test] returns null when empty [code] { assert null ( x ) [end]",
        ),
        (
            "box.ts",
            "/** Opens the box. */\nfunction close() {}",
            "[jsdoc] [summary] opens the box . [code] function close () { } [end]",
        ),
    ],
    ids=["jest", "javadoc", "junit", "jsdoc"],
)
def test_sequence_layout(path, text, expected):
    (sequence,) = encode_file(path, text)
    assert decode_tokens(sequence).startswith(expected)


@pytest.mark.parametrize("statement_count", [0, 50, 5000])
def test_long_setup_does_not_displace_the_assertion(statement_count):
    statements = "".join(f"step{index}();\n" for index in range(statement_count))
    (sequence,) = encode_file("a.test.js", f"it('x', () => {{ {statements} expect(lid).toBe(7); }});")
    assert len(sequence.tokens) <= MAX_TOKENS
    assert "( 7 )" in decode_tokens(sequence)


def test_long_doc_comment_is_split_so_that_every_description_is_read():
    tags = "".join(f"@param p{index} {'the size of it ' * 20}\n" for index in range(12))
    sequences = encode_file("A.java", f"class A {{ /**\n{tags} */ void f() {{}} }}")
    assert [index for sequence in sequences for index in sequence.markers] == list(range(12))
    assert max(len(sequence.tokens) for sequence in sequences) <= MAX_TOKENS


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("  ", "\t")], ids=["crlf", "tabs"])
def test_units_of_long_code_ignore_line_endings_and_indentation(old, new):
    body = "".join(f"  step{index}(1);\n" for index in range(1500))
    text = f"beforeEach(() => {{\n{body}}});\nit.each([() => {{\n{body}}}])('is', () => {{\n{body}}});"
    (unit,) = extract_units("a.test.js", text)
    assert extract_units("a.test.js", text.replace(old, new)) == [unit]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("abcnNtT'\u2019 .{}@<>_1é箱")) | st.text())
def test_each_description_token_has_a_range_in_the_text(text):
    ranges = TOKENIZER.locate_description_tokens(text)
    assert len(ranges) == len(TOKENIZER.encode_description(text))
    assert ranges == sorted(ranges)
    assert all(0 <= start < end <= len(text) for start, end in ranges)
