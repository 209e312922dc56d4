"""Progress output."""

import sys
import time
from collections.abc import Callable

_START_TIME = time.monotonic()


def log_progress(message: str) -> None:
    """Write `message` to standard error, with the seconds since the process started."""
    print(f"{time.monotonic() - _START_TIME:5.0f}s {message}", file=sys.stderr, flush=True)


def run_timed(title: str, step: Callable[[], str]) -> None:
    """Run `step`, and print the summary that it returns with its duration."""
    start_time = time.monotonic()
    print(f"{title}: {step()} ({time.monotonic() - start_time:.0f} s)", flush=True)
