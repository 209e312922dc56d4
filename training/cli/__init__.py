"""The `tcid-train` command."""

import argparse
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module

from tcid.cli import exit_codes
from tcid.errors import TcidError

from ..common.languages import LANGUAGES
from ..common.logs import run_timed
from ..common.run_config import Budget, RunConfig
from ..papers.config import ExperimentConfig, PaperConfig
from ..papers.liu2020.settings import BertSettings, DeclutterSettings
from .options import create_parser
from .steps import COMMON_STEPS, JUDGE_STEPS, MODEL_STEPS, THESIS_NETWORK_STEPS, THESIS_WEAK_LABEL_STEPS, Step

_CROSS_ENCODER_OPTIONS = (
    "scores",
    "seconds",
    "finetune_examples",
    "finetune_seconds",
    "distill_examples",
    "distill_seconds",
    "rate_factor",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    purposes = {"all": "run every step from mine to evaluate"}
    for steps in (*MODEL_STEPS.values(), COMMON_STEPS):
        purposes |= {name: step.purpose for name, step in steps.items() if name not in purposes}
    options = create_parser(purposes).parse_args(arguments)
    return exit_codes.run_command("tcid-train", partial(_run_steps, options))


def _run_steps(options: argparse.Namespace) -> int:
    config = _create_config(options)
    if options.labels and not {"label", "collect"}.isdisjoint(options.steps):
        options.labels.mkdir(parents=True, exist_ok=True)
    if options.labels and not options.labels.is_dir():
        raise TcidError(f"--labels: {options.labels} is not a directory")
    model_steps = _get_model_steps(config.experiment)
    names = _expand_step_names(options, config.experiment, model_steps)
    if config.experiment.network != "cross-encoder" and not model_steps.keys().isdisjoint(names):
        for name in _CROSS_ENCODER_OPTIONS:
            if getattr(options, name) is not None:
                raise TcidError(f"--{name.replace('_', '-')} needs --network cross-encoder")
    _add_derived_options(options)
    if options.judge and not set(names) <= JUDGE_STEPS.keys():
        raise TcidError("--judge goes with the steps clone and evaluate alone")
    if not options.judge and not {*model_steps.keys() - {"select"}, "reproduce"}.isdisjoint(names):
        config.artifacts.start_run(config.seed)
    if options.add:
        from ..corpus.repositories import add_user_repositories

        add_user_repositories(config, options.add)
    steps = JUDGE_STEPS if options.judge else COMMON_STEPS | model_steps
    for name in names:
        try:
            _run_step(name, steps[name], config, options)
        except ModuleNotFoundError as error:
            is_paper_step = steps[name].function.startswith("papers.") and name != "prevalence"
            extra = "papers" if is_paper_step or not config.experiment.uses_synthetic_errors else "train"
            raise TcidError(f"{error.name} is missing; install tcid with its [{extra}] extra") from None
    return exit_codes.CLEAN


def _create_config(options: argparse.Namespace) -> PaperConfig:
    return PaperConfig(
        data_directory=options.data,
        clones_directory=options.repos,
        work_directory=options.work,
        seed=options.seed,
        job_count=options.jobs,
        device=options.device,
        resume=options.resume,
        user_labels_directory=options.labels,
        only_cloned=options.present,
        experiment=ExperimentConfig(*(getattr(options, field) for field in ExperimentConfig._fields)),
    )


def _add_derived_options(options: argparse.Namespace) -> None:
    bert = BertSettings(options.bert, options.bert_layers, options.bert_tokens, options.bert_epochs, options.bert_rate)
    options.declutter = DeclutterSettings(bert, options.vectors)
    options.rate_factor = options.rate_factor or 1.0
    options.pretrain_budget = Budget(options.examples, options.seconds)
    options.finetune_budget = Budget(options.finetune_examples, options.finetune_seconds)
    options.distill_budget = Budget(options.distill_examples, options.distill_seconds)


def _get_model_steps(experiment: ExperimentConfig) -> dict[str, Step]:
    if not experiment.is_ours:
        return THESIS_NETWORK_STEPS
    if not experiment.uses_synthetic_errors:
        return MODEL_STEPS[experiment.network] | THESIS_WEAK_LABEL_STEPS[experiment.network]
    return MODEL_STEPS[experiment.network]


def _expand_step_names(
    options: argparse.Namespace, experiment: ExperimentConfig, model_steps: Mapping[str, Step]
) -> list[str]:
    """Return the steps to run, with `all` expanded to those of `model_steps` that `experiment` needs."""
    for name in options.steps:
        if name not in ("all", *model_steps, *COMMON_STEPS):
            if not experiment.is_ours:
                raise TcidError(f"{name} needs our own network. --network {experiment.network} ends with finetune")
            network = next(network for network, steps in MODEL_STEPS.items() if name in steps)
            raise TcidError(f"{name} needs --network {network}")
    is_default_experiment = experiment.is_ours and experiment.uses_synthetic_errors
    if "reproduce" in options.steps and (not is_default_experiment or options.language):
        raise TcidError("reproduce runs every network, strategy and language; drop --network, --weak and --language")
    skipped = {"select", "embed"} if is_default_experiment else {"select"}
    if options.language and experiment.network == "ours":  # These steps need the results of both languages.
        skipped |= {"export", "evaluate"}
    pipeline = [name for name in model_steps if name not in skipped]
    return [name for requested in options.steps for name in (pipeline if requested == "all" else [requested])]


def _run_step(name: str, step: Step, config: RunConfig, options: argparse.Namespace) -> None:
    module_name, _, function_name = step.function.rpartition(".")
    function = getattr(import_module(f"..{module_name}", __name__), function_name)
    run = partial(function, config, **{option: getattr(options, option) for option in step.options})
    if not step.per_language:
        run_timed(name, run)
        return
    for language in [options.language] if options.language else LANGUAGES:
        run_timed(f"{name} {language}", partial(run, language))
