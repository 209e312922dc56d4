"""Determine the outcome of a finding from digests, so that no source code is stored."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import starmap
from typing import Literal

from tcid.core.changes import normalize_code
from tcid.core.records import Finding, Kind, Pair
from tcid.errors import SkippedFile
from tcid.languages import DEFAULT_TYPE_IDS
from tcid.languages.java.comments import JAVA_COMMENT
from tcid.languages.source_filter import is_generated, read_source

from .markers import compute_digest, get_correction_key

Outcome = Literal[
    "open", "unanswered",
    "applied", "description-changed", "code-changed", "removed",
    "ignored", "silenced",
    "merged", "declined", "withdrawn",
]  # fmt: skip

JUDGE_RULE_SUFFIX = "/judge"
"""Appended to `FindingRecord.rule` if the judge reported the finding."""


@dataclass(frozen=True, slots=True)
class FindingRecord:
    """A published finding and the users' response to it."""

    published_in: Literal["review", "fix"]
    commit: str
    path: str
    line: int
    kind: Kind
    rule: str
    score: float
    correction_key: str
    digests: Sequence[str]
    """The digests of the description, the suggestion and the code."""
    occurrence_counts: Sequence[int]
    """The numbers of descriptions in the file that equaled the description and the suggestion."""
    outcome: Outcome = "open"
    is_trusted: bool = True
    """False while an outside contributor controls the outcome: in an unmerged pull request from a fork."""
    thumbs_up: int = 0
    thumbs_down: int = 0


class FileDigests:
    """The digests of the pairs in one version of a file: whole comments if `comments`, otherwise all other pairs."""

    def __init__(
        self, path: str, source: bytes | None, *, comments: bool, test_functions: Collection[str] = ()
    ) -> None:
        """Parse `source`, which is empty for a deleted file and None for one that could not be downloaded."""
        pairs: list[Pair] = []
        self._is_readable = self._is_complete = False
        if source is not None and not is_generated(source):
            with suppress(SkippedFile):
                pairs, unparsed_spans = read_source(
                    path, source, [JAVA_COMMENT.id] if comments else DEFAULT_TYPE_IDS, test_functions
                )
                self._is_readable = True
                self._is_complete = not (unparsed_spans or any(pair.has_syntax_error for pair in pairs))
        text_digests = [compute_digest(pair.kind, pair.text) for pair in pairs]
        # Cached, since many pairs may share their code.
        code_digests = list(starmap(cache(compute_digest), normalize_code(source or b"", pairs)))
        rows = list(zip(pairs, text_digests, code_digests, strict=True))
        self._text_counts, self._code_digests = Counter(text_digests), set(code_digests)
        self._suppression_by_pair = {(text, code): pair.is_suppressed for pair, text, code in rows}
        self._code_by_location = {(pair.line, text): code for pair, text, code in rows}

    def create_record(self, finding: Finding, commit: str, published_in: Literal["review", "fix"]) -> FindingRecord:
        """Return the record of `finding`, which was reported for this version of the file, at `commit`."""
        text_digest = compute_digest(finding.kind, finding.text)
        suggestion_digest = compute_digest(finding.kind, finding.suggestion)
        return FindingRecord(
            published_in,
            commit,
            finding.path,
            finding.line,
            finding.kind,
            finding.rule + JUDGE_RULE_SUFFIX if finding.by_judge else finding.rule,
            finding.score,
            get_correction_key(finding),
            digests=[text_digest, suggestion_digest, self._code_by_location[finding.line, text_digest]],
            occurrence_counts=[self._text_counts[text_digest], self._text_counts[suggestion_digest]],
        )

    def determine_outcome(self, record: FindingRecord) -> Outcome | None:
        """Return the outcome of `record`, from an earlier version, or None if this version does not determine it."""
        if not self._is_readable:
            return None
        text_digest, suggestion_digest, code_digest = record.digests
        old_text_count, old_suggestion_count = record.occurrence_counts
        if (text_digest, code_digest) in self._suppression_by_pair:
            return "silenced" if self._suppression_by_pair[text_digest, code_digest] else "open"
        # A description may have duplicates, so compare counts and not only presence.
        is_text_removed = self._text_counts[text_digest] < old_text_count
        is_suggestion_added = self._text_counts[suggestion_digest] > old_suggestion_count
        if (suggestion_digest, code_digest) in self._suppression_by_pair or (is_text_removed and is_suggestion_added):
            return "applied"
        if not self._is_complete:  # The pair may be unchanged, in a region that did not parse.
            return None
        if code_digest in self._code_digests:
            return "description-changed"
        return "removed" if is_text_removed else "code-changed"
