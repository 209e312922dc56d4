"""Compute the diff line for a finding's comment, and whether the comment can have an inline suggestion."""

from dataclasses import replace
from typing import NamedTuple

from tcid.core.records import Finding
from tcid.editing.editor import plan_edits
from tcid.editing.inline_suggestions import build_inline_suggestions

from ..github.commit_tree import CommitTree
from .diff_lines import DiffLines


class PositionedFinding(NamedTuple):
    """A finding and the position of its review comment."""

    finding: Finding
    line: int | None
    """The line to comment on, or None if no line of the pair is in the diff."""
    inline_suggestion: str | None = None
    """The whole corrected line, if applying it alone is safe."""
    rejection_reason: str | None = None
    """Why the editor rejects the finding's suggestion."""

    def remove_suggestion(self) -> PositionedFinding:
        """Return a copy whose finding has no suggestion."""
        return PositionedFinding(replace(self.finding, suggestion=None, edit=None), self.line)


def position_finding(finding: Finding, diff: DiffLines, head: CommitTree) -> PositionedFinding:
    """Position `finding` on its description or, if that is outside `diff`, on the changed code."""
    edits = plan_edits(finding.path, head.read_file(finding.path), [finding], head.read_file_if_exists)
    rejection_reason = edits.refused[0].reason if edits.refused else None
    if finding.claim.line not in diff.commentable:
        return PositionedFinding(finding, _find_code_line(finding, diff), rejection_reason=rejection_reason)
    inline_suggestion = build_inline_suggestions(edits).get(finding)
    return PositionedFinding(finding, finding.claim.line, inline_suggestion, rejection_reason)


def _find_code_line(finding: Finding, diff: DiffLines) -> int | None:
    first_line, last_line = finding.code_lines
    evidence_line = finding.evidence.line  # It may be in a hook, outside the code.
    lines = [evidence_line, *range(min(first_line, finding.line), last_line + 1)]
    # A change that only deletes has context lines but no added line.
    candidates = [line for line in lines if line in diff.commentable]
    return min(candidates, key=lambda line: (line not in diff.added, abs(line - evidence_line)), default=None)
