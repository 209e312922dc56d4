"""The markers in the comments and pull requests that release 17fa763 posted."""

from enum import StrEnum
from types import SimpleNamespace

import pytest

from tcid.core.fingerprints import compute_fingerprint
from tcid_bot.review import markers

from .fixtures import find_pair, read_json, read_source

BODIES = read_json("github-bodies.json")
# For each review comment, in order: path, line, kind, and the ordinal among equal descriptions.
COMMENTED_PAIRS = [
    ("src/Box.java", 7, "summary", 1),
    ("src/Scale.java", 6, "param", 1),
    ("src/Scale.java", 17, "param", 2),
    ("src/Scale.java", 26, "return", 1),
    ("src/Scale.java", 36, "param", 1),
    ("src/Shelf.java", 2, "summary", 1),
    ("web/Field.test.jsx", 17, "test", 1),
]


def build_finding(path, line, kind, ordinal, suggestion=None):
    pair = find_pair(path, line, kind)
    digest = compute_fingerprint(pair, read_source(path), ordinal)
    return SimpleNamespace(path=path, kind=pair.kind, text=pair.text, suggestion=suggestion, fingerprint=digest)


@pytest.mark.parametrize(("location", "body"), list(zip(COMMENTED_PAIRS, BODIES["review_comments"], strict=True)))
def test_review_comment_identifies_its_finding(location, body):
    finding = build_finding(*location)
    assert markers.parse_finding_keys(body) == [markers.get_finding_key(finding)]
    assert body.endswith(markers.format_findings_marker([finding]))


def test_review_identifies_every_finding():
    expected_keys = [markers.get_finding_key(build_finding(*location)) for location in COMMENTED_PAIRS]
    assert markers.parse_finding_keys(BODIES["review"]) == expected_keys


def test_fix_pull_request_identifies_every_correction():
    findings = [
        build_finding(*COMMENTED_PAIRS[0], "Returns the height of the box."),
        build_finding(*COMMENTED_PAIRS[-1], "calls onBlur"),
    ]
    expected_keys = set(map(markers.get_correction_key, findings))
    assert markers.parse_correction_keys(BODIES["fix_pull_request"]) == expected_keys
    assert BODIES["fix_pull_request"].endswith(markers.format_corrections_marker(expected_keys))


def test_fix_pull_request_states_are_recognized():
    assert markers.has_marker(BODIES["fix_pull_request"], markers.AUTOMATIC_MARKER)
    assert markers.has_marker(BODIES["withdrawn_pull_request"], markers.WITHDRAWN_MARKER)
    assert markers.parse_correction_keys(BODIES["withdrawn_pull_request"]) == set()


def test_reply_identifies_its_delivery():
    assert markers.is_reply_to(BODIES["reply"], BODIES["reply_delivery"])
    assert not markers.is_reply_to(BODIES["reply"], "another-delivery")


@pytest.mark.parametrize(
    ("name", "status", "comment_index"), [("ignored_comment", "ignored", 0), ("resolved_comment", "applied", 4)]
)
def test_status_is_read_and_removed(name, status, comment_index):
    assert markers.parse_status(BODIES[name]) == status
    assert markers.replace_status(BODIES[name], None) == BODIES["review_comments"][comment_index]


def test_digest_is_independent_of_class_names():
    kinds = StrEnum("Kind", ["TEST"])
    assert markers.compute_digest(kinds.TEST, "calls onFocus") == "dc6f1c4d8aca939204c8"
