"""Convert finding records and scan state to and from JSON. The keys are a stored format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tcid.errors import TcidError

from ..review.outcomes import FindingRecord

FORMAT_VERSION = 1


@dataclass(slots=True)
class ScanState:
    """The progress and results of the scan of a default branch."""

    settings_digest: str
    """A digest of every input of a finding other than its file."""
    commit: str
    pending_paths: set[str]
    safe_corrections: dict[str, dict[str, float]] = field(default_factory=dict)
    """The score of each safe correction, by path and then by correction key."""
    rejected_count_at_update: int | None = None
    """The number of rejected corrections when the fix pull request was updated to `commit`, or None before that."""


def serialize_record(record: FindingRecord) -> str:
    """Return `record` as JSON."""
    return _dump_versioned(
        {
            "shown_in": record.published_in,
            "commit": record.commit,
            "path": record.path,
            "line": record.line,
            "kind": record.kind,
            "rule": record.rule,
            "score": record.score,
            "correction": record.correction_key,
            "digests": record.digests,
            "copies": record.occurrence_counts,
            "outcome": record.outcome,
            "is_vouched_for": record.is_trusted,
            "thumbs_up": record.thumbs_up,
            "thumbs_down": record.thumbs_down,
        }
    )


def deserialize_record(value: bytes) -> FindingRecord:
    """Parse `value`, an output of `serialize_record`. Raise `TcidError` for an unsupported format version."""
    fields = _load_versioned(value)
    return FindingRecord(
        published_in=fields["shown_in"],
        commit=fields["commit"],
        path=fields["path"],
        line=fields["line"],
        kind=fields["kind"],
        rule=fields["rule"],
        score=fields["score"],
        correction_key=fields["correction"],
        digests=fields["digests"],
        occurrence_counts=fields["copies"],
        outcome=fields["outcome"],
        is_trusted=fields["is_vouched_for"],
        thumbs_up=fields["thumbs_up"],
        thumbs_down=fields["thumbs_down"],
    )


def serialize_scan_state(state: ScanState) -> str:
    """Return `state` as JSON."""
    return _dump_versioned(
        {
            "settings": state.settings_digest,
            "commit": state.commit,
            "unread": sorted(state.pending_paths),
            "sure": state.safe_corrections,
            "offered": state.rejected_count_at_update,
        }
    )


def deserialize_scan_state(value: bytes) -> ScanState:
    """Parse `value`, an output of `serialize_scan_state`. Raise `TcidError` for an unsupported format version."""
    fields = _load_versioned(value)
    return ScanState(
        settings_digest=fields["settings"],
        commit=fields["commit"],
        pending_paths=set(fields["unread"]),
        safe_corrections=fields["sure"],
        rejected_count_at_update=fields["offered"],
    )


def _dump_versioned(fields: Mapping[str, object]) -> str:
    return json.dumps({"version": FORMAT_VERSION, **fields}, separators=(",", ":"))


def _load_versioned(value: bytes) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(value)
    if (version := fields.pop("version", None)) != FORMAT_VERSION:
        raise TcidError(f"this release reads store format {FORMAT_VERSION}, not {version}: upgrade it")
    return fields
