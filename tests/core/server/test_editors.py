"""Runs real editors with the settings in editors/, and builds the VS Code extension."""

import json
import os
import select
import shutil
import subprocess
import sysconfig
import time
import zipfile
from pathlib import Path

import pytest

from tcid.server.settings import parse_settings
from tests.support.git import write_files
from tests.support.tools import PATH

from .client import TIMEOUT_SECONDS
from .samples import CORRECT_PARAM, SNAPSHOT, STALE_PARAM, STALE_TITLE, TITLE_ANSWER

EDITORS = Path(__file__).parents[3] / "editors"
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and the XDG directories")


def build_environment(project):
    """Return an environment with this `tcid` on PATH, and none of the user's editor settings."""
    directories = {f"XDG_{name}_HOME": str(project.parent / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    return os.environ | directories | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), PATH]), "TERM": "xterm"}


def paste_in_neovim(project, name, edit_command, settings="{}"):
    """Run paste_test.lua on the file `name`, and return the text that was underlined."""
    command = ["nvim", "--headless", "-i", "NONE", "-n", "-u", EDITORS / "neovim/tcid.lua"]
    command += ["-c", f"lua vim.lsp.config('tcid', {{ settings = {{ tcid = {settings} }} }})"]
    command += ["-l", Path(__file__).with_name("paste_test.lua")]
    environment = build_environment(project) | {"SOURCE_PATH": name, "EDIT_COMMAND": edit_command}
    process = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def test_neovim_underlines_and_corrects_an_unsaved_paste(project):
    text = CORRECT_PARAM.replace("* @param", "* é 😀\n     * @param")
    write_files(project, {"Scale.java": text})
    assert paste_in_neovim(project, "Scale.java", "$-1s/mass/force/") == ["mass"]
    assert (project / "Scale.java").read_text() == text + text.replace("mass", "force")


def test_neovim_corrects_a_pasted_title_and_its_snapshot_key(project, judge):
    judge.corrections["😀 calls onFocus"] = ("onFocus", "onBlur", "😀 calls onBlur")
    text = f"describe('focus', () => {{\n{STALE_TITLE.replace('onBlur', 'onFocus')}}});\n"
    snapshot = SNAPSHOT.replace("calls", "blur 😀 calls")
    write_files(project, {"field.test.js": text, "__snapshots__/field.test.js.snap": snapshot})
    edit_command = "$-5s/focus/blur/ | $-4s/calls/😀 calls/ | $-2s/onFocus/onBlur/ | write"
    assert paste_in_neovim(project, "field.test.js", edit_command, "{ judge = true }") == ["onFocus"]
    expected_copy = text.replace("focus", "blur").replace("calls", "😀 calls").replace("onFocus", "onBlur")
    assert (project / "field.test.js").read_text() == text + expected_copy
    assert (project / "__snapshots__/field.test.js.snap").read_text() == snapshot.replace("onFocus", "onBlur")


def wait_for_output(terminal, expected):
    output, deadline = b"", time.monotonic() + TIMEOUT_SECONDS
    while expected.encode() not in output:
        assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], output[-2000:]
        output += os.read(terminal, 65536)


@pytest.mark.skipif(not shutil.which("hx", path=PATH), reason="run scripts/install-tool hx")
@pytest.mark.parametrize(
    ("files", "old_word", "new_word", "settings"),
    [
        ({"Scale.java": STALE_PARAM}, "weight", "mass", ""),
        (
            {"field.test.js": STALE_TITLE, "__snapshots__/field.test.js.snap": SNAPSHOT},
            "onFocus",
            "onBlur",
            "[language-server.tcid.config.tcid]\njudge = true\n",
        ),
    ],
    ids=["javadoc", "title"],
)
def test_helix_shows_and_corrects_a_finding(project, judge, files, old_word, new_word, settings):
    import termios

    judge.corrections |= TITLE_ANSWER
    write_files(project, files)
    write_files(
        project.parent, {"CONFIG/helix/languages.toml": (EDITORS / "helix/languages.toml").read_text() + settings}
    )
    name, text = next(iter(files.items()))
    terminal, child_terminal = os.openpty()
    termios.tcsetwinsize(terminal, (30, 160))
    command = ["hx", f"{name}:{text.count('\n', 0, text.index(old_word)) + 1}"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_terminal)
    with subprocess.Popen(
        command, cwd=project, env=build_environment(project), start_new_session=True, **streams
    ) as hx:
        try:
            wait_for_output(terminal, "●")  # The gutter's sign for a diagnostic.
            os.write(terminal, b" a")
            wait_for_output(terminal, "tcid-ignore")
            os.write(terminal, b"\r:write-quit-all\r")
            wait_for_output(terminal, "\x1b[?1049l")  # It leaves the alternate screen.
            assert hx.wait(TIMEOUT_SECONDS) == 0
        finally:
            hx.kill()
            os.close(terminal), os.close(child_terminal)
    for name, text in files.items():
        assert (project / name).read_text() == text.replace(old_word, new_word)


def test_vscode_extension_builds_to_a_vsix(tmp_path):
    directory = shutil.copytree(EDITORS / "vscode", tmp_path / "vscode", ignore=shutil.ignore_patterns("node_modules"))
    for arguments in (["ci", "--ignore-scripts", "--no-audit", "--prefer-offline"], ["run", "package"]):
        subprocess.run(["npm", *arguments], cwd=directory, env=os.environ | {"PATH": PATH}, check=True)
    with zipfile.ZipFile(directory / "tcid.vsix") as archive:
        manifest = json.loads(archive.read("extension/package.json"))
        assert b"textDocument/codeAction" in archive.read(f"extension/{manifest['main'].removeprefix('./')}")


def test_vscode_defaults_are_the_servers_and_a_workspace_cannot_override_sensitive_ones():
    properties = json.loads((EDITORS / "vscode/package.json").read_text())["contributes"]["configuration"]["properties"]
    defaults = {name.removeprefix("tcid."): schema["default"] for name, schema in properties.items()}
    assert parse_settings(defaults) == parse_settings(None)
    assert {properties[f"tcid.{name}"]["scope"] for name in ("path", "model", "judge")} == {"machine"}
