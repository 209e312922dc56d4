"""Headless Chromium, for the tests of HTML pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from selenium.webdriver import Chrome, ChromeOptions, ChromeService

from .tools import PATH

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server"
)


@contextmanager
def run_browser(profile):
    driver_path = shutil.which("chromedriver", path=PATH)
    assert driver_path, "run scripts/install-tool chromedriver"
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium", path=PATH) or shutil.which("chromium-browser", path=PATH) or ""
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in [*FLAGS.split(), f"--user-data-dir={profile}"]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "*")
        # Given the driver's path, Selenium downloads nothing.
        with Chrome(options, ChromeService(driver_path)) as browser:
            yield browser
