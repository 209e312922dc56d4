"""Parse which lines of a file's new version are in a diff. GitHub accepts review comments only on those."""

import re
from typing import NamedTuple

_HUNK_HEADER = re.compile(r"@@ -[0-9]+(?:,[0-9]+)? \+([0-9]{1,10})(?:,[0-9]+)? @@")


class DiffLines(NamedTuple):
    """One-based line numbers in the new version."""

    commentable: frozenset[int]
    """Added lines and context lines."""
    added: frozenset[int]


def parse_patch(patch: str) -> DiffLines:
    """Parse `patch`, the hunks of one file as in GitHub's list of changed files."""
    commentable, added = set(), set()
    line_number = 0
    # Not `splitlines`: for git, a form feed or a lone carriage return does not end a line.
    for line in patch.split("\n"):
        if header := _HUNK_HEADER.match(line):
            line_number = int(header[1])
        elif line_number and line.startswith((" ", "+")):
            commentable.add(line_number)
            if line.startswith("+"):
                added.add(line_number)
            line_number += 1
    return DiffLines(frozenset(commentable), frozenset(added))
