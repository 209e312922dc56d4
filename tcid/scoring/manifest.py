"""The `config.json` of a model directory. Training writes it, and the scorer reads it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import SENSITIVITIES

MODEL_VERSION = 3
MANIFEST_NAME = "config.json"
VOCABULARY_NAME = "vocabulary.txt"


@dataclass(frozen=True, slots=True)
class TypeSettings:
    """How the logits of one description type become findings."""

    gates: Sequence[float]
    """For each network but the last, the lowest logit that passes a pair to the next network."""
    slope: float
    intercept: float
    """The probability is `sigmoid(slope * logit + intercept)`."""
    thresholds: Mapping[str, float]
    """The lowest probability that is reported, by sensitivity."""


@dataclass(frozen=True, slots=True)
class Manifest:
    """The contents of a model directory."""

    networks: Sequence[str]
    """The ONNX file names, cheapest first. The last network's logit is the score."""
    weights_hash: str
    """The SHA-256 of the vocabulary and the network files, in that order. It keys the score cache."""
    types: Mapping[str, TypeSettings]
    """By description type id."""
    provenance: Mapping[str, Any]
    """The training device, seed and validation counts. The scorer ignores them."""


def serialize_manifest(manifest: Manifest) -> str:
    """Return the JSON text of `manifest`."""
    types = {
        type_id: {
            "gates": list(settings.gates),
            "slope": settings.slope,
            "intercept": settings.intercept,
            "thresholds": dict(settings.thresholds),
        }
        for type_id, settings in manifest.types.items()
    }
    document = {
        "version": MODEL_VERSION,
        "networks": list(manifest.networks),
        "weights_hash": manifest.weights_hash,
        "types": types,
        "provenance": dict(manifest.provenance),
    }
    return json.dumps(document, indent=2) + "\n"


def parse_manifest(document: Mapping[str, Any]) -> Manifest:
    """Return the manifest in a version 3 `document`. Raises `KeyError`, `TypeError` or `ValueError` if malformed."""
    networks = [str(name) for name in document["networks"]]
    types = {
        type_id: TypeSettings(
            [float(gate) for gate in settings["gates"]],
            float(settings["slope"]),
            float(settings["intercept"]),
            {name: float(settings["thresholds"][name]) for name in SENSITIVITIES},
        )
        for type_id, settings in dict(document["types"]).items()
    }
    if any(len(settings.gates) != len(networks) - 1 for settings in types.values()):
        raise ValueError("each type needs one gate for each network but the last")
    return Manifest(networks, str(document["weights_hash"]), types, dict(document["provenance"]))
