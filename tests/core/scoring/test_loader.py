import json

import pytest

from tcid.config.settings import Config
from tcid.errors import TcidError
from tcid.linter.checker import Checker
from tcid.scoring.encoding import TYPE_IDS
from tcid.scoring.loader import load_scorer
from tests.support.samples import WRONG_JAVA

from .tiny_model import NETWORK_NAMES

FILE_NAMES = ["config.json", "vocabulary.txt", *NETWORK_NAMES]


def test_version_3_directory_supports_the_types_of_its_manifest(cross_encoder_directory):
    scorer = load_scorer(cross_encoder_directory)
    assert scorer.type_ids == set(TYPE_IDS)
    assert scorer.get_threshold("junit", "normal") == 0.4


@pytest.mark.parametrize("name", FILE_NAMES)
@pytest.mark.parametrize("byte_count", [0, 100])
def test_truncated_file_is_named(cross_encoder_directory, name, byte_count):
    path = cross_encoder_directory / name
    path.write_bytes(path.read_bytes()[:byte_count])
    with pytest.raises(TcidError, match=f"damaged: .*{name}"):
        Checker(Config(), load_scorer(cross_encoder_directory)).check("Box.java", WRONG_JAVA.encode())


@pytest.mark.parametrize("name", FILE_NAMES)
def test_missing_file_is_named(cross_encoder_directory, name):
    (cross_encoder_directory / name).unlink()
    with pytest.raises(TcidError, match=f"{name} is missing"):
        load_scorer(cross_encoder_directory)


@pytest.mark.parametrize(("version", "next_step"), [(1, "tcid-train all"), (4, "upgrade tcid")])
def test_other_version_is_rejected_with_the_next_step(tmp_path, version, next_step):
    (tmp_path / "config.json").write_text(json.dumps({"version": version}))
    with pytest.raises(TcidError, match=f"is version {version}.*{next_step}"):
        load_scorer(tmp_path)
