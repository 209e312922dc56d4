"""Table 1 of the thesis: the settings that its random search tries."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sklearn.model_selection import ParameterGrid, ParameterSampler

from ..config import ExperimentConfig


class Hyperparameters(NamedTuple):
    """One configuration. The defaults are those that the thesis found best for pre-training."""

    learning_rate: float = 1e-3
    epochs: int = 10
    batch_size: int = 100
    text_tokens: int = 10
    code_tokens: int = 60
    text_layers: int = 2
    code_layers: int = 2
    text_size: int = 50
    code_size: int = 100
    joint_size: int = 200
    feed_forward_size: int = 200
    head_count: int = 2


Ranges = Mapping[str, Sequence[Any]]

_TRAINING_RANGES: Ranges = {"learning_rate": (1e-2, 1e-3, 1e-4), "epochs": (10, 15, 20), "batch_size": (100, 200)}
LSTM_RANGES: Ranges = {
    **_TRAINING_RANGES,
    "text_tokens": (5, 10, 15, 20),
    "code_tokens": (10, 30, 50, 60, 70, 100),
    "text_layers": (1, 2, 3),
    "code_layers": (1, 2, 3),
    "text_size": (50, 100, 150),
    "code_size": (50, 100, 150),
    "joint_size": (100, 200),
}
_RANGES = {
    "lstm": LSTM_RANGES,
    "transformer": {**LSTM_RANGES, "feed_forward_size": (100, 200), "head_count": (2, 3, 4)},
}
_BASELINE_EPOCHS = 100


def list_pretraining_trials(experiment: ExperimentConfig, seed: int) -> list[Hyperparameters]:
    """Return the configurations to try. BOW and SEQ have one: that of Panthaplackel et al."""
    if experiment.network not in _RANGES:
        return [Hyperparameters(epochs=min(_BASELINE_EPOCHS, experiment.epochs or _BASELINE_EPOCHS))]
    return _sample_trials(Hyperparameters(), _RANGES[experiment.network], experiment.search, experiment.epochs, seed)


def list_fine_tuning_trials(
    experiment: ExperimentConfig, pretrained: Hyperparameters, seed: int
) -> list[Hyperparameters]:
    """Return the configurations to try on a pre-trained network, whose architecture is fixed."""
    best, ranges = (
        pretrained._replace(learning_rate=1e-2, epochs=10, batch_size=10),
        {**_TRAINING_RANGES, "batch_size": (10, 30, 50)},
    )
    return _sample_trials(best, ranges, experiment.finetune_search, math.ceil(experiment.finetune_epochs or 0), seed)


def _sample_trials(
    best: Hyperparameters, ranges: Ranges, trial_count: int, max_epochs: int | None, seed: int
) -> list[Hyperparameters]:
    """Return the thesis's best configuration, then others at random, all different."""
    if max_epochs:
        best = best._replace(epochs=min(best.epochs, max_epochs))
        ranges = {**ranges, "epochs": sorted({min(epochs, max_epochs) for epochs in ranges["epochs"]})}
    samples = ParameterSampler(dict(ranges), min(trial_count, len(ParameterGrid(dict(ranges)))), random_state=seed)
    return list(dict.fromkeys([best, *(best._replace(**values) for values in samples)]))[:trial_count]
