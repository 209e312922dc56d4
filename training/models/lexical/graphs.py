"""Exports the network and the trees as ONNX, and checks that each graph scores as what it was made from."""

import io
import re
import warnings

import lightgbm
import numpy as np
import torch
from numpy.typing import NDArray
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType

from tcid.errors import TcidError
from tcid.scoring.lexical.encoding import Encoded, Padder
from tcid.scoring.lexical.graph import Graph

from .network import Network

_TOLERANCE = 1e-3
_CHECKED_PAIRS = 200


def export_network(network: Network, sample: Encoded) -> bytes:
    """Return the network's graph, checked on pairs of other lengths than those that it was traced with."""
    padder, stream = Padder(sample), io.BytesIO()
    traced = padder.inputs(np.arange(2))
    checked = padder.inputs(np.linspace(0, len(sample) - 1, _CHECKED_PAIRS, dtype=np.intp))
    axes = {name: {0: "pairs", 1: "words" if name in ("words", "features") else "terms"} for name in traced}
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        inputs = tuple(map(torch.from_numpy, traced.values()))
        torch.onnx.export(network, inputs, stream, input_names=[*traced], dynamic_axes=axes, dynamo=False)  # type: ignore[arg-type]
        expected = network(*map(torch.from_numpy, checked.values()))
    for found, wanted in zip(Graph(stream.getvalue())(checked), expected, strict=True):
        _require_same("network", found.clip(-50), wanted.numpy().clip(-50))
    return stream.getvalue()


def export_trees(booster: lightgbm.Booster, rows: NDArray[np.float32]) -> bytes:
    """Return the graph of the trees' log odds, checked on these rows."""
    # The converter puts a sigmoid on a classifier. Called a regressor, the same trees give their log odds.
    text = re.sub(r"(?m)^(objective=|\[objective: )binary[^\]\n]*", r"\1regression", booster.model_to_string())
    text = re.sub(r"(?m)^tree_sizes=.*\n", "", re.sub(r"(?m)(?<=^threshold=).*", _round_down, text))
    inputs = [("rows", FloatTensorType([None, booster.num_feature()]))]
    graph: bytes = convert_lightgbm(
        lightgbm.Booster(model_str=text), "trees", inputs, target_opset=15
    ).SerializeToString()
    _require_same("trees", Graph(graph)({"rows": rows})[0].ravel(), np.asarray(booster.predict(rows, raw_score=True)))
    return graph


def _require_same(name: str, exported: NDArray[np.floating], trained: NDArray[np.floating]) -> None:
    if not (gap := np.abs(exported - trained).max()) <= _TOLERANCE:
        raise TcidError(f"the exported {name} and the trained one differ by up to {gap:.3f}")


def _round_down(thresholds: re.Match[str]) -> str:
    """Round to ONNX's single precision downwards, which sends every single-precision value the same way."""
    exact = np.array(thresholds[0].split(), dtype=np.float64)
    nearest = exact.astype(np.float32)
    return " ".join(map(repr, np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest).tolist()))
