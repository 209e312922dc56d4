"""Selects the base ref of a check that pre-commit runs."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import TcidError
from ..project import git


def select_base(paths: Sequence[str]) -> str | None:
    """Return the ref that the change in `paths` is relative to, or None to check the entire files.

    pre-commit runs a hook at the root of the work tree, with unstaged changes stashed.
    """
    if from_ref := os.environ.get("PRE_COMMIT_FROM_REF"):  # pre-push, or `pre-commit run --from-ref`
        return from_ref
    try:
        output = git.run_command(Path.cwd(), "diff", "--cached", "--name-only", "-z", "--no-ext-diff", "HEAD", "--")
    except TcidError:  # Before the first commit, every line is new.
        return None
    staged_paths = {Path(os.fsdecode(name)) for name in output.split(b"\0") if name}
    is_staged_run = staged_paths.issuperset(map(Path, paths)) and not _has_explicit_files(_get_parent_arguments())
    return "HEAD" if is_staged_run else None


def _has_explicit_files(arguments: Sequence[str]) -> bool:
    """Return whether `arguments` are those of `pre-commit run --all-files` or `--files`.

    pre-commit passes neither option on, so `paths` alone are ambiguous when all of them are staged.
    """
    options = [argument for argument in arguments if argument.startswith("-")] if "run" in arguments else []
    return any(
        option.startswith(("--al", "--fil")) or (set(option[1:]) <= {"a", "v"} and "a" in option) for option in options
    )


def _get_parent_arguments() -> list[str]:
    try:
        if sys.platform == "linux":
            return os.fsdecode(Path(f"/proc/{os.getppid()}/cmdline").read_bytes()).split("\0")
        command = ["ps", "-ww", "-o", "args=", "-p", str(os.getppid())]
        return os.fsdecode(subprocess.run(command, capture_output=True, check=False).stdout).split()
    except OSError:
        return []
