"""Writes the edits of `--diff` as a patch."""

import os
import secrets
import sys

from ..core.formatting import escape_unprintable, has_log_command
from ..core.lines import decode
from ..editing.patch import format_patch
from ..linter.fix_loop import FixResult
from .messages import print_omissions


def write_report(fix_result: FixResult) -> None:
    """Print the changes of `fix_result` as a patch, and its unfixed findings and skipped files on standard error."""
    patch = format_patch(fix_result.changes)
    if sys.stdout.isatty():
        print(*(escape_unprintable(line.removesuffix("\r")) for line in decode(patch).split("\n")), sep="\n", end="")
    elif os.environ.get("GITHUB_ACTIONS") and has_log_command(decode(patch)):
        # A patch must keep its bytes, so commands are suspended instead. `git apply` and `patch` skip both lines.
        token = secrets.token_hex(16).encode()
        sys.stdout.buffer.write(b"::stop-commands::%b\n%b::%b::\n" % (token, patch, token))
    else:
        sys.stdout.buffer.write(patch)
    reasons = dict(fix_result.refused)
    for finding in fix_result.report.findings:
        reason = reasons.get(finding, "the finding has no suggestion")
        print(escape_unprintable(f"not fixed {finding.path}:{finding.line}: {reason}"), file=sys.stderr)
    print_omissions(fix_result.report)
