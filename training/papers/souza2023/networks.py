"""The thesis's four networks. Each takes a batch of descriptions and code, and gives logits of inconsistency.

Padding positions hold zeros. The sizes of `Bow` and `Seq` are those of Panthaplackel et al. 2021.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .embeddings import DIMENSIONS
from .hyperparameters import Hyperparameters

_DROPOUT = 0.6
_CLASSIFIER_SIZE = 256
_SEQ_SIZE = 64
_SEQ_LAYER_COUNT = 2
_SEQ_HEAD_COUNT = 4


class TwoEncoders(nn.Module):
    """Encodes each side's fastText vectors with an LSTM or a transformer, and classifies the two encodings."""

    def __init__(self, settings: Hyperparameters, *, transformer: bool) -> None:
        super().__init__()
        sides = (settings.text_size, settings.text_layers), (settings.code_size, settings.code_layers)
        encoders = [_Transformer(*side, settings) if transformer else _Lstm(*side) for side in sides]
        self.text, self.code = encoders
        self.tokens = settings.text_tokens, settings.code_tokens
        joint = nn.Linear(sum(encoder.width for encoder in encoders), settings.joint_size)
        self.classifier = nn.Sequential(joint, nn.ReLU(), nn.Linear(settings.joint_size, 1))

    def forward(self, text: Tensor, code: Tensor) -> Tensor:
        """Return the logits for `text` and `code`, which are batches of vectors."""
        text, code = text[:, : self.tokens[0]], code[:, : self.tokens[1]]
        encodings = (
            self.text(text, _get_presence_mask(text.any(dim=2))),
            self.code(code, _get_presence_mask(code.any(dim=2))),
        )
        logits: Tensor = self.classifier(torch.cat(encodings, dim=1))
        return logits[:, 0]


class Bow(nn.Module):
    """Classifies the mean embedding of each side. The embeddings are trainable."""

    def __init__(self, embeddings: Tensor) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(functional.pad(embeddings, (0, 0, 1, 0)))
        self.classifier = _create_classifier(2 * embeddings.shape[1])

    def forward(self, text: Tensor, code: Tensor) -> Tensor:
        """Return the logits for `text` and `code`, which are batches of token ids."""
        # Looking each distinct token up once keeps the gradient small.
        tokens, indices = torch.unique(torch.cat([text, code], dim=1), return_inverse=True)
        vectors, means = functional.embedding(tokens, self.embeddings, sparse=True), []
        for side, side_indices in zip(
            (text, code), indices.split_with_sizes([text.shape[1], code.shape[1]], dim=1), strict=True
        ):
            counts = vectors.new_zeros(len(side), len(tokens)).scatter_add(
                1, side_indices, (side > 0).to(vectors.dtype)
            )
            means.append(counts @ vectors / counts.sum(dim=1, keepdim=True).clamp(min=1))
        logits: Tensor = self.classifier(torch.cat(means, dim=1))
        return logits[:, 0]


class Seq(nn.Module):
    """Encodes both sides with GRUs, attends from the description to both, and encodes the result with a third GRU."""

    def __init__(self, text_terms: Tensor, code_terms: Tensor) -> None:
        """Initialize the embeddings from `text_terms` and `code_terms`. Random ones stay at chance for epochs."""
        super().__init__()
        self.text_terms, self.code_terms = (
            nn.Embedding.from_pretrained(table, freeze=False, padding_idx=0)  # type: ignore[no-untyped-call]
            for table in (text_terms, code_terms)
        )
        self.text, self.code, self.attended = (
            nn.GRU(width, _SEQ_SIZE, _SEQ_LAYER_COUNT, batch_first=True, dropout=_DROPOUT, bidirectional=True)
            for width in (DIMENSIONS, DIMENSIONS, 2 * _SEQ_SIZE)
        )
        self.to_text, self.to_code = (
            nn.MultiheadAttention(2 * _SEQ_SIZE, _SEQ_HEAD_COUNT, _DROPOUT, batch_first=True) for _ in range(2)
        )
        self.mix = nn.Linear(4 * _SEQ_SIZE, 2 * _SEQ_SIZE, bias=False)
        self.classifier = _create_classifier(2 * _SEQ_SIZE)

    def forward(self, text: Tensor, code: Tensor) -> Tensor:
        """Return the logits for `text` and `code`, which are batches of token ids."""
        text_mask, code_mask = _get_presence_mask(text > 0), _get_presence_mask(code > 0)
        text_states, code_states = self.text(self.text_terms(text))[0], self.code(self.code_terms(code))[0]
        contexts = [
            attention(text_states, states, states, key_padding_mask=~mask, need_weights=False)[0]
            for attention, states, mask in (
                (self.to_text, text_states, text_mask),
                (self.to_code, code_states, code_mask),
            )
        ]
        attended = self.attended(self.mix(torch.cat(contexts, dim=2)) * text_mask[..., None])[0]
        logits: Tensor = self.classifier(_get_final_states(attended, text_mask))
        return logits[:, 0]


class _Lstm(nn.Module):
    def __init__(self, size: int, layers: int) -> None:
        super().__init__()
        self.width, self.lstm = 2 * size, nn.LSTM(DIMENSIONS, size, layers, batch_first=True, bidirectional=True)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        return _get_final_states(self.lstm(vectors)[0], mask)


class _Transformer(nn.Module):
    def __init__(self, size: int, layers: int, settings: Hyperparameters) -> None:
        super().__init__()
        self.width = size - size % settings.head_count  # Table 1 has sizes that its numbers of heads do not divide.
        self.project = nn.Linear(DIMENSIONS, self.width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(self.width, settings.head_count, settings.feed_forward_size, 0, batch_first=True)
            for _ in range(layers)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        indices, columns = (torch.arange(size, device=vectors.device) for size in (vectors.shape[1], self.width))
        angles = indices[:, None] / 10_000 ** (columns // 2 * 2 / self.width)
        states: Tensor = self.project(vectors) + torch.where(columns % 2 == 0, angles.sin(), angles.cos())
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=~mask)
        return (states * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def _create_classifier(width: int) -> nn.Module:
    size = _CLASSIFIER_SIZE
    hidden = (
        part for input_size in (width, size) for part in (nn.Linear(input_size, size), nn.ReLU(), nn.Dropout(_DROPOUT))
    )
    return nn.Sequential(*hidden, nn.Linear(size, 1))


def _get_presence_mask(is_nonzero: Tensor) -> Tensor:
    """Return `is_nonzero` with the first position set, so that a text of only stop words still has an encoding."""
    return functional.pad(is_nonzero[:, 1:], (1, 0), value=True)


def _get_final_states(states: Tensor, mask: Tensor) -> Tensor:
    """Return the final state of each direction in `states`, ignoring the padding outside `mask`."""
    forward, backward = states.chunk(2, dim=2)
    return torch.cat([forward[torch.arange(len(states)), mask.sum(dim=1) - 1], backward[:, 0]], dim=1)
