"""The BERT classifier (Devlin et al. 2019), fine-tuned fully or, to save CPU time, only in its top layers."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from transformers import BertModel

from tcid.errors import TcidError

from ...evaluation.metrics import Mask
from ..encoders import load_encoder
from ..trainer import TrainerConfig
from .settings import BertSettings
from .train import Probabilities, fit_classifier, predict_probabilities

_BATCH_SIZE = 32
_WARMUP_FRACTION = 0.1
_WEIGHT_DECAY = 0.01


class Bert:
    """A pre-trained encoder, from which any number of classifiers start."""

    def __init__(self, settings: BertSettings, device: torch.device) -> None:
        self._tokenizer, self._encoder = load_encoder(settings.name, "--bert")
        if not isinstance(self._encoder, BertModel):
            raise TcidError(f"--bert: {settings.name} is not a BERT model; specify one such as {BertSettings().name}")
        layer_count = self._encoder.config.num_hidden_layers
        if (settings.layers or 0) > layer_count:
            raise TcidError(f"--bert-layers: {settings.name} has only {layer_count} layers")
        self._settings, self._device = settings, device
        self._frozen_count = layer_count - (settings.layers or layer_count)
        self._cache: dict[str, Tensor] = {}

    def classify(self, texts: Sequence[str], labels: Mask, test_texts: Sequence[str], seed: int) -> Probabilities:
        """Train on `texts`, and return the probability that each of `test_texts` is non-informative."""
        trainer_config = TrainerConfig(
            "BERT", self._settings.rate, _BATCH_SIZE, seed, self._device, _get_triangular_rate
        )
        train_inputs, test_inputs = self.encode_texts(texts), self.encode_texts(test_texts)
        torch.manual_seed(seed)
        fit_classifier(
            network := self.create_classifier(),
            train_inputs,
            labels,
            trainer_config,
            self._settings.epochs,
            _WEIGHT_DECAY,
        )
        return predict_probabilities(network, test_inputs, _BATCH_SIZE)

    def create_classifier(self) -> _Classifier:
        """Return a copy of the trainable layers, under a new output layer."""
        encoder = self._encoder
        embeddings = None if self._settings.layers else encoder.embeddings
        return _Classifier(
            *deepcopy((embeddings, encoder.encoder.layer[self._frozen_count :], encoder.pooler)), encoder.config
        )

    @torch.no_grad()
    def encode_texts(self, texts: Sequence[str]) -> list[Tensor]:
        """Return the tokens of each of `texts` or, if some layers are frozen, those layers' cached output."""
        uncached = [text for text in dict.fromkeys(texts) if text not in self._cache]
        max_length = min(self._settings.tokens, self._encoder.config.max_position_embeddings)
        for start in range(0, len(uncached), _BATCH_SIZE):
            batch = uncached[start : start + _BATCH_SIZE]
            encoded = [
                torch.tensor(ids) for ids in self._tokenizer(batch, truncation=True, max_length=max_length)["input_ids"]
            ]
            if self._settings.layers:
                token_mask = _get_token_mask(encoded)
                states = _embed_tokens(self._encoder.embeddings, encoded, token_mask)
                for layer in self._encoder.encoder.layer[: self._frozen_count]:
                    states = _apply_layer(layer, states, token_mask, token_mask)
                encoded = list(torch.split(states, [len(ids) for ids in encoded]))
            self._cache.update(zip(batch, encoded, strict=True))
        return [self._cache[text] for text in texts]


class _Classifier(nn.Module):
    def __init__(self, embeddings: nn.Module | None, layers: nn.ModuleList, pooler: nn.Module, config: Any) -> None:
        super().__init__()
        self.embeddings, self.layers, self.pooler = embeddings, layers, pooler
        self.logits = nn.Sequential(nn.Dropout(config.hidden_dropout_prob), nn.Linear(config.hidden_size, 1))

    def forward(self, texts: list[Tensor]) -> Tensor:
        logits: Tensor = self.logits(self.pool_texts(texts))
        return logits[:, 0]

    def pool_texts(self, texts: list[Tensor]) -> Tensor:
        """Return the pooled first-token state of each of `texts`. The last layer computes only that token."""
        token_mask = _get_token_mask(texts)
        states = _embed_tokens(self.embeddings, texts, token_mask) if self.embeddings else torch.cat(texts)
        for layer in self.layers:
            states = _apply_layer(
                layer, states, token_mask, token_mask[:, :1] if layer is self.layers[-1] else token_mask
            )
        pooled: Tensor = self.pooler(states[:, None])
        return pooled


def _get_triangular_rate(progress: float) -> float:
    return min(progress / _WARMUP_FRACTION, (1 - progress) / (1 - _WARMUP_FRACTION))


def _get_token_mask(texts: list[Tensor]) -> Tensor:
    """Return which positions of the padded batch hold a token."""
    lengths = torch.tensor([len(text) for text in texts])
    return (torch.arange(int(lengths.max())) < lengths[:, None]).to(texts[0].device)


def _embed_tokens(embeddings: nn.Module, texts: list[Tensor], token_mask: Tensor) -> Tensor:
    states: Tensor = embeddings(input_ids=nn.utils.rnn.pad_sequence(texts, batch_first=True))[token_mask]
    return states


def _apply_layer(layer: Any, states: Tensor, token_mask: Tensor, query_mask: Tensor) -> Tensor:
    """Return a layer's output for the `query_mask` first columns of the `token_mask` tokens.

    `states` is packed, and only attention pads it, so random batches cost no more than batches grouped by length.
    Grouping would bias the batches, as length correlates with the label.
    """
    attention = layer.attention.self

    def split_heads(vectors: Tensor, mask: Tensor) -> Tensor:
        padded = vectors.new_zeros(*mask.shape, vectors.shape[1]).index_put((mask,), vectors)
        return torch.unflatten(padded, 2, (attention.num_attention_heads, -1)).transpose(1, 2)

    queries = states[token_mask.nonzero()[:, 1] < query_mask.shape[1]]
    attended = nn.functional.scaled_dot_product_attention(
        split_heads(attention.query(queries), query_mask),
        split_heads(attention.key(states), token_mask),
        split_heads(attention.value(states), token_mask),
        attn_mask=token_mask[:, None, None],
        dropout_p=attention.dropout.p if layer.training else 0.0,
    )
    output: Tensor = layer.feed_forward_chunk(
        layer.attention.output(attended.transpose(1, 2).flatten(2)[query_mask], queries)
    )
    return output
