"""The cross-encoder: ModernBERT's architecture with shape, segment and match embeddings, and four outputs."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tcid.scoring.encoding import CODE_SEGMENT, DESCRIPTION_SEGMENT, INDEX_MASK

LOCAL_RADIUS = 64
LOCAL_ROPE_BASE, GLOBAL_ROPE_BASE = 10_000.0, 160_000.0
WEAK_OUTPUT, LABEL_OUTPUT, TOKEN_OUTPUT = range(3)
"""The classifier's logits: a description is corrupted, a description is labelled wrong, a token is wrong."""
_SHAPE_COUNT, _SEGMENT_COUNT, _MATCH_COUNT = 4, 3, 2
_MASKED_SCORE = -30000.0


@dataclass(frozen=True)
class NetworkConfig:
    """The dimensions of a network."""

    width: int
    head_count: int
    feed_forward_width: int
    layer_types: str
    """One letter for each layer: G attends globally, L within `LOCAL_RADIUS`."""


class Block(nn.Module):
    """A pre-norm transformer layer with rotary positions and a gated feed-forward network."""

    def __init__(self, config: NetworkConfig, is_first: bool) -> None:
        super().__init__()
        width, self.head_count = config.width, config.head_count
        self.attention_norm = nn.Identity() if is_first else nn.LayerNorm(width, bias=False)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.attention_output = nn.Linear(width, width, bias=False)
        self.mlp_norm = nn.LayerNorm(width, bias=False)
        self.mlp_input = nn.Linear(width, 2 * config.feed_forward_width, bias=False)
        self.mlp_output = nn.Linear(config.feed_forward_width, width, bias=False)

    def forward(self, hidden: Tensor, mask: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        """Return the next hidden states. `mask` is added to the attention scores."""

        def rotate_heads(heads: Tensor) -> Tensor:
            first, second = heads.chunk(2, -1)
            return torch.cat((first * cos - second * sin, second * cos + first * sin), -1).to(heads.dtype)

        query, key, value = self.qkv(self.attention_norm(hidden)).unflatten(-1, (3, self.head_count, -1)).unbind(2)
        attended = F.scaled_dot_product_attention(
            rotate_heads(query).transpose(1, 2), rotate_heads(key).transpose(1, 2), value.transpose(1, 2), mask
        )
        hidden = hidden + self.attention_output(attended.transpose(1, 2).flatten(2))
        activation, gate = self.mlp_input(self.mlp_norm(hidden)).chunk(2, -1)
        output: Tensor = hidden + self.mlp_output(F.gelu(activation) * gate)
        return output


class Network(nn.Module):
    """`stems` maps a vocabulary index to its stem's id, or to 0 for a token that never counts as a match."""

    stems: Tensor

    def __init__(self, config: NetworkConfig, stems: Tensor) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.register_buffer("stems", stems)
        self.token_embedding = nn.Embedding(len(stems), width)
        self.feature_embedding = nn.Parameter(torch.zeros(_SHAPE_COUNT + _SEGMENT_COUNT + _MATCH_COUNT, width))
        self.embedding_norm = nn.LayerNorm(width, bias=False)
        self.blocks = nn.ModuleList(Block(config, index == 0) for index in range(len(config.layer_types)))
        self.final_norm = nn.LayerNorm(width, bias=False)
        self.classifier = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 3))
        self.word_head = nn.Sequential(nn.Linear(width, width, bias=False), nn.GELU(), nn.LayerNorm(width, bias=False))
        self.word_bias = nn.Parameter(torch.zeros(len(stems)))

    def forward(self, tokens: Tensor, segments: Tensor, sequence_ids: Tensor) -> Tensor:
        """Return the hidden states of (row, position) inputs. Tokens attend only within their own sequence id."""
        same_sequence = sequence_ids[:, :, None] == sequence_ids[:, None, :]
        hidden = self.embed_tokens(tokens, segments, same_sequence)
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        is_near = (positions[:, None] - positions[None, :]).abs() <= LOCAL_RADIUS
        head_width = self.config.width // self.config.head_count
        exponents = torch.arange(0, head_width, 2, device=tokens.device) / head_width
        dtype = torch.bfloat16 if tokens.is_cuda else torch.float32
        arguments = {}
        for layer_type in sorted(set(self.config.layer_types)):
            is_global = layer_type == "G"
            is_visible = same_sequence if is_global else same_sequence & is_near
            angles = positions[:, None, None] / (GLOBAL_ROPE_BASE if is_global else LOCAL_ROPE_BASE) ** exponents
            arguments[layer_type] = ((~is_visible)[:, None].to(dtype) * _MASKED_SCORE, angles.cos(), angles.sin())
        for block, layer_type in zip(self.blocks, self.config.layer_types, strict=True):
            hidden = block(hidden, *arguments[layer_type])
        output: Tensor = self.final_norm(hidden)
        return output

    def embed_tokens(self, tokens: Tensor, segments: Tensor, same_sequence: Tensor) -> Tensor:
        """Embed each token with its shape, its segment, and whether its stem occurs in the other segments."""
        indices, shapes = tokens % (INDEX_MASK + 1), tokens // (INDEX_MASK + 1)
        stems, is_description = self.stems[indices], segments == DESCRIPTION_SEGMENT
        same_stem = (stems[:, :, None] == stems[:, None, :]) & same_sequence
        across = same_stem & (is_description[:, :, None] != is_description[:, None, :])
        in_code = (same_stem & (segments == CODE_SEGMENT)[:, None, :]).any(-1) & is_description
        matches = torch.stack((across.any(-1), in_code), -1) & (stems > 0)[..., None]
        features = torch.cat((F.one_hot(shapes, _SHAPE_COUNT), F.one_hot(segments, _SEGMENT_COUNT), matches.long()), -1)
        output: Tensor = self.embedding_norm(self.token_embedding(indices) + features.float() @ self.feature_embedding)
        return output

    def predict_words(self, hidden: Tensor) -> Tensor:
        """Return vocabulary logits for the word that belongs at each position of `hidden`."""
        return F.linear(self.word_head(hidden), self.token_embedding.weight, self.word_bias)
