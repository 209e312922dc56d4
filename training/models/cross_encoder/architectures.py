"""The teacher and its students, and how a student is initialized."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from .network import Network, NetworkConfig

TEACHER_CONFIG = NetworkConfig(768, 12, 1152, "GLL" * 7 + "G")
"""The dimensions of ModernBERT-base."""
MEDIUM_LAYERS = (0, 2, 3, 6, 9, 12, 15, 18)
"""The teacher's layers that `medium` starts from."""
STUDENT_CONFIGS = {
    "tiny": NetworkConfig(96, 3, 128, "G" * 3),
    "small": NetworkConfig(256, 4, 384, "G" * 6),
    "medium": replace(TEACHER_CONFIG, layer_types="G" * len(MEDIUM_LAYERS)),
}
STUDENT_LEARNING_RATES = {"tiny": 3.5e-3, "small": 2e-3, "medium": 2.5e-4}


def create_students(teacher: Network) -> dict[str, Network]:
    """Return the untrained students of a `teacher` with `TEACHER_CONFIG`, cheapest first."""
    students = {name: create_narrow_student(teacher, STUDENT_CONFIGS[name]) for name in ("tiny", "small")}
    return students | {"medium": prune_layers(teacher, MEDIUM_LAYERS)}


def prune_layers(teacher: Network, layers: Sequence[int]) -> Network:
    """Return a copy of `teacher` with only `layers`, which must start with 0. All attend globally."""
    student = Network(replace(teacher.config, layer_types="G" * len(layers)), teacher.stems)
    shared_state = {name: value for name, value in teacher.state_dict().items() if not name.startswith("blocks.")}
    student.load_state_dict(shared_state, strict=False)
    for block, layer in zip(student.blocks, layers, strict=True):
        block.load_state_dict(teacher.blocks[layer].state_dict())
    return student


@torch.no_grad()
def create_narrow_student(teacher: Network, config: NetworkConfig) -> Network:
    """Return a random network whose token embeddings are the principal components of those of `teacher`."""
    student = Network(config, teacher.stems)
    embeddings = teacher.token_embedding.weight - teacher.token_embedding.weight.mean(0)
    components = embeddings @ torch.linalg.eigh(embeddings.T @ embeddings).eigenvectors[:, -config.width :]
    student.token_embedding.weight.copy_(components * 0.06 / components.std())
    student.feature_embedding.normal_(std=0.03)
    for name, parameter in student.blocks.named_parameters():
        if name.endswith("_output.weight"):
            parameter.mul_(0.5)
    return student
