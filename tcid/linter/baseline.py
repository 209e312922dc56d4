"""Reads, writes and matches a project's baseline of accepted findings.

The file is JSON Lines: a version header, then one entry per line. Entries are independent and have no line numbers.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import NamedTuple

from ..config.decoding import CONFLICT_MARKER, decode_text, reject_conflict_markers
from ..errors import ConfigError

BASELINE_VERSION = 1
MAX_BASELINE_BYTES = 2_000_000
_HEADER = json.dumps({"version": BASELINE_VERSION})
_MAX_TEXT_CHARACTERS = 100
_ENTRY_KEYS = ("path", "rule", "text", "place", "content")
"""The stored keys of an entry, in the order of the fields of `BaselineEntry`."""


class BaselineEntry(NamedTuple):
    """One accepted finding."""

    path: str
    """Relative to the project root, with `/` as the separator."""
    rule: str
    text: str
    """The description, for human readers. Matching ignores it."""
    location_hash: str
    """Unaffected by changes to the code. Equal descriptions with the same enclosing names share it."""
    content_hash: str
    """Unaffected by changes to the enclosing names."""


class Baseline:
    """A project's entries, indexed by file. `Baseline()` is empty."""

    def __init__(self, entries: Iterable[BaselineEntry] = (), resolve_path: Callable[[str], str | None] = str) -> None:
        self.entries = tuple(entries)
        resolved_paths = {path: resolve_path(path) for path in {entry.path for entry in self.entries}}
        self._entries_by_path: dict[str, list[BaselineEntry]] = defaultdict(list)
        self._orphan_indices_by_hash: dict[str, list[int]] = defaultdict(list)
        self.missing_paths = {path for path, resolved_path in resolved_paths.items() if resolved_path is None}
        """The paths of entries whose files no longer exist."""
        for index, entry in enumerate(self.entries):
            if (resolved_path := resolved_paths[entry.path]) is None:
                self._orphan_indices_by_hash[entry.location_hash].append(index)
                self._orphan_indices_by_hash[entry.content_hash].append(index)
            else:
                self._entries_by_path[resolved_path].append(entry)

    def resolve_paths(self, resolve_path: Callable[[str], str | None]) -> Baseline:
        """Return these entries indexed by `resolve_path(entry.path)`: the path that a check uses, or None if missing.

        The entries of a missing file match in any file, so that they survive a rename or a split.
        """
        return Baseline(self.entries, resolve_path)

    def has_entries(self, path: str) -> bool:
        """Return whether any entry could match a pair in the file at `path`."""
        return path in self._entries_by_path or bool(self._orphan_indices_by_hash)

    def match_entries(self, path: str, candidates: Mapping[int, BaselineEntry]) -> dict[int, BaselineEntry]:
        """Match the entries for `path` one-to-one to `candidates`, by pair index. Ties go to the first candidate.

        Each candidate is the entry that would record its pair, with an empty `rule` if the pair has no finding.
        Such a pair matches only if both hashes are equal, which keeps its entry from hiding a new duplicate.
        """
        hashes = {
            entry_hash for entry in candidates.values() for entry_hash in (entry.location_hash, entry.content_hash)
        }
        orphan_indices = sorted(
            {index for entry_hash in hashes for index in self._orphan_indices_by_hash.get(entry_hash, ())}
        )
        unmatched_entries = [*self._entries_by_path.get(path, ()), *(self.entries[index] for index in orphan_indices)]
        findings = {index: entry for index, entry in candidates.items() if entry.rule}
        non_findings = {index: entry for index, entry in candidates.items() if not entry.rule}
        matched: dict[int, BaselineEntry] = {}
        for candidate_group, key in (
            (findings, attrgetter("rule", "location_hash", "content_hash")),
            (non_findings, attrgetter("location_hash", "content_hash")),
            (findings, attrgetter("rule", "content_hash")),
            (findings, attrgetter("rule", "location_hash")),
        ):
            entries_by_key = defaultdict(list)
            for entry in reversed(unmatched_entries):
                entries_by_key[key(entry)].append(entry)
            for index, candidate in candidate_group.items():
                if index not in matched and (stack := entries_by_key.get(key(candidate))):
                    matched[index] = stack.pop()
            unmatched_entries = [entry for stack in entries_by_key.values() for entry in reversed(stack)]
        return matched


def parse_baseline(data: bytes, origin: str, *, merge: bool = False) -> Baseline:
    """Parse the baseline file `data`. With `merge`, accept conflict markers and read both sides.

    Raises `ConfigError` with `origin` and the invalid line's number.
    """
    try:
        text = decode_text(data, MAX_BASELINE_BYTES)
        if not merge:
            reject_conflict_markers(text, "`tcid check --update-baseline` resolves it")
        lines = enumerate(CONFLICT_MARKER.sub("", text).split("\n"), start=1)
        return Baseline(
            entry for line_number, line in lines if line.strip() and (entry := _parse_line(line, line_number))
        )
    except ConfigError as error:
        raise ConfigError(str(error), path=origin) from None


def serialize_baseline(entries: Iterable[BaselineEntry]) -> bytes:
    """Return the baseline file for `entries`. It is ASCII, so saving it in another code page does not corrupt it."""
    truncated_entries = sorted(entry._replace(text=entry.text[:_MAX_TEXT_CHARACTERS]) for entry in entries)
    lines = (json.dumps(dict(zip(_ENTRY_KEYS, entry, strict=True))) for entry in truncated_entries)
    return "\n".join([_HEADER, *lines, ""]).encode()


def _parse_line(line: str, line_number: int) -> BaselineEntry | None:
    try:
        row = json.loads(line)
    except ValueError, RecursionError:
        row = None
    if isinstance(row, dict) and "version" in row:
        if row["version"] != BASELINE_VERSION:
            raise ConfigError(
                f"the baseline version is {row['version']!r}, but this tcid reads only {_HEADER}; upgrade tcid"
            )
        return None
    if not (isinstance(row, dict) and all(isinstance(row.get(key), str) for key in _ENTRY_KEYS)):
        hint = "delete the line, then run `tcid check --update-baseline`"
        raise ConfigError(f"line {line_number} is not an entry: one line of JSON with {', '.join(_ENTRY_KEYS)}; {hint}")
    return BaselineEntry(*(row[key] for key in _ENTRY_KEYS))
