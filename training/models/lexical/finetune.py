"""Fine-tunes the network on labelled pairs: once without each fold, to score that fold, and once on all."""

import copy
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from tcid.errors import TcidError
from tcid.scoring.lexical.encoding import Encoded
from tcid.scoring.lexical.graph import Graph
from tcid.scoring.lexical.hunches import PLANTED, REAL, run_network, suspicion_of
from tcid.scoring.lexical.readings import Language

from ...common.device import select_device
from ...common.run_config import RunConfig
from ...corpus.repositories import FOLD_COUNT, list_repositories
from .examples import Examples, load_weak, pack_known
from .fitting import Lesson, Schedule, fit, repeated
from .graphs import export_network
from .inputs import load_supported_labels, load_supported_rewrites, map_repositories
from .network import Network

_RATE = 7e-4
_BATCH = 64
_LABEL_PASSES = 2.0
_WRITTEN_PASSES = 1.0
# For each labelled pair that is shown. Unlabelled pairs, nearly all right, show what does not look suspicious.
# Planted mistakes keep the network from forgetting them.
_UNLABELLED = 0.3
_PLANTED = 0.3
_GATE_SHARE = 0.1
_GATE_SAMPLE = 3000


class Known(NamedTuple):
    """Examples whose answer was given, with the fold of each."""

    examples: Examples
    folds: NDArray[np.intp]

    def outside(self, fold: int, passes: float, seed: int) -> NDArray[np.intp]:
        """Return the positions of the other folds' examples, each so many times."""
        positions = np.flatnonzero(self.folds != fold)
        return repeated(positions, passes * len(positions), seed)


def finetune(config: RunConfig, language: Language) -> str:
    """Keep each network's graph and gate, under the fold that it never saw. The last saw all, and ships."""
    pretrained: Network = config.artifacts.load("pretrain", language)
    labelled, written = load_known(config, language)
    if not labelled.examples.wrong.any():
        raise TcidError(f"no label in {config.data_directory} marks a mined {language} pair as wrong")
    torch.set_num_threads(config.job_count)
    weak, real, usable = load_weak(config, language)
    for fold in range(FOLD_COUNT + 1):
        if not config.artifacts.has_result("finetune", f"{language}-{fold}"):
            network, seed = copy.deepcopy(pretrained), config.seed + fold
            shown = labelled.outside(fold, _LABEL_PASSES, seed)
            lessons = [
                Lesson(labelled.examples, shown, REAL),
                Lesson(written.examples, written.outside(fold, _WRITTEN_PASSES, seed), PLANTED),
                Lesson(weak, repeated(real, _UNLABELLED * len(shown), seed), REAL),
                Lesson(weak, repeated(usable, _PLANTED * len(shown), seed), PLANTED),
            ]
            network.copy_odds(PLANTED, REAL)
            title = f"Fine-tuning {fold + 1} of {FOLD_COUNT + 1}"
            fit(network, lessons, Schedule(title, _RATE, _BATCH, seed, select_device(config.device)))
            graph = export_network(network, labelled.examples.encoded)
            config.artifacts.save("finetune", f"{language}-{fold}", (graph, _gate(graph, weak.encoded, real)))
    return f"{len(labelled.folds):,} labelled pairs, {len(written.folds):,} written variants"


def _gate(graph: bytes, encoded: Encoded, real: NDArray[np.intp]) -> float:
    """Return the suspicion that only a set share of ordinary pairs reaches."""
    sample = real[:: max(1, len(real) // _GATE_SAMPLE)]
    suspicion = [suspicion_of(odds) for _, odds, _ in run_network(Graph(graph), encoded, sample)]
    return round(float(np.quantile(np.concatenate(suspicion), 1 - _GATE_SHARE)), 3)


def load_known(config: RunConfig, language: Language) -> tuple[Known, Known]:
    """Return the labelled pairs, and the written variants."""
    repositories = list_repositories(config, language)
    job = partial(pack_known, labels=load_supported_labels(config), rewrites=load_supported_rewrites(config))

    def gather(parts: Sequence[Examples]) -> Known:
        sizes = [len(part.encoded) for part in parts]
        return Known(Examples.join(parts), np.repeat([repository.fold for repository in repositories], sizes))

    labelled, written = zip(*map_repositories(config, "Packing labels", job, repositories), strict=True)
    return gather(labelled), gather(written)
