"""Select the findings of a pull request that get a comment."""

from collections.abc import Iterable
from dataclasses import dataclass

from tcid.core.records import Finding
from tcid.reporters.ranking import rank_findings

from ..github.commit_tree import CommitTree
from ..github.types import PostedComment
from .check import ChangeResult
from .comment_position import PositionedFinding, position_finding
from .diff_lines import parse_patch
from .markers import KeySet, get_finding_key, parse_finding_keys, parse_status


@dataclass(frozen=True, slots=True)
class ReviewPlan(ChangeResult):
    """The result of checking a pull request, with its findings partitioned for a review."""

    selected: list[PositionedFinding]
    """The highest-ranked findings, up to `max-comments`."""
    omitted: list[Finding]
    """The findings beyond `max-comments`."""
    ignored: list[Finding]
    """The findings that a user suppressed with `/tcid ignore`."""
    paths: frozenset[str]
    """The changed files that exist in the head commit."""

    @property
    def head(self) -> CommitTree:
        """The tree of the pull request's head commit."""
        return self.change.head

    @property
    def is_partial(self) -> bool:
        """Whether a limit left some changed files unchecked."""
        return bool(self.unchecked_file_count or self.change.unlisted_file_count)

    def list_fixable_findings(self, comments: Iterable[PostedComment]) -> list[Finding]:
        """Return, in rank order, the findings with a suggestion that is not an inline suggestion in `comments`."""
        inline_keys = {
            key
            for comment in comments
            if not comment.is_outdated and "`suggestion\n" in comment.body
            for key in parse_finding_keys(comment.body)
        }
        findings = [positioned.finding for positioned in self.selected] + self.omitted
        return [finding for finding in findings if finding.suggestion and get_finding_key(finding) not in inline_keys]


def plan_review(result: ChangeResult, comments: Iterable[PostedComment] = ()) -> ReviewPlan:
    """Select from the findings of `result` that none of `comments` marks as ignored."""
    config, change, report = result.config, result.change, result.report
    patches = {file.path: file.patch for file in change.files}
    ignored_bodies = (comment.body for comment in comments if parse_status(comment.body) == "ignored")
    ignored_keys = KeySet((key for body in ignored_bodies for key in parse_finding_keys(body)), patches)
    # The limit includes findings that already have a comment. Otherwise every
    # repeated delivery and every push would post more.
    ranked = rank_findings(finding for finding in report.findings if get_finding_key(finding) not in ignored_keys)
    return ReviewPlan(
        config,
        change,
        report,
        result.unchecked_file_count,
        result.config_tree,
        selected=[
            position_finding(finding, parse_patch(patches[finding.path]), change.head)
            for finding in ranked[: config.max_comments]
        ],
        omitted=ranked[config.max_comments :],
        ignored=[finding for finding in report.findings if get_finding_key(finding) in ignored_keys],
        paths=frozenset(patches),
    )
