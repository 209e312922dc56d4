"""The steps `pretrain`, `finetune`, `distill` and `rank`. They read only the packed data set and checkpoints."""

import gc
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from tcid.errors import TcidError

from ...common.artifacts import require_artifact
from ...common.device import select_device
from ...common.logit_files import STUDENT_NAMES, TEACHER_NAME, StoredLogits, get_logits_path, read_logits, write_logits
from ...common.logs import log_progress
from ...common.run_config import Budget, RunConfig
from .architectures import STUDENT_LEARNING_RATES, TEACHER_CONFIG, create_students
from .batches import BatchLoader, create_loader
from .checkpoints import get_checkpoint
from .dataset import DATASET_DIRECTORY_NAME, INDEX_NAME, TRAIN, Dataset, compute_units_hash, read_dataset
from .distillation import Student, distill_students
from .inference import prepare_network, score_units, select_top_units
from .network import Network
from .optimization import Schedule
from .sampling import Example, Sampler
from .supervised import (
    FINE_TUNING_LEARNING_RATE,
    PRETRAINING_LEARNING_RATE,
    draw_weak_examples,
    fine_tune_network,
    initialize_label_output,
    pretrain_network,
)

_GPU_EXAMPLE_COUNT = 2_700_000
_CPU_EXAMPLE_COUNT = 5000
_GPU_FINE_TUNING_EPOCHS = 1.6
_TRAINED_RATE_FACTOR = 0.1
"""Scales the learning rates of networks that start from a model directory."""
_CHECKPOINT_INTERVAL_SECONDS = 600
_CPU_SCORED_FRACTIONS = {"tiny": 1.0, "small": 0.1, "medium": 0.02}
"""On a CPU, each student scores this fraction of all units: those that the previous student scores highest."""
_MIN_SCORED_UNITS = 5000


def run_pretraining(
    config: RunConfig,
    pretrain_budget: Budget,
    model: Path | None,
    rate_factor: float,
    draw_examples: Callable[[int], Iterator[Example]] | None = None,
) -> str:
    """Train the teacher on weak labels, or on `draw_examples(seed)`, and write the checkpoint `weak`.

    It starts from the largest network of `model`. Without one, it starts from ModernBERT.
    """
    dataset, loader = _start_step(config)
    checkpoint = get_checkpoint(config.work_directory, "weak")
    if config.artifacts.is_reusable(checkpoint.prefix.with_suffix(".json")):
        network, metadata = checkpoint.read_network(), checkpoint.read_metadata()
        base, progress = metadata["base"], metadata["progress"]
    elif model:
        base, progress = str(model.resolve()), 0.0
        network = _import_networks(Path(base))[STUDENT_NAMES[-1]]
    elif loader.device.type == "cpu" and not pretrain_budget.is_set:
        raise TcidError(
            "on a CPU, the cross-encoder's pretrain needs a version 3 --model to start from, "
            "or --examples or --seconds to start from ModernBERT"
        )
    else:
        network, base, progress = _load_pretrained_teacher(config, dataset), None, 0.0
    if progress >= 1:
        return "already complete"

    def save_checkpoint(progress: float) -> None:
        checkpoint.write_network(network, base=base, progress=progress)

    example_count = pretrain_network(
        prepare_network(network, loader.device),
        draw_examples or partial(draw_weak_examples, dataset),
        loader,
        Schedule(_resolve_budget(pretrain_budget, loader), 0.4, progress),
        learning_rate=PRETRAINING_LEARNING_RATE * rate_factor * (_TRAINED_RATE_FACTOR if base else 1),
        seed=config.seed + round(1000 * progress),  # a resumed run draws new examples
        after_step=_throttle_calls(save_checkpoint),
    )
    if not base:
        initialize_label_output(network)
    save_checkpoint(1.0)
    return f"{example_count:,} examples on {loader.device.type}, starting from {base or 'ModernBERT'}"


def run_fine_tuning(
    config: RunConfig, finetune_budget: Budget, finetune_epochs: float | None, rate_factor: float
) -> str:
    """Train the checkpoint `weak` on the labels and rewrites, and write it as the teacher."""
    dataset, loader = _start_step(config)
    source = get_checkpoint(config.work_directory, "weak")
    network, base = prepare_network(source.read_network(), loader.device), source.read_metadata().get("base")
    epoch_size, example_count = len(Sampler(dataset, 0).list_fine_tuning_epoch()), 0
    if finetune_epochs or not finetune_budget.is_set:
        limit = max(1, round((finetune_epochs or _GPU_FINE_TUNING_EPOCHS) * epoch_size))
        is_capped = loader.device.type == "cpu" and not finetune_epochs
        finetune_budget = finetune_budget._replace(example_count=min(limit, _CPU_EXAMPLE_COUNT) if is_capped else limit)
    if epoch_size:
        rate = FINE_TUNING_LEARNING_RATE * rate_factor * (_TRAINED_RATE_FACTOR if base else 1)
        example_count = fine_tune_network(
            network, dataset, loader, finetune_budget, learning_rate=rate, seed=config.seed
        )
    get_checkpoint(config.work_directory, TEACHER_NAME).write_network(network, base=base)
    return f"{example_count:,} examples on {loader.device.type}; an epoch has {epoch_size:,}"


def run_distillation(config: RunConfig, distill_budget: Budget, rate_factor: float) -> str:
    """Train the students on the teacher's outputs. With `config.resume`, continue from their checkpoints."""
    dataset, loader = _start_step(config)
    source = get_checkpoint(config.work_directory, TEACHER_NAME)
    teacher, base = prepare_network(source.read_network(), loader.device), source.read_metadata().get("base")
    checkpoints = {name: get_checkpoint(config.work_directory, name) for name in STUDENT_NAMES}
    is_resumed, seed = config.resume and all(checkpoint.exists() for checkpoint in checkpoints.values()), config.seed
    if is_resumed:
        networks = {name: checkpoint.read_network() for name, checkpoint in checkpoints.items()}
        seed += int(checkpoints[STUDENT_NAMES[0]].compute_hash()[:6], 16)  # a resumed run draws new examples
    elif base:
        networks = _import_networks(Path(base)) | {STUDENT_NAMES[-1]: source.read_network()}
    else:
        networks = create_students(teacher)
    rate_factor *= _TRAINED_RATE_FACTOR if base else 1
    students = {
        name: Student(prepare_network(network, loader.device), STUDENT_LEARNING_RATES[name] * rate_factor)
        for name, network in networks.items()
        if not base or network.config != teacher.config  # the teacher's own copy has nothing to learn
    }
    hard_unit_ids = [unit_id for unit_id, split in enumerate(dataset.splits) if split == TRAIN]
    if loader.device.type == "cuda":
        logits = _score_with_teacher(config, dataset, loader, teacher)
        hard_unit_ids = select_top_units(dataset, logits, hard_unit_ids, max(1, len(hard_unit_ids) // 10))

    def save_checkpoints(_progress: float) -> None:
        for name, network in networks.items():
            checkpoints[name].write_network(
                network, base=base, device=_describe_device(loader.device), seed=config.seed
            )

    example_count = distill_students(
        teacher,
        students,
        dataset,
        hard_unit_ids,
        loader,
        _resolve_budget(distill_budget, loader),
        seed=seed,
        are_trained=is_resumed or bool(base),
        after_step=_throttle_calls(save_checkpoints),
    )
    save_checkpoints(1.0)
    origin = "their checkpoints" if is_resumed else base or "the teacher"
    return f"{example_count:,} examples on {loader.device.type} for {', '.join(students)}, starting from {origin}"


def run_ranking(config: RunConfig) -> str:
    """Write each network's logits. On a GPU, the teacher scores every unit and the students the held-out ones."""
    dataset, loader = _start_step(config)
    work_directory, all_ids = config.work_directory, range(len(dataset.units))
    logits = {}
    if loader.device.type == "cuda":
        logits[TEACHER_NAME] = _score_with_teacher(config, dataset, loader)
        if any(get_checkpoint(work_directory, name).exists() for name in STUDENT_NAMES):
            held_out_ids = [unit_id for unit_id in all_ids if dataset.splits[unit_id] != TRAIN]
            logits |= _score_with_students(config, dataset, loader, STUDENT_NAMES, held_out_ids)
    else:
        get_logits_path(work_directory, TEACHER_NAME).unlink(missing_ok=True)
        labelled_ids = {row.unit_id for row in dataset.labels if dataset.splits[row.unit_id] != TRAIN}
        previous = np.zeros(dataset.description_offsets[-1], np.float16)
        for name, fraction in _CPU_SCORED_FRACTIONS.items():
            top_ids = select_top_units(dataset, previous, all_ids, max(_MIN_SCORED_UNITS, int(fraction * len(all_ids))))
            logits |= _score_with_students(config, dataset, loader, [name], sorted(labelled_ids.union(top_ids)))
            previous = logits[name]
    counts = ", ".join(f"{name} {np.isfinite(values).sum():,}" for name, values in logits.items())
    return f"descriptions scored: {counts}; in {get_logits_path(work_directory, TEACHER_NAME).parent}"


def load_dataset(config: RunConfig) -> Dataset:
    """Return the packed data set of the work directory. The steps of one command share one copy."""
    index_path = require_artifact(config.work_directory / DATASET_DIRECTORY_NAME / INDEX_NAME, "weak")
    return _read_cached_dataset(index_path.parent, index_path.stat().st_mtime_ns)


def _start_step(config: RunConfig) -> tuple[Dataset, BatchLoader]:
    device = select_device(config.device)
    torch.manual_seed(config.seed)
    torch.set_num_threads(config.job_count)
    return load_dataset(config), create_loader(device, config.job_count)


@lru_cache(maxsize=1)
def _read_cached_dataset(directory: Path, _modification_time: int) -> Dataset:
    dataset = read_dataset(directory)
    if not dataset.weak_ids:
        raise TcidError(
            f"{directory} has no descriptions to train on; add repositories, and run `tcid-train mine weak`"
        )
    log_progress(f"read {len(dataset.units):,} units and {len(dataset.labels):,} labels")
    _ = dataset.bigrams  # computed before workers fork, so that they share it
    gc.freeze()
    return dataset


def _resolve_budget(budget: Budget, loader: BatchLoader) -> Budget:
    default_count = _GPU_EXAMPLE_COUNT if loader.device.type == "cuda" else _CPU_EXAMPLE_COUNT
    return budget if budget.is_set else Budget(default_count)


def _describe_device(device: torch.device) -> str:
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"


def _throttle_calls(function: Callable[[float], None]) -> Callable[[float], None]:
    """Return a wrapper that calls `function` at most once in `_CHECKPOINT_INTERVAL_SECONDS`."""
    last_time = time.monotonic()

    def call_if_due(progress: float) -> None:
        nonlocal last_time
        if time.monotonic() - last_time >= _CHECKPOINT_INTERVAL_SECONDS:
            function(progress)
            last_time = time.monotonic()

    return call_if_due


def _import_networks(model_directory: Path) -> dict[str, Network]:
    from .model_directory import import_networks  # needs ONNX, which a GPU machine may lack

    networks = import_networks(model_directory)
    if tuple(networks) != STUDENT_NAMES:
        raise TcidError(f"{model_directory} must have the networks {', '.join(STUDENT_NAMES)} to start training from")
    return networks


def _load_pretrained_teacher(config: RunConfig, dataset: Dataset) -> Network:
    checkpoint = get_checkpoint(config.work_directory, "pretrained")
    if not checkpoint.exists():
        from .pretrained import convert_pretrained, download_pretrained  # needs the Hugging Face libraries

        checkpoint.write_state(convert_pretrained(download_pretrained(), dataset.tables.vocabulary))
    network = Network(TEACHER_CONFIG, torch.tensor(dataset.tables.stems))
    network.load_state_dict(checkpoint.read_state(), strict=False)
    return network


def _get_input_hashes(config: RunConfig, name: str) -> tuple[str, str]:
    units_hash = compute_units_hash(config.work_directory / DATASET_DIRECTORY_NAME)
    return units_hash, get_checkpoint(config.work_directory, name).compute_hash()


def _score_with_teacher(
    config: RunConfig, dataset: Dataset, loader: BatchLoader, teacher: Network | None = None
) -> NDArray[np.float16]:
    """Return the teacher's logits for every description, reusing stored ones of the same units and weights."""
    work_directory, hashes = config.work_directory, _get_input_hashes(config, TEACHER_NAME)
    if get_logits_path(work_directory, TEACHER_NAME).exists():
        stored = read_logits(work_directory, TEACHER_NAME)
        if (stored.units_hash, stored.weights_hash) == hashes:
            return stored.logits
    teacher = teacher or prepare_network(get_checkpoint(work_directory, TEACHER_NAME).read_network(), loader.device)
    logits: NDArray[np.float16] = score_units([teacher], dataset, range(len(dataset.units)), loader)[0]
    write_logits(work_directory, TEACHER_NAME, StoredLogits(logits, *hashes))
    log_progress(f"scored {len(logits):,} descriptions with {TEACHER_NAME}")
    return logits


def _score_with_students(
    config: RunConfig, dataset: Dataset, loader: BatchLoader, names: Sequence[str], unit_ids: Sequence[int]
) -> Mapping[str, NDArray[np.float16]]:
    checkpoints = [get_checkpoint(config.work_directory, name) for name in names]
    networks = [prepare_network(checkpoint.read_network(), loader.device) for checkpoint in checkpoints]
    logits = dict(zip(names, score_units(networks, dataset, unit_ids, loader), strict=True))
    for name, values in logits.items():
        write_logits(config.work_directory, name, StoredLogits(values, *_get_input_hashes(config, name)))
    return logits
