"""Pre-trains the network to find planted mistakes."""

import time
from functools import partial

import torch

from tcid.scoring.lexical.hunches import PLANTED
from tcid.scoring.lexical.readings import Language

from ...common.device import select_device
from ...common.run_config import RunConfig
from .examples import load_weak
from .fitting import Lesson, Schedule, fit, repeated
from .lexicons import load_lexicon
from .network import Network

_DEFAULT_EXAMPLE_COUNT = 2_700_000


def pretrain(config: RunConfig, language: Language, examples: int | None) -> str:
    """Keep the network after training on so many `examples`, and a checkpoint each minute on the way."""
    torch.set_num_threads(config.job_count)
    torch.manual_seed(config.seed)
    network = Network(len(load_lexicon(config, language, 0).vocabulary))
    weak_examples, _, usable = load_weak(config, language)
    lesson = Lesson(weak_examples, repeated(usable, examples or _DEFAULT_EXAMPLE_COUNT, config.seed), PLANTED)
    schedule = Schedule("Pre-training", 3e-3, 128, config.seed, select_device(config.device))
    checkpoint, started = f"{language} checkpoint {len(lesson.shown)}", time.monotonic()
    earlier = (
        config.artifacts.load("pretrain", checkpoint) if config.artifacts.has_result("pretrain", checkpoint) else None
    )
    fit(network, [lesson], schedule, earlier, partial(config.artifacts.save, "pretrain", checkpoint))
    config.artifacts.save("pretrain", language, network)
    pace = "resumed" if earlier else f"{len(lesson.shown) / (time.monotonic() - started):,.0f} a second"
    return f"{len(lesson.shown):,} examples on {schedule.device.type}, {pace}"
