"""Run and restart the bot's processes and, if needed, an embedded Redis."""

import logging
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack

from ..errors import EXIT_MISCONFIGURED
from ..jobs.queues import QUEUE_NAMES, connect_redis
from ..settings import StorageSettings
from .child_process import ChildProcess
from .embedded_redis import run_embedded_redis

POLL_INTERVAL_SECONDS = 0.5

log = logging.getLogger(__name__)


def build_worker_commands(review_worker_count: int) -> list[list[str]]:
    """Return the `tcid-bot` arguments of `review_worker_count` review workers and one scan worker."""
    review_command, scan_command = (
        ["worker", "--only", queue_name, "--supervisor", str(os.getpid())] for queue_name in QUEUE_NAMES
    )
    return [*[review_command] * review_worker_count, scan_command]


def supervise_processes(storage: StorageSettings, commands: Sequence[Sequence[str]]) -> int:
    """Run `tcid-bot` with each of `commands` until a signal arrives, and return the exit code.

    A process that exits is restarted, unless its exit code is `EXIT_MISCONFIGURED`.
    """
    received_signals: list[int] = []
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(signal_number) != signal.SIG_IGN:  # An ignored signal stays ignored, as under nohup.
            signal.signal(signal_number, lambda number, _: received_signals.append(number))
    # Unwinding stops the webhook server first and Redis last, so that running reviews can finish.
    with ExitStack() as stack:
        children = []
        if redis_url := storage.redis_url:
            connect_redis(redis_url).close()
        else:
            redis_url, redis_process = stack.enter_context(run_embedded_redis(storage.data_directory))
            children.append(redis_process)
        environment = os.environ | {"TCID_REDIS_URL": redis_url}
        for arguments in commands:
            # -P: never import from the current directory.
            command = [sys.executable, "-P", "-m", "tcid_bot", *arguments]
            children.append(stack.enter_context(ChildProcess(arguments[0], command, environment)))
        while not received_signals:
            for child in children:
                exit_code = child.poll_exit_code()
                if exit_code == EXIT_MISCONFIGURED:
                    return exit_code
                if exit_code is not None:
                    log.warning("%s exited with code %d; restarting it", child.name, exit_code)
                    child.restart()
            time.sleep(POLL_INTERVAL_SECONDS)
        log.info("stopping")
        for child in children[-len(commands) :]:  # All at once, so that none starts a job while another finishes.
            child.request_stop()
    return 0
