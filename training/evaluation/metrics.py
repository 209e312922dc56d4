"""Counts how a set of findings agrees with the labels."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..datasets.labels import Label, PairLocation

Mask = NDArray[np.bool_]
Scores = NDArray[np.floating[Any]]

_Z_95 = 1.959964


def compute_wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[Scores, Scores]:
    """Return the ends of the 95% Wilson interval of the proportion `successes` / `trials`, elementwise."""
    hits, total = np.asarray(successes, float), np.asarray(trials, float)
    center = hits + _Z_95**2 / 2
    radius = _Z_95 * np.sqrt(hits * (total - hits) / total + _Z_95**2 / 4)
    return np.maximum(0, center - radius) / (total + _Z_95**2), (center + radius) / (total + _Z_95**2)


class GroundTruth(NamedTuple):
    """What is known of each description of a score table."""

    is_sampled: Mask
    is_labelled: Mask
    is_wrong: Mask
    is_fix: Mask
    """It is the text before or after a maintainer's fix."""
    is_change: Mask
    """It was selected from a commit that changed its code."""

    def count_outcomes(self, is_reported: Mask) -> dict[str, int]:
        """Return the size of each group of descriptions, and how many of each `is_reported`."""
        findings, fixes, changes = is_reported & self.is_sampled, self.is_fix & self.is_wrong, self.is_change
        masks = {
            "descriptions": self.is_sampled,
            "findings": findings,
            "labelled_findings": findings & self.is_labelled,
            "true_findings": findings & self.is_wrong,
            "fixes": fixes,
            "fixes_caught": is_reported & fixes,
            "corrections_reported": is_reported & self.is_fix & ~self.is_wrong,
            "wrong_changes": changes & self.is_wrong,
            "change_findings": is_reported & changes,
            "true_change_findings": is_reported & changes & self.is_wrong,
        }
        return {name: int(mask.sum()) for name, mask in masks.items()}


def build_ground_truth(
    locations: Sequence[PairLocation], is_sampled: Mask, labels: Mapping[PairLocation, Label]
) -> GroundTruth:
    """Look up the label of each of `locations`."""
    columns = np.zeros((4, len(locations)), bool)
    for index, location in enumerate(locations):
        if label := labels.get(location):
            columns[:, index] = True, label.value == "W", label.sampling == "fix", label.sampling == "change"
    return GroundTruth(is_sampled, *columns)
