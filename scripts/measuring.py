"""Measures a command's time, and the memory of all its processes. It needs Linux."""

import compileall
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import tcid
from tcid.errors import TcidError

_SAMPLE_SECONDS = 0.05


class Command(NamedTuple):
    """A command and its success criteria, so that a failure is not recorded as a fast run."""

    arguments: tuple[str | Path, ...]
    exit_codes: Container[int] = (0,)
    expected_output: str = ""
    """A substring that its output must contain."""

    def with_arguments(self, *arguments: str) -> Command:
        """Return this command with `arguments` appended."""
        return self._replace(arguments=(*self.arguments, *arguments))


class Measurement(NamedTuple):
    """The resource usage and output of one run."""

    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def build_tcid_command(*arguments: str, expected_output: str = "") -> Command:
    """Return a `tcid` command. Its modules are compiled first, as installing a wheel would have done."""
    compileall.compile_dir(Path(tcid.__file__).parent, quiet=2)
    return Command((sys.executable, "-m", "tcid", *arguments), (0, 1), expected_output)


def measure_command(command: Command, directory: Path, *, sample_memory: bool = False) -> Measurement:
    """Run `command` in `directory`. `sample_memory` records its peak memory, which slows it slightly."""
    with tempfile.TemporaryFile() as file:
        peak_bytes, start_cpu_seconds, start_time = 0, _get_child_cpu_seconds(), time.perf_counter()
        with subprocess.Popen(command.arguments, cwd=directory, stdout=file, stderr=file) as process:
            while sample_memory and process.poll() is None:
                peak_bytes = max(peak_bytes, _measure_memory_bytes(process.pid))
                time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start_time
        file.seek(0)
        output = file.read().decode(errors="replace")
    if (
        process.returncode not in command.exit_codes
        or command.expected_output not in output
        or "Traceback (most" in output
    ):
        raise TcidError(f"{' '.join(map(str, command.arguments))} failed in {directory}:\n{output[-2000:]}")
    return Measurement(seconds, _get_child_cpu_seconds() - start_cpu_seconds, peak_bytes / 1e6, output)


def _get_child_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _measure_memory_bytes(pid: int) -> int:
    """Sum the proportional set sizes of process `pid` and its descendants, so that a shared page counts once."""
    total = 0
    with suppress(psutil.Error):
        for process in (root_process := psutil.Process(pid), *root_process.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def print_table(*rows: tuple[str, ...]) -> None:
    """Print `rows` as a Markdown table. The first row is the header."""
    for row in (rows[0], ("---",) * len(rows[0]), *rows[1:]):
        print("|", " | ".join(row), "|")
