"""Calibrates the score and picks thresholds, from held-out scores and labels alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from tcid.errors import TcidError
from tcid.scoring.lexical.model import calibrated
from tcid.scoring.lexical.readings import Language

from ...common.run_config import RunConfig
from .inputs import load_supported_labels
from .measures import Truth
from .ranking import load_ranked
from .trees import NO_DOUBT, load_held_out

PRECISIONS = {
    "jest": {"low": 0.95, "normal": 0.9, "high": 0.7},
    "java": {"low": 0.96, "normal": 0.92, "high": 0.7},
}
"""The held-out precision of each sensitivity. `normal` is as high as still catches about a tenth of the fixes."""
NEVER = 1.1
"""The threshold of a sensitivity whose precision the model does not reach."""
_FEWEST_ALARMS = 20
_CALIBRATED_LABELS = 2500


def choose_thresholds(config: RunConfig, language: Language) -> str:
    """Keep the language's part of the model's `config.json`, with what was measured at each threshold."""
    ranked = load_ranked(config, language)
    truth, odds = Truth.of(ranked, load_supported_labels(config)), load_held_out(config, language, ranked)
    judged = truth.judged & ranked.passed & (odds > NO_DOUBT)
    calibration = _calibrate(odds[judged], truth.wrong[judged], language)
    scores = calibrated(odds, calibration) * ranked.passed
    aims = PRECISIONS[language]
    thresholds = {name: lowest_score(scores[judged], truth.wrong[judged], aim) for name, aim in aims.items()}
    measured = {name: truth.count(scores >= threshold) for name, threshold in thresholds.items()}
    config.artifacts.save(
        "thresholds", language, {"calibration": calibration, "thresholds": thresholds, "held_out": measured}
    )
    return "; ".join(_describe(name, thresholds[name], counts) for name, counts in measured.items())


def lowest_score(scores: NDArray[np.float64], right: NDArray[np.bool_], precision: float) -> float:
    """Return the lowest threshold at and above which this share of the scores is right."""
    order = np.argsort(-scores, kind="stable")
    counts = np.arange(1, len(order) + 1)
    last_of_ties = np.append(np.diff(scores[order]) < 0, True)[: len(order)]
    enough = (np.cumsum(right[order]) >= precision * counts) & (counts >= _FEWEST_ALARMS) & last_of_ties
    return float(scores[order][enough][-1]) if enough.any() else NEVER


def _calibrate(odds: NDArray[np.float64], wrong: NDArray[np.bool_], language: Language) -> tuple[float, float]:
    """Fit a logistic curve to the top of the ranking, where labels are densest and alarms are raised."""
    top = np.argsort(-odds, kind="stable")[:_CALIBRATED_LABELS]
    if len(set(wrong[top])) < 2:
        raise TcidError(f"calibration needs both wrong and right {language} labels at the pinned commits")
    curve = LogisticRegression().fit(odds[top, None], wrong[top])
    return round(float(curve.coef_[0, 0]), 4), round(float(curve.intercept_[0]), 4)


def _describe(name: str, threshold: float, counts: Mapping[str, Any]) -> str:
    return (
        f"{name} {threshold:.2f}: {counts['right']}/{counts['labelled']} right of {counts['alarms']} alarms, "
        f"{counts['caught']}/{counts['fixes']} fixes caught"
    )
