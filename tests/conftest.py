import os

import pytest

from tcid.scoring.loader import load_scorer
from tests.support.fake_judge import run_fake_judge
from tests.support.fake_scorer import FakeScorer


@pytest.fixture(autouse=True, scope="session")
def isolated_cache_directory(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cleared_judge_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TCID_JUDGE_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def judge(monkeypatch, tmp_path_factory):
    """A fake judge server, selected by the `TCID_JUDGE_*` variables, with an empty cache."""
    with run_fake_judge() as judge:
        for name, value in (judge.environment | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}).items():
            monkeypatch.setenv(name, value)
        yield judge


@pytest.fixture(scope="session")
def shipped_scorer():
    return load_scorer()


@pytest.fixture
def scorer(monkeypatch):
    """A `FakeScorer`, which also replaces the shipped model for CLI and library calls in this process."""
    scorer = FakeScorer()
    monkeypatch.setattr("tcid.project.project._load_shipped_scorer", lambda use_disk_cache: scorer)
    return scorer


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """An empty directory, set as the current working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
