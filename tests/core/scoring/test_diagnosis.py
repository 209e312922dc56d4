"""Diagnoses with fixed network outputs."""

import re

import pytest

from tcid.languages import extract_pairs
from tcid.scoring.cascade import WordScore
from tcid.scoring.diagnosis import Diagnoser
from tcid.scoring.encoding import WORD
from tcid.scoring.units import build_units


class FakeCascade:
    """Flags the words that `flagged` matches, predicts `predicted`, and gives each correction `corrected_logit`."""

    last_stage = 0

    def __init__(self, flagged, predicted, corrected_logit):
        self._flagged, self._predicted, self._corrected_logit = flagged, predicted, corrected_logit

    def score_words(self, unit, index):
        words = WORD.finditer(unit.descriptions[index].text)
        return [WordScore(*word.span(), 5 if re.fullmatch(self._flagged, word[0], re.I) else -5) for word in words]

    def predict_words(self, unit, index, token_position):
        return [(self._predicted, 0.9)]

    def compute_logits(self, unit, stage):
        return [self._corrected_logit] * len(unit.descriptions)


def diagnose_source(path, text, flagged, predicted, corrected_logit=-9):
    source = text.encode()
    (pair,) = extract_pairs(path, source)
    ((unit, _),) = build_units(source, [pair])
    diagnosis = Diagnoser(FakeCascade(flagged, predicted, corrected_logit), unit, 0, pair, source).diagnose()
    return pair, diagnosis, diagnosis.replacement and diagnosis.replacement.apply(pair.text)


@pytest.mark.parametrize(
    ("text", "code", "flagged", "predicted", "expected"),
    [
        ("Returns the width.", "int getHeight();", "width", "height", "Returns the height."),
        ("Returns the first name.", "int getZipCode();", "first|name", "zip", "Returns the zip code."),
        ("Opens a {@link Reader}.", "Writer f();", "reader", "writer", "Opens a {@link Writer}."),
        ("Opens a {@link Reader}.", "Object writer();", "reader", "writer", None),
        ("Opens a {@link java.io.Reader}.", "Writer f();", "reader", "writer", None),
        ("Calls {@link #read(int)}.", "void write();", "read", "write", None),
        ("Fills the ReadBuffer.", "WriteBuffer f();", "read", "write", "Fills the WriteBuffer."),
        ("Fills the ReadBuffer.", "void write();", "read", "write", None),
        ("@throws ReadException if so", "void f() throws WriteException;", "read", "write", "WriteException if so"),
        ("@throws ReadException if so", "WriteException f();", "read", "write", None),
    ],
)
def test_javadoc_correction_uses_only_names_of_the_code(text, code, flagged, predicted, expected):
    assert diagnose_source("A.java", f"interface A {{ /** {text} */ {code} }}", flagged, predicted)[2] == expected


@pytest.mark.parametrize(
    ("name", "flagged", "predicted", "expected"),
    [
        ("testReturnsTrueWhenEmpty", "true", "false", "testReturnsFalseWhenEmpty"),
        ("addsItemWhenListIsEmpty", "adds", "removes", "removesItemWhenListIsEmpty"),
        ("should_not_throw_on_null", "not", "throw", "should_throw_on_null"),
        ("shouldThrowWhenEmpty", "throw", "not", "shouldNotThrowWhenEmpty"),
    ],
)
def test_method_name_correction_keeps_its_style(name, flagged, predicted, expected):
    source = f"class ATest {{ @Test void {name}() {{ assertFalse(list.remove()); }} }}"
    pair, diagnosis, corrected = diagnose_source("ATest.java", source, flagged, predicted)
    assert corrected == expected
    assert pair.text[slice(*diagnosis.flagged_range)].lower() == flagged


def test_flagged_range_and_evidence_are_whole_identifiers():
    source = "it('calls onFocus', () => { expect(onBlur).toHaveBeenCalled(); });"
    pair, diagnosis, corrected = diagnose_source("a.test.js", source, "focus", "blur")
    assert pair.text[slice(*diagnosis.flagged_range)] == "onFocus"
    assert source[slice(*diagnosis.evidence)] == diagnosis.code_term == "onBlur"
    assert corrected == "calls onBlur"


def test_correction_that_the_network_still_flags_is_dropped():
    source = "interface A { /** Returns the width. */ int getHeight(); }"
    _, diagnosis, corrected = diagnose_source("A.java", source, "width", "height", corrected_logit=2)
    assert corrected is None
    assert diagnosis.code_term == "getHeight"


def test_parameter_name_is_left_to_the_exact_rule():
    source = "interface A { /** @param width the width */ void f(int width, int height); }"
    assert diagnose_source("A.java", source, "width", "height")[2] == "width the height"
