"""The step `adapt`: fine-tunes a model on a team's labels, without the corpus.

Labels alone would make the networks forget. So most examples are the team's other descriptions, many with a
synthetic error, and their targets are the original network's own outputs.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from tcid.core.formatting import format_count as format_count
from tcid.errors import TcidError
from tcid.scoring.encoding import TYPE_IDS

from ...common.device import select_device
from ...common.run_config import Budget, RunConfig
from ...corpus.extraction import add_files, sample_units
from ...corpus.repositories import list_user_repositories
from ...datasets.labels import load_user_labels
from ...datasets.mining import describe_unreachable, find_unreachable_locations, group_file_versions
from .batches import IGNORE, Batch, BatchLoader
from .dataset import TRAIN, Dataset
from .dataset_builder import DatasetBuilder
from .distillation import compute_logit_weights, sum_soft_cross_entropy
from .inference import run_network
from .model_directory import import_networks, read_manifest, write_model_directory
from .network import LABEL_OUTPUT, TOKEN_OUTPUT, Network
from .optimization import Losses, ParameterGroup, Schedule, minimize_losses
from .sampling import Example, Sampler
from .supervised import sum_cross_entropy
from .tokenization import load_tokenizer, tokenize_units

_SAMPLE_SIZES = dict.fromkeys(TYPE_IDS, 1000)
_MIN_LABELLED_EXAMPLES = 50
_MAX_LABEL_REPEATS = 5
_REPLAY_RATIO = 2
"""Unlabelled examples for each labelled one."""
_EPOCH_COUNT = 3
_ROW_COUNT = 2
_TRAINED_LAYER_COUNT = 2
_LEARNING_RATE_TIMES_WIDTH = 0.08


def adapt_model(
    config: RunConfig, pretrain_budget: Budget, model: Path | None, rate_factor: float, output: Path
) -> str:
    """Write to `output` the version 3 `model`, fine-tuned on the user's labels. It keeps its thresholds."""
    if model is None:
        raise TcidError(
            "adapt needs --model with a version 3 directory, which `tcid-train all --network cross-encoder` writes; "
            "to train the shipped design on your labels, run `tcid-train clone all --labels DIRECTORY`"
        )
    manifest, networks = read_manifest(model), import_networks(model)
    dataset, notes = _build_user_dataset(config, model)
    label_count = sum(row.label != "X" for row in dataset.labels)
    if label_count:
        torch.set_num_threads(config.job_count)
        examples = _draw_examples(dataset, config.seed)
        batches = list(BatchLoader(select_device(config.device), _ROW_COUNT).load_batches(lambda *_: examples))
        budget = pretrain_budget if pretrain_budget.is_set else Budget(_EPOCH_COUNT * len(examples))
        for network in networks.values():
            adapt_network(network, batches, budget, rate_factor, config.seed)
    provenance = {**manifest.provenance, "adapted": {"from": manifest.weights_hash, "labels": label_count}}
    summary = write_model_directory(output, networks, manifest.types, provenance, model)
    outcome = f"trained on {format_count(label_count, 'label')}" if label_count else "no labels, so a copy of the model"
    return "; ".join([outcome, summary, *notes])


def adapt_network(network: Network, batches: Sequence[Batch], budget: Budget, rate_factor: float, seed: int) -> None:
    """Train the top layers of `network` on the targets of `batches`, and elsewhere on its own initial outputs."""
    network.to(batches[0].tokens.device).requires_grad_(False)
    initial_logits = {id(batch): run_network(network, batch)[1] for batch in batches}
    for module in (network.blocks[-_TRAINED_LAYER_COUNT:], network.final_norm, network.classifier):
        module.requires_grad_(True)

    def compute_losses(batch: Batch) -> Losses:
        logits, weights, losses = run_network(network, batch)[1], compute_logit_weights(batch), dict[str, Tensor]()
        for name, targets, output in (("label", batch.label, LABEL_OUTPUT), ("token", batch.token, TOKEN_OUTPUT)):
            has_target = targets != IGNORE
            losses[name] = sum_cross_entropy(
                logits[..., output], targets.clamp_min(0), weights[..., output] * has_target
            )
            weights[..., output] *= ~has_target
        losses["replay"] = sum_soft_cross_entropy(logits, initial_logits[id(batch)], weights)
        return {name: loss / batch.sequence_count for name, loss in losses.items()}

    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    group = ParameterGroup(parameters, rate_factor * _LEARNING_RATE_TIMES_WIDTH / network.config.width)
    minimize_losses([group], _repeat_shuffled(batches, Random(seed)), compute_losses, Schedule(budget, 0.5))


def _repeat_shuffled(batches: Sequence[Batch], random: Random) -> Iterator[Batch]:
    return chain.from_iterable(random.sample(batches, len(batches)) for _ in count())


def _build_user_dataset(config: RunConfig, model_directory: Path) -> tuple[Dataset, list[str]]:
    """Return the data set of the added clones, and a message for each kind of label that it had to leave out."""
    repositories, labels = list_user_repositories(config), load_user_labels(config)
    unreachable = find_unreachable_locations(config, repositories, labels)
    labels = {location: label for location, label in labels.items() if location not in unreachable}
    tokenizer, stems = load_tokenizer(model_directory)
    builder, versions = DatasetBuilder(tokenizer, stems, labels, {}), group_file_versions(labels)
    for repository in repositories if labels else ():
        mined = add_files(
            config, repository, sample_units(config, repository, _SAMPLE_SIZES), versions[repository.name]
        )
        builder.add_repository(repository.name, tokenize_units(mined, tokenizer, stems), TRAIN)
    dataset, notes = Dataset(builder.units, builder.build_index()), []
    if unreachable:
        notes.append(describe_unreachable(unreachable))
    if builder.unmatched_labels:
        notes.append(f"no description is at the line of {format_count(len(builder.unmatched_labels), 'label')}")
    if notes and not dataset.labels:
        raise TcidError(f"adapt can use none of the labels: {'; '.join(notes)}. Name their clones with --add")
    if dataset.labels and not dataset.weak_ids:
        raise TcidError("adapt needs descriptions at HEAD that are not labelled wrong; name more clones with --add")
    return dataset, notes


def _draw_examples(dataset: Dataset, seed: int) -> list[Example]:
    """Return one epoch in random order: the labels, and replayed examples without targets."""
    sampler, rows = Sampler(dataset, seed), [row for row in dataset.labels if row.label != "X"]
    repeat_count = min(_MAX_LABEL_REPEATS, -(-_MIN_LABELLED_EXAMPLES // len(rows)))
    labelled = [sampler.build_labelled(row) for row in rows * repeat_count]
    labelled_ids = {row.unit_id for row in rows}
    # Replaying a labelled unit would pull it back towards the answer that its label corrects.
    replay_ids = [unit_id for unit_id in dataset.weak_ids if unit_id not in labelled_ids] or dataset.weak_ids
    replay_count = _REPLAY_RATIO * max(_MIN_LABELLED_EXAMPLES, len(labelled))
    replayed = [sampler.draw_weak(mask_rate=0, unit_ids=replay_ids) for _ in range(replay_count)]
    for example in replayed:
        example.targets.clear()
    return sampler.random.sample(labelled + replayed, len(labelled) + len(replayed))
