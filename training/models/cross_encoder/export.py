"""Converts a `Network` to an ONNX graph with int8 weights, and back.

The graph reads one sequence, so a score cannot depend on a batch. Initializers keep their state-dict names, which
lets `import_network` restore a shipped model for fine-tuning.

Inputs (int64): `tokens` and `segments` of the sequence; `word_positions` and `word_indices`, the positions and
vocabulary entries at which to evaluate the word head. Outputs (float32): `logits`, with three columns for each
position before the code; `word_logits`, with a row for each word position and a column for each word index.
"""

import json
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tcid.scoring.encoding import CODE_SEGMENT, DESCRIPTION_SEGMENT, INDEX_MASK, MAX_TOKENS

from .network import GLOBAL_ROPE_BASE, Network, NetworkConfig

_OPSET = 23
_IR_VERSION = 11
_CONTRIB_DOMAIN = "com.microsoft"
_SCALE_SUFFIX = ".scale"
_MIN_QUANTIZED_WIDTH = 128
"""In a narrower network, quantizing the activations costs more time than int8 multiplication saves."""
_MAX_MATRIX_WEIGHT = 63
"""Without VNNI, x86 adds two uint8-by-int8 products in 16 bits, which 8-bit weights would saturate."""
_MAX_EMBEDDING_WEIGHT = 127


def _quantize_rows(matrix: NDArray[np.float32], max_weight: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return `matrix` as integers of at most `max_weight`, and the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / np.float32(max_weight)
    return np.round(matrix / scales[:, None]).astype(np.int8), scales


class _GraphBuilder:
    """Collects the nodes and initializers of one network's graph."""

    def __init__(self, network: Network) -> None:
        self._config = network.config
        self._state = {name: value.detach().cpu().numpy() for name, value in network.state_dict().items()}
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: dict[str, TensorProto] = {}

    def build_graph(self) -> onnx.GraphProto:
        hidden = self._embed_input()
        is_before_code = self._add_node("Less", "segments", self._add_constant(CODE_SEGMENT))
        output_length = self._add_node("ReduceSum", self._add_node("Cast", is_before_code, to=TensorProto.INT64))
        layer_count = len(self._config.layer_types)
        for layer in range(layer_count):
            hidden = self._add_block(hidden, layer, output_length if layer == layer_count - 1 else None)
        hidden = self._add_node("Squeeze", self._add_layer_norm(hidden, "final_norm"), self._add_constant([0]))
        logits = self._add_linear(self._add_node("Gelu", self._add_linear(hidden, "classifier.0")), "classifier.2")
        results = {"logits": logits, "word_logits": self._add_word_head(hidden)}
        self._nodes += [helper.make_node("Identity", [value], [name]) for name, value in results.items()]
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [None])
            for name in ("tokens", "segments", "word_positions", "word_indices")
        ]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]) for name in results]
        return helper.make_graph(self._nodes, "cross_encoder", inputs, outputs, list(self._initializers.values()))

    def _add_node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _add_split(self, value: str, part_count: int) -> list[str]:
        outputs = [f"value{len(self._nodes)}.{index}" for index in range(part_count)]
        self._nodes.append(helper.make_node("Split", [value], outputs, axis=-1, num_outputs=part_count))
        return outputs

    def _add_constant(self, value: Any, name: str | None = None) -> str:
        name = name or f"constant{len(self._initializers)}"
        self._initializers[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def _add_parameter(self, name: str) -> str:
        return self._add_constant(self._state[name], name)

    def _add_layer_norm(self, value: str, module: str) -> str:
        return self._add_node("LayerNormalization", value, self._add_parameter(f"{module}.weight"))

    def _add_linear(self, value: str, module: str) -> str:
        bias = [self._add_parameter(f"{module}.bias")] if f"{module}.bias" in self._state else []
        return self._add_node("Gemm", value, self._add_parameter(f"{module}.weight"), *bias, transB=1)

    def _add_block_linear(self, value: str, module: str) -> str:
        """Multiply by a matrix, which is stored transposed. Each token has its own scale, as a few have outliers."""
        name = f"{module}.weight"
        if self._config.width < _MIN_QUANTIZED_WIDTH:
            return self._add_node("MatMul", value, self._add_constant(self._state[name].T, name))
        weights, scales = _quantize_rows(self._state[name], _MAX_MATRIX_WEIGHT)
        magnitudes = self._add_node("ReduceMax", self._add_node("Abs", value), self._add_constant([-1]))
        token_scales = self._add_node("Max", magnitudes, self._add_constant(np.float32(1e-12)))
        matrix = self._add_constant(weights.T, name), self._add_constant(scales, name + _SCALE_SUFFIX)
        scaled = self._add_node("Div", value, token_scales)
        result = self._add_node("DynamicQuantizeMatMul", scaled, *matrix, domain=_CONTRIB_DOMAIN)
        return self._add_node("Mul", result, token_scales)

    def _gather_embeddings(self, indices: str) -> str:
        name = "token_embedding.weight"
        weights, scales = _quantize_rows(self._state[name], _MAX_EMBEDDING_WEIGHT)
        rows = self._add_node("Gather", self._add_constant(weights, name), indices)
        row_scales = self._add_node("Gather", self._add_constant(scales[:, None], name + _SCALE_SUFFIX), indices)
        return self._add_node("Mul", self._add_node("Cast", rows, to=TensorProto.FLOAT), row_scales)

    def _count_matches(self, indices: str) -> str:
        """Return 1 for a token whose stem is also on the other side, and 2 for a description's that is in the code."""
        add, constant = self._add_node, self._add_constant
        stems = add("Gather", self._add_parameter("stems"), indices)
        is_same_stem = add("Equal", add("Unsqueeze", stems, constant([1])), stems)
        one_hot_segments = add("Gather", constant(np.eye(3, dtype=np.float32)), "segments")
        occurs_in_segment = add(
            "Sign", add("MatMul", add("Cast", is_same_stem, to=TensorProto.FLOAT), one_hot_segments)
        )
        values = np.zeros((3, 3), np.float32)  # By the token's segment, then by the segment of the match.
        values[:, DESCRIPTION_SEGMENT] = 1
        values[DESCRIPTION_SEGMENT] = 1, 0, 2
        weighted = add("Mul", occurs_in_segment, add("Gather", constant(values), "segments"))
        counts = add("Cast", add("ReduceMax", weighted, constant([1]), keepdims=0), to=TensorProto.INT64)
        return add("Mul", counts, add("Sign", stems))

    def _embed_input(self) -> str:
        add, constant = self._add_node, self._add_constant
        indices, shapes = (add(operator, "tokens", constant(INDEX_MASK + 1)) for operator in ("Mod", "Div"))
        feature_rows = [
            [*np.eye(4)[shape], *np.eye(3)[segment], match_count >= 1, match_count == 2]
            for shape, segment, match_count in product(range(4), range(3), range(3))
        ]
        table = add("MatMul", constant(np.array(feature_rows, np.float32)), self._add_parameter("feature_embedding"))
        row = add("Add", add("Mul", shapes, constant(9)), add("Mul", "segments", constant(3)))
        features = add("Gather", table, add("Add", row, self._count_matches(indices)))
        hidden = self._add_layer_norm(add("Add", self._gather_embeddings(indices), features), "embedding_norm")
        return add("Unsqueeze", hidden, constant([0]))

    def _add_rotary_embedding(self, value: str) -> str:
        head_width = self._config.width // self._config.head_count
        angles = np.arange(MAX_TOKENS)[:, None] / GLOBAL_ROPE_BASE ** (np.arange(0, head_width, 2) / head_width)
        cosines = self._add_constant(np.cos(angles).astype(np.float32), "rotary.cos")
        sines = self._add_constant(np.sin(angles).astype(np.float32), "rotary.sin")
        first_position = self._add_constant([0], "rotary.first_position")
        return self._add_node("RotaryEmbedding", value, first_position, cosines, sines, domain=_CONTRIB_DOMAIN)

    def _add_block(self, hidden: str, layer: int, output_length: str | None) -> str:
        """Add one transformer block. With `output_length`, it computes only that many leading positions."""
        add, constant, block = self._add_node, self._add_constant, f"blocks.{layer}"
        normalized = self._add_layer_norm(hidden, f"{block}.attention_norm") if layer else hidden
        query, key, value = self._add_split(self._add_block_linear(normalized, f"{block}.qkv"), 3)
        if output_length:
            hidden, query = (
                add("Slice", full, constant([0]), output_length, constant([1])) for full in (hidden, query)
            )
        query, key = map(self._add_rotary_embedding, (query, key))
        head_count = self._config.head_count
        attended = add("MultiHeadAttention", query, key, value, num_heads=head_count, domain=_CONTRIB_DOMAIN)
        hidden = add("Add", hidden, self._add_block_linear(attended, f"{block}.attention_output"))
        normalized = self._add_layer_norm(hidden, f"{block}.mlp_norm")
        activation, gate = self._add_split(self._add_block_linear(normalized, f"{block}.mlp_input"), 2)
        gated = add("Mul", add("Gelu", activation), gate)
        return add("Add", hidden, self._add_block_linear(gated, f"{block}.mlp_output"))

    def _add_word_head(self, hidden: str) -> str:
        add = self._add_node
        projected = add("Gelu", self._add_linear(add("Gather", hidden, "word_positions"), "word_head.0"))
        biases = add("Gather", self._add_parameter("word_bias"), "word_indices")
        embeddings = self._gather_embeddings("word_indices")
        return add("Gemm", self._add_layer_norm(projected, "word_head.2"), embeddings, biases, transB=1)


def export_network(network: Network, path: Path) -> None:
    """Write `network`, whose layers must all attend globally, to the ONNX file `path`."""
    if set(network.config.layer_types) != {"G"}:
        raise ValueError(f"cannot export layer types {network.config.layer_types}: only global attention is supported")
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_CONTRIB_DOMAIN, 1)]
    model = helper.make_model(_GraphBuilder(network).build_graph(), opset_imports=opsets, ir_version=_IR_VERSION)
    helper.set_model_props(model, {"network_config": json.dumps(asdict(network.config))})
    onnx.save(model, path)


def import_network(path: Path) -> Network:
    """Return the network that `export_network` wrote to `path`, with its weights dequantized."""
    model = onnx.load(path)
    (config,) = (json.loads(entry.value) for entry in model.metadata_props if entry.key == "network_config")
    arrays = {initializer.name: numpy_helper.to_array(initializer) for initializer in model.graph.initializer}
    network, state = Network(NetworkConfig(**config), torch.tensor(arrays["stems"])), {}
    for name in network.state_dict():
        array = arrays[name] * arrays[name + _SCALE_SUFFIX] if name + _SCALE_SUFFIX in arrays else arrays[name]
        state[name] = torch.tensor(array.T if name.startswith("blocks.") else array)
    network.load_state_dict(state)
    return network
