"""Reads and rewrites the `.snap` files of Jest and Vitest. Only keys and the order of entries change."""

import re
from bisect import insort
from collections.abc import Mapping
from pathlib import PurePosixPath
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from ..errors import UnsafeEdit

_HEADER = re.compile(r"\ufeff?// (Jest|Vitest) Snapshot v1\b[^\n]*+\s*+")
_ENTRY = re.compile(r"exports\[`((?:[^`\\]|\\[`\\$r])* [0-9]+)`(\] =\s*+`(?:[^`\\]++|\\.)*+`;)(\s*+)", re.DOTALL)
# Both runners sort with the natural-compare package, which ranks these after the rest of ASCII.
_RANKED_CHARACTERS = "./:;<=>?@[\\]^_`{|}~\x7f-" + digits + ascii_uppercase + ascii_lowercase
_RANKS = {ord(character): rank for rank, character in enumerate(_RANKED_CHARACTERS, start=ord("-"))}


class Dialect(NamedTuple):
    """The separators that a test runner writes between the titles of a key, and before its hint."""

    separator: str
    hint_separator: str


_DIALECTS = {"Jest": Dialect(" ", ": "), "Vitest": Dialect(" > ", " > ")}


def get_snapshot_path(test_path: str) -> str:
    """Return the default snapshot path of both runners for the test file at `test_path`."""
    path = PurePosixPath(test_path)
    return str(path.parent / "__snapshots__" / f"{path.name}.snap")


class SnapshotFile:
    """A parsed snapshot file. Raises `UnsafeEdit` if `content` is not in a runner's own format."""

    def __init__(self, content: bytes) -> None:
        text = content.decode(errors="surrogateescape")
        if not (header := _HEADER.match(text)):
            raise UnsafeEdit("the header of the snapshot file is neither Jest's nor Vitest's")
        self.dialect = _DIALECTS[header[1]]
        self._header, self._entries, offset = header[0], dict[str, re.Match[str]](), header.end()
        while offset < len(text):
            entry = _ENTRY.match(text, offset)
            if not entry or (key := _unescape_key(entry[1])) in self._entries:
                line = text.count("\n", 0, offset) + 1
                raise UnsafeEdit(f"line {line} of the snapshot file is not in the format of Jest or Vitest")
            self._entries[key], offset = entry, entry.end()
        self.keys = list(self._entries)

    def rename_keys(self, new_keys: Mapping[str, str]) -> bytes:
        """Return the content with each key in `new_keys` renamed, and moved to its index in the runner's sort order."""
        entries = [(key, entry[1], entry[2]) for key, entry in self._entries.items() if key not in new_keys]
        for old_key, new_key in new_keys.items():
            entry = new_key, _escape_key(new_key, self._entries[old_key][1]), self._entries[old_key][2]
            insort(entries, entry, key=lambda entry: get_natural_sort_key(entry[0]))
        spaces = (entry[3] for entry in self._entries.values())
        lines = (f"exports[`{key}`{rest}{space}" for (_, key, rest), space in zip(entries, spaces, strict=True))
        return (self._header + "".join(lines)).encode(errors="surrogateescape")


def _unescape_key(escaped_key: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\r" if match[1] == "r" else match[1], escaped_key)


def _escape_key(key: str, old_escaped_key: str) -> str:
    """Return `key` as a template literal spells it. Vitest escapes a carriage return; one from CRLF stays raw."""
    escaped_key = re.sub(r"[`\\]|\$\{", r"\\\g<0>", key)
    return escaped_key if "\r" in old_escaped_key else escaped_key.replace("\r", "\\r")


def get_natural_sort_key(key: str) -> list[tuple[int, float]]:
    """Return the sort key of `key`: numbers compare by value, and other text by UTF-16 code units."""
    sort_key: list[tuple[int, float]] = []
    for number, text in re.findall(r"([1-9][0-9]*)|([^1-9]+)", key):
        if number:
            sort_key.append((_RANKS[ord("1")], float(number)))
        code_units = memoryview(text.encode("utf-16", errors="surrogatepass")).cast("H")[
            1:
        ]  # after the byte order mark
        sort_key += [(_RANKS.get(code_unit, code_unit), 0) for code_unit in code_units]
    return sort_key
