"""The text of reviews, check runs and command replies. Repository text is always quoted as code."""

import posixpath
from collections.abc import Collection, Iterable, Sequence

from tcid.config.settings import CONFIG_NAME
from tcid.core.formatting import describe_judge_usage, format_code_span, format_count
from tcid.core.records import Finding
from tcid.errors import ConfigError
from tcid.reporters.messages import get_suggestion_prefix
from tcid.reporters.ranking import rank_findings
from tcid.reporters.truncation import truncate_excerpt, truncate_message, truncate_text
from tcid.rules.registry import CONTRADICTION_RULES

from ..github.types import CheckOutput, CheckRunAction, PostedComment, PullRequest, RepositoryInfo
from .check import CHECK_TIMEOUT_SECONDS, MAX_FILES, ChangeResult
from .comment_position import PositionedFinding
from .links import CommitLinks
from .markdown import format_code_block, format_section, join_paragraphs
from .markers import format_findings_marker
from .outcomes import Outcome
from .selection import ReviewPlan

STATUS_NOTICES: dict[Outcome, str] = {
    "applied": "**Fixed:** the description now reads as suggested.",
    "description-changed": "**Fixed:** the description has been rewritten.",
    "code-changed": "**Fixed:** the code has changed, and tcid no longer reports this.",
    "removed": "**No longer applies:** this description has been removed, or it and its code have been replaced.",
    "ignored": "**Ignored** on request.",
    "silenced": "**Ignored:** a comment in the source suppresses it.",
}
"""The first visible line of a finding's comment, by outcome."""
QUOTED_SUGGESTION_LABEL = "the description could read:"
"""Precedes a suggestion that is not inline. It is a stored format: `comment_updates` parses posted comments by it."""
IGNORED_REPLY = (
    "Ignored in this pull request, and left out of its fixes. "
    "To suppress it everywhere, write `tcid-ignore` in a comment on the description."
)
NO_THREAD_REPLY = "To ignore a finding, give `/tcid ignore` as a reply to my comment on it."
CLOSED_REPLY = "This pull request is closed, so there is nothing for me to do."
OWN_PULL_REPLY = (
    "I take no commands on a pull request of my own. Commit to its branch to change it, or close it to decline."
)
SUPERSEDED_REPLY = "The pull request changed while I was checking it. That change gets its own review."

_COMMAND_HELP = {
    "check": "reviews the pull request again.",
    "fix": "opens a pull request with the corrections that are not one-click suggestions.",
    "ignore": "suppresses a finding, as a reply to its comment.",
}
_FIX_ACTION = CheckRunAction("Fix descriptions", "Get the corrections as a pull request", "fix")


def format_comment(pull: PullRequest, positioned: PositionedFinding, commands: Collection[str]) -> str:
    """Return the review comment for `positioned`, which mentions only the enabled `commands`.

    It quotes the description or the code, whichever is not on the commented line.
    """
    finding, links = positioned.finding, CommitLinks(pull.repository, pull.head_sha)
    parts = [truncate_message(finding)]
    if positioned.line != finding.claim.line:
        link = links.format_line_link(finding.path, finding.claim.line)
        parts += [f"The description is on {link}, outside the diff:", format_code_block(truncate_text(finding.text))]
    elif finding.evidence.line != finding.claim.line:
        link = links.format_line_link(finding.path, finding.evidence.line)
        parts += [f"The code, on {link}:", format_code_block(truncate_excerpt(finding.evidence))]
    if positioned.inline_suggestion is not None:
        parts += [f"{get_suggestion_prefix(finding)}:", format_code_block(positioned.inline_suggestion, "suggestion")]
    elif finding.suggestion is not None:
        parts.append(f"{get_suggestion_prefix(finding)}, {QUOTED_SUGGESTION_LABEL}")
        parts.append(format_code_block(truncate_text(finding.suggestion)))
        if positioned.rejection_reason:
            parts.append(f"I cannot make this edit safely: {positioned.rejection_reason}.")
        elif "fix" in commands:
            parts.append("Reply `/tcid fix` to have this edit made for you, with any snapshots that it renames.")
    ignore_hint = " Reply `/tcid ignore` if this is wrong." if "ignore" in commands else ""
    footer = f"<sub>Rule {format_code_span(finding.rule)}.{ignore_hint}</sub>"
    return join_paragraphs(*parts, footer, format_findings_marker([finding]))


def format_review_body(
    pull: PullRequest, new_findings: Sequence[PositionedFinding], omitted_count: int, summary_location: str
) -> str:
    """Return the body of a review of `new_findings`. It lists those that have no line in the diff."""
    findings = [positioned.finding for positioned in new_findings]
    contradiction_count = sum(finding.rule in CONTRADICTION_RULES for finding in findings)
    sentences = []
    if contradiction_count:
        sentences.append(f"{format_count(contradiction_count, 'description')} may contradict the code.")
    if style_count := len(findings) - contradiction_count:
        sentences.append(f"{format_count(style_count, 'description')} could say more.")
    links = CommitLinks(pull.repository, pull.head_sha)
    items = _format_items(links, (positioned.finding for positioned in new_findings if not positioned.line))
    omission_notice = f"The comment cap left out {format_count(omitted_count, 'more finding')}; see {summary_location}."
    return join_paragraphs(
        " ".join(sentences),
        format_section("With no line in the diff to comment on:", items),
        omission_notice if omitted_count else "",
        format_findings_marker(findings),
    )


def format_review_check(pull: PullRequest, plan: ReviewPlan, comments: Iterable[PostedComment]) -> CheckOutput:
    """Return the check run for `plan`, with a fix button if some correction is not already inline in `comments`."""
    unfixable = {positioned.finding for positioned in plan.selected if positioned.rejection_reason}
    can_fix = "fix" in plan.config.commands and not unfixable.issuperset(plan.list_fixable_findings(comments))
    output = format_results(pull.repository, plan, plan.omitted, plan.ignored)
    return output._replace(actions=(_FIX_ACTION,) if can_fix else ())


def format_results(
    repository: RepositoryInfo, result: ChangeResult, omitted: Sequence[Finding] = (), ignored: Sequence[Finding] = ()
) -> CheckOutput:
    """Return a summary of `result`: every finding that is not in `ignored`, and everything that was not checked."""
    report, change = result.report, result.change
    links, finding_count = CommitLinks(repository, change.head.commit), len(report.findings) - len(ignored)
    title = format_count(finding_count, "finding") if finding_count else "No findings"
    limit_notices = []
    if change.unlisted_file_count:
        limit_notices.append(f"GitHub left {format_count(change.unlisted_file_count, 'changed file')} off its list.")
    if result.unchecked_file_count:
        limit_notices.append(
            f"tcid reads up to {MAX_FILES} files for up to {CHECK_TIMEOUT_SECONDS} s, "
            f"which left {format_count(result.unchecked_file_count, 'file')} unread."
        )
    if limit_notices:
        title += " in a partial review"
    if report.judge and report.judge.unread:
        title += f", {report.judge.unread:,} unread by the judge"
    if ignored:
        title += f", {len(ignored):,} ignored"
    if report.skipped:
        title += f", {format_count(len(report.skipped), 'file')} skipped"
    scope = " that the change touched" if change.load_merge_base else ""
    excluded = {*omitted, *ignored}
    listed_findings = rank_findings(finding for finding in report.findings if finding not in excluded)
    summary = join_paragraphs(
        f"Checked {format_count(report.pairs, 'description')}{scope}.",
        f"The baseline hides {format_count(report.hidden, 'finding')}." if report.hidden else "",
        describe_judge_usage(report.judge) if report.judge else "",
        format_section("**This review is partial.** `tcid check --base` covers the whole change.", limit_notices),
        format_section("### Findings", _format_items(links, listed_findings)),
        format_section(
            f"### Left out by the comment cap\n\nThe cap is `max-comments` in {format_code_span(CONFIG_NAME)}.",
            _format_items(links, omitted),
        ),
        format_section("### Skipped files", [f"{format_code_span(path)}: {reason}" for path, reason in report.skipped]),
    )
    return CheckOutput(title, summary)


def format_config_error_check(error: ConfigError) -> CheckOutput:
    """Return the check run for `error` in the settings or the baseline."""
    path = error.path or CONFIG_NAME
    hint = f"Fix {format_code_span(truncate_text(path))} on the base branch, then try again."
    summary = join_paragraphs(format_code_block(truncate_text(str(error))), hint)
    return CheckOutput(f"Not reviewed: {posixpath.basename(path)} has an error", summary)


def format_failure_check(cause: str) -> CheckOutput:
    """Return the check run for a review that failed permanently because of `cause`."""
    hint = "This says nothing about the pull request. Re-run this check to try again."
    summary = join_paragraphs(format_code_block(truncate_text(cause)), hint)
    return CheckOutput("The review could not be finished", summary)


def format_check_reply(pull: PullRequest, output: CheckOutput) -> str:
    """Return the reply to `/tcid check` on `pull`, whose new check run is `output`."""
    return f"Checked {format_code_span(pull.head_sha[:10])} again: {output.title.lower()}."


def format_help_reply(commands: Collection[str]) -> str:
    """Return the reply to an unknown command, which lists the enabled `commands`."""
    items = [f"{format_code_span(f'/tcid {name}')} {text}" for name, text in _COMMAND_HELP.items() if name in commands]
    return format_section("I do not know that command. These I do:", items) or "Commands are switched off here."


def format_disabled_reply(command: str) -> str:
    """Return the reply to a `command` that the repository has disabled."""
    return f"{format_code_span(f'/tcid {command}')} is switched off in {format_code_span(CONFIG_NAME)}."


def format_failure_reply(cause: str) -> str:
    """Return the reply to a command that failed permanently because of `cause`."""
    text = "I could not do that. Give the command again to have me try once more."
    return join_paragraphs(text, format_code_block(truncate_text(cause)))


def _format_items(links: CommitLinks, findings: Iterable[Finding]) -> list[str]:
    items = []
    for finding in findings:
        description = format_code_span(truncate_text(finding.text))
        item = f"{links.format_finding_link(finding)} {description}: {truncate_message(finding)}"
        if finding.suggestion:
            item += f" It could read {format_code_span(truncate_text(finding.suggestion))}."
        items.append(item)
    return items
