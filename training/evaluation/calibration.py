"""The step `thresholds`: fits each type's calibration, gates and thresholds on the validation repositories.

The functions on arrays take one value for each description, and -inf for a logit that is missing.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tcid.scoring.encoding import TYPE_IDS
from tcid.scoring.manifest import TypeSettings

from ..common.run_config import RunConfig
from ..corpus.repositories import is_validation_repository
from ..datasets.labels import load_labels
from .metrics import GroundTruth, Mask, Scores, build_ground_truth, compute_wilson_interval
from .score_table import ScoreTable, load_score_table

PRECISION_TARGETS = {"low": 0.95, "normal": 0.9, "high": 0.7}
"""What the lower end of the precision's 95% Wilson interval must reach, by sensitivity."""
GATE_RECALL = 0.97
UNREACHABLE_THRESHOLD = 1.1
"""The threshold of a sensitivity whose precision the model does not reach. Nothing is reported at it."""
_MAX_CALIBRATION_LABELS = 2500
_MIN_GATE_SAMPLES = 30


class Calibration(NamedTuple):
    """The result of `thresholds`."""

    network_names: list[str]
    settings: dict[str, TypeSettings]
    """By type id. A type with too few labels is missing."""
    counts: dict[str, dict[str, dict[str, int]]]
    """The outcomes on the validation repositories, by type id and sensitivity."""


def fit_logistic_curve(logits: Scores, is_wrong: Mask) -> tuple[float, float] | None:
    """Return the slope and intercept that fit the highest labelled `logits`, or None if no rising curve does."""
    top = np.argsort(-logits, kind="stable")[: min(_MAX_CALIBRATION_LABELS, np.isfinite(logits).sum())]
    if len(set(is_wrong[top])) < 2:
        return None
    curve = LogisticRegression().fit(logits[top, None], is_wrong[top])
    slope, intercept = round(float(curve.coef_[0, 0]), 4), round(float(curve.intercept_[0]), 4)
    return (slope, intercept) if slope > 0 else None


def convert_logits(logits: Scores, slope: float, intercept: float) -> Scores:
    """Return the probabilities of `logits`, rounded as the scorer rounds them."""
    return np.asarray(expit(slope * logits + intercept)).round(3)


def choose_threshold(scores: Scores, is_wrong: Mask, precision: float) -> float:
    """Return the lowest probability of a wrong description from which the Wilson lower bound reaches `precision`.

    `scores` are the probabilities of a whole random sample. An unlabelled description is not `is_wrong`, and so
    counts as a false positive: precision is never extrapolated from the labelled top of the ranking.
    """
    wrong_scores = np.sort(scores[is_wrong & (scores > 0)])
    true_counts = len(wrong_scores) - np.searchsorted(wrong_scores, wrong_scores)
    finding_counts = len(scores) - np.searchsorted(np.sort(scores), wrong_scores)
    candidates = wrong_scores[compute_wilson_interval(true_counts, finding_counts)[0] >= precision]
    return float(candidates[0]) if len(candidates) else UNREACHABLE_THRESHOLD


def choose_gate(reported_logits: Scores, recall: float = GATE_RECALL) -> float:
    """Return the highest gate that passes `recall` of `reported_logits`, an early network's on the last's findings."""
    ordered = np.sort(reported_logits[np.isfinite(reported_logits)])
    return float(ordered[int((1 - recall) * len(ordered) + 1e-9)]) if len(ordered) else 0.0


def fit_type_settings(
    logits: Sequence[Scores],
    is_labelled: Mask,
    is_wrong: Mask,
    precision_targets: Mapping[str, float] = PRECISION_TARGETS,
) -> TypeSettings | None:
    """Return the settings of a cascade from its `logits`, cheapest network first, on a random sample of one type.

    Returns None if the labels are too few to calibrate.
    """
    final_logits = logits[-1]
    if not (curve := fit_logistic_curve(final_logits[is_labelled], is_wrong[is_labelled])):
        return None
    probabilities = convert_logits(final_logits, *curve)
    thresholds = {name: choose_threshold(probabilities, is_wrong, target) for name, target in precision_targets.items()}
    # Where `high` reports little or nothing, the gates must still pass the top of the ranking.
    is_top = final_logits >= np.sort(final_logits)[-_MIN_GATE_SAMPLES:][0]
    is_reported = np.isfinite(final_logits) & (is_top | (probabilities >= min(thresholds.values())))
    return TypeSettings([choose_gate(column[is_reported]) for column in logits[:-1]], *curve, thresholds)


def apply_gates(logits: Sequence[Scores], settings: TypeSettings) -> Mask:
    """Return which descriptions reach the last network."""
    is_passed = np.ones(len(logits[-1]), bool)
    for column, gate in zip(logits[:-1], settings.gates, strict=True):
        is_passed &= column >= gate
    return is_passed


def compute_probabilities(logits: Sequence[Scores], settings: TypeSettings) -> Scores:
    """Return the cascade's probabilities, with 0 for a description that a gate rejects."""
    return np.where(apply_gates(logits, settings), convert_logits(logits[-1], settings.slope, settings.intercept), 0)


def iterate_validation_types(config: RunConfig, table: ScoreTable) -> Iterator[tuple[str, ScoreTable, GroundTruth]]:
    """Yield each type id with its rows of `table` in validation repositories, and their labels."""
    labels, is_validation = load_labels(config), cache(is_validation_repository)
    validation_rows = table.filter_rows(lambda location: is_validation(location.repo))
    for type_id in TYPE_IDS:
        rows = validation_rows.filter_rows(lambda location: location.type_id == type_id)  # noqa: B023 (called at once)
        yield type_id, rows, build_ground_truth(rows.locations, rows.is_sampled, labels)


def calibrate_rows(rows: ScoreTable, truth: GroundTruth) -> TypeSettings | None:
    """Return the settings that the sampled `rows` of one type support."""
    sample = truth.is_sampled
    logits = [rows.logits[name][sample] for name in rows.cascade_names]
    return fit_type_settings(logits, truth.is_labelled[sample], truth.is_wrong[sample])


def choose_thresholds(config: RunConfig, scores: Path | None) -> str:
    """Store the `Calibration` of the score table `scores`, or of what `rank` wrote."""
    table, lines = load_score_table(config, scores), []
    calibration = Calibration(table.cascade_names, {}, {})
    for type_id, rows, truth in iterate_validation_types(config, table):
        if not (settings := calibrate_rows(rows, truth)):
            lines.append(f"{type_id}: too few validation labels to calibrate")
            continue
        probabilities = compute_probabilities([rows.logits[name] for name in rows.cascade_names], settings)
        counts = {name: truth.count_outcomes(probabilities >= value) for name, value in settings.thresholds.items()}
        calibration.settings[type_id], calibration.counts[type_id] = settings, counts
        lines += (
            f"{type_id} {name}: {_describe_threshold(settings.thresholds[name], counts[name])}" for name in counts
        )
    config.artifacts.save("thresholds", "calibration", calibration)
    return "\n  ".join([f"{len(calibration.settings)} of {len(TYPE_IDS)} types calibrated", *lines])


def _describe_threshold(threshold: float, counts: Mapping[str, int]) -> str:
    if threshold == UNREACHABLE_THRESHOLD:
        return "the labels do not show its precision, so it reports nothing"
    return (
        f"from {threshold:.2f}, {counts['true_findings']}/{counts['labelled_findings']} labelled findings are true, "
        f"of {counts['findings']}; {counts['fixes_caught']}/{counts['fixes']} fixes caught"
    )
