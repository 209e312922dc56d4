"""Validates the title changes of one test file, and computes the new snapshot keys."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from ..errors import UnsafeEdit
from ..languages.javascript.jest_full_names import GAP, NamedTest
from .snapshot_keys import SnapshotKeyIndex, get_key_stem
from .snapshots import SnapshotFile

_SNAPSHOT_MATCHER = re.compile(rb"\bto(?:Match|ThrowErrorMatching)Snapshot\b")


class TitleRenames:
    """The renames accepted so far in one test file."""

    def __init__(self, source: bytes, tests: Sequence[NamedTest], snapshots: SnapshotFile | None) -> None:
        self._tests, self._snapshots = tests, snapshots
        self._used_names = {test.source_name for test in tests}
        self._snapshot_tests = self._find_matching_tests(_SNAPSHOT_MATCHER, source)
        self._renamed_indices: set[int] = set()
        self._new_keys: dict[str, str] = {}
        self._assigned_keys: dict[int, list[str]] = {}
        """The keys of each test with a duplicate full name, by test index, once `_assign_shared_keys` has run."""
        self._key_index = SnapshotKeyIndex(tests, snapshots) if snapshots else None

    def rename_test(self, test_index: int, renamed_test: NamedTest) -> None:
        """Give the test at `test_index` the name of `renamed_test`, or raise `UnsafeEdit`."""
        if renamed_test.source_name in self._used_names:
            raise UnsafeEdit("another test already has the new title")
        new_keys = self._compute_new_keys(self._key_index, test_index, renamed_test) if self._key_index else {}
        if not new_keys and (
            test_index in self._snapshot_tests or (None in self._snapshot_tests and not self._key_index)
        ):
            raise UnsafeEdit("the test's snapshots are not in `__snapshots__` beside it")
        self._used_names.add(renamed_test.source_name)
        self._renamed_indices.add(test_index)
        self._new_keys |= new_keys

    def build_snapshot_file(self) -> bytes | None:
        """Return the content of the snapshot file after the accepted renames, or None if no key changes."""
        if not self._snapshots or not self._new_keys:
            return None
        # Tests with one full name share a counter, so the keys of those that keep the name are renumbered.
        new_keys, counts = dict(self._new_keys), defaultdict[str, int](int)
        for key in (
            key
            for index in sorted(self._assigned_keys.keys() - self._renamed_indices)
            for key in self._assigned_keys[index]
        ):
            counts[stem := get_key_stem(key)] += 1
            new_keys[key] = f"{stem} {counts[stem]}"
        return self._snapshots.rename_keys({key: new_key for key, new_key in new_keys.items() if key != new_key})

    def _find_matching_tests(self, pattern: re.Pattern[bytes], source: bytes) -> set[int | None]:
        """Return the indices of the tests that match `pattern` in `source`, with None if code outside them does."""
        offsets = [match.start() for match in pattern.finditer(source)]
        match_ranges = [range(*(bisect_left(offsets, end) for end in test.span)) for test in self._tests]
        test_indices: set[int | None] = {test_index for test_index, matches in enumerate(match_ranges) if matches}
        return test_indices | ({None} if len(set().union(*match_ranges)) < len(offsets) else set())

    def _compute_new_keys(self, keys: SnapshotKeyIndex, test_index: int, renamed_test: NamedTest) -> dict[str, str]:
        test = self._tests[test_index]
        old_name, new_name = test.get_full_name(keys.separator), renamed_test.get_full_name(keys.separator)
        own_keys = keys.keys_by_test[test_index]
        # Vitest writes a test's hint as it writes a test inside a block.
        is_ambiguous_with_block = test.is_block_name and any(get_key_stem(key) != old_name for key in own_keys)
        if (
            is_ambiguous_with_block
            or keys.find_keys(new_name)
            or keys.has_orphaned_key(max(test.title_template.split(GAP), key=len))
        ):
            raise UnsafeEdit("the snapshot file has ambiguous keys that may belong to this test")
        if any(len(keys.test_indices_by_key[key]) > 1 for key in own_keys):
            self._assign_shared_keys(keys, test_index)
            new_keys = {
                key: f"{new_name} {count}" for count, key in enumerate(self._assigned_keys[test_index], start=1)
            }
        elif own_keys and GAP in old_name and test_index not in self._snapshot_tests:
            raise UnsafeEdit("the snapshot file has ambiguous keys that may belong to this test")
        else:
            new_keys = {key: keys.rename_key(key, old_name, new_name) for key in own_keys}
        keys.reserve_keys(list(new_keys.values()))
        return new_keys

    def _assign_shared_keys(self, keys: SnapshotKeyIndex, test_index: int) -> None:
        """Assign keys to the test at `test_index` and its duplicates, which number them in execution order."""
        if test_index in self._assigned_keys:
            return
        shared_keys = keys.keys_by_test[test_index]
        duplicate_indices, name = (
            sorted(keys.test_indices_by_key[shared_keys[0]]),
            self._tests[test_index].get_full_name(keys.separator),
        )
        counts = [self._tests[index].snapshot_count for index in duplicate_indices]
        expected_keys = [f"{name} {count + 1}" for count in range(sum(filter(None, counts)))]
        has_same_name = all(
            self._tests[index].get_full_name(keys.separator) == name
            for key in shared_keys
            for index in keys.test_indices_by_key[key]
        )
        if None in counts or not has_same_name or set(shared_keys) != set(expected_keys):
            raise UnsafeEdit("the test's snapshots are indistinguishable from another test's")
        remaining_keys = iter(expected_keys)
        for index, count in zip(duplicate_indices, counts, strict=True):
            self._assigned_keys[index] = [next(remaining_keys) for _ in range(count or 0)]
