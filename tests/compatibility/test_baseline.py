"""The baseline and the digests that release 17fa763 wrote."""

import pytest

import tcid
from tcid.core.fingerprints import compute_fingerprint, hash_contents, hash_location
from tcid.linter.baseline import parse_baseline, serialize_baseline

from .fixtures import EXACT_RULES_ONLY, FIXTURE_DIRECTORY, find_pair, read_json_lines, read_source

BASELINE = (FIXTURE_DIRECTORY / "baseline.jsonl").read_bytes()


@pytest.mark.parametrize("row", read_json_lines("fingerprints.jsonl"), ids=lambda row: f"{row['path']}:{row['line']}")
def test_pair_has_the_same_digests(row):
    pair, source = find_pair(row["path"], row["line"], row["kind"]), read_source(row["path"])
    assert pair.text == row["text"]
    assert compute_fingerprint(pair, source) == row["fingerprint"]
    assert compute_fingerprint(pair, source, 2) == row["second_fingerprint"]
    assert hash_location(pair, source) == row["place"]
    assert list(hash_contents([pair], source)) == [row["content"]]


def test_baseline_is_rewritten_byte_for_byte():
    assert serialize_baseline(parse_baseline(BASELINE, "baseline.jsonl").entries) == BASELINE


def test_baseline_hides_its_findings(project):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    (project / ".tcid-baseline.jsonl").write_bytes(BASELINE)
    report = tcid.check()
    assert report.findings == []
    assert report.hidden == 4


def test_update_keeps_every_entry(project):
    (project / ".tcid.toml").write_text(EXACT_RULES_ONLY)
    (project / ".tcid-baseline.jsonl").write_bytes(BASELINE)
    tcid.update_baseline()
    assert (project / ".tcid-baseline.jsonl").read_bytes() == BASELINE
