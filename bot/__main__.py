"""The entry point of `python -m tcid_bot`, with which `serve` also starts its child processes."""

import sys

from .cli import main

sys.exit(main())
