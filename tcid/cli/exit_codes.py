"""Maps a command's result, exception or interruption to an exit code."""

import errno
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from ..errors import TcidError

CLEAN, FINDINGS, ERROR, INTERRUPTED, BROKEN_PIPE = 0, 1, 2, 130, 141


class _InterruptHandler:
    """Records SIGINT, since a library that is being imported may suppress or replace the `KeyboardInterrupt`."""

    def __init__(self, kill_workers: bool) -> None:
        self.is_interrupted, self._process_id, self._kill_workers = False, os.getpid(), kill_workers

    def __call__(self, *_: object) -> None:
        if os.getpid() != self._process_id:  # A forked worker has not run its initializer yet.
            return
        was_interrupted, self.is_interrupted = self.is_interrupted, True
        # Extension modules print the exception that interrupts them through these hooks.
        sys.excepthook, sys.unraisablehook = lambda *_: None, lambda _: None
        if self._kill_workers and "concurrent.futures.process" in sys.modules:
            import multiprocessing
            import threading

            threading.excepthook = lambda _: None  # The pool's manager thread raises once its workers die.
            for worker in multiprocessing.active_children():
                worker.kill()
        if was_interrupted:
            os._exit(INTERRUPTED)  # The workers exit with this process.
        raise KeyboardInterrupt


def run_command(program: str, command: Callable[[], int], *, kill_workers: bool = False) -> int:
    """Run `command` and return its exit code. An error is printed after `program`, and never exits with `FINDINGS`.

    The first SIGINT waits for the workers' running tasks. `kill_workers` skips that; use it if they write no files.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A legacy code page lacks most characters.
    handler = _InterruptHandler(kill_workers)
    try:
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
            with suppress(ValueError):  # Only the main thread receives signals.
                signal.signal(signal.SIGINT, handler)
        code = command()
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        code = INTERRUPTED if handler.is_interrupted else _report_error(program, error)
    finally:
        if not handler.is_interrupted and signal.getsignal(signal.SIGINT) is handler:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    return INTERRUPTED if handler.is_interrupted else code


def _report_error(program: str, error: Exception) -> int:
    import traceback

    from ..core.formatting import escape_unprintable

    is_windows_pipe = (
        os.name == "nt" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    )
    if isinstance(error, BrokenPipeError) or is_windows_pipe:
        # Python flushes once more as it exits: https://docs.python.org/3/library/signal.html#note-on-sigpipe
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return BROKEN_PIPE
    if isinstance(error, TcidError | OSError):
        print(f"{program}: error:", *map(escape_unprintable, str(error).split("\n")), file=sys.stderr)
    else:
        traceback.print_exception(error)
    return ERROR
