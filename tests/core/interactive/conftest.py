import os
import re
import select
import signal
import subprocess
import sys
import time

import psutil
import pytest

TIMEOUT_SECONDS = 180
PROMPT = re.compile(rb"(?:\[\?\] help|\(empty to cancel\)): \Z")


class TerminalProcess:
    """`tcid check --interactive`, with a pseudo-terminal as its standard streams."""

    def __init__(self, arguments, environment):
        self._descriptor, child_descriptor = os.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), child_descriptor)
        command = [sys.executable, "-m", "tcid", "check", "--interactive", *arguments]
        self.process = subprocess.Popen(command, env=environment, **streams)
        os.close(child_descriptor)
        self.output = ""

    def read_output(self):
        """Set `output` to what is printed up to the next prompt or the exit, and return it."""
        data = b""
        while not PROMPT.search(data):
            assert select.select([self._descriptor], [], [], TIMEOUT_SECONDS)[0], data
            try:
                chunk = os.read(self._descriptor, 65536)
            except OSError:  # Linux reports a closed terminal as EIO.
                break
            if not chunk:
                break
            data += chunk
        self.output = data.decode().replace("\r\n", "\n")
        return self.output

    def send_keys(self, keys):
        os.write(self._descriptor, keys.encode())

    def send_line(self, line):
        self.send_keys(f"{line}\n")
        return self.read_output()

    def send_interrupt(self):
        """Send SIGINT once the process blocks. Python misses one that arrives between a prompt and its read."""
        while psutil.Process(self.process.pid).status() == psutil.STATUS_RUNNING:
            time.sleep(0.01)
        self.process.send_signal(signal.SIGINT)

    def wait_for_exit(self):
        return self.process.wait(TIMEOUT_SECONDS)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._descriptor)


@pytest.fixture
def start_session(working_directory):
    """Return a function that starts a session with the given environment variables and waits for its first prompt."""
    if not hasattr(os, "openpty"):
        pytest.skip("this platform has no pseudo-terminals")
    sessions = []

    def start(*arguments, wait=True, **variables):
        environment = os.environ | {"VISUAL": "", "EDITOR": "", "NO_COLOR": "1", "TERM": "dumb", "PYTHONUTF8": "1"}
        sessions.append(session := TerminalProcess(arguments, environment | variables))
        if wait:
            session.read_output()
        return session

    yield start
    for session in sessions:
        session.close()
