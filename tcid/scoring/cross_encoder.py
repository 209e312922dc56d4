"""The `Scorer` for a version 3 model directory: a cascade of cross-encoders with calibration."""

from collections.abc import Collection, Iterator, Mapping
from math import exp, inf
from pathlib import Path

from ..text.english import detect_english
from .base import ParsedFile, Prediction
from .cache import ScoreCache
from .cascade import Cascade
from .diagnosis import Diagnoser
from .manifest import VOCABULARY_NAME, Manifest
from .units import build_unit, group_pairs


class CrossEncoderScorer:
    """Scores each test or declaration on its own, with all its descriptions."""

    def __init__(self, directory: Path, manifest: Manifest, identity: str, *, use_disk_cache: bool) -> None:
        self.identity, self._manifest = identity, manifest
        self.type_ids, self.file_names = frozenset(manifest.types), (VOCABULARY_NAME, *manifest.networks)
        self._cache = ScoreCache(manifest.weights_hash, is_persistent=use_disk_cache)
        self._cascade = Cascade(directory, manifest, self._cache)

    def get_threshold(self, type_id: str, sensitivity: str) -> float:
        """Return the lowest probability that is reported for the description type `type_id`."""
        return self._manifest.types[type_id].thresholds[sensitivity] if type_id in self._manifest.types else inf

    def preload(self, type_ids: Collection[str]) -> None:
        """Load the weights for the description types `type_ids` now, so that forked processes share one copy."""
        if not self.type_ids.isdisjoint(type_ids):
            self._cascade.preload()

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
        predictions, cascade = {}, self._cascade
        for group, positions in self._select_groups(file, frozenset(indices)):
            unit = build_unit(file.source, file.pairs, group)
            settings = self._manifest.types[unit.type_id]
            if exhaustive:
                logits = cascade.compute_logits(unit, cascade.last_stage)
                results = {position: (cascade.last_stage, logits[position]) for position in positions}
            else:
                results = cascade.screen_unit(unit, positions)
            for position, (stage, logit) in results.items():
                probability, diagnosis = round(1 / (1 + exp(-settings.slope * logit - settings.intercept)), 3), None
                is_screened_out = stage < cascade.last_stage
                if not is_screened_out and (
                    exhaustive or (sensitivity and probability >= settings.thresholds[sensitivity])
                ):
                    diagnosis = Diagnoser(cascade, unit, position, file.pairs[group[position]], file.source).diagnose()
                predictions[group[position]] = Prediction(probability, logit, diagnosis, is_screened_out)
        self._cache.flush()
        return predictions

    def _select_groups(self, file: ParsedFile, indices: frozenset[int]) -> Iterator[tuple[list[int], list[int]]]:
        """Yield the pair indices of each unit that has English pairs among `indices`, and their positions in it."""
        groups = group_pairs(file.pairs)
        for type_id in self._manifest.types:
            typed_groups = [group for group in groups if file.pairs[group[0]].description_type.id == type_id]
            typed_indices = [index for group in typed_groups for index in group]
            if indices.isdisjoint(typed_indices):
                continue
            results = detect_english(file.source, [file.pairs[index] for index in typed_indices])
            selected = indices.intersection(
                index for index, result in zip(typed_indices, results, strict=True) if result
            )
            for group in typed_groups:
                if positions := [position for position, index in enumerate(group) if index in selected]:
                    yield group, positions
