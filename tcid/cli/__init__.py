"""The `tcid` command. Imports are deferred until the SIGINT handler is installed."""

import os
import sys
from collections.abc import Sequence

from .exit_codes import run_command


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default the process's arguments, and return its exit code."""
    return run_command("tcid", lambda: _dispatch_command(sys.argv[1:] if argv is None else argv), kill_workers=True)


def _dispatch_command(argv: Sequence[str]) -> int:
    from ..project.parallel import reduce_garbage_collection

    reduce_garbage_collection()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread on each core, and use none of them.

    from .arguments import parse_arguments
    from .commands import COMMANDS

    try:
        arguments = parse_arguments(argv)
    except SystemExit:  # The help or the version was printed. Return, so that `run_command` handles a broken pipe.
        return 0
    return COMMANDS[arguments.command](arguments)
