"""Run the real `tcid-bot` as a subprocess against the fake GitHub."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..tools import PATH
from .openapi import Json
from .state import FakeGitHub

TIMEOUT_SECONDS = 900


def build_bot_environment(github: FakeGitHub) -> dict[str, str]:
    """Return the bot's environment for `github`, without the user's `TCID_*` variables or proxies."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TCID_")}
    return (
        inherited
        | github.build_credentials()
        | {"PATH": PATH, "no_proxy": "*", "TCID_DATA_DIR": f"{github.directory}/data"}
    )


@dataclass
class BotProcess:
    """A running `tcid-bot`."""

    process: subprocess.Popen[bytes]
    log_file: Path

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def find_log_entries(self, substring: str) -> list[Json]:
        """Return the log entries whose message contains `substring`."""
        entries = (json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{"))
        return [entry for entry in entries if substring in entry["message"]]

    def wait_until[Result](self, condition: Callable[[], Result | None]) -> Result:
        """Return the first truthy result of `condition`. Raises `ChildProcessError` on exit or timeout."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            if (exit_code := self.process.poll()) is not None:
                raise ChildProcessError(f"tcid-bot exited with code {exit_code}. Log:\n{self.log}")
            if time.monotonic() > deadline:
                raise ChildProcessError(f"waiting for tcid-bot timed out after {TIMEOUT_SECONDS} s. Log:\n{self.log}")
            time.sleep(0.05)
        return result

    def wait_for_webhook_url(self) -> str:
        """Wait until the receiver listens, and return its address."""
        return self.wait_until(lambda: re.search(r"http://\S+/webhook", self.log))[0]


@contextmanager
def run_bot(github: FakeGitHub, *arguments: str, **settings: str) -> Iterator[BotProcess]:
    """Run `tcid-bot` with `arguments` and the environment variables `settings`, and terminate it on exit."""
    log_file = github.directory / f"bot-{next(github.ids)}.log"
    command = [sys.executable, "-m", "tcid_bot", *arguments]
    with (
        log_file.open("wb") as log,
        subprocess.Popen(
            command, env=build_bot_environment(github) | settings, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            yield BotProcess(process, log_file)
        finally:
            process.terminate()
