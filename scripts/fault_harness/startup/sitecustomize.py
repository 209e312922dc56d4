"""Apply a mutant to each worker process. The harness puts this directory on `PYTHONPATH`."""

import os
import sys
import traceback

if "worker" in sys.orig_argv:
    try:
        from scripts.fault_harness.mutants import apply_mutant

        apply_mutant(os.environ["FAULT_HARNESS_MUTANT"])
    except Exception:  # `site` would ignore it, and run an unpatched bot.
        traceback.print_exc()
        os._exit(2)
