import numpy as np
import pytest
from scipy.stats import binomtest

from tcid_training.evaluation.calibration import (
    UNREACHABLE_THRESHOLD,
    choose_gate,
    choose_threshold,
    compute_probabilities,
    fit_type_settings,
)
from tcid_training.evaluation.metrics import compute_wilson_interval

from ..repositories import format_rows, read_queue, run_training

SCORES, RANKS = np.arange(1000, 0, -1) / 1000, np.arange(1000)
SCORES_HEADER = {"format": "tcid-scores", "version": 1, "networks": ["other"]}


@pytest.mark.parametrize(("successes", "trials"), [(0, 5), (23, 35), (40, 40)])
def test_the_wilson_interval_agrees_with_scipy(successes, trials):
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert compute_wilson_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize(("wrong_count", "expected"), [(34, UNREACHABLE_THRESHOLD), (35, 0.966), (200, 0.801)])
def test_a_threshold_needs_its_lower_bound_and_stops_at_the_last_label(wrong_count, expected):
    assert choose_threshold(SCORES, wrong_count > RANKS, 0.9) == expected


def test_unlabelled_descriptions_above_a_label_count_against_precision():
    assert choose_threshold(SCORES, (RANKS < 100) | ((RANKS >= 200) & (RANKS < 300)), 0.9) == 0.901


def test_a_threshold_cannot_split_equal_scores():
    assert choose_threshold(np.full(1000, 0.5), RANKS < 100, 0.7) == UNREACHABLE_THRESHOLD


def test_a_gate_is_the_highest_that_keeps_97_percent():
    assert choose_gate(np.arange(100.0)) == 3


def test_the_settings_of_a_cascade_reach_their_precision():
    random = np.random.default_rng(0)
    logits = random.normal(-4, 3, 20_000)
    is_labelled, cascade = logits > -1, [logits + random.normal(size=len(logits)), logits]
    is_wrong = is_labelled & (random.logistic(size=len(logits)) < logits)
    settings = fit_type_settings(cascade, is_labelled, is_wrong)
    assert (settings.slope, settings.intercept) == pytest.approx((1, 0), abs=0.15)
    assert settings.thresholds["low"] > settings.thresholds["normal"] > settings.thresholds["high"]
    assert is_wrong[compute_probabilities(cascade, settings) >= settings.thresholds["normal"]].mean() > 0.9
    assert fit_type_settings(cascade, is_wrong, is_wrong) is None


def test_any_table_of_scores_is_evaluated_on_validation_repositories_only(corpus_directory, tmp_path):
    labels = read_queue(corpus_directory / "data/labels/all.jsonl")
    rows = [row | {"logits": {"other": 3 if row["label"] == "W" else -3}} for row in labels]
    (path := tmp_path / "scores.jsonl").write_text(format_rows([SCORES_HEADER, *rows]))
    assert run_training(corpus_directory, "thresholds", "evaluate", f"--scores={path}", run_directory=tmp_path) == 0
    assert (tmp_path / "work/report/report.md").read_text().count("| 39 in 117 | 39/39 = 100.0%") == 2 * 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "must start with"),
        ([SCORES_HEADER, {}], "a row lacks 'logits'"),
        ([SCORES_HEADER, {"logits": 1}], "not a table"),
    ],
)
def test_a_malformed_table_is_an_error(tmp_path, capsys, rows, message):
    (path := tmp_path / "scores.jsonl").write_text(format_rows(rows))
    assert run_training(tmp_path, "evaluate", f"--scores={path}") == 2
    assert message in capsys.readouterr().err
