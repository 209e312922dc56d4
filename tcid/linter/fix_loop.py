"""Applies suggestions to a source and checks it again, until no suggestion applies."""

from dataclasses import dataclass, field, replace

from ..core.records import Finding, Report
from ..editing.editor import EditResult, FileReader, RejectedEdit, plan_edits
from .checker import Checker

_MAX_PASSES = 5
_UNSAFE_REASON = "the correction is unsafe; if the code is right, --unsafe-fixes applies it"


@dataclass(slots=True)
class FixResult(EditResult):
    """The edits of any number of files, and the report of a check after them."""

    report: Report = field(default_factory=Report)
    initial_findings: list[Finding] = field(default_factory=list)
    """The findings before the edits."""

    def add(self, later: EditResult) -> None:
        """Add the edits of `later`, and its reports if it has any."""
        EditResult.add(self, later)
        if isinstance(later, FixResult):
            self.report.add(later.report)
            self.initial_findings += later.initial_findings

    def reject_edits(self, reason: str) -> FixResult:
        """Return the result of rejecting all of these edits for `reason`."""
        rejected_edits = [RejectedEdit(finding, reason) for finding in self.initial_findings if finding.suggestion]
        return FixResult(
            refused=rejected_edits,
            report=replace(self.report, findings=self.initial_findings),
            initial_findings=self.initial_findings,
        )


def fix_file(
    checker: Checker,
    path: str,
    source: bytes,
    previous_source: bytes | None,
    read_file: FileReader,
    *,
    unsafe_fixes: bool = False,
) -> FixResult:
    """Apply the safe suggestions for `source`, or all with `unsafe_fixes`.

    A pair is scored beside its siblings, so one edit can produce another finding.
    """
    report = checker.check(path, source, previous_source)
    result = FixResult(report=report, initial_findings=report.findings)

    def read_edited_file(other_path: str) -> bytes | None:
        return result.changes[other_path].after if other_path in result.changes else read_file(other_path)

    for _ in range(_MAX_PASSES):
        findings = result.report.findings
        pass_result = plan_edits(path, source, findings, read_edited_file)
        if not unsafe_fixes and not all(finding.is_safe for finding in pass_result.made):
            # Only an edit that the editor accepts is reported as one that --unsafe-fixes applies.
            unsafe_edits = [
                RejectedEdit(finding, _UNSAFE_REASON) for finding in pass_result.made if not finding.is_safe
            ]
            unsafe_edits += [rejected for rejected in pass_result.refused if not rejected.finding.is_safe]
            pass_result = plan_edits(
                path, source, [finding for finding in findings if finding.is_safe], read_edited_file
            )
            pass_result.refused += unsafe_edits
        if not pass_result.made:
            result.refused = pass_result.refused
            return result
        result.add(pass_result)
        source = pass_result.changes[path].after
        result.report = checker.check(path, source, previous_source)
    return result.reject_edits(f"the fixes for this file did not converge after {_MAX_PASSES} passes")
