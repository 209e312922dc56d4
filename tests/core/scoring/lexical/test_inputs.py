"""What the model is shown: outlines, origins in a change, and the network's batches."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcid.core.records import Edit, Span, apply_edits
from tcid.languages import extract_pairs
from tcid.scoring.lexical.batches import cut_batches
from tcid.scoring.lexical.case import english_cases
from tcid.scoring.lexical.encoding import encode
from tcid.scoring.lexical.graph import Graph
from tcid.scoring.lexical.hunches import Hunches
from tcid.scoring.lexical.lexicon import Lexicon
from tcid.scoring.lexical.origins import trace
from tcid.scoring.lexical.outline import MAX_TERMS, ROLES
from tcid.scoring.lexical.readings import read_edited, read_file
from tcid.scoring.lexical.verification import shift_pairs
from tcid.scoring.lexical.vocabulary import Vocabulary
from tcid.scoring.loader import SHIPPED_MODEL
from tcid.text.terms import TOKEN, extract_tokens
from tests.support.samples import CASE_FILES, CASES_DIRECTORY

TYPE_IDS = {"jest", "javadoc"}


def read_pair_terms(path, source):
    return read_file(source.encode(), extract_pairs(path, source.encode()))


def read_terms_by_role(path, source):
    terms, roles = read_pair_terms(path, source)[0].code.outline
    by_role = {}
    for term, role in zip(terms, roles, strict=True):
        by_role.setdefault(ROLES[role // 2], []).append(term)
    return {role: " ".join(terms) for role, terms in by_role.items()}


def test_a_test_is_outlined_by_the_roles_of_its_terms():
    body = "const box = open({ tall: true }); /* lid */ box.shut(); expect(box.onLid).not.toHaveBeenCalledWith(-2);"
    assert read_terms_by_role("a.test.js", f"describe('Crate', () => it('x', () => {{ {body} }}));") == {
        "context": "crate",
        "other": "box open tall true shut",
        "denied": "expect not call with",
        "denied subject": "box on lid",
        "denied expected": "- 2",
    }


def test_a_method_is_outlined_with_its_signature_and_operators():
    source = "class Box { /** X. */ int maxRow(Grid g) { if (g == null) throw new Bad(); return g.rows - 1; } }"
    assert read_terms_by_role("Box.java", source) == {
        "context": "box",
        "type": "int",
        "name": "max row",
        "parameters": "grid g",
        "other": "if",
        "guards": "g == null",
        "throws": "throw new bad",
        "returns": "return g row - 1",
    }


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.integers(0, 3000))
def test_no_amount_of_set_up_crowds_out_the_assertion(steps):
    setup = "".join(f"step{n}();" for n in range(steps))
    source = f"it('x', () => {{ {setup} expect(lid).toBe(7); }});"
    assert len(read_pair_terms("a.test.js", source)[0].code.outline.terms) <= MAX_TERMS
    assert read_terms_by_role("a.test.js", source)["affirmed expected"] == "7"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(max_codepoint=127)) | st.text())
def test_the_quick_way_to_tokens_finds_the_same_ones(text):
    assert extract_tokens(text) == TOKEN.findall(text)


def build_test(title, call, matcher="toBe(1)"):
    return f"it('{title}', () => {{ const box = makeBox(); expect(box.{call}()).{matcher}; }});\n"


WIDTH, HEIGHT = build_test("gives the width", "width"), build_test("gives the width", "height")


@pytest.mark.parametrize(
    ("before", "after", "origins"),
    [
        (WIDTH, HEIGHT, [({"width"}, {"height"}, False, False)]),
        (WIDTH, WIDTH + HEIGHT, [None, ({"width"}, {"height"}, False, True)]),
        (WIDTH, build_test("gives the width", "width", "not.toBe(1)"), [(set(), {"not"}, True, False)]),
        (WIDTH, build_test("gives the width", "width", "toBe(2)"), [None]),
        (WIDTH, build_test("gives the height", "height"), [None]),
        (WIDTH + HEIGHT, HEIGHT + "\n" + WIDTH, [None, None]),
    ],
    ids=["edited", "pasted", "turned round", "other edit", "both changed", "moved"],
)
def test_a_change_shows_which_described_word_left_the_code(before, after, origins):
    traced = trace(read_pair_terms("a.test.js", after), read_pair_terms("a.test.js", before))
    assert [reading.origin and reading.origin[:4] for reading in traced] == origins


NESTED = {
    "A.java": "class A { /** Makes one. */ B f() { return new B() { /** Adds one. */ int g() { return 1; } }; } }",
    "a.test.js": "it('makes one', () => { it('adds one', () => {}); }); it('is alone', () => {});",
}


def test_an_edited_file_reads_the_same_when_the_rest_of_its_readings_are_kept():
    sources = {path.name: path.read_bytes() for path in CASE_FILES}
    sources |= {name: text.encode() for name, text in NESTED.items()}
    kept = 0
    for name, source in sources.items():
        pairs = extract_pairs(name, source, TYPE_IDS)
        before = list(zip(pairs, read_file(source, pairs), strict=True))
        pieces = [max(pair.segments, key=lambda piece: (piece.is_literal, len(piece.text))) for pair in pairs]
        # The last word, because the model never edits the name that opens a `@param`.
        spans = [Span(span.end - len(text.split()[-1].encode()), span.end) for span, text, _ in pieces]
        for n in range(1, len(pairs), 4):
            edits = [Edit(spans[n], "zebra"), Edit(spans[n // 2], "zebra" * 20)]
            after = extract_pairs(name, edited := apply_edits(source, edits), TYPE_IDS)
            shifted = zip(shift_pairs(pairs, edits), after, strict=True)
            corrected = {index: replace(pair, text=parsed.text) for index, (pair, parsed) in enumerate(shifted)}
            readings = read_edited(edited, corrected, before, [edit.span for edit in edits])
            assert readings == read_file(edited, after)
            kept += sum(new is old for new, (_, old) in zip(readings, before, strict=True))
    assert kept > 100


def test_a_pair_scores_the_same_alone_as_padded_in_a_batch():
    lexicon, network = Lexicon.load(SHIPPED_MODEL / "java/lexicon.npz"), Graph(SHIPPED_MODEL / "java/network.onnx")
    files = sorted(CASES_DIRECTORY.rglob("*.java"))
    readings = (read_file(path.read_bytes(), extract_pairs(path.name, path.read_bytes(), TYPE_IDS)) for path in files)
    cases = [case for each in readings for _, case in english_cases(each, lexicon)]

    def suspicion(batch):
        return Hunches(batch, encode(batch, lexicon.vocabulary), network).suspicion

    assert len(cases) > 40
    np.testing.assert_allclose(suspicion(cases), [suspicion([case])[0] for case in cases], atol=1e-4)


@pytest.mark.parametrize("count", [0, 1, 2, 3000])
def test_batches_hold_each_pair_once_and_keep_long_pairs_from_short_ones(count):
    words, code = np.random.default_rng(count).integers((1, 1), (33, 74), (count, 2), np.int32).T
    encoded = replace(encode([], Vocabulary([])), word_counts=words, code_counts=code)
    batches = list(cut_batches(encoded, np.arange(count)))
    assert sorted(pair for batch in batches for pair in batch) == [*range(count)]
    assert len(batches) <= 1 + count / 10
    if count > 2:
        assert sum(len(batch) * words[batch].max() * code[batch].max() for batch in batches) < 1.5 * words @ code


def test_a_comment_reads_the_same_on_either_side_of_the_length_from_which_its_tokens_are_counted():
    def rest(gap):
        source = (
            f"class A {{ /** Adds é_one.{gap}\n * @param x theFirst\n * @return sum */ int f(int x) {{}} }}".encode()
        )
        return [reading.regions["doc"] for reading in read_file(source, extract_pairs("A.java", source))]

    assert rest("") == rest(" " * 1000)
    assert ["sum" in terms for terms in rest("")] == [True, True, False]


@pytest.mark.parametrize("save", [lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("  ", "\t")])
def test_the_way_long_code_is_saved_does_not_change_how_it_is_read(save):
    steps = "".join(f"  step{n}(1);\n" for n in range(1500))
    prose = "".join(f"  * word{n}\n" for n in range(1500))
    body = f"{steps}  expect(isEmpty(list)).toBe(true);\n{steps}"
    sources = {
        "a.test.js": f"beforeEach(() => {{\n{steps}}});\nit.each([() => {{\n{steps}}}])('is', () => {{\n{body}}});",
        "A.java": f"class A {{ /** Is it.\n{prose} * @return so\n  * @see A\n{prose} */ int f() {{\n{steps}}} }}",
    }
    for path, text in sources.items():
        clean, saved = (
            read_file(source, extract_pairs(path, source)) for source in map(str.encode, (text, save(text)))
        )
        assert clean
        assert clean == saved
