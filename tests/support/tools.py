"""The locations of the tools that `make` installs, and helpers for running subprocesses."""

import os
import subprocess
import sys
from pathlib import Path

TOOLS_DIRECTORY = Path(__file__).parents[2] / ".tools"
PATH = os.pathsep.join([str(TOOLS_DIRECTORY / "bin"), os.environ["PATH"]])
MINIMAL_ENVIRONMENT = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
"""The variables that every subprocess needs. On Windows, some programs fail to start without `SYSTEMROOT`."""


def run_python(script, *arguments):
    """Run the file `script` in its own directory, and return the completed process. It must exit with 0."""
    process = subprocess.run([sys.executable, script, *arguments], cwd=script.parent, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process
