"""The `Scorer` for a version 2 model directory."""

from collections.abc import Collection, Mapping
from math import inf
from pathlib import Path
from typing import Any

from ..base import ParsedFile, Prediction
from .diagnosis import build_diagnosis
from .model import MODEL_FILES, LanguageModel
from .origins import trace
from .readings import LANGUAGES, Language, read_file
from .verification import verify_replacements

MODEL_VERSION = 2
LANGUAGES_BY_TYPE: dict[str, Language] = {"jest": "jest", "javadoc": "java"}


class LexicalScorer:
    """Scores each description against its siblings. A score depends on the whole file, so none is cached."""

    type_ids = frozenset(LANGUAGES_BY_TYPE)
    file_names = tuple(f"{language}/{name}" for language in LANGUAGES for name in MODEL_FILES)

    def __init__(self, directory: Path, document: Mapping[str, Any], identity: str) -> None:
        """`document` is the parsed `config.json`. Raises `KeyError`, `TypeError` or `ValueError` if it is malformed."""
        self.identity = identity
        self._models = {
            type_id: LanguageModel(directory / language, document[language])
            for type_id, language in LANGUAGES_BY_TYPE.items()
        }

    def get_threshold(self, type_id: str, sensitivity: str) -> float:
        """Return the lowest probability that is reported for the description type `type_id`."""
        return self._models[type_id].thresholds[sensitivity] if type_id in self._models else inf

    def preload(self, type_ids: Collection[str]) -> None:
        """Load the weights for the description types `type_ids` now, so that forked processes share one copy."""
        for type_id in self.type_ids.intersection(type_ids):
            self._models[type_id].preload()

    def predict_pairs(
        self,
        file: ParsedFile,
        indices: Collection[int],
        *,
        sensitivity: str | None = None,
        previous: ParsedFile | None = None,
        exhaustive: bool = False,
    ) -> Mapping[int, Prediction]:
        """See `Scorer.predict_pairs`."""
        predictions, requested_indices = {}, frozenset(indices)
        for type_id, model in self._models.items():
            typed_indices = [index for index, pair in enumerate(file.pairs) if pair.description_type.id == type_id]
            positions = {position for position, index in enumerate(typed_indices) if index in requested_indices}
            if not positions:
                continue
            typed_file = _select_type(file, type_id)
            readings = read_file(*typed_file)
            if previous:
                readings = trace(readings, read_file(*_select_type(previous, type_id)))
            verdicts = model.assess(typed_file, readings, positions, gated=not exhaustive)
            threshold = -inf if exhaustive else model.thresholds[sensitivity] if sensitivity else inf
            diagnoses = {
                position: build_diagnosis(
                    typed_file.pairs[position], file.source, verdict.doubt, is_credible=verdict.credible
                )
                for position, verdict in verdicts.items()
                if verdict.doubt and verdict.score >= threshold
            }
            diagnoses = verify_replacements(typed_file, readings, verdicts, diagnoses, model)
            for position, verdict in verdicts.items():
                prediction = Prediction(verdict.score, verdict.suspicion, diagnoses.get(position), verdict.is_gated)
                predictions[typed_indices[position]] = prediction
        return predictions


def _select_type(file: ParsedFile, type_id: str) -> ParsedFile:
    return ParsedFile(file.source, [pair for pair in file.pairs if pair.description_type.id == type_id])
