"""Builds each paper's table: its published figures, our rebuild, our best model and the trivial baselines."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tcid.errors import TcidError

from ..common.logs import run_timed
from ..evaluation.tables import format_table
from .config import PaperConfig
from .cross_validation import DECLUTTER, THESIS, ExperimentResult
from .datasets import DeclutterComment, ThesisPair, read_declutter, read_thesis
from .liu2020.experiment import PUBLISHED_FOLDS, PUBLISHED_TEST, evaluate_systems
from .liu2020.settings import DeclutterSettings
from .souza2023.published_results import format_published_comparison
from .souza2023.report import Reproduction, reproduce_thesis

_FIGURES_VERSION = 1
"""The format version of `papers.json`."""
_DEVIATION_NOTE = (
    "Each figure is the mean ± the standard deviation over seeds. An empty cell was not run, or not published."
)
_DECLUTTER_METRICS = {"macro_f1": "Macro F1", "f1": "F1", "precision": "Precision", "recall": "Recall"}


def reproduce_papers(
    config: PaperConfig, only: str | None, jabref: Path | None, tables: Path, declutter: DeclutterSettings
) -> str:
    """Run every part, or `only` one, and write the results to `tables`, with those cached by a resumed run."""
    if not config.experiment.papers:
        raise TcidError("reproduce needs --papers DIRECTORY; docs/papers.md says what belongs in it")
    if not jabref and only != "thesis":
        raise TcidError("reproduce needs --jabref CLONE; docs/papers.md says where to get it")
    pairs = read_thesis(config.experiment.papers)
    comments = read_declutter(config.experiment.papers, jabref) if jabref else []
    tables.mkdir(parents=True, exist_ok=True)
    config = replace(config, resume=True)  # The parts reuse each other's artifacts.
    parts: dict[str, Callable[[], Any]] = {
        "best": lambda: _evaluate_ensembles(config, pairs, comments),
        "thesis": lambda: reproduce_thesis(config),
        "declutter": lambda: evaluate_systems(config, comments, config.seeds, declutter),
    }
    for name in [only] if only else parts:
        run_timed(f"reproduce {name}", partial(_run_part, config, name, parts[name]))
    results = {
        name: config.artifacts.load("reproduce", name)
        for name in parts
        if config.artifacts.has_result("reproduce", name)
    }
    ensemble_results: Sequence[ExperimentResult] = results.get("best", ())
    file_contents = {
        "thesis.md": _format_thesis_report(
            config, pairs, results.get("thesis", Reproduction([], [])), ensemble_results[:1]
        )
    }
    if comments:
        file_contents["declutter.md"] = _format_declutter_report(
            config, comments, [*results.get("declutter", ()), *ensemble_results[1:]]
        )
    if ensemble_results:
        figures = {
            "version": _FIGURES_VERSION,
            "tcid_f1": ensemble_results[0].compute_mean("f1"),
            "declutter_macro_f1": ensemble_results[1].compute_mean("macro_f1"),
        }
        file_contents["papers.json"] = json.dumps(figures, indent=2)
    for name, text in file_contents.items():
        (tables / name).write_text(f"{text}\n", "utf-8")
    return f"{', '.join(file_contents)} in {tables}"


def _run_part(config: PaperConfig, name: str, part: Callable[[], object]) -> str:
    if config.artifacts.has_result("reproduce", name):
        return "cached by the resumed run"
    config.artifacts.save("reproduce", name, part())
    return "done"


def _evaluate_ensembles(
    config: PaperConfig, pairs: Sequence[ThesisPair], comments: Sequence[DeclutterComment]
) -> list[ExperimentResult]:
    from .ensemble.experiment import evaluate_on_declutter, evaluate_on_thesis

    return [evaluate_on_thesis(config, pairs, config.seeds), evaluate_on_declutter(config, comments, config.seeds)]


def _format_thesis_report(
    config: PaperConfig,
    pairs: Sequence[ThesisPair],
    reproduction: Reproduction,
    ensemble_results: Sequence[ExperimentResult],
) -> str:
    labels = np.array([pair.inconsistent for pair in pairs])
    baselines = THESIS.evaluate_baselines([len(pair.title) for pair in pairs], labels, config.seeds, "f1")
    class_size = min(labels.sum(), (~labels).sum())
    method = f"{class_size} inconsistent and {class_size} consistent tests, in {THESIS.folds} folds. {_DEVIATION_NOTE}"
    jest_table = format_published_comparison("jest", [*reproduction.jest, *ensemble_results, *baselines])
    return "\n\n".join(["# Souza 2023", "## Jest", method, jest_table, *reproduction.sections])


def _format_declutter_report(
    config: PaperConfig, comments: Sequence[DeclutterComment], results: Sequence[ExperimentResult]
) -> str:
    labels = np.array([comment.non_informative for comment in comments])
    baselines = DECLUTTER.evaluate_baselines(
        [len(comment.text) for comment in comments], labels, config.seeds, "macro_f1"
    )
    our_cells = {result.name: [*map(result.format_mean, _DECLUTTER_METRICS)] for result in (*results, *baselines)}
    rows = (
        [
            name,
            *our_cells.get(name, [""] * len(_DECLUTTER_METRICS)),
            *(f"{figures[name]:.3f}" if name in figures else "" for figures in (PUBLISHED_FOLDS, PUBLISHED_TEST)),
        ]
        for name in [*PUBLISHED_TEST, *(name for name in our_cells if name not in PUBLISHED_TEST)]
    )
    headings = ("System", *_DECLUTTER_METRICS.values(), "Published F1, five folds", "Published F1, hidden test set")
    method = f"{len(comments):,} comments, {labels.sum()} of them non-informative, in {DECLUTTER.folds} folds."
    return "\n\n".join(["# Liu et al. 2020", f"{method} {_DEVIATION_NOTE}", format_table(headings, rows)])
