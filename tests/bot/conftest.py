"""A real Redis, the fake GitHub, and a driver that runs the bot's worker in this process."""

import pytest

from tcid_bot.jobs.queues import connect_redis, get_queue
from tcid_bot.settings import read_settings
from tcid_bot.supervisor.embedded_redis import run_embedded_redis
from tcid_bot.web.app import create_app
from tests.support.bot_driver import BotDriver
from tests.support.fake_github.server import run_fake_github, serve_app
from tests.support.tools import PATH


@pytest.fixture(scope="package", autouse=True)
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", PATH)
        patch.setenv("no_proxy", "*")
        yield


@pytest.fixture(scope="package")
def redis_url(tmp_path_factory):
    with run_embedded_redis(tmp_path_factory.mktemp("data")) as (url, _):
        yield url


@pytest.fixture(autouse=True)
def scorer(scorer, monkeypatch):
    """Apply the fake scorer to every test in this package, and to the Action."""
    monkeypatch.setattr("tcid_bot.action.main.load_scorer", lambda: scorer)
    return scorer


@pytest.fixture
def redis(redis_url):
    with connect_redis(redis_url) as redis:
        yield redis
        redis.flushall()


@pytest.fixture
def queue(redis):
    return get_queue(redis, "reviews")


@pytest.fixture
def github(tmp_path):
    with run_fake_github(tmp_path / "github") as github:
        yield github
    assert github.violations == []


@pytest.fixture
def receiver(github, redis):
    with serve_app(create_app([github.webhook_secret], redis)) as address:
        github.webhook_url = f"{address}/webhook"
        yield address


@pytest.fixture
def driver(github, redis, receiver, scorer):
    return BotDriver(github, redis, read_settings(github.build_credentials()).app, scorer)
