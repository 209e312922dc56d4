"""`tcid-bot feedback`: print the acceptance rate of findings, and export the feedback as training labels."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from redis import Redis

from tcid.core.formatting import format_count
from tcid.errors import TcidError
from tcid.rules.registry import CONTRADICTION_RULES

from ..review.outcomes import JUDGE_RULE_SUFFIX, FindingRecord
from ..storage.repository_store import StoredRecord, load_all_records

_ACCEPTED_OUTCOMES = ("applied", "description-changed", "merged")
_REJECTED_OUTCOMES = ("ignored", "silenced")
_SCORE_BUCKETS = ((1.0, "1"), (0.95, "0.95-1"), (0.9, "0.90-0.95"), (0.8, "0.80-0.90"), (0.0, "below 0.80"))
"""The minimum score and the label of each bucket."""
_HEADER = {"format": "tcid-labels", "version": 1, "by": "maintainers"}


def report_feedback(redis: Redis, export_path: Path | None) -> None:
    """Print the acceptance rate of the findings in `redis`, and write labels to `export_path` unless it is None."""
    stored_records = list(load_all_records(redis))
    records = [stored.record for stored in stored_records]
    print(_format_table(records) if records else "No finding is on record yet.")
    if export_path:
        labels = _build_labels(stored for stored in stored_records if stored.is_exportable)
        try:
            export_path.parent.mkdir(parents=True, exist_ok=True)
            export_path.write_text("".join(f"{json.dumps(row)}\n" for row in (_HEADER, *labels)))
        except OSError as error:
            raise TcidError(f"cannot write {export_path}: {error.strerror}") from None
        withheld_count = sum(not stored.is_exportable for stored in stored_records)
        print(
            f"\nWrote {format_count(len(labels), 'label')} to {export_path}. "
            f"Withheld for lack of consent: {withheld_count:,}."
        )


def _get_acceptance(record: FindingRecord) -> bool | None:
    """Return whether the maintainers accepted the finding of `record`, or None if their feedback is ambiguous.

    Changed code and a declined pull request are ambiguous, since either has many causes.
    """
    is_accepted = record.outcome in _ACCEPTED_OUTCOMES or record.thumbs_up > record.thumbs_down
    is_rejected = record.outcome in _REJECTED_OUTCOMES or record.thumbs_down > record.thumbs_up
    return None if is_accepted == is_rejected else is_accepted


def _format_table(records: Sequence[FindingRecord]) -> str:
    groups: dict[tuple[str, int], list[FindingRecord]] = defaultdict(list)
    for record in records:
        bucket_index = next(index for index, (min_score, _) in enumerate(_SCORE_BUCKETS) if record.score >= min_score)
        groups[record.rule, bucket_index].append(record)
    rows = [("rule", "score", "findings", "accepted", "rejected", "declined", "acceptance")]
    rows += [(rule, _SCORE_BUCKETS[index][1], *_format_cells(group)) for (rule, index), group in sorted(groups.items())]
    rows.append(("all", "", *_format_cells(records)))
    lines = [f"{rule:18}{bucket:11}" + "".join(f"{cell:>12}" for cell in cells) for rule, bucket, *cells in rows]
    outcome_counts = Counter(record.outcome for record in records)
    outcomes = ", ".join(f"{outcome} {count:,}" for outcome, count in outcome_counts.most_common())
    up_count, down_count = sum(record.thumbs_up for record in records), sum(record.thumbs_down for record in records)
    return "\n".join([*lines, "", f"Outcomes: {outcomes}. Thumbs: {up_count:,} up, {down_count:,} down."])


def _format_cells(records: Sequence[FindingRecord]) -> tuple[str, str, str, str, str]:
    counts = Counter(map(_get_acceptance, records))
    declined_count = sum(record.outcome == "declined" for record in records)
    response_count = counts[True] + counts[False] + declined_count
    acceptance_rate = f"{counts[True] / response_count:.0%}" if response_count else "-"
    return f"{len(records):,}", f"{counts[True]:,}", f"{counts[False]:,}", f"{declined_count:,}", acceptance_rate


def _build_labels(stored_records: Iterable[StoredRecord]) -> list[dict[str, object]]:
    """Return a label for each location whose `stored_records` agree. A review and its fix can share a location."""
    acceptances: dict[tuple[str, str, str, int, str], set[bool]] = defaultdict(set)
    for repository, _, record in stored_records:
        is_accepted = _get_acceptance(record if record.is_trusted else replace(record, outcome="open"))
        # Feedback on a style rule is no evidence of a contradiction.
        if record.rule.removesuffix(JUDGE_RULE_SUFFIX) in CONTRADICTION_RULES and is_accepted is not None:
            acceptances[repository, record.commit, record.path, record.line, record.kind].add(is_accepted)
    return [
        dict(zip(("repo", "commit", "path", "line", "kind"), location, strict=True))
        | {"label": "W" if True in values else "C", "drawn": "alarm"}
        for location, values in sorted(acceptances.items())
        if len(values) == 1
    ]
