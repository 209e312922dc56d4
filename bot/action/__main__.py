"""The entry point of `python -m tcid_bot.action`, which `action.yml` runs."""

import os
import sys

from .main import main

sys.exit(main(os.environ))
