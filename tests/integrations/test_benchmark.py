"""The benchmark's measurement of memory and detection of failed runs."""

import sys

import pytest

from tcid.errors import TcidError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")


def measure_script(directory, script, **expected):
    from scripts.measuring import Command, measure_command

    return measure_command(Command((sys.executable, "-c", script), **expected), directory, sample_memory=True)


def test_memory_is_summed_over_processes_with_shared_pages_counted_once(tmp_path):
    script = """
import os, time
shared = b"x" * 100_000_000
child = os.fork()
own = b"y" * 50_000_000
time.sleep(1)
os.wait() if child else os._exit(0)
"""
    assert 200 < measure_script(tmp_path, script).megabytes < 250


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("raise SystemExit(2)", {"exit_codes": (0, 1)}),
        ("1 / 0", {"exit_codes": (0, 1)}),
        ("print('no')", {"expected_output": "done"}),
    ],
    ids=["exit code", "crash", "missing output"],
)
def test_a_failure_does_not_pass_for_a_fast_run(tmp_path, script, expected):
    with pytest.raises(TcidError, match="failed in"):
        measure_script(tmp_path, script, **expected)
