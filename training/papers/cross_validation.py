"""The papers' evaluation protocol: stratified cross-validation, repeated for each seed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from ..evaluation.metrics import Mask

Indices = NDArray[np.intp]
Predict = Callable[[Indices, Indices, int], Mask]
"""Given training indices, test indices and a seed, returns the predictions for the test indices."""


class Metrics(NamedTuple):
    """The metrics of one seed's predictions, pooled over its folds."""

    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_f1: float


def compute_metrics(labels: Mask, predictions: Mask) -> Metrics:
    """Compare `predictions` with `labels`. All but the first and last metric are for the positive class."""
    precision, recall, f1, _ = precision_recall_fscore_support(labels, predictions, average="binary", zero_division=0)
    macro_f1 = f1_score(labels, predictions, average="macro", zero_division=0)
    return Metrics(*map(float, (accuracy_score(labels, predictions), precision, recall, f1, macro_f1)))


class ExperimentResult(NamedTuple):
    """A row of a table: one system's scores for each seed."""

    name: str
    scores: Sequence[Metrics]

    def compute_mean(self, metric_name: str) -> float:
        """Return the mean over the seeds of `metric_name`, a field of `Metrics`."""
        return float(np.mean([getattr(metrics, metric_name) for metrics in self.scores]))

    def format_mean(self, metric_name: str) -> str:
        """Return the mean of `metric_name` with its standard deviation."""
        values = [getattr(metrics, metric_name) for metrics in self.scores]
        return f"{self.compute_mean(metric_name):.3f}" + (f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else "")


class ValidationProtocol(NamedTuple):
    """A paper's evaluation protocol. The same seed gives every system the same items and folds."""

    folds: int
    balanced: bool
    """Whether the larger class is first subsampled to the size of the smaller."""

    def split(self, labels: Mask, seed: int) -> list[tuple[Indices, Indices]]:
        """Return the training and test indices of each fold of `labels`, shuffled with `seed`."""
        indices = np.arange(len(labels))
        if self.balanced:
            random, classes = np.random.default_rng(seed), (indices[labels], indices[~labels])
            class_size = min(map(len, classes))
            indices = np.sort(
                np.concatenate([random.choice(members, class_size, replace=False) for members in classes])
            )
        folds = StratifiedKFold(self.folds, shuffle=True, random_state=seed).split(indices, labels[indices])
        return [(indices[train_indices], indices[test_indices]) for train_indices, test_indices in folds]

    def evaluate_system(self, name: str, predict: Predict, labels: Mask, seeds: Sequence[int]) -> ExperimentResult:
        """Cross-validate the system `predict` on `labels`, once for each of `seeds`."""
        scores = []
        for seed in seeds:
            folds = self.split(labels, seed)
            predictions = np.concatenate(
                [predict(train_indices, test_indices, seed) for train_indices, test_indices in folds]
            )
            scores.append(
                compute_metrics(np.concatenate([labels[test_indices] for _, test_indices in folds]), predictions)
            )
        return ExperimentResult(name, scores)

    def evaluate_baselines(
        self, lengths: Sequence[int], labels: Mask, seeds: Sequence[int], metric_name: str
    ) -> list[ExperimentResult]:
        """Evaluate two baselines: all positive, and positive up to the length that maximizes `metric_name`."""
        length_array = np.array(lengths)

        def predict_all_positive(_train_indices: Indices, test_indices: Indices, _seed: int) -> Mask:
            return np.ones(len(test_indices), bool)

        def predict_by_length(train_indices: Indices, test_indices: Indices, _seed: int) -> Mask:
            limits = np.unique(np.quantile(length_array[train_indices], np.linspace(0, 1, 21)))
            best_limit = max(
                limits,
                key=lambda limit: getattr(
                    compute_metrics(labels[train_indices], length_array[train_indices] <= limit), metric_name
                ),
            )
            return np.asarray(length_array[test_indices] <= best_limit)

        systems = {"Flag everything": predict_all_positive, "Length alone": predict_by_length}
        return [self.evaluate_system(name, predict, labels, seeds) for name, predict in systems.items()]


THESIS = ValidationProtocol(folds=10, balanced=True)
DECLUTTER = ValidationProtocol(folds=5, balanced=False)
