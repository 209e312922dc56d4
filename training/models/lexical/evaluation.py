"""Writes the report on a run: cross-validated figures, what each part of the model adds, and plots."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tcid.scoring.lexical.model import calibrated
from tcid.scoring.lexical.readings import LANGUAGES, Language

from ...common.run_config import RunConfig
from ...evaluation.metrics import GroundTruth
from ...evaluation.plots import plot_calibration, plot_precision_recall
from ...evaluation.tables import format_proportion, format_table
from .inputs import load_supported_labels
from .measures import Truth
from .ranking import Ranked, load_ranked
from .trees import NO_DOUBT, by_pair, cross_validate, lessons_of, load_held_out

Scores = NDArray[np.floating[Any]]

_RATES = (1, 2, 4)
"""Findings per 1,000 pairs at which designs are compared."""
_BANDS = (0.2, 0.4, 0.6, 0.8, 0.9, 1.001)
_INTRODUCTION = """# Evaluation

Every figure is cross-validated: a pair is scored by a network and trees that saw no label of its fold.
Precision counts labelled findings only. Brackets hold 95% Wilson intervals."""


def evaluate(config: RunConfig) -> str:
    """Write `report.md` and its plots to the work directory."""
    folder = config.work_directory / "report"
    folder.mkdir(parents=True, exist_ok=True)
    sections = [section for language in LANGUAGES for section in _sections(config, language)]
    (folder / "report.md").write_text("\n\n".join([_INTRODUCTION, *sections]) + "\n", "utf-8")
    return str(folder / "report.md")


def _sections(config: RunConfig, language: Language) -> Iterator[str]:
    ranked, labels, settings = (
        load_ranked(config, language),
        load_supported_labels(config),
        config.artifacts.load("thresholds", language),
    )
    truth, odds = Truth.of(ranked, labels), load_held_out(config, language, ranked)
    ungated = calibrated(odds, settings["calibration"])
    scores, normal = ungated * ranked.passed, settings["thresholds"]["normal"]
    yield f"## {language.capitalize()}"
    yield _sensitivities(settings)
    lost = truth.count((ungated >= normal) & ~ranked.passed)
    yield (
        f"The gate passes {_share(ranked.passed[ranked.pinned])} of all pairs, and "
        f"{_share(ranked.passed[truth.judged & truth.wrong])} of those labelled wrong. At `normal`, it holds back "
        f"{lost['right']} right findings of {lost['labelled']}, and {lost['caught']} fixes."
    )
    designs = {
        "the model": _gated(ranked, odds),
        "the network alone": ranked.suspicion,
        "the trees alone": _gated(ranked, by_pair(ranked, config.artifacts.load("trees", f"{language} held out"))),
    }
    yield "### What each part adds"
    yield _designs(truth, designs)
    if truth.change.any():
        rows = ranked.table.rows[:, [not column.startswith("change.") for column in ranked.table.columns]]
        joint = ranked.table.joint_odds(cross_validate(config, ranked, rows, lessons_of(ranked, labels, config.seed)))
        blind = truth.count(calibrated(by_pair(ranked, joint), settings["calibration"]) >= normal)
        yield (
            f"With trees that lack the change features, `normal` catches {blind['change_alarms_right']} of the "
            f"{blind['wrong_changes']} wrong descriptions in changes, with {blind['change_alarms']} findings."
        )
    bands = [truth.judged & (scores >= low) & (scores < high) for low, high in pairwise(_BANDS)]
    bands = [band for band in bands if band.any()]
    yield "### Calibration"
    yield format_table(("Mean score", "Wrong"), ((f"{scores[b].mean():.2f}", _share(truth.wrong[b])) for b in bands))
    folder = config.work_directory / "report"
    ground_truth = GroundTruth(truth.pinned, truth.judged, truth.wrong & ~truth.written, truth.fix, truth.change)
    plot_precision_recall(folder / f"{language}-precision-recall.png", ground_truth, designs)
    plot_calibration(folder / f"{language}-calibration.png", [(scores[b], truth.wrong[b]) for b in bands])
    yield f"![Precision against recall]({language}-precision-recall.png) ![Calibration]({language}-calibration.png)"


def _gated(ranked: Ranked, odds: Scores) -> Scores:
    return np.where(ranked.passed, odds, NO_DOUBT)


def _sensitivities(settings: dict[str, Any]) -> str:
    heads = ("Sensitivity", "Score from", "Findings", "Right", "Fixes caught", "Flagged once fixed")
    more = ("Findings on changes that are right", "Written mistakes caught", "True rewordings flagged")
    rows = (
        (
            name,
            f"{settings['thresholds'][name]:.2f}",
            f"{n['alarms']:,} in {n['pairs']:,} pairs",
            format_proportion(n["right"], n["labelled"]),
            format_proportion(n["caught"], n["fixes"]),
            str(n["flagged_once_fixed"]),
            format_proportion(n["change_alarms_right"], n["change_alarms"]) + f", of {n['wrong_changes']} wrong",
            format_proportion(n["written_caught"], n["written"]),
            str(n["rewordings_flagged"]),
        )
        for name, n in settings["held_out"].items()
    )
    return format_table(heads + more, rows)


def _designs(truth: Truth, designs: dict[str, Scores]) -> str:
    rows = []
    for name, scores in designs.items():
        for rate in _RATES:
            n = truth.count(scores > np.quantile(scores[truth.pinned], 1 - rate / 1000))
            cells = format_proportion(n["right"], n["labelled"]), format_proportion(n["caught"], n["fixes"])
            rows.append((name, str(rate), *cells, str(n["alarms"] - n["labelled"])))
    return format_table(
        ("Design", "Findings per 1,000 pairs", "Right", "Fixes caught", "Findings without a label"), rows
    )


def _share(hits: NDArray[np.bool_]) -> str:
    return format_proportion(int(hits.sum()), len(hits))
