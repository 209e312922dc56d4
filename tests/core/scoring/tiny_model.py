"""Builds a version 3 model directory with the inputs and outputs of a cross-encoder, without torch."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from tcid.scoring.encoding import CODE_SEGMENT, INDEX_MASK, TYPE_IDS
from tcid.scoring.manifest import MANIFEST_NAME, VOCABULARY_NAME, Manifest, TypeSettings, serialize_manifest

VOCABULARY_PATH = Path(__file__).parents[3] / "training" / "models" / "cross_encoder" / VOCABULARY_NAME
NETWORK_NAMES = ("small.onnx", "large.onnx")

# A position's logits are its token's weights plus their mean over the sequence, so that they depend on the code.
_GRAPH = f"""
<ir_version: 11, opset_import: ["" : 23]>
network (int64[N] tokens, int64[N] segments, int64[P] word_positions, int64[W] word_indices)
    => (float[M, 3] logits, float[P, W] word_logits)
<int64 size = {{{INDEX_MASK + 1}}}, int64 code_segment = {{{CODE_SEGMENT}}}, int64[1] axes = {{0}}>
{{
    indices = Mod(tokens, size)
    embeddings = Gather(weights, indices)
    mean = ReduceMean(embeddings, axes)
    states = Add(embeddings, mean)
    is_before_code = Less(segments, code_segment)
    logits = Compress<axis = 0>(states, is_before_code)
    queries = Gather(states, word_positions)
    words = Gather(weights, word_indices)
    word_logits = Gemm<transB = 1>(queries, words)
}}
"""


def write_tiny_model(directory, type_ids=TYPE_IDS):
    """Write a model with random positive weights, which flags every description of `type_ids`."""
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(VOCABULARY_PATH, directory / VOCABULARY_NAME)
    for seed, name in enumerate(NETWORK_NAMES):
        network = parser.parse_model(_GRAPH)
        weights = np.random.default_rng(seed).random((INDEX_MASK + 1, 3), np.float32)
        network.graph.initializer.append(numpy_helper.from_array(weights, "weights"))
        onnx.save(network, directory / name)
    content = b"".join((directory / name).read_bytes() for name in (VOCABULARY_NAME, *NETWORK_NAMES))
    settings = TypeSettings([0.0], 1.0, 0.0, {"low": 0.5, "normal": 0.4, "high": 0.3})
    manifest = Manifest(NETWORK_NAMES, hashlib.sha256(content).hexdigest(), dict.fromkeys(type_ids, settings), {})
    (directory / MANIFEST_NAME).write_text(serialize_manifest(manifest))
    return directory
