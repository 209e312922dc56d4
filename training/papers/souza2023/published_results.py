"""Table 2 of the thesis, to be shown beside our figures."""

from collections.abc import Sequence

from ...common.languages import Language
from ...evaluation.tables import format_table
from ..config import NETWORKS
from ..cross_validation import ExperimentResult

METRIC_NAMES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
SUPERVISIONS = ("fine-tuned", "weak only")

_TABLE_2 = {
    "jest": {
        "lstm": ((0.73, 0.75, 0.72, 0.74), (0.63, 0.69, 0.49, 0.57)),
        "transformer": ((0.70, 0.74, 0.68, 0.71), (0.66, 0.72, 0.51, 0.59)),
        "bow": ((0.68, 0.68, 0.68, 0.67), (0.62, 0.77, 0.35, 0.47)),
        "seq": ((0.60, 0.60, 0.72, 0.64), (0.52, 0.51, 0.81, 0.63)),
    },
    "java": {
        "lstm": ((0.55, 0.56, 0.67, 0.55), (0.59, 0.62, 0.48, 0.54)),
        "transformer": ((0.56, 0.61, 0.77, 0.62), (0.58, 0.61, 0.44, 0.51)),
        "bow": ((0.73, 0.73, 0.72, 0.72), (0.67, 0.68, 0.66, 0.67)),
        "seq": ((0.63, 0.68, 0.54, 0.60), (0.57, 0.56, 0.66, 0.61)),
    },
}
"""The `METRIC_NAMES` of each network, for each of the `SUPERVISIONS`."""


def get_row_name(network: str, supervision: str) -> str:
    """Return the name of a row."""
    return f"{NETWORKS[network]}, {supervision}"


def format_published_comparison(language: Language, results: Sequence[ExperimentResult]) -> str:
    """Return a table of the thesis's rows, each beside our result of that name, and then our other results."""
    published = {
        get_row_name(network, supervision): " / ".join(f"{figure:.2f}" for figure in figures)
        for network, halves in _TABLE_2[language].items()
        for supervision, figures in zip(SUPERVISIONS, halves, strict=True)
    }
    ours = {result.name: [result.format_mean(measure) for measure in METRIC_NAMES] for result in results}
    rows = ([name, *ours.get(name, [""] * len(METRIC_NAMES)), published.get(name, "")] for name in published | ours)
    return format_table(("System", *METRIC_NAMES.values(), "Published, in that order"), rows)
