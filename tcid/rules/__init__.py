"""The rules. Each rule module has a function `check_file(context)` and is listed in `registry.RULES`."""
