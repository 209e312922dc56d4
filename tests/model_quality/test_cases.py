"""Precision and recall of the default rules, with the shipped model, on the files in `tests/fixtures`."""

import json
from contextlib import chdir

import pytest

import tcid
from tcid.project.options import build_options
from tcid.project.project import Project
from tcid.project.runner import Runner
from tests.support.samples import CASES_DIRECTORY

ROWS = [json.loads(line) for line in (CASES_DIRECTORY / "expected.jsonl").read_text().splitlines()]


def select_locations(*labels):
    return {(row["path"], row["line"], row["kind"]) for row in ROWS if row["label"] in labels}


@pytest.fixture(scope="module")
def reported_locations():
    with chdir(CASES_DIRECTORY):
        return {(finding.path, finding.line, finding.kind) for finding in tcid.check(judge=False).findings}


def test_exactly_the_labelled_descriptions_are_extracted(monkeypatch):
    monkeypatch.chdir(CASES_DIRECTORY)
    pairs = Runner(Project(".", build_options())).score_pairs()
    assert {(pair.path, pair.line, pair.kind) for pair in pairs} == select_locations("consistent", "inconsistent")


def test_no_false_positive_is_reported(reported_locations):
    assert reported_locations <= select_locations("inconsistent")


@pytest.mark.parametrize(("is_java", "min_count"), [(False, 5), (True, 9)], ids=["jest", "java"])
def test_recall_reaches_its_floor(reported_locations, is_java, min_count):
    true_positives = reported_locations & select_locations("inconsistent")
    assert sum(path.endswith(".java") == is_java for path, _, _ in true_positives) >= min_count
