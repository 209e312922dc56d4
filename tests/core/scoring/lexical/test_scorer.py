"""The version 2 backend, with the shipped weights."""

import shutil

import pytest

from tcid.config.settings import Config
from tcid.errors import TcidError
from tcid.languages import extract_pairs
from tcid.linter.checker import Checker
from tcid.scoring import SENSITIVITIES
from tcid.scoring.base import ParsedFile
from tcid.scoring.loader import SHIPPED_MODEL, load_scorer
from tests.support.samples import WRONG_JAVA

JAVA_FILE_NAMES = ["config.json", "java/lexicon.npz", "java/network.onnx", "java/trees.onnx"]


@pytest.fixture
def model_directory(tmp_path):
    return shutil.copytree(SHIPPED_MODEL, tmp_path / "model")


@pytest.mark.parametrize("type_id", ["jest", "javadoc"])
def test_higher_sensitivity_has_a_lower_threshold(scorer, type_id):
    low, normal, high = (scorer.get_threshold(type_id, sensitivity) for sensitivity in SENSITIVITIES)
    assert 1 > low > normal > high > 0


def test_only_supported_types_are_scored_whatever_their_order(scorer):
    source = (
        f"{WRONG_JAVA}class BoxTest {{ @Test void returnsTrueWhenEmpty() {{ assertTrue(box.isEmpty()); }} }}".encode()
    )
    *descriptions, test_name = extract_pairs("BoxTest.java", source)
    predictions = scorer.predict_pairs(ParsedFile(source, [test_name, *descriptions]), range(3), sensitivity="normal")
    assert scorer.type_ids == {"jest", "javadoc"}
    assert {index: bool(prediction.diagnosis) for index, prediction in predictions.items()} == {1: False, 2: True}


def test_correction_that_leaves_the_description_wrong_is_not_suggested(scorer):
    source = WRONG_JAVA.replace("width of the box", "minimum width").replace("getWidth", "getMinWidth")
    source = source.replace("getHeight", "getMaxHeight").replace("return height", "return maxHeight")
    (finding,) = Checker(Config(), scorer).check("Box.java", source.encode()).findings
    assert (finding.suggestion, finding.is_safe) == (None, False)


@pytest.mark.parametrize("name", JAVA_FILE_NAMES)
@pytest.mark.parametrize("byte_count", [0, 100])
def test_truncated_file_is_named(model_directory, name, byte_count):
    (model_directory / name).write_bytes((SHIPPED_MODEL / name).read_bytes()[:byte_count])
    with pytest.raises(TcidError, match=f"damaged: .*{name}"):
        Checker(Config(), load_scorer(model_directory)).check("Box.java", WRONG_JAVA.encode())


@pytest.mark.parametrize("name", JAVA_FILE_NAMES)
def test_missing_file_is_named(model_directory, name):
    (model_directory / name).unlink()
    with pytest.raises(TcidError, match=f"{name} is missing"):
        load_scorer(model_directory)


def test_model_with_other_features_is_rejected(model_directory):
    manifest = model_directory / "config.json"
    manifest.write_text(manifest.read_text().replace('"pair.kind"', '"pair.other"'))
    with pytest.raises(TcidError, match="other features"):
        Checker(Config(), load_scorer(model_directory)).check("Box.java", WRONG_JAVA.encode())
