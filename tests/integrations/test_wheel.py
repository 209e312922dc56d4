"""The built distribution, installed away from the checkout."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.git import write_files
from tests.support.samples import WRONG_JAVA
from tests.support.tools import MINIMAL_ENVIRONMENT

ROOT = Path(__file__).parents[2]
PACKAGES = {"tcid": "tcid", "bot": "tcid_bot", "training": "tcid_training"}
# Runs a command from the wheel, with no way to open a socket or to import what only the extras bring.
RUN_OFFLINE = """
import importlib, sys
site_directory, package = sys.argv[1:3]
sys.path.insert(0, site_directory)
sys.addaudithook(lambda event, _: event == "socket.connect" and sys.exit("used the network"))
sys.modules.update(dict.fromkeys(["torch", "lightgbm", "sklearn", "scipy", "flask", "redis", "github", "openai"]))
cli = importlib.import_module(f"{package}.cli")
assert cli.__file__.startswith(site_directory)
sys.exit(cli.main(sys.argv[3:]))
"""


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    """The unpacked wheel of a checkout that also has a new subpackage and a stray private key."""
    source, site_directory = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    write_files(source, {"bot/added/__init__.py": "", "bot/added/page.html": "", "bot/app.pem": ""})
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=source, check=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(site_directory)
    return site_directory


def list_files(directory, pattern="*"):
    return {path.relative_to(directory).as_posix() for path in directory.rglob(pattern) if path.is_file()}


def run_offline(site_directory, working_directory, package, *arguments):
    (home := working_directory / "home").mkdir()
    command = [sys.executable, "-B", "-c", RUN_OFFLINE, site_directory, package, *arguments]
    environment = MINIMAL_ENVIRONMENT | {"HOME": str(home)}
    return subprocess.run(command, cwd=working_directory, env=environment, capture_output=True, text=True)


def test_only_prefixed_packages_are_installed(site_directory):
    assert {path.name for path in site_directory.iterdir() if path.suffix != ".dist-info"} == set(PACKAGES.values())


def test_every_module_and_its_data_is_included(site_directory):
    expected = {"tcid/py.typed", "tcid_bot/app.yml", "tcid_bot/added/__init__.py", "tcid_bot/added/page.html"}
    expected.add("tcid_training/models/cross_encoder/vocabulary.txt")
    for name, package in PACKAGES.items():
        expected |= {f"{package}/{path}" for path in list_files(ROOT / name, "*.py")}
    assert expected - list_files(site_directory) == set()


def test_labels_keys_and_bytecode_are_excluded(site_directory):
    paths = list_files(site_directory)
    assert [path for path in paths if path.startswith("tcid_training/data/") or path.endswith((".pem", ".pyc"))] == []


def test_a_check_needs_no_network(site_directory, tmp_path):
    (tmp_path / "Box.java").write_text(WRONG_JAVA)
    process = run_offline(site_directory, tmp_path, "tcid", "check", "Box.java", "--format", "json")
    assert list((tmp_path / "home").iterdir()) == []  # ONNX Runtime's telemetry would store its device id there.
    assert process.stderr == ""
    assert process.returncode == 1
    assert json.loads(process.stdout)["findings"][0]["suggestion"] == "Returns the height of the box."


def test_training_says_where_the_labels_are(site_directory, tmp_path):
    process = run_offline(site_directory, tmp_path, "tcid_training", "clone")
    assert process.returncode == 2
    assert "--data CHECKOUT/training/data" in process.stderr
