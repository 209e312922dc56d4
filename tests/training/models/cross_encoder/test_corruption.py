from collections import Counter
from random import Random

import pytest

from tcid.scoring.encoding import Description, Unit
from tcid_training.models.cross_encoder.assertion_corruption import corrupt_assertion
from tcid_training.models.cross_encoder.dataset import read_dataset
from tcid_training.models.cross_encoder.replacement_tables import build_tables, find_confusions
from tcid_training.models.cross_encoder.sampling import Sampler
from tcid_training.models.cross_encoder.tokenization import load_tokenizer
from tcid_training.models.cross_encoder.tokens import get_indices, locate_error

TOKENIZER, STEMS = load_tokenizer()


def encode_test(title, code):
    return TOKENIZER.encode_unit(Unit("jest", "", [Description("test", 1, title)], code))


def encode_phrase(text):
    return get_indices(TOKENIZER.encode_text(text))


@pytest.mark.parametrize(
    ("title", "code", "expected_code"),
    [
        ("returns true", "expect(f()).toBe(true)", "expect(f()).toBe(false)"),
        ("does not fail", "expect(f).not.toThrow()", "expect(f).toThrow()"),
        ("throws", "expect(f).toThrow()", "expect(f).not.toThrow()"),
        ("is defined", "expect(a).toBeDefined(); expect(define)", "expect(a).toBeUndefined(); expect(define)"),
        ("opens when true", "expect(f()).toBe(true)", None),
    ],
)
def test_an_assertion_is_changed_only_where_the_title_claims_its_outcome(title, code, expected_code):
    result = corrupt_assertion(encode_test(title, code), TOKENIZER, STEMS, Random(0))
    assert (result and result[0].code) == (expected_code and TOKENIZER.encode_code(expected_code))


def test_an_error_is_located_with_the_word_that_belongs_there():
    right, wrong = map(TOKENIZER.encode_text, ("returns the width of it", "returns the height of it"))
    assert locate_error(right, wrong, STEMS) == ([2], TOKENIZER.indices["width"])


@pytest.mark.parametrize(("second_code", "is_confusion"), [("box.height", True), ("box.width", False)])
def test_siblings_give_a_confusion_only_if_their_code_differs_too(second_code, is_confusion):
    units = [encode_test("has a width", "box.width"), encode_test("has a height", second_code)]
    confusions = find_confusions(units, TOKENIZER.vocabulary, STEMS)
    assert ((encode_phrase("width"), encode_phrase("height")) in confusions) == is_confusion


def test_a_true_rewording_is_never_an_error():
    size, length, width = map(encode_phrase, ("size", "length", "width"))
    errors = Counter({(size, length): 2, (size, width): 2})
    tables = build_tables(TOKENIZER, STEMS, errors, errors, Counter({(length, size): 1}))
    assert tables.confusions[size][0] == tables.antonyms[size][0] == [width]


def test_weak_examples_mark_a_token_in_exactly_the_wrong_descriptions(corpus_directory):
    sampler = Sampler(read_dataset(corpus_directory / "work/dataset"), 0)
    targets = [sampler.draw_weak(mask_rate=0).targets for _ in range(500)]
    outcomes = Counter((any(each["weak"].values()), any(each["token"].values())) for each in targets)
    assert outcomes.keys() == {(True, True), (False, False)}
    assert 0.3 < outcomes[True, True] / len(targets) < 0.7
