"""Finds or installs the linters that the benchmark runs beside tcid."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from scripts.measuring import Command
from tcid.errors import TcidError

PEERS_DIRECTORY = Path(__file__).parent
TOOLS_DIRECTORY = PEERS_DIRECTORY.parents[1] / ".tools"
_CHECKSTYLE = "checkstyle=13.3.0"


def prepare_eslint() -> tuple[str, Command]:
    """Return ESLint's name with its version, and its command."""
    os.environ["PATH"] = os.pathsep.join([str(TOOLS_DIRECTORY / "bin"), os.environ["PATH"]])
    install_directory = TOOLS_DIRECTORY / "eslint"
    install_directory.mkdir(parents=True, exist_ok=True)
    # The configuration resolves its packages relative to its own directory.
    for name in ("package.json", "package-lock.json", "eslint.config.cjs"):
        shutil.copy(PEERS_DIRECTORY / name, install_directory)
    _run_program(PEERS_DIRECTORY.parent / "install-tool", "npm")
    _run_program(
        "npm", "ci", "--prefix", install_directory, "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts"
    )
    program = install_directory / "node_modules/.bin/eslint"
    return _format_name_and_version("ESLint", program), Command(
        (program, "--config", install_directory / "eslint.config.cjs"), exit_codes=(0, 1)
    )


def prepare_checkstyle(jar: Path | None) -> tuple[str, Command]:
    """Return Checkstyle's name with its version, and its command: `jar`, one on PATH, or conda-forge's."""
    install_directory = TOOLS_DIRECTORY / "checkstyle"
    if jar:
        program = ("java", "-jar", jar.resolve())
    elif shutil.which("checkstyle"):
        program = ("checkstyle",)
    else:
        program = (install_directory / "bin/java", "-jar", install_directory / "libexec/checkstyle/checkstyle.jar")
        if not program[-1].exists():
            if not (manager := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)):
                raise TcidError("Checkstyle is missing: put `checkstyle` on PATH, or name its jar with --checkstyle")
            _run_program(
                manager,
                "create",
                "-q",
                "-y",
                "-p",
                install_directory,
                "--override-channels",
                "-c",
                "conda-forge",
                _CHECKSTYLE,
            )
    # Its exit code counts the files that it could not parse.
    command = Command(
        (*program, "-c", PEERS_DIRECTORY / "checkstyle.xml"), exit_codes=range(255), expected_output="Audit done"
    )
    return _format_name_and_version("Checkstyle", *program), command


def _format_name_and_version(name: str, *program: str | Path) -> str:
    return " ".join([name, *re.findall(r"\d+\.[\d.]+", _run_program(*program, "--version"))[:1]])


def _run_program(*arguments: str | Path) -> str:
    process = subprocess.run(arguments, capture_output=True, text=True, check=False)
    if process.returncode:
        raise TcidError(f"{' '.join(map(str, arguments))} failed:\n{process.stderr or process.stdout}")
    return process.stdout
