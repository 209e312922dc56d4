"""The step `evaluate`: writes the report on a score table."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from tcid.scoring.manifest import TypeSettings

from ..common.run_config import RunConfig
from .calibration import apply_gates, calibrate_rows, compute_probabilities, iterate_validation_types
from .metrics import GroundTruth, Mask, Scores
from .plots import plot_calibration, plot_precision_recall
from .score_table import ScoreTable, load_score_table
from .tables import format_proportion, format_table

_FINDING_RATES = (1, 2, 4)
"""Findings per 1,000 descriptions at which the networks are compared."""
_BIN_EDGES = (0.2, 0.4, 0.6, 0.8, 0.9, 1.001)
_INTRODUCTION = """# Evaluation

Figures are from the validation repositories. No network trains on them, but the thresholds are chosen on them.
Precision counts labelled findings only. Brackets hold 95% Wilson intervals."""


def write_report(config: RunConfig, scores: Path | None) -> str:
    """Write `report/report.md` and its plots for the score table `scores`, or for what `rank` wrote."""
    table, directory, sections = load_score_table(config, scores), config.work_directory / "report", [_INTRODUCTION]
    directory.mkdir(parents=True, exist_ok=True)
    for type_id, rows, truth in iterate_validation_types(config, table):
        sections += [f"## {type_id}", *_format_sections(directory, type_id, rows, truth)]
    (directory / "report.md").write_text("\n\n".join(sections) + "\n", "utf-8")
    return str(directory / "report.md")


def _format_sections(directory: Path, type_id: str, rows: ScoreTable, truth: GroundTruth) -> Iterator[str]:
    if not (settings := calibrate_rows(rows, truth)):
        yield "Too few validation labels."
        return
    logits = [rows.logits[name] for name in rows.cascade_names]
    probabilities, is_passed = compute_probabilities(logits, settings), apply_gates(logits, settings)
    yield _format_sensitivities(settings, probabilities, truth)
    yield (
        f"The gates pass {_format_mean(is_passed[truth.is_sampled])} of all descriptions, and "
        f"{_format_mean(is_passed[truth.is_sampled & truth.is_wrong])} of those labelled wrong."
    )
    yield "### Each network alone"
    yield _format_networks(rows, truth)
    is_judged = truth.is_sampled & truth.is_labelled
    masks = [is_judged & (probabilities >= lower) & (probabilities < upper) for lower, upper in pairwise(_BIN_EDGES)]
    bins = [(probabilities[mask], truth.is_wrong[mask]) for mask in masks if mask.any()]
    yield "### Calibration"
    cells = ((f"{values.mean():.2f}", _format_mean(is_wrong)) for values, is_wrong in bins)
    yield format_table(("Mean probability", "Wrong"), cells)
    plot_precision_recall(directory / f"{type_id}-precision-recall.png", truth, rows.logits)
    plot_calibration(directory / f"{type_id}-calibration.png", bins)
    yield f"![Precision against recall]({type_id}-precision-recall.png) ![Calibration]({type_id}-calibration.png)"


def _format_sensitivities(settings: TypeSettings, probabilities: Scores, truth: GroundTruth) -> str:
    rows = []
    for name, threshold in settings.thresholds.items():
        counts = truth.count_outcomes(probabilities >= threshold)
        change_precision = format_proportion(counts["true_change_findings"], counts["change_findings"])
        rows.append(
            (
                name,
                f"{threshold:.2f}",
                f"{counts['findings']:,} in {counts['descriptions']:,}",
                *_format_precision_and_recall(counts),
                str(counts["corrections_reported"]),
                f"{change_precision}, of {counts['wrong_changes']} wrong",
            )
        )
    headings = ("Sensitivity", "Threshold", "Findings", "Precision", "Fixes caught", "Corrections reported")
    return format_table((*headings, "Precision on changes"), rows)


def _format_networks(table: ScoreTable, truth: GroundTruth) -> str:
    rows = []
    for name, logits in table.logits.items():
        for rate in _FINDING_RATES:
            cutoff = np.quantile(logits[truth.is_sampled], 1 - rate / 1000, method="lower")
            counts = truth.count_outcomes(logits > cutoff)
            unlabelled_count = counts["findings"] - counts["labelled_findings"]
            rows.append((name, str(rate), *_format_precision_and_recall(counts), str(unlabelled_count)))
    return format_table(("Network", "Findings per 1,000", "Precision", "Fixes caught", "Unlabelled findings"), rows)


def _format_precision_and_recall(counts: dict[str, int]) -> tuple[str, str]:
    precision = format_proportion(counts["true_findings"], counts["labelled_findings"])
    return precision, format_proportion(counts["fixes_caught"], counts["fixes"])


def _format_mean(mask: Mask) -> str:
    return format_proportion(int(mask.sum()), len(mask))
