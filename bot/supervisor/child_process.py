"""A child process that `serve` starts, monitors and stops."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

STOP_TIMEOUT_SECONDS = 630  # Longer than the job timeout.


class ChildProcess:
    """A context manager that runs `command` for the duration of the `with` block."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self.name = name
        self._command = command
        self._environment = environment
        self._pass_fds = pass_fds
        self._process: subprocess.Popen[bytes]
        self._is_stopping = False

    def __enter__(self) -> Self:
        self._start_process()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_process()

    def request_stop(self) -> None:
        """Send SIGTERM, at most once: a second one would make an RQ worker abort its job."""
        if not self._is_stopping:
            self._process.terminate()
        self._is_stopping = True

    def poll_exit_code(self, timeout_seconds: float = 0) -> int | None:
        """Return the exit code, or None if the process is still running after `timeout_seconds`."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout_seconds)
        return self._process.returncode

    def restart(self) -> None:
        """Kill the remaining process group, and run the command again."""
        self._stop_process()
        self._start_process()

    def _start_process(self) -> None:
        # In its own session, the process does not receive Ctrl-C, so `serve` can stop Redis after the workers.
        self._is_stopping = False
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            pass_fds=self._pass_fds,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _stop_process(self) -> None:
        self.request_stop()
        self.poll_exit_code(STOP_TIMEOUT_SECONDS)
        # Kill the whole group, because a killed gunicorn or RQ worker orphans its children.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
