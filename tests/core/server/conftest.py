import pytest

from tests.support.git import run_git, write_files

from .client import Client
from .samples import MODEL_RULES_OFF, TITLE_ANSWER


@pytest.fixture
def project(tmp_path):
    """A git work tree in which only the exact rules read Javadoc."""
    write_files(tmp_path / "project", {".tcid.toml": MODEL_RULES_OFF})
    run_git(tmp_path / "project", "init")
    return tmp_path / "project"


@pytest.fixture(scope="session")
def shared_client(tmp_path_factory):
    """One server for most tests, since it takes seconds to start."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.delenv("TCID_JUDGE_URL", raising=False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        client = Client(tmp_path_factory.mktemp("working-directory"))
    with client:
        yield client


@pytest.fixture
def client(shared_client):
    yield shared_client
    for path in list(shared_client.versions):
        shared_client.close_document(path)


@pytest.fixture
def judge_client(judge, project):
    """A server with the fake judge enabled."""
    judge.corrections |= TITLE_ANSWER
    with Client(project, initializationOptions={"tcid": {"judge": True}}) as client:
        yield client
