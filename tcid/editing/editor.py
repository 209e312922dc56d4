"""Applies the suggestions for one file that pass verification, and gives a reason for each that it rejects."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest
from typing import NamedTuple

from ..core.records import Edit, Finding, apply_edits
from ..errors import SkippedFile, UnsafeEdit
from ..languages import extract_pairs, get_grammars
from ..languages.base import SourceFile
from ..languages.javascript.jest_full_names import PLACEHOLDER, find_named_tests
from ..languages.parsing import parse_source, walk_tree
from .name_dependencies import NameDependencies, find_java_dependency
from .snapshots import SnapshotFile, get_snapshot_path
from .title_renames import TitleRenames

FileReader = Callable[[str], bytes | None]
"""Returns the content of the file at a path, or None if it does not exist. Raises `SkippedFile` if it is unreadable."""

_JUNIT_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
# javac reads `\u` as an escape even in a comment.
_JAVADOC_MARKUP = re.compile(r"\{?@\w+|[{}]|</?[a-zA-Z]+(?=[ />])|&#?\w+;|\\\w")
# A leading `<T>` is not an HTML tag, but the type parameter that the `@param` names.
_PARAM_MARKUP = re.compile(rf"(?!^<[A-Z][\w$]*>)(?:{_JAVADOC_MARKUP.pattern})")
_UNDECODABLE_WORD = re.compile(r"(?<![\w\ufffd])\w*+\ufffd[\w\ufffd]*")


class RejectedEdit(NamedTuple):
    """A finding whose suggestion was rejected. `reason` contains no repository text."""

    finding: Finding
    reason: str


class Change(NamedTuple):
    """A file's bytes before and after its edits."""

    before: bytes
    after: bytes


@dataclass(slots=True)
class EditResult:
    """The outcome of editing any number of files."""

    changes: dict[str, Change] = field(default_factory=dict)
    """By path: source files, and their snapshot files."""
    made: list[Finding] = field(default_factory=list)
    refused: list[RejectedEdit] = field(default_factory=list)

    def add(self, later: EditResult) -> None:
        """Merge `later`, whose edits were applied after these, into this result."""
        for path, change in later.changes.items():
            self.changes[path] = Change(self.changes.get(path, change).before, change.after)
        self.made += later.made
        self.refused += later.refused


def plan_edits(path: str, source: bytes, findings: Iterable[Finding], read_file: FileReader) -> EditResult:
    """Apply the suggestions of `findings` to `source` in memory. `read_file` loads the snapshot file of `path`."""
    pending = _PendingEdits(path, source)
    for finding in findings:
        pending.add_suggestion(finding)
    pending.verify_edits()
    snapshots = pending.rename_tests(read_file)
    if pending.edits:
        pending.result.changes = {path: Change(source, pending.build_source()), **snapshots}
    pending.result.made = list(pending.edits)
    return pending.result


class _PendingEdits:
    """The edits of one source that no check has rejected so far."""

    def __init__(self, path: str, source: bytes) -> None:
        self._path, self._source = path, source
        self.edits: dict[Finding, Edit] = {}
        self.result = EditResult()

    def add_suggestion(self, finding: Finding) -> None:
        if finding.suggestion is None:
            return
        placeholder = _JUNIT_PLACEHOLDER if self._path.endswith(".java") else PLACEHOLDER
        markup = _PARAM_MARKUP if finding.kind == "param" else _JAVADOC_MARKUP
        protected_patterns = (placeholder if finding.kind == "test" else markup), _UNDECODABLE_WORD
        if finding.edit is None:
            self._reject_edits([finding], "the words to replace are not literal text on one line")
        elif any(
            pattern.findall(finding.text) != pattern.findall(finding.suggestion) for pattern in protected_patterns
        ):
            self._reject_edits(
                [finding], "the suggestion would change a placeholder, markup or a word in another encoding"
            )
        else:
            self.edits[finding] = finding.edit

    def build_source(self) -> bytes:
        """Return the source with the pending edits applied."""
        return apply_edits(self._source, self.edits.values())

    def verify_edits(self) -> None:
        """Reject the edits that change the syntax tree, or whose reparsed description is not the suggestion."""
        if not self.edits:
            return
        edits, edited_source = sorted(self.edits.values(), key=lambda edit: edit.span), self.build_source()
        edit_ends = [edit.span.end for edit in edits]
        size_deltas = [
            0,
            *accumulate(len(edit.replacement.encode()) - (edit.span.end - edit.span.start) for edit in edits),
        ]

        def shift_offset(offset: int) -> int:
            return offset + size_deltas[bisect_right(edit_ends, offset)]

        old_nodes, new_nodes = (
            walk_tree(parse_source(source, get_grammars(self._path))[1]) for source in (self._source, edited_source)
        )
        expected_nodes = (
            (node.kind_id, shift_offset(node.start_byte), shift_offset(node.end_byte)) for node in old_nodes
        )
        actual_nodes = ((node.kind_id, node.start_byte, node.end_byte) for node in new_nodes)
        if any(old_node != new_node for old_node, new_node in zip_longest(expected_nodes, actual_nodes)):
            punctuated = [finding for finding, edit in self.edits.items() if re.search(r"[^\w ]", edit.replacement)]
            self._reject_edits(punctuated or self.edits, "the file would no longer parse as the same code")
            self.verify_edits()
        else:
            reparsed = {(pair.line, pair.kind, pair.text) for pair in extract_pairs(self._path, edited_source)}
            mismatched = [
                finding for finding in self.edits if (finding.line, finding.kind, finding.suggestion) not in reparsed
            ]
            self._reject_edits(mismatched, "the description would not read as suggested")

    def rename_tests(self, read_file: FileReader) -> Mapping[str, Change]:
        """Reject the unsafe title edits, and return the change to the snapshot file, if any."""
        if not (title_findings := [finding for finding in self.edits if finding.kind == "test"]):
            return {}
        if self._path.endswith(".java"):
            if dependency := find_java_dependency(self._source):
                self._reject_edits(title_findings, dependency)
            return {}
        old_tests, new_tests = (
            find_named_tests(source, get_grammars(self._path)) for source in (self._source, self.build_source())
        )
        snapshot_path = get_snapshot_path(self._path)
        try:
            old_snapshots = read_file(snapshot_path)
            renames = TitleRenames(
                self._source, old_tests, None if old_snapshots is None else SnapshotFile(old_snapshots)
            )
        except SkippedFile as reason:
            self._reject_edits(title_findings, f"cannot read the test's snapshot file: {reason}")
            return {}
        except UnsafeEdit as reason:
            self._reject_edits(title_findings, str(reason))
            return {}
        title_starts = [test.title.start for test in old_tests]
        dependencies = NameDependencies(SourceFile(self._source, get_grammars(self._path)))
        for finding in title_findings:
            edit = self.edits[finding]
            test_index = bisect_right(title_starts, edit.span.start) - 1
            try:
                if test_index < 0 or old_tests[test_index].title.end < edit.span.end:
                    raise UnsafeEdit("a syntax error prevents computing the test's full name")
                if dependency := dependencies.find_reason(old_tests[test_index].title):
                    raise UnsafeEdit(dependency)
                renames.rename_test(test_index, new_tests[test_index])
            except UnsafeEdit as reason:
                self._reject_edits([finding], str(reason))
        new_snapshots = renames.build_snapshot_file()
        return {snapshot_path: Change(old_snapshots, new_snapshots)} if old_snapshots and new_snapshots else {}

    def _reject_edits(self, findings: Iterable[Finding], reason: str) -> None:
        for finding in list(findings):
            self.edits.pop(finding, None)
            self.result.refused.append(RejectedEdit(finding, reason))
