import signal
import subprocess
import sys
from multiprocessing import get_all_start_methods

import pytest

from tcid.project.parallel import map_in_parallel
from tests.support.samples import RIGHT_JAVA
from tests.support.tools import run_python

# Prints the id of each process that opens a file of the model.
CHECK_WITH_TWO_JOBS = """
import os, sys, threading
import tcid
def print_reader(event, arguments):
    if event == "open" and "/tcid/models/" in str(arguments[0]):
        os.write(1, b"%d " % os.getpid())
sys.addaudithook(print_reader)
if __name__ == "__main__":
    os.register_at_fork(after_in_parent=lambda: os.write(2, b"fork "))
    if "--thread" in sys.argv:
        threading.Thread(target=threading.Event().wait, daemon=True).start()
    assert tcid.check(".", jobs=2).pairs >= 40
"""
# Each worker prints a line and then blocks.
BLOCK_IN_WORKERS = """
import os, sys, time
from tcid.project.parallel import map_in_parallel
def block(item):
    os.write(1, b"started\\n")
    time.sleep(300)
if __name__ == "__main__":
    list(map_in_parallel(block, range(3), 3, start_method=sys.argv[1]))
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


@pytest.fixture
def check_script(tmp_path):
    for index in range(40):
        (tmp_path / f"Box{index}.java").write_text(RIGHT_JAVA)
    (tmp_path / "check.py").write_text(CHECK_WITH_TWO_JOBS)
    return tmp_path / "check.py"


@pytest.mark.parametrize("start_method", get_all_start_methods())
def test_results_keep_their_order_beyond_the_buffer(start_method):
    results = map_in_parallel(str, range(1000), 2, start_method=start_method, chunk_size=3)
    assert list(results) == list(map(str, range(1000)))


@linux_only
def test_workers_share_the_parents_model(check_script):
    process = run_python(check_script)
    assert process.stderr.count("fork ") == 2
    assert len(set(process.stdout.split())) == 1


@linux_only
def test_a_multithreaded_caller_is_not_forked(check_script):
    assert "fork " not in run_python(check_script, "--thread").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("start_method", get_all_start_methods())
def test_workers_exit_with_their_parent(tmp_path, start_method, signal_name):
    (script := tmp_path / "block.py").write_text(BLOCK_IN_WORKERS)
    with subprocess.Popen([sys.executable, script, start_method], stdout=subprocess.PIPE) as process:
        assert [process.stdout.readline() for _ in range(3)] == [b"started\n"] * 3
        process.send_signal(signal_number := signal.Signals[signal_name])
        process.communicate(timeout=60)  # A surviving worker would hold the pipe open.
        assert process.returncode == -signal_number
