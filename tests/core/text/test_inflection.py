import pytest

from tcid.scoring.base import Replacement
from tcid.text.inflection import inflect_like, insert_negation, remove_negation, replace_words


def apply_correction(text, correction):
    return correction and Replacement(*correction).apply(text)


@pytest.mark.parametrize(
    ("text", "old_word", "new_word", "expected"),
    [
        ("Adds a row", "Adds", "remove", "Removes a row"),
        ("enables it", "enables", "disabled", "disables it"),
        ("stops when opening", "opening", "close", "stops when closing"),
        ("takes a string", "string", "array", "takes an array"),
        ("sends a GET request", "GET", "post", "sends a POST request"),
        ("has three rows", "three", "4", "has four rows"),
        ("answers 404", "404", "401", "answers 401"),
        ("is hidden", "hidden", "show", "is shown"),
        ("returns false", "false", "truthy", "returns true"),
        ("returns undefined", "undefined", "null", "returns null"),
        ("returns null", "null", "undefined", "returns undefined"),
        ("has the maximum size", "maximum", "min", "has the minimum size"),
        ("reads an `int`", "int", "long", "reads a `long`"),
        ("is called once", "once", "2", "is called twice"),
        ("is called twice", "twice", "3", None),
        ("has two rows", "two", "1", None),
        ("gives the 1st row", "1", "2", None),
        ("gives the first row", "first", "1", None),
        ("adds a row", "adds", "frobnicate", None),
        ("has an edge", "edge", "vertices", None),
    ],
)
def test_replacement_keeps_case_and_grammar(text, old_word, new_word, expected):
    start = text.index(old_word)
    end = start + len(old_word)
    inflected = inflect_like(new_word, old_word, text[end:])
    assert (inflected and apply_correction(text, replace_words(text, start, end, inflected))) == expected


@pytest.mark.parametrize(
    ("affirmative", "verb", "negative"),
    [
        ("should throw at once", "throw", "should not throw at once"),
        ("should be shown", "shown", "should not be shown"),
        ("Calls back", "Calls", "Does not call back"),
    ],
)
def test_negation_round_trips(affirmative, verb, negative):
    assert apply_correction(affirmative, insert_negation(affirmative, affirmative.index(verb))) == negative
    start = negative.index("not")
    assert apply_correction(negative, remove_negation(negative, start, start + 3)) == affirmative


@pytest.mark.parametrize(("text", "expected"), [("shouldn't fail", "should fail"), ("doesn't have it", "has it")])
def test_remove_negation_handles_contractions(text, expected):
    assert apply_correction(text, remove_negation(text, 0, len(text))) == expected


@pytest.mark.parametrize("text", ["has no rows", "does not log or throw"])
def test_remove_negation_declines_text_that_needs_a_rewrite(text):
    assert remove_negation(text, 0, len(text)) is None


@pytest.mark.parametrize("text", ["errors are hidden", "row count"])
def test_insert_negation_declines_a_leading_noun(text):
    assert insert_negation(text, 0) is None
