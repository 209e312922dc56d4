"""Holds the current findings of one file, and writes the edits that a user chooses."""

from collections import Counter
from collections.abc import Hashable, Sequence

from ..core.lines import Lines
from ..core.records import Finding, Pair, Skipped
from ..editing.editor import Change, EditResult, plan_edits
from ..editing.rewriting import rewrite_description
from ..editing.suppression import build_suppression
from ..errors import SkippedFile, UnsafeEdit
from ..linter.result import FileResult
from ..project.atomic_write import save_changes
from ..project.filesystem import read_file_if_exists
from ..project.project import Project
from ..project.targets import TargetFile


class FileState:
    """The findings of `file`, as of the last `refresh`. Each method that writes raises `UnsafeEdit` on failure."""

    def __init__(self, project: Project, file: TargetFile, findings: list[Finding]) -> None:
        self._project, self._file = project, file
        self.findings, self._source = findings, findings[0].source
        self._lines = Lines(self._source)
        self._skip_counts = Counter[Hashable]()
        self._pending: list[Finding] = list(findings)
        self.skipped_file: Skipped | None = None
        """Set if the file can no longer be checked."""

    def refresh(self) -> None:
        """Check the file again if its bytes have changed, by an edit of this session or of another program."""
        try:
            if (source := self._file.read_source()) == self._source:
                return
            self.findings = self._check_source(source).build_report().findings
            self.skipped_file = None
        except SkippedFile as reason:
            source, self.findings, self.skipped_file = b"", [], Skipped(self._file.display_path, str(reason))
        self._source, self._lines, self._pending = source, Lines(source), []
        remaining_skips = self._skip_counts.copy()
        for finding in self.findings:
            remaining_skips[key := self._get_skip_key(finding)] -= 1
            if remaining_skips[key] < 0:
                self._pending.append(finding)

    def get_pending(self) -> Sequence[Finding]:
        """Return the findings that the user has not skipped."""
        return self._pending

    def skip_findings(self, findings: Sequence[Finding]) -> None:
        """Remove `findings` from the pending ones, until their description or code changes."""
        self._skip_counts.update(map(self._get_skip_key, findings))
        skipped = set(findings)
        self._pending = [finding for finding in self._pending if finding not in skipped]

    def build_revision(self, findings: Sequence[Finding]) -> EditResult:
        """Return the editor's result for the suggestions of `findings`, without writing it."""
        return plan_edits(self._file.display_path, self._source, findings, read_file_if_exists)

    def apply_suggestions(self, findings: Sequence[Finding]) -> EditResult:
        """Write those suggestions of `findings` that the editor accepts."""
        save_changes((revision := self.build_revision(findings)).changes)
        return revision

    def apply_text(self, finding: Finding, text: str) -> None:
        """Replace the description of `finding` with `text`."""
        save_changes(rewrite_description(finding, self._find_pair(finding), text, read_file_if_exists).changes)

    def suppress_finding(self, finding: Finding) -> None:
        """Add a `tcid-ignore` comment for the description of `finding`."""
        edit = build_suppression(self._file.display_path, self._source, self._find_pair(finding), self._file.config)
        if edit is None:
            raise UnsafeEdit("a tcid-ignore comment cannot be added here without changing the code")
        save_changes({self._file.display_path: Change(self._source, edit.apply(self._source))})

    def _check_source(self, source: bytes) -> FileResult:
        checker = self._project.create_checker(self._file)
        return checker.analyze_file(self._file.display_path, source, self._file.previous_source)

    def _find_pair(self, finding: Finding) -> Pair:
        result = self._check_source(self._source)
        indices = {other.fingerprint: index for index, other in result.findings.items()}
        return result.pairs[indices[finding.fingerprint]]

    def _get_skip_key(self, finding: Finding) -> Hashable:
        """Identify `finding` by content. An edit of an earlier copy can change its fingerprint and its line."""
        first_line, last_line = map(self._lines.get_line_span, finding.code_lines)
        return finding.rule, finding.kind, finding.text, self._source[first_line.start : last_line.end]
