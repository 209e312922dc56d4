"""Runs the pipeline's steps for each of the thesis's networks and weak labels, and tabulates their results."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from tcid.core.formatting import format_count

from ...common.device import select_device
from ...common.languages import LANGUAGES, Language
from ...common.logs import run_timed
from ...datasets.mining import mine_corpus
from ...evaluation.tables import format_table
from ..config import NETWORKS, STRATEGIES, PaperConfig
from ..cross_validation import THESIS, ExperimentResult
from . import steps
from .dataset import describe_corpus, embed_corpus, load_labelled
from .fix_evaluation import FIX_HEADINGS, build_fix_sample, list_usable_fixes
from .model_factory import create_model_factory
from .published_results import METRIC_NAMES, SUPERVISIONS, format_published_comparison, get_row_name
from .train import predict_logits


class Reproduction(NamedTuple):
    """The rows for the Jest half of Table 2, and the sections that follow that table."""

    jest: list[ExperimentResult]
    sections: list[str]


def reproduce_thesis(config: PaperConfig) -> Reproduction:
    """Train and evaluate every network and strategy. Missing inputs are reported before training starts."""
    create_model_factory(config.replace_experiment(network="bow"), "jest")
    for language in LANGUAGES:
        list_usable_fixes(config, language)
    for language in LANGUAGES:
        config.artifacts.load_or_compute(
            "reproduce", f"mined {language}", partial(_run_steps, config, language, mine_corpus)
        )
        _run_steps(config, language, embed_corpus)
        load_labelled(config, language)
    for variant in _list_strategy_configs(config):
        _run_steps(variant, "jest", steps.create_weak_labels)
    _run_steps(config.replace_experiment(weak="random"), "java", steps.create_weak_labels)
    for language in LANGUAGES:
        for variant in _list_network_configs(config):
            _run_steps(variant, language, steps.pretrain_network, steps.fine_tune_network)
    for variant in _list_strategy_configs(config):
        _run_steps(variant, "jest", steps.pretrain_network)
    sections = [
        *_format_java(config),
        *_format_strategies(config),
        *_format_fixes(config),
        *_format_run_summary(config),
    ]
    return Reproduction(list(_iterate_results(config, "jest")), sections)


def _run_steps(config: PaperConfig, language: Language, *functions: Callable[[PaperConfig, Language], str]) -> None:
    for step in functions:
        subject = language if config.experiment.is_ours else config.experiment.get_artifact_name(language)
        run_timed(f"{step.__name__} {subject}", partial(step, config, language))


def _list_network_configs(config: PaperConfig) -> list[PaperConfig]:
    return [config.replace_experiment(network=network, weak="random") for network in NETWORKS]


def _list_strategy_configs(config: PaperConfig) -> list[PaperConfig]:
    return [config.replace_experiment(network="lstm", weak=weak) for weak in STRATEGIES]


def _iterate_results(config: PaperConfig, language: Language) -> Iterator[ExperimentResult]:
    for variant in _list_network_configs(config):
        results = steps.load_fine_tuned(variant, language).result, steps.evaluate_weak_only(variant, language)
        for supervision, result in zip(SUPERVISIONS, results, strict=True):
            yield result._replace(name=get_row_name(variant.experiment.network, supervision))


def _format_java(config: PaperConfig) -> Iterator[str]:
    pairs, labels = load_labelled(config, "java")
    baselines = THESIS.evaluate_baselines([len(pair.title) for pair in pairs], labels, config.seeds, "f1")
    yield "## Java"
    yield (
        f"The thesis's Java sample is not public. These are {len(pairs)} model-labelled pairs of ours, half of them "
        "wrong, from repositories outside the weak corpus. The published figures are for other pairs."
    )
    yield format_published_comparison("java", [*_iterate_results(config, "java"), *baselines])


def _format_strategies(config: PaperConfig) -> Iterator[str]:
    rows = []
    for variant in _list_strategy_configs(config):
        pretrained, result = steps.load_pretrained(variant, "jest"), steps.evaluate_weak_only(variant, "jest")
        training_cells = f"{pretrained.examples:,}", f"{pretrained.fit.accuracy:.3f}"
        rows.append([STRATEGIES[variant.experiment.weak], *training_cells, *map(result.format_mean, METRIC_NAMES)])
    yield "## Weak labels"
    yield "The LSTM on the thesis's Jest pairs, with weak labels only."
    yield format_table(("Strategy", "Examples", "Accuracy on its own labels", *METRIC_NAMES.values()), rows)


def _format_fixes(config: PaperConfig) -> Iterator[str]:
    for language in LANGUAGES:
        if not (
            sample := config.artifacts.load_or_compute(
                "reproduce", f"{language} fixes", partial(build_fix_sample, config, language)
            )
        ):
            continue
        rows, indices = [sample.format_row("Shipped", sample.scores, sample.flags)], np.arange(len(sample.pairs))
        for variant in _list_network_configs(config):
            build_batch = steps.load_model_factory(variant, language).encode_pairs(sample.pairs)
            networks = (
                steps.load_fine_tuned(variant, language).network,
                steps.load_pretrained(variant, language).fit.network,
            )
            for supervision, network in zip(SUPERVISIONS, networks, strict=True):
                logits = predict_logits(network, build_batch, indices, select_device(config.device))
                rows.append(
                    sample.format_row(get_row_name(variant.experiment.network, supervision), logits, logits > 0)
                )
        yield f"## Maintainers' fixes: {language.capitalize()}"
        yield format_table(FIX_HEADINGS, rows)


def _format_run_summary(config: PaperConfig) -> Iterator[str]:
    rows = []
    for language in LANGUAGES:
        for variant in _list_network_configs(config):
            pretrained, fine_tuned = steps.load_pretrained(variant, language), steps.load_fine_tuned(variant, language)
            name = NETWORKS[variant.experiment.network] + (
                f" on `{pretrained.encoder}`" * (variant.experiment.network == "bow")
            )
            searches = (pretrained.trials, pretrained.fit.settings.epochs), (fine_tuned.trials, fine_tuned.epochs)
            pretraining_search, fine_tuning_search = (
                f"{format_count(trial_count, 'configuration')}, up to {format_count(epochs, 'epoch')}"
                for trial_count, epochs in searches
            )
            rows.append(
                [language.capitalize(), name, pretraining_search, f"{pretrained.fit.accuracy:.3f}", fine_tuning_search]
            )
    yield "## What ran"
    yield " ".join(f"{language.capitalize()}: {describe_corpus(config, language)}." for language in LANGUAGES)
    yield format_table(
        ("Language", "Network", "Pre-training", "Accuracy on weak labels", "Fine-tuning, in each fold"), rows
    )
