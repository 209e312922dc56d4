"""Runs units through a sequence of networks, each larger than the last, and caches their outputs."""

import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import TcidError
from .cache import ScoreCache
from .encoding import INDEX_MASK, InputSequence, Tokenizer, Unit, build_sequence, group_descriptions
from .manifest import VOCABULARY_NAME, Manifest
from .onnx_session import LABEL_COLUMN, TOKEN_COLUMN, OnnxNetwork

_MAX_PREDICTED_WORDS = 4
_MAX_PREDICTED_CODE_WORDS = 2


class WordScore(NamedTuple):
    """The logit that the characters `start` to `end` of a unit's description are the wrong word."""

    start: int
    end: int
    logit: float


class Cascade:
    """The networks of one model directory. A stage is an index into `Manifest.networks`."""

    def __init__(self, directory: Path, manifest: Manifest, cache: ScoreCache) -> None:
        self._directory, self._manifest, self._cache = directory, manifest, cache
        self._networks = [OnnxNetwork(directory / name) for name in manifest.networks]
        self.last_stage = len(self._networks) - 1

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        path = self._directory / VOCABULARY_NAME
        vocabulary = path.read_text("utf-8", errors="replace").removesuffix("\n")
        if len(words := vocabulary.split("\n")) != INDEX_MASK + 1:
            raise TcidError(f"the model is damaged: {path} has {len(words):,} lines, not {INDEX_MASK + 1:,}")
        return Tokenizer(words)

    def preload(self) -> None:
        """Load the vocabulary and every network now."""
        _ = self._tokenizer, *(network.session for network in self._networks)

    def screen_unit(self, unit: Unit, indices: Sequence[int]) -> dict[int, tuple[int, float]]:
        """Return, for each description in `indices`, the last stage that its gates let it reach, and that logit."""
        results: dict[int, tuple[int, float]] = {}
        for stage, gate in enumerate([*self._manifest.types[unit.type_id].gates, None]):
            logits = self.compute_logits(unit, stage)
            results |= {index: (stage, logits[index]) for index in indices}
            if not (indices := [index for index in indices if gate is not None and logits[index] >= gate]):
                break
        return results

    def compute_logits(self, unit: Unit, stage: int) -> list[float]:
        """Return the logit that each description of `unit` is wrong, by the network of `stage`."""
        return [outputs[0] for outputs in self._run_network(unit, stage)]

    def score_words(self, unit: Unit, index: int) -> list[WordScore]:
        """Return the last network's score for each token of the description `index`."""
        ranges = self._tokenizer.locate_description_tokens(unit.descriptions[index].text)
        logits = self._run_network(unit, self.last_stage)[index][1:]
        return [WordScore(*word_range, logit) for word_range, logit in zip(ranges, logits, strict=True)]

    def predict_words(self, unit: Unit, index: int, token_position: int) -> list[tuple[str, float]]:
        """Return the likeliest words for one token of the description `index`, with their probabilities.

        The likeliest among the code's words are always included.
        """

        def compute() -> list[tuple[str, float]]:
            sequence = next(sequence for sequence in self._build_sequences(unit) if index in sequence.markers)
            vocabulary, position = self._tokenizer.vocabulary, sequence.markers[index] + 1 + token_position
            logits = self._networks[-1].run(sequence, [position], range(len(vocabulary)))[1][0]
            weights = math.e ** (logits.astype(float) - logits.max())
            ranking = [word for word in (-logits).argsort(kind="stable").tolist() if vocabulary[word].isalnum()]
            ranking = [word for word in ranking if word != sequence.tokens[position] & INDEX_MASK]
            code_words = {token & INDEX_MASK for token in self._tokenizer.encode_code(unit.code)}
            from_code = [word for word in ranking if word in code_words][:_MAX_PREDICTED_CODE_WORDS]
            chosen = dict.fromkeys([*ranking[:_MAX_PREDICTED_WORDS], *from_code])
            return [(vocabulary[word], float(weights[word] / weights.sum())) for word in chosen]

        rows = self._cache.get_or_compute(["words", index, token_position, _get_cache_key(unit)], compute)
        return [(word, probability) for word, probability in rows]

    def _run_network(self, unit: Unit, stage: int) -> list[list[float]]:
        """Return for each description its logit and, in the last stage, those of its tokens after it."""

        def compute() -> list[list[float]]:
            outputs = []
            for sequence in self._build_sequences(unit):
                logits = self._networks[stage].run(sequence)[0]
                starts = list(sequence.markers.values())
                for start, end in zip(starts, [*starts[1:], len(logits)], strict=True):
                    token_logits = logits[start + 1 : end, TOKEN_COLUMN].tolist() if stage == self.last_stage else []
                    outputs.append([round(logit, 3) for logit in (float(logits[start, LABEL_COLUMN]), *token_logits)])
            return outputs

        return self._cache.get_or_compute([stage, _get_cache_key(unit)], compute)

    def _build_sequences(self, unit: Unit) -> list[InputSequence]:
        tokenized = self._tokenizer.encode_unit(unit)
        return [build_sequence(tokenized, group) for group in group_descriptions(tokenized)]


def _get_cache_key(unit: Unit) -> object:
    """Return all of `unit` that the network reads, which excludes line numbers."""
    descriptions = [(description.kind, description.text) for description in unit.descriptions]
    return unit.type_id, unit.context, descriptions, unit.code, unit.setup
