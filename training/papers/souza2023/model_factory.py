"""The input encoding and the constructor of each of the thesis's networks."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from tcid.errors import TcidError

from ...common.languages import Language
from ..config import ExperimentConfig, PaperConfig
from ..cross_validation import Indices
from .dataset import load_corpus, load_vectors
from .hyperparameters import LSTM_RANGES, Hyperparameters
from .networks import Bow, Seq, TwoEncoders
from .preprocessing import TextPair, tokenize_text

BatchBuilder = Callable[[Indices], list[Tensor]]
"""Returns a network's inputs for the given indices of the encoded pairs."""

_SIDES = ("text", "code")
_MAX_BOW_TOKENS = 200
_MAX_SEQ_TERMS = 10_000
_SEQ_LENGTH_PERCENTILE = 95
_UNKNOWN_ID = 1


class ModelFactory(Protocol):
    """One kind of network, for one corpus."""

    def encode_pairs(self, pairs: Sequence[TextPair]) -> BatchBuilder:
        """Encode `pairs`. Each side is padded to a fixed length, so that a score does not depend on its batch."""

    def build_network(self, settings: Hyperparameters) -> nn.Module:
        """Return an untrained network with `settings`."""


def create_model_factory(config: PaperConfig, language: Language) -> ModelFactory:
    """Return the factory of the run's network."""
    if config.experiment.network == "bow":
        return _BowFactory(config.experiment.encoder)
    return _SeqFactory(config, language) if config.experiment.network == "seq" else _FastTextFactory(config, language)


class _FastTextFactory:
    def __init__(self, config: PaperConfig, language: Language) -> None:
        self._is_transformer = config.experiment.network == "transformer"
        self._vectors = [load_vectors(config, language, side) for side in _SIDES]
        self._lengths = [_limit_length(max(LSTM_RANGES[f"{side}_tokens"]), config) for side in _SIDES]

    def encode_pairs(self, pairs: Sequence[TextPair]) -> BatchBuilder:
        sides = []
        for texts, vectors, length in zip(_split_sides(pairs), self._vectors, self._lengths, strict=True):
            token_ids: dict[str, int] = {}
            rows = [
                [token_ids.setdefault(token, len(token_ids) + 1) for token in tokenize_text(text)[:length]]
                for text in texts
            ]
            table = np.pad(vectors.embed_tokens(list(token_ids)), ((1, 0), (0, 0)))
            sides.append((torch.from_numpy(table), _pad_rows(rows, length)))
        return lambda indices: [table[rows[indices]] for table, rows in sides]

    def build_network(self, settings: Hyperparameters) -> nn.Module:
        return TwoEncoders(settings, transformer=self._is_transformer)


class _SeqFactory:
    def __init__(self, config: PaperConfig, language: Language) -> None:
        self._vectors = [load_vectors(config, language, side) for side in _SIDES]
        self._terms, self._lengths = [], []
        for texts in _split_sides(list(load_corpus(config, language).values())):
            counts, lengths = Counter[str](), []
            for tokens in map(tokenize_text, texts):
                counts.update(tokens)
                lengths.append(len(tokens))
            common_terms = (term for term, count in counts.most_common(_MAX_SEQ_TERMS) if count > 1)
            self._terms.append({term: token_id for token_id, term in enumerate(common_terms, start=_UNKNOWN_ID + 1)})
            self._lengths.append(_limit_length(max(1, int(np.percentile(lengths, _SEQ_LENGTH_PERCENTILE))), config))

    def encode_pairs(self, pairs: Sequence[TextPair]) -> BatchBuilder:
        sides = [
            _pad_rows(
                [[terms.get(token, _UNKNOWN_ID) for token in tokenize_text(text)[:length]] for text in texts], length
            )
            for texts, terms, length in zip(_split_sides(pairs), self._terms, self._lengths, strict=True)
        ]
        return lambda indices: [rows[indices] for rows in sides]

    def build_network(self, settings: Hyperparameters) -> nn.Module:
        tables = (vectors.embed_tokens(list(terms)) for vectors, terms in zip(self._vectors, self._terms, strict=True))
        return Seq(*(torch.from_numpy(np.pad(table, ((_UNKNOWN_ID + 1, 0), (0, 0)))) for table in tables))


class _BowFactory:
    """As in the code of Panthaplackel et al., only the encoder's embedding layer is used: no vector is contextual."""

    def __init__(self, name: str) -> None:
        from ..encoders import load_encoder  # slow to import, and the other networks do without it

        self._tokenizer, encoder = load_encoder(name, "--encoder")
        if not hasattr(encoder, "embeddings"):
            raise TcidError(f"--encoder: {name} has no embedding layer; use one like {ExperimentConfig().encoder}")
        self._layer = encoder.embeddings

    def encode_pairs(self, pairs: Sequence[TextPair]) -> BatchBuilder:
        sides = []
        for texts in _split_sides(pairs):
            rows = self._tokenizer(
                texts, add_special_tokens=False, truncation=True, max_length=_MAX_BOW_TOKENS
            ).input_ids
            sides.append(_pad_rows([[token_id + 1 for token_id in row] for row in rows], _MAX_BOW_TOKENS))
        return lambda indices: [rows[indices] for rows in sides]

    @torch.no_grad()
    def build_network(self, settings: Hyperparameters) -> nn.Module:
        """Embed each token at position 0, which makes their order irrelevant."""
        embeddings = self._layer(input_ids=torch.arange(len(self._tokenizer))[:, None])[:, 0]
        # Without centering, the common component dominates the means and training stalls at chance.
        return Bow(embeddings - embeddings.mean(dim=0))


def _split_sides(pairs: Sequence[TextPair]) -> tuple[list[str], list[str]]:
    return [pair.text for pair in pairs], [pair.code for pair in pairs]


def _limit_length(length: int, config: PaperConfig) -> int:
    return min(length, config.experiment.tokens or length)


def _pad_rows(rows: Sequence[Sequence[int]], length: int) -> Tensor:
    padded = np.zeros((len(rows), length), np.int32)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(padded)
