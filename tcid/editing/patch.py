"""Formats changes as a unified diff for `git apply` and `patch -p1`."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise

from .editor import Change


def format_patch(changes: Mapping[str, Change]) -> bytes:
    """Return one unified diff of `changes`, which are keyed by path. File contents are not decoded."""
    return b"".join(line for path in sorted(changes) for line in _format_file_diff(path, changes[path]))


class _LinearMatcher(SequenceMatcher[bytes]):
    """Matches lines in one pass, since edits move only whole snapshot entries. difflib's search can be cubic."""

    a: list[bytes]
    b: list[bytes]

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for old_index, new_index in self._align_lines():
            if self.a[old_index] != self.b[new_index]:
                continue
            if (
                blocks
                and (last_block := blocks[-1]).a + last_block.size == old_index
                and last_block.b + last_block.size == new_index
            ):
                blocks[-1] = Match(last_block.a, last_block.b, last_block.size + 1)
            else:
                blocks.append(Match(old_index, new_index, 1))
        return [*blocks, Match(len(self.a), len(self.b), 0)]

    def _align_lines(self) -> Iterator[tuple[int, int]]:
        """Yield the old and new index of each line of an unchanged snapshot entry, and of the lines between entries."""
        new_starts = {entry: start for start, entry in _split_snapshot_entries(self.b)} | {(): len(self.b)}
        old_end = new_end = 0
        for old_index, entry in [*_split_snapshot_entries(self.a), (len(self.a), ())]:
            if (new_index := new_starts.get(entry, -1)) >= new_end:
                yield from zip(range(old_end, old_index), range(new_end, new_index), strict=False)
                yield from ((old_index + offset, new_index + offset) for offset in range(len(entry)))
                old_end, new_end = old_index + len(entry), new_index + len(entry)


def _split_snapshot_entries(lines: Sequence[bytes]) -> Iterator[tuple[int, tuple[bytes, ...]]]:
    starts = [index for index, line in enumerate(lines) if line.startswith(b"exports[`")]
    return ((start, tuple(lines[start:end])) for start, end in pairwise([*starts, len(lines)]))


def _format_file_diff(path: str, change: Change) -> Iterator[bytes]:
    # Not `splitlines`: for git, a lone carriage return does not end a line.
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", content) for content in change)
    yield b"--- %b\n+++ %b\n" % (_format_header_path(f"a/{path}"), _format_header_path(f"b/{path}"))
    for hunk in _LinearMatcher(None, before, after).get_grouped_opcodes():
        (_, old_index, _, new_index, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield b"@@ -%d,%d +%d,%d @@\n" % (old_index + 1, old_end - old_index, new_index + 1, new_end - new_index)
        for tag, old_index, old_end, new_index, new_end in hunk:
            hunk_lines = [(b" " if tag == "equal" else b"-") + line for line in before[old_index:old_end]]
            hunk_lines += [b"+" + line for line in after[new_index:new_end] if tag != "equal"]
            yield from (
                line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in hunk_lines
            )


def _format_header_path(path: str) -> bytes:
    """Return `path` in git's header format: quoted if it needs escapes, or else followed by a tab if it has spaces."""
    name = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f]', lambda match: b"\\%03o" % match[0][0], name)
    return b'"%b"' % escaped if escaped != name else name + b"\t" * (b" " in name)
