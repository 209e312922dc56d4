"""Draws the report's plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .metrics import GroundTruth, Mask, Scores

_MIN_FINDING_COUNT, _MAX_FINDING_RATE = 20, 0.01


def plot_precision_recall(path: Path, truth: GroundTruth, logits: Mapping[str, Scores]) -> None:
    """Plot each network's precision against its recall of the fixes or, without any, of the wrong descriptions."""
    is_target, name = truth.is_fix & truth.is_wrong, "fixes"
    if not is_target.any():
        is_target, name = truth.is_wrong, "wrong descriptions"
    figure, axes = _create_figure(f"Recall of {name}", "Precision")
    is_judged = truth.is_labelled & truth.is_sampled
    for network_name, column in logits.items():
        ranking = np.sort(column[truth.is_sampled])[::-1]
        ranks = np.geomspace(_MIN_FINDING_COUNT, max(10 * _MIN_FINDING_COUNT, _MAX_FINDING_RATE * len(ranking)), 40)
        masks = [column >= threshold for threshold in ranking.take(ranks.astype(int), mode="clip")]
        masks = [mask for mask in masks if (mask & is_judged).any()]
        precisions = [truth.is_wrong[mask & is_judged].mean() for mask in masks]
        axes.plot([mask[is_target].mean() for mask in masks], precisions, label=network_name)
    axes.set_xlim(left=0)
    axes.legend()
    figure.savefig(path)


def plot_calibration(path: Path, bins: Sequence[tuple[Scores, Mask]]) -> None:
    """Plot the proportion of wrong descriptions in each of `bins`, which holds probabilities and labels."""
    figure, axes = _create_figure("Mean probability", "Proportion of wrong descriptions")
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    axes.plot([scores.mean() for scores, _ in bins], [is_wrong.mean() for _, is_wrong in bins], marker="o")
    figure.savefig(path)


def _create_figure(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.5, 4), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label, ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    return figure, axes
