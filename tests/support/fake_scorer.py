"""A `Scorer` with fixed predictions, so that tests of rules, the CLI and the bot do not depend on trained weights."""

from collections.abc import Collection, Mapping
from math import inf
from typing import NamedTuple

from tcid.core.records import Pair, Span
from tcid.scoring.base import Diagnosis, ParsedFile, Prediction, Replacement

THRESHOLDS = {"low": 0.9, "normal": 0.8, "high": 0.45}
FLAGGED_PROBABILITY = 0.95
CONSISTENT_PREDICTION = Prediction(probability=0.02, priority=0.02)
SCREENED_OUT_PREDICTION = Prediction(probability=0.0, priority=0.0, is_screened_out=True)


class Contradiction(NamedTuple):
    """Matches a pair whose description contains `flagged_text`, and whose code contains `code_term` but not that."""

    flagged_text: str
    code_term: str
    replacement_text: str
    probability: float = FLAGGED_PROBABILITY


SAMPLE_CONTRADICTIONS = (Contradiction("width", "getHeight", "height"), Contradiction("Focus", "onBlur", "Blur"))
"""The errors in `samples.WRONG_JAVA` and `samples.WRONG_JEST`."""


class FakeScorer:
    """Flags the pairs that match one of `contradictions`, which a test may change, and clears all others."""

    identity = "fake-scorer"
    type_ids = frozenset({"jest", "javadoc"})

    def __init__(self) -> None:
        self.contradictions = list(SAMPLE_CONTRADICTIONS)
        self.non_english_texts: set[str] = set()
        """The descriptions that get no prediction."""
        self.screened_out_texts: set[str] = set()
        """The descriptions that the first stage clears, unless the request is `exhaustive`."""

    def get_threshold(self, type_id: str, sensitivity: str) -> float:
        return THRESHOLDS[sensitivity] if type_id in self.type_ids else inf

    def preload(self, type_ids: Collection[str]) -> None:
        """Do nothing: there are no weights."""

    def predict_pairs(
        self,
        file: ParsedFile,
        indices: Collection[int],
        *,
        sensitivity: str | None = None,
        previous: ParsedFile | None = None,
        exhaustive: bool = False,
    ) -> Mapping[int, Prediction]:
        """See `Scorer.predict_pairs`. `previous` is ignored."""
        threshold = -inf if exhaustive else THRESHOLDS[sensitivity] if sensitivity else inf
        predictions = {}
        for index in indices:
            pair = file.pairs[index]
            if pair.text in self.screened_out_texts and not exhaustive:
                predictions[index] = SCREENED_OUT_PREDICTION
            elif pair.description_type.id in self.type_ids and pair.text not in self.non_english_texts:
                predictions[index] = self._predict_pair(pair, file.source, threshold)
        return predictions

    def _predict_pair(self, pair: Pair, source: bytes, threshold: float) -> Prediction:
        code = source[slice(*pair.code)]
        for flagged_text, code_term, replacement_text, probability in self.contradictions:
            start, code_offset = pair.text.find(flagged_text), code.find(code_term.encode())
            if start < 0 or code_offset < 0 or flagged_text.encode() in code:
                continue
            end, evidence_start = start + len(flagged_text), pair.code.start + code_offset
            diagnosis = Diagnosis(
                (start, end),
                Span(evidence_start, evidence_start + len(code_term.encode())),
                code_term,
                Replacement(start, end, replacement_text),
                is_replacement_confident=True,
            )
            return Prediction(probability, probability, diagnosis if probability >= threshold else None)
        return CONSISTENT_PREDICTION
