import pytest

from .tiny_model import write_tiny_model


@pytest.fixture
def cross_encoder_directory(tmp_path_factory):
    return write_tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def scorer(shipped_scorer):
    """Override the fake scorer: this package tests the real ones."""
    return shipped_scorer
