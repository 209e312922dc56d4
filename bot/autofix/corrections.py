"""Select the corrections of a fix pull request."""

from collections.abc import Iterable
from itertools import islice

from tcid.core.records import Finding
from tcid.editing.editor import EditResult, RejectedEdit, plan_edits

from ..github.commit_tree import CommitTree

_MAX_CANDIDATES_PER_CORRECTION = 5


def plan_corrections(findings: Iterable[Finding], tree: CommitTree, max_count: int) -> EditResult:
    """Return the edits to `tree` for the first `max_count` of `findings` whose suggestions are safe together."""
    edits_by_path: dict[str, EditResult] = {}
    result = EditResult()
    for finding in islice(findings, max_count * _MAX_CANDIDATES_PER_CORRECTION):
        path = finding.path
        if path.startswith(".github/workflows/"):
            result.refused.append(RejectedEdit(finding, "the App has no permission to change workflows"))
            continue
        accepted_findings = edits_by_path.get(path, EditResult()).made
        edits = plan_edits(path, tree.read_file(path), [*accepted_findings, finding], tree.read_file_if_exists)
        if edits.refused:
            result.refused.append(RejectedEdit(finding, edits.refused[0].reason))
        else:
            edits_by_path[path] = edits
        if sum(len(file_edits.made) for file_edits in edits_by_path.values()) == max_count:
            break
    for path in sorted(edits_by_path):
        result.add(edits_by_path[path])
    result.made.sort(key=lambda finding: (finding.path, finding.line))
    return result
