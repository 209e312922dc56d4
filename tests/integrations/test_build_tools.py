"""Runs the npm, Maven and Gradle recipes of docs/integrations.md with the real tools."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.git import write_files
from tests.support.samples import STALE_PARAM
from tests.support.tools import PATH

DOCUMENTATION = (Path(__file__).parents[2] / "docs/integrations.md").read_text("utf-8")
DEBIAN_MAVEN_REPOSITORY = Path("/usr/share/maven-repo")
SOURCE_PATH = "module/src/main/java/Scale.java"


def read_recipe(language):
    return re.search(rf"^```{language}\n(.*?)^```", DOCUMENTATION, re.MULTILINE | re.DOTALL)[1]


def assert_only_a_finding_fails(directory, program, *arguments):
    """Run `program` in `directory` with and without a finding."""
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), PATH])
    if not (executable := shutil.which(program, path=search_path)):
        pytest.skip(f"{program} is not installed")

    def run_build(source):
        write_files(directory, {SOURCE_PATH: source})
        environment = os.environ | {"PATH": search_path}
        return subprocess.run([executable, *arguments], cwd=directory, env=environment, capture_output=True, text=True)

    failed = run_build(STALE_PARAM)
    assert f"{SOURCE_PATH}:5" in failed.stdout, failed.stdout + failed.stderr
    assert failed.returncode != 0
    passed = run_build(STALE_PARAM.replace("weight", "grams"))
    assert passed.returncode == 0, passed.stdout + passed.stderr
    assert passed.stdout.count("0 findings in 2 descriptions") == 1


def test_npm_script(tmp_path):
    write_files(tmp_path, {"package.json": read_recipe("json")})
    assert_only_a_finding_fails(tmp_path, "npm", "run", "lint:descriptions", "--no-update-notifier")


def test_maven_parent_runs_the_check_once(tmp_path):
    versions = sorted(DEBIAN_MAVEN_REPOSITORY.glob("org/codehaus/mojo/exec-maven-plugin/[0-9]*/*.jar"))
    if not versions:
        pytest.skip("the test runs offline, and needs Debian's libexec-maven-plugin-java")
    plugin = re.sub("(?<=<version>)[^<]+", versions[-1].parent.name, read_recipe("xml"))
    coordinates = "<groupId>shop</groupId><artifactId>parent</artifactId><version>1</version>"
    template = "<project><modelVersion>4.0.0</modelVersion><packaging>pom</packaging>{}</project>"
    parent = f"{coordinates}<modules><module>module</module></modules><build><plugins>{plugin}</plugins></build>"
    module = f"<parent>{coordinates}</parent><artifactId>module</artifactId>"
    write_files(tmp_path, {"pom.xml": template.format(parent), "module/pom.xml": template.format(module)})
    options = "--batch-mode", "--offline", f"-Dmaven.repo.local={DEBIAN_MAVEN_REPOSITORY}"
    assert_only_a_finding_fails(tmp_path, "mvn", *options, "verify")


def test_gradle_task(tmp_path, tmp_path_factory):
    write_files(tmp_path, {"build.gradle.kts": read_recipe("kotlin"), "settings.gradle.kts": ""})
    options = "--offline", "--no-daemon", f"--gradle-user-home={tmp_path_factory.mktemp('gradle')}"
    assert_only_a_finding_fails(tmp_path, "gradle", *options, "check")
