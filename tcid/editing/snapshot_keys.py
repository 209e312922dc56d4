"""Matches the keys of a snapshot file to the tests that could have written them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..errors import UnsafeEdit
from ..languages.javascript.jest_full_names import GAP, NamedTest
from .snapshots import SnapshotFile

_MAX_COMPARISONS = 2_000_000


class SnapshotKeyIndex:
    """The keys of a snapshot file, each with the tests that could have written it."""

    def __init__(self, tests: Sequence[NamedTest], snapshots: SnapshotFile) -> None:
        self.separator, self._hint_separator = snapshots.dialect
        self._reserved_keys = set(snapshots.keys)
        self._comparison_count = 0
        self._keys_by_name: dict[str, list[str]] = defaultdict(list)
        for key in snapshots.keys:
            for name in self._list_possible_names(key):
                self._keys_by_name[name].append(key)
        self.keys_by_test = [self.find_keys(test.get_full_name(self.separator)) for test in tests]
        self.test_indices_by_key: dict[str, list[int]] = {key: [] for key in snapshots.keys}
        for test_index, keys in enumerate(self.keys_by_test):
            for key in keys:
                self.test_indices_by_key[key].append(test_index)
        self._orphaned_keys = [key for key, test_indices in self.test_indices_by_key.items() if not test_indices]

    def find_keys(self, template: str) -> list[str]:
        """Return the keys that a test whose full name matches `template` could have written."""
        if GAP not in template:
            keys = self._keys_by_name.get(template, [])
        else:
            self._count_comparisons(len(self._keys_by_name))
            parts = template.split(GAP)
            keys = [
                *{key: None for name, keys in self._keys_by_name.items() if _locate_parts(parts, name) for key in keys}
            ]
        self._count_comparisons(len(keys))
        return keys

    def has_orphaned_key(self, text: str) -> bool:
        """Tell whether a key that belongs to no test contains `text`."""
        self._count_comparisons(len(self._orphaned_keys))
        return any(text in key for key in self._orphaned_keys)

    def rename_key(self, key: str, old_name: str, new_name: str) -> str:
        """Return `key` as its test writes it after a rename from `old_name` to `new_name`."""
        parts, new_parts, new_keys = old_name.split(GAP), new_name.split(GAP), set()
        for name in self._list_possible_names(key):
            if len(parts) != len(new_parts) or not (earliest_offsets := _locate_parts(parts, name)):
                continue
            reversed_offsets = _locate_parts([part[::-1] for part in reversed(parts)], name[::-1]) or []
            latest_offsets = [
                len(name) - offset - len(part) for offset, part in zip(reversed(reversed_offsets), parts, strict=True)
            ]
            for starts in (earliest_offsets, latest_offsets):
                new_key = key
                for offset, part, new_part in reversed(list(zip(starts, parts, new_parts, strict=True))):
                    new_key = new_key[:offset] + new_part + new_key[offset + len(part) :]
                new_keys.add(new_key)
        if len(new_keys) != 1:
            raise UnsafeEdit("the title's words are indistinguishable from its table's values in the snapshot file")
        return new_keys.pop()

    def reserve_keys(self, new_keys: Sequence[str]) -> None:
        """Reserve `new_keys` for a renamed test. Raises `UnsafeEdit` if one is in use."""
        if not self._reserved_keys.isdisjoint(new_keys):
            raise UnsafeEdit("another test already has snapshots under the new title")
        self._reserved_keys.update(new_keys)

    def _list_possible_names(self, key: str) -> Iterator[str]:
        """Yield each prefix of `key` that may be a test's full name, followed by a hint and a count."""
        yield (stem := get_key_stem(key))
        for hint in re.finditer(re.escape(self._hint_separator), stem):
            self._count_comparisons(1 + hint.start() // 100)
            yield stem[: hint.start()]

    def _count_comparisons(self, count: int) -> None:
        self._comparison_count += count
        if self._comparison_count > _MAX_COMPARISONS:
            raise UnsafeEdit(f"matching the file's tests to their snapshots exceeds {_MAX_COMPARISONS:,} comparisons")


def get_key_stem(key: str) -> str:
    """Return `key` without its trailing count."""
    return key.rpartition(" ")[0]


def _locate_parts(parts: Sequence[str], name: str) -> list[int] | None:
    """Return the earliest offset in `name` of each of `parts`, if `name` is `parts` with any text between them."""
    starts, offset = [], 0
    for part_number, part in enumerate(parts, start=1):
        start = len(name) - len(part) if part_number == len(parts) else name.find(part, offset)
        if start < offset or not name.startswith(part, start) or (part_number == 1 and start):
            return None
        starts.append(start)
        offset = start + len(part)
    return starts
