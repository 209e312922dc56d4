"""Stores networks as int8 safetensors. `NAME.00`, `NAME.01`... are the parts of one file; `NAME.json` describes it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor

from ...common.artifacts import require_artifact, write_atomically
from .architectures import STUDENT_CONFIGS, TEACHER_CONFIG
from .network import Network, NetworkConfig

State = dict[str, Tensor]

PART_BYTES = 16_700_000
"""Parts stay under 16 MiB, for transfer to and from GPU machines."""
_GROUP_SIZE = 64
_MIN_QUANTIZED_VALUES = 50_000


def quantize_state(state: State) -> State:
    """Return `state` with its large matrices as int8, with one float16 scale for each 64 values."""
    result = {}
    for name, value in state.items():
        value = value.detach()
        if value.dim() == 2 and value.numel() > _MIN_QUANTIZED_VALUES and value.shape[1] % _GROUP_SIZE == 0:
            groups = value.float().reshape(len(value), -1, _GROUP_SIZE)
            scales = (groups.abs().amax(-1, keepdim=True) / 127).clamp_min(1e-6).half()
            result[name] = (groups / scales.float()).round().clamp(-127, 127).to(torch.int8).cpu()
            result[f"{name}.scale"] = scales.cpu()
        else:
            result[name] = value.cpu().contiguous().clone()
    return result


def dequantize_state(state: State) -> State:
    """Invert `quantize_state`."""
    return {
        name: (value.float() * state[f"{name}.scale"].float()).flatten(1) if value.dtype == torch.int8 else value
        for name, value in state.items()
        if not name.endswith(".scale")
    }


@dataclass(frozen=True)
class Checkpoint:
    """The files of one network, whose paths start with `prefix`."""

    prefix: Path
    step: str = "distill"
    """The step that writes it."""

    def exists(self) -> bool:
        """Return whether it has been written."""
        return self._get_part_path(0).exists()

    def write_state(self, state: State) -> None:
        """Replace the weights with `state`."""
        data = save(quantize_state(state))
        offsets = range(0, len(data), PART_BYTES)
        for index, offset in enumerate(offsets):
            write_atomically(self._get_part_path(index), data[offset : offset + PART_BYTES])
        for stale_path in self._list_part_paths()[len(offsets) :]:
            stale_path.unlink()

    def read_state(self) -> State:
        """Return the weights as floats."""
        return dequantize_state(load(self._read_bytes()))

    def write_network(self, network: Network, **metadata: object) -> None:
        """Store `network`, and the JSON values `metadata` beside it."""
        self.write_state(network.state_dict())
        document = {"config": asdict(network.config), **metadata}
        write_atomically(self.prefix.with_suffix(".json"), json.dumps(document).encode())

    def read_network(self) -> Network:
        """Return the network. Without `NAME.json`, it has the standard dimensions for its name."""
        state, dimensions = self.read_state(), self.read_metadata().get("config")
        config = NetworkConfig(**dimensions) if dimensions else STUDENT_CONFIGS.get(self.prefix.name, TEACHER_CONFIG)
        network = Network(config, state["stems"])
        network.load_state_dict(state)
        return network

    def read_metadata(self) -> dict[str, Any]:
        """Return the contents of `NAME.json`, if it exists."""
        path = self.prefix.with_suffix(".json")
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def compute_hash(self) -> str:
        """Return the SHA-256 of the weights."""
        return hashlib.sha256(self._read_bytes()).hexdigest()

    def _read_bytes(self) -> bytes:
        require_artifact(self._get_part_path(0), self.step)
        return b"".join(path.read_bytes() for path in self._list_part_paths())

    def _get_part_path(self, index: int) -> Path:
        return self.prefix.with_suffix(f".{index:02}")

    def _list_part_paths(self) -> list[Path]:
        return sorted(self.prefix.parent.glob(f"{self.prefix.name}.[0-9][0-9]"))


def get_checkpoint(work_directory: Path, name: str) -> Checkpoint:
    """Return the checkpoint `name`: `pretrained`, then the teacher as `weak` and as `large`, then each student."""
    step = {"pretrained": "pretrain", "weak": "pretrain", "large": "finetune"}.get(name, "distill")
    return Checkpoint(work_directory / "checkpoints" / name, step)
