"""Diagnoses of fixed doubts."""

import pytest

from tcid.languages import extract_pairs
from tcid.rules.contradiction import describe_diagnosis
from tcid.scoring.lexical.diagnosis import build_diagnosis
from tcid.scoring.lexical.doubts import Doubt, Form
from tcid.text.terms import read_words, split_token


def diagnose_source(path, text, flagged, rival, form=Form.WORD):
    (pair,) = extract_pairs(path, source := text.encode())
    word = next(word for word in read_words(pair.text, pair.kind) if pair.text[word.start : word.end] == flagged)
    diagnosis = build_diagnosis(pair, source, Doubt(form, word, rival and split_token(rival)[0]), is_credible=True)
    return describe_diagnosis(pair, diagnosis), diagnosis.replacement and diagnosis.replacement.apply(pair.text)


@pytest.mark.parametrize(
    ("text", "flagged", "rival", "code", "expected"),
    [
        ("Opens a {@link Reader}.", "Reader", "writer", "Writer f();", "Opens a {@link Writer}."),
        ("Opens a {@link Reader}.", "Reader", "writer", "Object writer();", None),
        ("Opens a {@link java.io.Reader}.", "Reader", "writer", "Writer f();", None),
        ("Calls {@link #read(int)}.", "read", "write", "void write();", None),
        ("Fills the ReadBuffer.", "Read", "write", "WriteBuffer f();", "Fills the WriteBuffer."),
        ("Fills the ReadBuffer.", "Read", "write", "void write();", None),
        ("Fills the ReadBuffer.", "ReadBuffer", "queue", "void f(int queue);", "Fills the queue."),
        ("@throws ReadException if so", "Read", "write", "void f() throws WriteException;", "WriteException if so"),
        ("@throws ReadException if so", "Read", "write", "WriteException f();", None),
        ("Adds a row.", "Adds", "remove", "void removeRow();", "Removes a row."),
        ("Reads an `int`.", "int", "long", "long readLong();", "Reads a `long`."),
        ("Has three rows.", "three", "4", "void set4Rows();", "Has four rows."),
    ],
)
def test_correction_keeps_the_grammar_and_uses_only_names_of_the_code(text, flagged, rival, code, expected):
    assert diagnose_source("A.java", f"interface A {{ /** {text} */ {code} }}", flagged, rival)[1] == expected


@pytest.mark.parametrize(
    ("title", "matcher", "form", "message", "expected"),
    [
        ("should not throw", "toThrow", Form.STRAY_NEGATION, "denies `throw`; the test affirms it", "should throw"),
        (
            "should throw",
            "not.toThrow",
            Form.MISSING_NEGATION,
            "affirms `throw`; the test denies it",
            "should not throw",
        ),
        ("should throw", "toBeDefined", Form.WORD, "says `throw`; the test shows no sign of it", None),
    ],
)
def test_message_says_how_the_code_treats_the_word(title, matcher, form, message, expected):
    source = f"it('{title}', () => {{ expect(open).{matcher}(); }});"
    assert diagnose_source("a.test.js", source, "throw", "", form) == (f"The title {message}.", expected)
