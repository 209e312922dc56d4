"""HTML comments that identify what the bot has posted. They are stored on GitHub, so they survive a loss of Redis.

Each marker is a whole line, at a position where quoted repository text cannot occur. All are stored formats.
"""

import hashlib
import re
from collections.abc import Iterable, Set

from tcid.core.records import Finding

_KEY_LIST = r"((?: [0-9a-f]+:[0-9a-f]+)+)"
_FINDINGS_MARKER = re.compile(rf"<!-- tcid:v1{_KEY_LIST} -->")
_CORRECTIONS_MARKER = re.compile(rf"^<!-- tcid-fix:v1{_KEY_LIST} -->\r?$", re.MULTILINE)
_STATUS_HEADER = re.compile(r"<!-- tcid-status:v1 ([a-z-]+) -->\r?\n.*\n\r?\n")
AUTOMATIC_MARKER = "<!-- tcid-fix:v1 unasked -->"
"""Marks a fix pull request for the default branch."""
WITHDRAWN_MARKER = "<!-- tcid-fix:v1 withdrawn -->"
"""Replaces the corrections marker of a fix pull request that the bot closed, so that none counts as declined."""
SCAN_CHECK_ID = "scan"
"""The `external_id` of a scan's check run. That of a review is its pull request's number."""


def compute_digest(*values: object) -> str:
    """Return a stable hash of `values`, as 20 hexadecimal digits."""
    return hashlib.sha256(ascii(_convert_to_builtin(values)).encode()).hexdigest()[:20]


def _convert_to_builtin(value: object) -> object:
    """Convert `value` to built-in types, so that no class or field name reaches a stored digest through `repr`."""
    match value:
        case str():
            return str(value)
        case tuple():
            return tuple(map(_convert_to_builtin, value))
        case list():
            return list(map(_convert_to_builtin, value))
        case bytes() | int() | None:
            return value
    raise TypeError(f"cannot compute a stable digest of a {type(value).__name__}")


def _hash_path(path: str) -> str:
    # A literal path could terminate the HTML comment.
    return hashlib.sha256(path.encode()).hexdigest()[:12]


def get_finding_key(finding: Finding) -> str:
    """Return `PATH_HASH:FINGERPRINT`, which identifies `finding` within its pull request."""
    return f"{_hash_path(finding.path)}:{finding.fingerprint}"


def get_correction_key(finding: Finding) -> str:
    """Return `PATH_HASH:DIGEST`, which identifies the correction of `finding` regardless of the surrounding code."""
    return f"{_hash_path(finding.path)}:{compute_digest(finding.kind, finding.text, finding.suggestion)}"


class KeySet:
    """A set of finding or correction `keys` that tolerates renames, given the `paths` that currently exist."""

    def __init__(self, keys: Iterable[str], paths: Iterable[str]) -> None:
        self._keys = set(keys)
        # GitHub reports renames from the merge base only, not from one push to the next.
        # So a key whose file no longer exists matches under any path.
        path_hashes = set(map(_hash_path, paths)) if self._keys else set()
        self._moved_digests = {
            digest for path_hash, digest in (key.split(":") for key in self._keys) if path_hash not in path_hashes
        }

    def __contains__(self, key: str) -> bool:
        return key in self._keys or key.partition(":")[2] in self._moved_digests


def format_findings_marker(findings: Iterable[Finding]) -> str:
    """Return the last line of a review or review comment that reports `findings`."""
    return f"<!-- tcid:v1 {' '.join(map(get_finding_key, findings))} -->"


def parse_finding_keys(body: str) -> list[str]:
    """Return the finding keys in the `body` of a review or review comment."""
    match = _FINDINGS_MARKER.fullmatch(_get_last_line(body))
    return match[1].split() if match else []


def format_corrections_marker(keys: Iterable[str]) -> str:
    """Return the line that lists the correction `keys` in a fix pull request."""
    return f"<!-- tcid-fix:v1 {' '.join(sorted(set(keys)))} -->"


def parse_correction_keys(body: str) -> set[str]:
    """Return the correction keys in a fix pull request's `body`. Other bots append text, so any line may have them."""
    return {key for key_list in _CORRECTIONS_MARKER.findall(body) for key in key_list.split()}


def remove_correction_keys(body: str, keys: Set[str]) -> str:
    """Return a fix pull request's `body` without `keys` in its corrections marker."""
    remaining_keys = parse_correction_keys(body) - keys
    return _CORRECTIONS_MARKER.sub(format_corrections_marker(remaining_keys) if remaining_keys else "", body)


def has_marker(body: str, marker: str) -> bool:
    """Return whether `marker` is a whole line of `body`."""
    return marker in body.replace("\r\n", "\n").split("\n")


def format_reply_marker(delivery_id: str) -> str:
    """Return the last line of the reply to the command in `delivery_id`. A redelivery has the same id."""
    return f"<!-- tcid-reply:v1 {compute_digest(delivery_id)} -->"


def is_reply_to(body: str, delivery_id: str) -> bool:
    """Return whether `body` is the reply to the command in `delivery_id`."""
    return _get_last_line(body) == format_reply_marker(delivery_id)


def parse_status(body: str) -> str | None:
    """Return the outcome in the status header of a review comment's `body`, if it has one."""
    return match[1] if (match := _STATUS_HEADER.match(body)) else None


def replace_status(body: str, status: str | None, notice: str = "") -> str:
    """Return `body` with a header of `status` and the single-line `notice`, or with no header if `status` is None."""
    content = body[match.end() :] if (match := _STATUS_HEADER.match(body)) else body
    return f"<!-- tcid-status:v1 {status} -->\n{notice}\n\n{content}" if status else content


def replace_content(body: str, content: str) -> str:
    """Return the status header of `body`, if any, followed by `content`."""
    return (match[0] if (match := _STATUS_HEADER.match(body)) else "") + content


def _get_last_line(body: str) -> str:
    return body.rstrip().rpartition("\n")[2]
