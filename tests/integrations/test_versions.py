"""Every way to install tcid selects the same interpreter and the locked dependencies."""

import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("pyproject.toml", r'requires-python = ">=(.*)"'),
        ("Dockerfile", r"FROM python:([\d.]+)"),
        ("action.yml", r'python-version: "(.*)"'),
        (".pre-commit-hooks.yaml", r"language: python\n(?:  language_version: python(.*))?"),
        ("README.md", r"--python ([\d.]+)"),
    ],
)
def test_the_python_version_matches_the_version_file(path, pattern):
    assert set(re.findall(pattern, (ROOT / path).read_text("utf-8"))) == {PYTHON_VERSION}


def test_the_python_lock_file_names_only_pypi():
    packages = [package for package in tomllib.loads((ROOT / "uv.lock").read_text())["package"] if "wheels" in package]
    assert {package["source"].get("registry") for package in packages} == {"https://pypi.org/simple"}
    hosts = {urlsplit(wheel["url"]).hostname for package in packages for wheel in package["wheels"]}
    assert hosts == {"files.pythonhosted.org"}
