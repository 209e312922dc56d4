"""The shipped model on the samples for which other tests use the fake scorer's predictions."""

import pytest

from tcid.config.settings import Config
from tcid.languages import extract_pairs
from tcid.linter.checker import Checker
from tcid.scoring.base import ParsedFile
from tests.support.samples import RIGHT_JAVA, WRONG_JAVA, WRONG_JEST


def predict_file(scorer, path, source):
    pairs = extract_pairs(path, source)
    return scorer.predict_pairs(ParsedFile(source, pairs), range(len(pairs)), sensitivity="normal")


@pytest.fixture
def checker(shipped_scorer):
    return Checker(Config(), shipped_scorer)


@pytest.mark.parametrize(
    ("path", "source", "expected_suggestion"),
    [("Box.java", WRONG_JAVA, "Returns the height of the box."), ("field.test.jsx", WRONG_JEST, "calls onBlur")],
    ids=["javadoc", "jest"],
)
def test_pasted_description_gets_a_safe_correction(checker, shipped_scorer, path, source, expected_suggestion):
    predictions = predict_file(shipped_scorer, path, source.encode())
    assert [index for index, prediction in predictions.items() if prediction.diagnosis] == [1]
    (finding,) = checker.check(path, source.encode()).findings
    assert finding.suggestion == expected_suggestion
    assert finding.is_safe


def test_corrected_description_is_not_reported(checker):
    assert checker.check("Box.java", RIGHT_JAVA.encode()).findings == []


@pytest.mark.parametrize(
    "text", ["Retorna a largura (width) da caixa.", "Gibt die width der Schachtel zurück.", "返回盒子的 width 宽度。"]
)
def test_non_english_description_is_not_reported(checker, shipped_scorer, text):
    source = WRONG_JAVA.replace("Returns the width of the box.", text).encode()
    assert predict_file(shipped_scorer, "Box.java", source) == {}
    assert checker.check("Box.java", source).findings == []


def test_english_description_is_reported_beside_a_non_english_one(checker):
    member = "/** Devolve a profundidade da caixa, medida pelo lado de fora em milímetros. */ int depth();\n"
    source = WRONG_JAVA.removesuffix("}\n") + member + "}\n"
    assert len(checker.check("Box.java", source.encode()).findings) == 1
