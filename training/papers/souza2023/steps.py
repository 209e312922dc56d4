"""The steps `weak`, `pretrain` and `finetune`, for the thesis's networks."""

import copy
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from sklearn.model_selection import train_test_split
from torch import nn

from tcid.core.formatting import format_count

from ...common.device import select_device
from ...common.languages import Language
from ...evaluation.metrics import Mask
from ..config import PaperConfig
from ..cross_validation import THESIS, ExperimentResult, Indices
from .dataset import load_corpus, load_labelled
from .hyperparameters import Hyperparameters, list_fine_tuning_trials, list_pretraining_trials
from .model_factory import BatchBuilder, ModelFactory, create_model_factory
from .preprocessing import TextPair
from .train import VALIDATION_FRACTION, TrainedNetwork, TrainingTask, predict_logits, select_best, train_best_epoch
from .weak_labels import create_negatives


class Pretrained(NamedTuple):
    """The best trial of the search on weak labels, and the size of that search."""

    fit: TrainedNetwork
    examples: int
    trials: int
    encoder: str


class FineTuned(NamedTuple):
    """The cross-validated scores of fine-tuning, and the network that was fine-tuned on a whole balanced sample."""

    result: ExperimentResult
    network: nn.Module
    trials: int
    epochs: int


def create_weak_labels(config: PaperConfig, language: Language) -> str:
    """Store real pairs, which count as consistent, and as many negatives, which do not."""

    def build_examples() -> list[tuple[TextPair, TextPair]]:
        corpus = load_corpus(config, language)
        return [(corpus[location], negative) for location, negative in create_negatives(config, language).items()]

    examples = config.artifacts.load_or_compute("weak", _get_weak_artifact_name(config, language), build_examples)
    return f"{len(examples):,} real pairs, each with a negative"


def pretrain_network(config: PaperConfig, language: Language) -> str:
    """Store each trial of a hyperparameter search on the weak labels, and the best."""
    pretrained = config.artifacts.load_or_compute(
        "pretrain", config.experiment.get_artifact_name(language), partial(_search_pretraining, config, language)
    )
    search_summary = f"{pretrained.examples:,} examples, best of {format_count(pretrained.trials, 'configuration')}"
    return f"{search_summary}, accuracy {pretrained.fit.accuracy:.3f} on the validation split"


def fine_tune_network(config: PaperConfig, language: Language) -> str:
    """Cross-validate fine-tuning, with its search inside each fold, and store a network trained on every fold."""
    fine_tuned = config.artifacts.load_or_compute(
        "finetune", config.experiment.get_artifact_name(language), partial(_cross_validate, config, language)
    )
    weak_only_f1 = evaluate_weak_only(config, language).format_mean("f1")
    return f"F1 {fine_tuned.result.format_mean('f1')} in {THESIS.folds} folds, {weak_only_f1} without fine-tuning"


def load_pretrained(config: PaperConfig, language: Language) -> Pretrained:
    """Return the result of `pretrain` for the run's network and weak labels."""
    pretrained: Pretrained = config.artifacts.load("pretrain", config.experiment.get_artifact_name(language))
    return pretrained


def load_fine_tuned(config: PaperConfig, language: Language) -> FineTuned:
    """Return the result of `finetune` for the run's network and weak labels."""
    fine_tuned: FineTuned = config.artifacts.load("finetune", config.experiment.get_artifact_name(language))
    return fine_tuned


def load_model_factory(config: PaperConfig, language: Language) -> ModelFactory:
    """Return the factory of the pre-trained network, with the encoder that it was trained with."""
    return create_model_factory(config.replace_experiment(encoder=load_pretrained(config, language).encoder), language)


def evaluate_weak_only(config: PaperConfig, language: Language) -> ExperimentResult:
    """Measure the pre-trained network on the samples of labelled pairs that fine-tuning is measured on."""
    pairs, labels = load_labelled(config, language)
    network, build_batch = (
        load_pretrained(config, language).fit.network,
        load_model_factory(config, language).encode_pairs(pairs),
    )
    predictions = predict_logits(network, build_batch, np.arange(len(pairs)), select_device(config.device)) > 0
    return THESIS.evaluate_system(
        "weak only", lambda _train_indices, test_indices, _seed: predictions[test_indices], labels, config.seeds
    )


def _get_weak_artifact_name(config: PaperConfig, language: Language) -> str:
    return f"{language} {config.experiment.weak} negatives"


def _search_pretraining(config: PaperConfig, language: Language) -> Pretrained:
    torch.set_num_threads(config.job_count)
    negatives: list[tuple[TextPair, TextPair]] = config.artifacts.load(
        "weak", _get_weak_artifact_name(config, language)
    )
    factory, indices = create_model_factory(config, language), np.arange(2 * len(negatives))
    # A pair and its negative share a split, or validation code would occur in training with the opposite label.
    fit_indices, validation_indices = train_test_split(
        indices.reshape(-1, 2), test_size=VALIDATION_FRACTION, random_state=config.seed
    )
    build_batch = factory.encode_pairs([pair for pair_with_negative in negatives for pair in pair_with_negative])
    task = TrainingTask(
        build_batch,
        indices % 2 == 1,
        fit_indices.ravel(),
        validation_indices.ravel(),
        config.seed,
        select_device(config.device),
    )

    def run_trial(settings: Hyperparameters) -> TrainedNetwork:
        torch.manual_seed(config.seed)
        return train_best_epoch(factory.build_network(settings), settings, task)

    trials, key = list_pretraining_trials(config.experiment, config.seed), config.experiment.get_artifact_name(language)
    best = select_best(
        config.artifacts.load_or_compute("pretrain", f"{key} {trial_index}", partial(run_trial, settings))
        for trial_index, settings in enumerate(trials)
    )
    return Pretrained(best, len(indices), len(trials), config.experiment.encoder)


def _cross_validate(config: PaperConfig, language: Language) -> FineTuned:
    torch.set_num_threads(config.job_count)
    pretrained, (pairs, labels) = load_pretrained(config, language).fit, load_labelled(config, language)
    build_batch = load_model_factory(config, language).encode_pairs(pairs)
    fine_tune = partial(_fine_tune_copy, config, pretrained, build_batch, labels)

    def predict(train_indices: Indices, test_indices: Indices, seed: int) -> Mask:
        return (
            predict_logits(fine_tune(train_indices, seed), build_batch, test_indices, select_device(config.device)) > 0
        )

    def evaluate_seed(seed: int) -> ExperimentResult:
        name = f"{config.experiment.get_artifact_name(language)} seed {seed}"
        return config.artifacts.load_or_compute(
            "finetune", name, partial(THESIS.evaluate_system, name, predict, labels, [seed])
        )

    result = ExperimentResult("fine-tuned", [scores for seed in config.seeds for scores in evaluate_seed(seed).scores])
    network = fine_tune(np.concatenate(THESIS.split(labels, config.seed)[0]), config.seed)
    trials = list_fine_tuning_trials(config.experiment, pretrained.settings, config.seed)
    return FineTuned(result, network, len(trials), max(settings.epochs for settings in trials))


def _fine_tune_copy(
    config: PaperConfig,
    pretrained: TrainedNetwork,
    build_batch: BatchBuilder,
    labels: Mask,
    train_indices: Indices,
    seed: int,
) -> nn.Module:
    """Return the best fine-tuned copy of `pretrained`. Only `train_indices` are used to train or select it."""
    fit_indices, validation_indices = train_test_split(
        train_indices, test_size=VALIDATION_FRACTION, stratify=labels[train_indices], random_state=seed
    )
    task = TrainingTask(build_batch, labels, fit_indices, validation_indices, seed, select_device(config.device))
    trials = list_fine_tuning_trials(config.experiment, pretrained.settings, seed)
    return select_best(
        train_best_epoch(copy.deepcopy(pretrained.network), settings, task) for settings in trials
    ).network
