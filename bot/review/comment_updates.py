"""Keep posted review comments consistent with the current findings, so that no button writes an outdated edit."""

import re
from collections.abc import Callable, Iterable

from tcid.errors import SkippedFile
from tcid.languages.source_filter import read_pairs
from tcid.reporters.truncation import truncate_message, truncate_text

from ..github.pull_request import PullRequestClient
from ..github.types import PostedComment, PullRequest
from . import messages
from .comment_position import PositionedFinding, position_finding
from .diff_lines import parse_patch
from .markers import KeySet, get_correction_key, get_finding_key, parse_finding_keys, replace_content
from .selection import ReviewPlan

_FENCED_BLOCK = re.compile(r"^(?P<fence>`{3,})(?P<info>\w*)\n(?P<text>.*?)\n(?P=fence)$", re.MULTILINE | re.DOTALL)
_ENABLED, _DISABLED = "suggestion", "withdrawn"
"""The info string of a suggestion block. GitHub shows a button only for the first."""


def update_comments(
    client: PullRequestClient, pull: PullRequest, plan: ReviewPlan, get_rejected_keys: Callable[[], Iterable[str]]
) -> None:
    """Rewrite each comment whose finding in `plan` has changed, and disable the suggestion of each without one."""
    findings = {get_finding_key(finding): finding for finding in plan.report.findings}
    patches = {file.path: file.patch for file in plan.change.files}
    for comment in client.list_own_comments():
        if not (keys := parse_finding_keys(comment.body)):
            continue
        body = original_body = comment.body.replace("\r\n", "\n")
        if finding := findings.get(keys[0]):
            positioned = position_finding(finding, parse_patch(patches[finding.path]), plan.head)
            if _is_current(comment, body, positioned):
                body = _set_suggestion_state(body, _ENABLED)
            else:
                if get_correction_key(finding) in KeySet(get_rejected_keys(), plan.head.files):
                    positioned = positioned.remove_suggestion()
                if comment.line != positioned.line:  # A button replaces the line that the comment is on.
                    positioned = positioned._replace(inline_suggestion=None)
                if not _is_current(comment, body, positioned):
                    body = replace_content(body, messages.format_comment(pull, positioned, plan.config.commands))
        elif comment.line and _was_checked(plan, comment.path):
            body = _set_suggestion_state(body, _DISABLED)
        if body != original_body:
            client.update_comment(comment.id, body)


def _was_checked(plan: ReviewPlan, path: str) -> bool:
    """Return whether the absence of a finding in `path` from `plan` means that the finding is resolved."""
    if plan.is_partial or (plan.report.judge and plan.report.judge.unread):
        return False
    try:
        read_pairs(path, plan.head.read_file(path))
    except SkippedFile:
        return False
    return True


def _find_suggestion_block(body: str) -> re.Match[str] | None:
    return next((block for block in _FENCED_BLOCK.finditer(body) if block["info"] in (_ENABLED, _DISABLED)), None)


def _set_suggestion_state(body: str, info: str) -> str:
    block = _find_suggestion_block(body)
    return body[: block.start("info")] + info + body[block.end("info") :] if block else body


def _is_current(comment: PostedComment, body: str, positioned: PositionedFinding) -> bool:
    """Return whether `body` has the message and the suggestion of `positioned`. Links and line numbers may differ."""
    suggestion = positioned.finding.suggestion
    if truncate_message(positioned.finding) not in body:
        return False
    if block := _find_suggestion_block(body):
        if comment.is_outdated:  # GitHub no longer applies it, so only its wording matters.
            return suggestion is not None and suggestion in block["text"]
        return block["text"] == positioned.inline_suggestion
    quoted_suggestions = [
        block["text"]
        for block in _FENCED_BLOCK.finditer(body)
        if body[: block.start()].endswith(f"{messages.QUOTED_SUGGESTION_LABEL}\n\n")
    ]
    return quoted_suggestions == ([] if suggestion is None else [truncate_text(suggestion)])
