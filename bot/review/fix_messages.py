"""The text of fix pull requests and of replies to `/tcid fix`. Repository text is always quoted as code."""

import base64
import re
from contextlib import suppress

from tcid.config.settings import CONFIG_NAME, Fixes
from tcid.core.formatting import escape_unprintable, format_code_span, format_count
from tcid.core.records import Finding
from tcid.editing.editor import EditResult
from tcid.editing.inline_suggestions import UNSAFE_IN_FENCE
from tcid.editing.patch import format_patch
from tcid.reporters.grouping import group_findings
from tcid.reporters.messages import describe_copies
from tcid.reporters.truncation import truncate_excerpt, truncate_message, truncate_text
from tcid.rules.registry import CONTRADICTION_RULES

from ..github.types import CheckOutput, PullRequest, RepositoryInfo
from .links import CommitLinks
from .markdown import format_code_block, format_section, join_paragraphs
from .markers import AUTOMATIC_MARKER, WITHDRAWN_MARKER, format_corrections_marker, get_correction_key

BRANCH_MODIFIED_REPLY = (
    "Someone has committed to my fix pull request, so I leave it alone. Merge or close it, then ask again."
)
NO_CORRECTIONS_REASON = "Nothing is left to correct."
TARGET_CLOSED_REASON = "The pull request that it was for is closed."
INCOMPATIBLE_COMMITS_REASON = (
    "Its commits no longer fit the base branch's history or settings, so a new one takes its place."
)
UPDATE_REJECTED_REASON = "GitHub rejected an update of its branch, so a new one takes its place."
FOREIGN_COMMITS_REASON = (
    "It is built on commits that its base branch does not have, as after a force-push. "
    "Do not reopen it: merging it would add them."
)
OUTDATED_REASON = (
    "The code has changed, and its corrections no longer apply. Give `/tcid fix` again for the current ones."
)
FORK_BRANCH_REASON = "This branch is in a fork, where I cannot open a pull request."

_MAX_ENTRIES_BYTES = 55_000
_MAX_PATCH_BYTES = 30_000  # As Base64, and with one list, it fits in GitHub's limit of 65,535 for a body.


def format_title(edits: EditResult, settings: Fixes) -> str:
    """Return the pull request title and commit message for `edits`, with the commit prefix in `settings`."""
    prefix = settings.commit_prefix.strip()
    verb = "correct" if prefix.endswith(":") else "Correct"  # Conventional Commits use lowercase after the colon.
    return f"{prefix} {verb} {format_count(len(edits.made), 'description')} to match the code".lstrip()


def update_title_count(title: str, edits: EditResult) -> str:
    """Return `title` with the correction count of `edits`. A user may have changed the rest."""
    return re.sub(r"\d+ descriptions?\b", format_count(len(edits.made), "description"), title, count=1)


def is_valid_commit_message(message: str, settings: Fixes) -> bool:
    """Return whether `message` has the prefix and the sign-off that `settings` require."""
    has_prefix = message.startswith(settings.commit_prefix.strip())
    return has_prefix and ("\nSigned-off-by: " in message or not settings.sign_off)


def format_body(repository: RepositoryInfo, commit: str, edits: EditResult, target_number: int | None) -> str:
    """Return the body of a fix pull request for the pull request `target_number`, or else for the default branch."""
    links, entries, byte_count = CommitLinks(repository, commit), [], 0
    unlisted_count = len(edits.made)
    for finding, *copies in group_findings(edits.made):
        copy_items = [
            f"{links.format_finding_link(copy)}: {format_code_span(_format_evidence(copy))}" for copy in copies
        ]
        copy_section = format_section(f"{describe_copies(len(copies))}:", copy_items)
        entry = join_paragraphs(_format_entry(links, finding), copy_section)
        if (byte_count := byte_count + len(entry.encode())) > _MAX_ENTRIES_BYTES:
            entries.append(f"The diff shows {format_count(unlisted_count, 'more correction')}.")
            break
        entries.append(entry)
        unlisted_count -= 1 + len(copies)
    has_snapshots = len(edits.changes) > len({finding.path for finding in edits.made})
    has_style_findings = any(finding.rule not in CONTRADICTION_RULES for finding in edits.made)
    is_automatic = target_number is None
    opt_out_hint = (
        f" To get no more of these, set `on-push = false` under `[fixes]` in {format_code_span(CONFIG_NAME)}."
    )
    return join_paragraphs(
        ("These" if is_automatic else f"As asked in #{target_number}: these")
        + " descriptions seem to contradict their code"
        + (", or to say too little" if has_style_findings else "")
        + ". Only their words change"
        + (", with the snapshot keys that hold them." if has_snapshots else ".")
        + " Where the code is the mistake, leave that correction out.",
        *entries,
        "---",
        "Close this to decline, and none of these corrections is offered again. "
        "Commit to the branch to change it, and I will leave it alone." + (opt_out_hint if is_automatic else ""),
        AUTOMATIC_MARKER if is_automatic else "",
        format_corrections_marker(map(get_correction_key, edits.made)),
    )


def format_withdrawn_body(reason: str) -> str:
    """Return the body of a fix pull request that the bot closes for `reason`."""
    return join_paragraphs(f"Withdrawn. {reason}", WITHDRAWN_MARKER)


def format_opened_reply(number: int, edits: EditResult, omissions: str) -> str:
    """Return the reply to `/tcid fix` when the pull request `number` contains `edits`."""
    corrections = format_count(len(edits.made), "correction")
    return join_paragraphs(f"Merge #{number} into this branch for {corrections}.", omissions)


def format_no_corrections_reply(has_inline_suggestions: bool, omissions: str) -> str:
    """Return the reply to `/tcid fix` when there is nothing to commit, followed by `omissions`."""
    hint = " The suggestions in my review comments take one click each." if has_inline_suggestions else ""
    return join_paragraphs(f"There is no correction for me to commit.{hint}", omissions)


def format_rejection(branch: str, cause: str) -> str:
    """Return the `cause` for which no fix pull request could be opened from `branch`, and the remedies."""
    return join_paragraphs(
        f"GitHub rejected my fix branch {format_code_span(branch)}, or its pull request:",
        format_code_block(truncate_text(cause)),
        "If a ruleset is the cause, add this App to its bypass list, or set `branch-prefix`, `commit-prefix` "
        f"or `sign-off` under `[fixes]` in {format_code_span(CONFIG_NAME)} to values that it allows.",
    )


def format_rejection_check(branch: str, cause: str) -> CheckOutput:
    """Return the check run of a scan whose fix on `branch` GitHub rejected because of `cause`."""
    retry_notice = (
        "I try again at once if you re-run this check or change those settings, and otherwise at most once a day, "
        "without another notice. `on-push = false` stops the attempts."
    )
    summary = join_paragraphs(format_rejection(branch, cause), retry_notice)
    return CheckOutput("GitHub rejected the fix pull request", summary)


def format_patch_reply(pull: PullRequest, edits: EditResult, reason: str, omissions: str) -> str:
    """Return the reply to `/tcid fix` with `edits` as a patch, when `reason` prevents a pull request."""
    patch = format_patch(edits.changes)
    if len(patch) > _MAX_PATCH_BYTES:
        command = "`tcid check --fix --base BASE`"
        return join_paragraphs(f"{reason} The patch is too long to post; {command} makes the same edits.", omissions)
    corrections = f"{format_count(len(edits.made), 'correction')} to {format_code_span(pull.head_sha[:10])}"
    instructions = f"{reason} For {corrections}, save this as `tcid.patch`"
    with suppress(UnicodeDecodeError):
        if UNSAFE_IN_FENCE.isdisjoint(text := patch.decode()):
            block = format_code_block(text.removesuffix("\n"), "diff")
            return join_paragraphs(f"{instructions} and run `git apply tcid.patch`:", block, omissions)
    instructions += (
        " and run `base64 -d < tcid.patch | git apply`. It is encoded to preserve its line endings and encoding:"
    )
    return join_paragraphs(instructions, format_code_block(base64.encodebytes(patch).decode().rstrip()), omissions)


def format_omissions(pull: PullRequest, edits: EditResult, *, declined_count: int, candidate_count: int) -> str:
    """Return the list of corrections that `/tcid fix` omitted, when it made `edits` from `candidate_count` findings."""
    links, items = CommitLinks(pull.repository, pull.head_sha), []
    if declined_count:
        items.append(f"{format_count(declined_count, 'correction')} that someone declined")
    if remaining_count := candidate_count - len(edits.made) - len(edits.refused):
        items.append(f"{format_count(remaining_count, 'more correction')}; ask again once these are in")
    items += [f"{links.format_finding_link(finding)}: {reason}" for finding, reason in edits.refused]
    return format_section("Left out:", items)


def _format_entry(links: CommitLinks, finding: Finding) -> str:
    # Each quotation is a single line with a prefix, so that none can be parsed as a marker.
    old_text, new_text = (escape_unprintable(truncate_text(text or "")) for text in (finding.text, finding.suggestion))
    return join_paragraphs(
        f"#### {links.format_finding_link(finding)}",
        truncate_message(finding),
        format_code_block(f"- {old_text}\n+ {new_text}", "diff"),
        f"The code, on {links.format_line_link(finding.path, finding.evidence.line)}:",
        format_code_block(f"  {_format_evidence(finding)}"),
    )


def _format_evidence(finding: Finding) -> str:
    return escape_unprintable(truncate_excerpt(finding.evidence))
