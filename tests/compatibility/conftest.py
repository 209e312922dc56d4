import shutil

import pytest

from tcid_bot.jobs.queues import connect_redis
from tcid_bot.supervisor.embedded_redis import run_embedded_redis
from tests.support.git import run_git
from tests.support.tools import PATH

from .fixtures import PROJECT_DIRECTORY


@pytest.fixture(scope="package")
def redis_url(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", PATH)
        with run_embedded_redis(tmp_path_factory.mktemp("data")) as (url, _):
            yield url


@pytest.fixture
def redis(redis_url):
    with connect_redis(redis_url) as connection:
        yield connection
        connection.flushall()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A git work tree with the fixture project and one binary file, as the current directory."""
    shutil.copytree(PROJECT_DIRECTORY, tmp_path, dirs_exist_ok=True)
    (tmp_path / "src/Blob.java").write_bytes(b"\0")
    run_git(tmp_path, "init")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def proxied_judge(judge, monkeypatch):
    """The fake judge, as the HTTP proxy for the fixed URL that is part of every stored cache key."""
    monkeypatch.setenv("http_proxy", judge.environment["TCID_JUDGE_URL"].removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.setenv("TCID_JUDGE_URL", "http://judge.invalid/v1")
    monkeypatch.setenv("TCID_JUDGE_MODEL", "fake")
    return judge
