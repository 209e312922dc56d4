"""`tcid-bot setup`: its page in a real browser, against the fake GitHub."""

import html
import json
import os
import re
import signal
import socket
import stat
from contextlib import contextmanager

import pytest
import requests
from selenium.webdriver.common.by import By

from tcid.errors import TcidError
from tcid_bot.cli.setup import normalize_webhook_url, register_app, resolve_github_urls
from tcid_bot.settings import read_settings
from tests.support.browser import run_browser
from tests.support.fake_github.operations.registration import CONVERSION_OPERATION
from tests.support.fake_github.processes import run_bot
from tests.support.fake_github.state import APP_ID, APP_SLUG, MANIFEST, Fault

BOT_URL = "http://127.0.0.1:1"  # Only registered: nothing connects to it.


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with run_browser(tmp_path_factory.mktemp("browser")) as browser:
        browser.implicitly_wait(60)
        yield browser


@pytest.fixture
def working_directory(tmp_path):
    return tmp_path / "state" / "my data"


@pytest.fixture(autouse=True)
def inherited_by_setup():
    """Set a umask that protects nothing, and undo the ignoring of Ctrl-C in a test run in the background."""
    umask, handler = os.umask(0), signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    os.umask(umask)
    signal.signal(signal.SIGINT, handler)


@contextmanager
def run_setup(github, directory, *options):
    """Yield the process, and the address that it printed."""
    with run_bot(github, "setup", BOT_URL, "--github-url", github.url, *options, TCID_DATA_DIR=str(directory)) as setup:
        yield setup, setup.wait_until(lambda: re.search(r"(http://\S+)\n", setup.log))[1]


def read_form(address):
    """Return the action and the manifest of the page's form."""
    page = requests.get(address).text
    return [html.unescape(re.search(f'{name}="(.*?)"', page)[1]) for name in ("action", "value")]


def get_redirect_url(address):
    """Submit the form, and return the address to which GitHub sends the browser."""
    action, manifest = read_form(address)
    return html.unescape(re.search('href="(.*?)"', requests.post(action, {"manifest": manifest}).text)[1])


@pytest.mark.parametrize(
    ("options", "heading"),
    [([], "tcid for the user"), (["--org", "acme", "--name", 'Ada\'s "<b>" é'], 'Ada\'s "<b>" é for acme')],
)
def test_one_button_registers_the_app_and_saves_its_credentials(github, working_directory, browser, options, heading):
    github.permissions = {}
    with run_setup(github, working_directory, *options) as (setup, address):
        browser.get(address)
        [button] = browser.find_elements(By.TAG_NAME, "button")
        button.click()
        confirm = browser.find_element(By.LINK_TEXT, "Create GitHub App")
        assert browser.find_element(By.TAG_NAME, "h1").text == heading
        confirm.click()
        link = browser.find_element(By.LINK_TEXT, "Install the App").get_attribute("href")
        assert setup.process.wait(60) == 0
    assert link == github.url.replace("/api/v3", f"/github-apps/{APP_SLUG}/installations/new")
    assert link in setup.log
    assert (github.webhook_url, github.permissions) == (f"{BOT_URL}/webhook", MANIFEST["default_permissions"])
    assert (working_directory / "app.pem").read_text() == (github.directory / "app.pem").read_text()
    assert (working_directory / "tcid.env").read_text().splitlines() == [
        f"TCID_APP_ID={APP_ID}",
        f"TCID_PRIVATE_KEY_FILE={working_directory}/app.pem",
        f"TCID_WEBHOOK_SECRET={github.webhook_secret}",
        f"TCID_GITHUB_API_URL={github.url}",
    ]
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (working_directory, *working_directory.iterdir())}
    assert modes == {"my data": 0o700, "app.pem": 0o600, "tcid.env": 0o600}
    assert not re.search(f"{github.webhook_secret}|PRIVATE KEY|code=", setup.log + browser.page_source)


def test_serve_then_needs_no_credentials_in_its_environment(github, working_directory, monkeypatch):
    with run_setup(github, working_directory) as (_, address):
        assert requests.get(get_redirect_url(address)).ok
    monkeypatch.setattr(github, "build_credentials", dict)
    with run_bot(github, "serve", "--port", "0", TCID_DATA_DIR=str(working_directory)) as bot:
        github.webhook_url = bot.wait_for_webhook_url()
        assert github.deliver_webhook("ping", {}) == 200


def test_manifest_is_app_yml_with_addresses(github, working_directory):
    with run_setup(github, working_directory) as (_, address):
        assert json.loads(read_form(address)[1]) == MANIFEST | {
            "url": f"{BOT_URL}/",
            "hook_attributes": {"url": f"{BOT_URL}/webhook", "active": True},
            "redirect_url": address.partition("?")[0] + "registered",
        }


def test_wrong_state_or_host_is_refused_and_setup_goes_on(github, working_directory):
    with run_setup(github, working_directory) as (setup, address):
        back = get_redirect_url(address)
        for url in (address, back):
            assert requests.get(url + "é").status_code == 403
            assert requests.get(url.partition("state=")[0]).status_code == 403
            assert requests.get(url, headers={"Host": "other.example"}).status_code == 400
        assert (github.calls, list(working_directory.iterdir())) == ([], [])
        assert requests.get(back).ok
        assert setup.process.wait(60) == 0


def test_failed_conversion_can_be_tried_again(github, working_directory):
    github.faults[CONVERSION_OPERATION].append(Fault(502))
    with run_setup(github, working_directory) as (setup, address):
        back = get_redirect_url(address)
        assert "GitHub returned HTTP 502: Server Error. Reload" in requests.get(back).text
        assert "GitHub returned HTTP 404" in requests.get(back.replace("code=", "code=stale")).text
        assert requests.get(back).ok
        assert setup.process.wait(60) == 0


def test_key_that_appears_meanwhile_is_kept(github, working_directory):
    with run_setup(github, working_directory) as (setup, address):
        (working_directory / "app.pem").write_text("another App's")
        assert "could not be saved" in requests.get(get_redirect_url(address)).text
        assert setup.process.wait(60) == 2
    assert (working_directory / "app.pem").read_text() == "another App's"


def test_interrupt_leaves_nothing_behind(github, working_directory):
    with run_setup(github, working_directory) as (setup, address):
        assert requests.get(address).ok
        setup.process.send_signal(signal.SIGINT)
        assert setup.process.wait(60) == 2
    assert "stopped before the App was registered" in setup.log
    assert list(working_directory.iterdir()) == []


@pytest.mark.parametrize(
    ("existing", "data_dir", "message"),
    [
        ("app.pem", ".", "would overwrite .*app.pem"),
        ("tcid.env", ".", "would overwrite .*tcid.env"),
        ("file", "file/data", "cannot write to"),
        ("file", "${HOME}", "cannot hold a path"),
    ],
)
def test_unusable_folder_is_refused_before_anything_is_registered(github, tmp_path, existing, data_dir, message):
    (tmp_path / existing).touch()
    with pytest.raises(TcidError, match=message):
        register_app(tmp_path / data_dir, BOT_URL, github.url, None, None, 0)


def test_busy_port_is_named(github, working_directory):
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(TcidError, match="another --port"):
        register_app(working_directory, BOT_URL, github.url, None, None, busy.getsockname()[1])


@pytest.mark.parametrize("ending", ["", "/", "/webhook", "/webhook/"])
@pytest.mark.parametrize("base", ["https://bot.example", "https://webhook", "https://bot.example:8443/tcid"])
def test_webhook_address_ends_in_webhook_once(base, ending):
    assert normalize_webhook_url(base + ending) == f"{base}/webhook"


@pytest.mark.parametrize(
    ("given", "site", "api"),
    [
        ("https://github.com/", "https://github.com", "https://api.github.com"),
        ("https://api.github.com", "https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com/orgs/shop", "https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://API.acme.ghe.com", "https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://ghe.com.example", "https://ghe.com.example", "https://ghe.com.example/api/v3"),
        ("https://git.example", "https://git.example", "https://git.example/api/v3"),
        ("https://git.example:8443/api/v3/", "https://git.example:8443", "https://git.example:8443/api/v3"),
    ],
)
def test_api_address_follows_from_the_site(given, site, api):
    assert resolve_github_urls(given) == (site, api)


def test_api_url_that_an_earlier_setup_saved_for_ghe_com_is_corrected(github):
    settings = read_settings(github.build_credentials() | {"TCID_GITHUB_API_URL": "https://acme.ghe.com/api/v3"})
    assert settings.app.api_url == "https://api.acme.ghe.com"


@pytest.mark.parametrize("read", [normalize_webhook_url, resolve_github_urls])
def test_address_without_a_scheme_is_refused(read):
    with pytest.raises(TcidError, match="such as https://"):
        read("host.example")
