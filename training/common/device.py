"""Selects the torch device."""

import torch

from tcid.errors import TcidError


def select_device(name: str) -> torch.device:
    """Return the device for the `--device` value `name`: `auto`, `cpu` or `cuda`."""
    if name == "cuda" and not torch.cuda.is_available():
        raise TcidError("--device cuda: torch finds no GPU")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def use_mixed_precision(device: torch.device) -> torch.autocast:
    """Return a context that computes in bfloat16 if `device` is a GPU."""
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")
