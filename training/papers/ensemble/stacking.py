"""A stacked classifier over several kernels, for a few hundred examples. It is fitted within each fold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ...evaluation.metrics import Mask
from ..cross_validation import Indices, compute_metrics

Matrix = NDArray[np.float64]

_RIDGE_PENALTIES = np.logspace(-1.5, 1.5, 7)
_REGULARIZATIONS = np.logspace(2.5, -0.5, 7)
_THRESHOLDS = np.linspace(0.3, 0.6, 7)


@dataclass(frozen=True)
class StackedClassifier:
    """A ridge regression for each kernel, and a logistic regression over their predictions and `features`."""

    kernels: Sequence[Matrix]
    """Each is a similarity matrix over all examples."""
    features: Matrix
    labels: Mask
    metric_name: str
    """The field of `Metrics` that the threshold maximizes."""

    def __call__(self, train_indices: Indices, test_indices: Indices, seed: int) -> Mask:
        """Fit on `train_indices`, and return the predictions for `test_indices`."""
        train_labels = self.labels[train_indices]
        predictions = [
            _fit_ridge(
                kernel[np.ix_(train_indices, train_indices)], kernel[np.ix_(test_indices, train_indices)], train_labels
            )
            for kernel in self.kernels
        ]
        train_features, test_features = (
            np.column_stack([*(prediction[side] for prediction in predictions), self.features[indices]])
            for side, indices in enumerate((train_indices, test_indices))
        )
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        regression = LogisticRegressionCV(alphas=_REGULARIZATIONS, cv=folds, scoring="neg_log_loss", l1_ratios=(0,))
        model = make_pipeline(StandardScaler(), regression).fit(train_features, train_labels)
        probabilities = model.predict_proba(train_features)[:, 1]
        threshold = max(
            _THRESHOLDS,
            key=lambda threshold: getattr(compute_metrics(train_labels, probabilities >= threshold), self.metric_name),
        )
        return np.asarray(model.predict_proba(test_features)[:, 1] >= threshold)


def _fit_ridge(train_kernel: Matrix, test_kernel: Matrix, labels: Mask) -> tuple[Matrix, Matrix]:
    """Return the leave-one-out predictions for the training items, and the predictions for the test items."""
    target, (eigenvalues, eigenvectors) = labels - labels.mean(), np.linalg.eigh(train_kernel)

    def fit_penalty(penalty: float) -> tuple[Matrix, Matrix]:
        weights = eigenvectors @ (eigenvectors.T @ target / (eigenvalues + penalty))
        return target - weights / (eigenvectors**2 @ (1 / (eigenvalues + penalty))), test_kernel @ weights

    return min(
        map(fit_penalty, _RIDGE_PENALTIES), key=lambda predictions: float(np.mean((predictions[0] - target) ** 2))
    )
