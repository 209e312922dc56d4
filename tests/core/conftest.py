import pytest

from tcid.config.settings import Config
from tcid.linter.checker import Checker


@pytest.fixture(autouse=True)
def scorer(scorer):
    """Apply the fake scorer to every test in this package."""
    return scorer


@pytest.fixture
def checker(scorer):
    return Checker(Config(), scorer)
