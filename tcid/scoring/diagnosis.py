"""Locates the error in a flagged description, and verifies corrections with the network."""

import re
from bisect import bisect_left, bisect_right

from ..core.records import Pair
from ..text.terms import TOKEN
from .base import Diagnosis, Replacement
from .candidates import Candidate, PredictedWord, generate_candidates
from .cascade import Cascade, WordScore
from .encoding import Unit
from .evidence import are_names_valid, find_word, get_default_evidence, get_search_spans
from .units import describe_pair, find_name_words

_PHRASE_LOGIT_MARGIN = 1.0
"""A neighboring word joins the flagged range if its logit is within this of the highest."""
_MAX_VERIFIED_CANDIDATES = 2
_MIN_PRIOR, _CONFIDENT_PRIOR = 0.3, 0.6
_CLEARED_LOGIT, _CONFIDENT_LOGIT = -2.5, -3.5
"""The highest logit of a corrected description. These limits and the priors are not calibrated yet."""
_MIN_EVIDENCE_PROBABILITY = 0.2


class Diagnoser:
    """Diagnoses the description at `position` in `unit`, which was built from `pair`."""

    def __init__(self, cascade: Cascade, unit: Unit, position: int, pair: Pair, source: bytes) -> None:
        self._cascade, self._unit, self._position, self._pair, self._source = cascade, unit, position, pair, source
        self._text = unit.descriptions[position].text

    def diagnose(self) -> Diagnosis:
        """Return the flagged words, the evidence, and the first correction that the network clears."""
        default_evidence = get_default_evidence(self._pair)
        word_scores = self._cascade.score_words(self._unit, self._position)
        if not (flagged_words := self._select_flagged_words(word_scores)):
            return Diagnosis((0, len(self._pair.text)), default_evidence)
        token_position = [score.start for score in word_scores].index(flagged_words[0][0])
        spans = get_search_spans(self._pair)
        predicted_words = [
            PredictedWord(word, probability, find_word(word, spans, self._source))
            for word, probability in self._cascade.predict_words(self._unit, self._position, token_position)
        ]
        flagged_range = self._map_flagged_range(flagged_words[0][0], flagged_words[-1][1])
        replacement, is_confident = None, False
        likely_words = (word for word in predicted_words if word.probability >= _MIN_EVIDENCE_PROBABILITY)
        occurrence = next((word.occurrence for word in likely_words if word.occurrence), None)
        if verified := self._verify_candidates(generate_candidates(self._text, flagged_words, predicted_words)):
            (replacement, prior, occurrence), logit = verified
            is_confident = prior >= _CONFIDENT_PRIOR and logit <= _CONFIDENT_LOGIT
        if occurrence:
            return Diagnosis(flagged_range, occurrence.span, occurrence.identifier, replacement, is_confident)
        return Diagnosis(flagged_range, default_evidence, None, replacement, is_confident)

    def _select_flagged_words(self, word_scores: list[WordScore]) -> list[tuple[int, int]]:
        """Return the ranges of the word with the highest logit and of its neighbors with nearly as high a one."""
        # An exact rule checks the name of a `@param`.
        first_offset = len(self._text.partition(" ")[0]) if self._pair.kind == "param" else 0
        logits: dict[tuple[int, int], float] = {}
        for start, end, logit in word_scores:
            if start >= first_offset and TOKEN.search(self._text, start, end):
                logits[start, end] = max(logit, logits.get((start, end), logit))
        if not logits:
            return []
        ranges, min_logit = list(logits), max(logits.values()) - _PHRASE_LOGIT_MARGIN
        first = last = ranges.index(max(logits, key=logits.__getitem__))
        while first > 0 and logits[ranges[first - 1]] >= min_logit:
            first -= 1
        while last + 1 < len(ranges) and logits[ranges[last + 1]] >= min_logit:
            last += 1
        return ranges[first : last + 1]

    def _verify_candidates(self, candidates: list[Candidate]) -> tuple[Candidate, float] | None:
        """Return the first candidate that the network clears, in the offsets of the pair's text, with its logit."""
        pair, verified_count = self._pair, 0
        for candidate in candidates:
            if candidate.prior < _MIN_PRIOR or verified_count == _MAX_VERIFIED_CANDIDATES:
                break
            replacement = (
                _map_to_name(pair.text, candidate.replacement) if pair.is_identifier else candidate.replacement
            )
            corrected_text = replacement.apply(pair.text)
            if pair.is_identifier or are_names_valid(pair, self._source, corrected_text):
                verified_count += 1
                descriptions = list(self._unit.descriptions)
                descriptions[self._position] = describe_pair(pair, corrected_text)
                corrected_unit = self._unit._replace(descriptions=descriptions)
                logit = self._cascade.compute_logits(corrected_unit, self._cascade.last_stage)[self._position]
                if logit <= _CLEARED_LOGIT:
                    return candidate._replace(replacement=replacement), logit
        return None

    def _map_flagged_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the characters of the pair's text for a range of the unit's, widened to whole identifiers in prose."""
        if self._pair.is_identifier:
            return _map_to_name(self._pair.text, Replacement(start, end, self._text[start:end]))[:2]
        tokens = re.finditer(r"\w+(?:['\u2019]t\b)?", self._text)
        overlapping = [token for token in tokens if token.start() < end and start < token.end()]
        return overlapping[0].start(), overlapping[-1].end()


def _map_to_name(method_name: str, replacement: Replacement) -> Replacement:
    """Convert `replacement` from the space-separated words of `method_name` to the name itself, in its style."""
    words = find_name_words(method_name)
    text = " ".join(word[0] for word in words).lower()
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    first, last = bisect_right(starts, replacement.start) - 1, bisect_left(starts, replacement.end) - 1
    if not replacement.text and last + 1 < len(words):  # Include the next word, so that one separator remains.
        last += 1
    word_end = starts[last] + len(words[last][0])
    new_words = (text[starts[first] : replacement.start] + replacement.text + text[replacement.end : word_end]).split()
    if any(word[0][0].isupper() for word in words):
        new_text = "".join(word.capitalize() for word in new_words)
        new_text = new_text if words[first][0][0].isupper() else new_text[:1].lower() + new_text[1:]
    else:
        new_text = "_".join(new_words)
    return Replacement(words[first].start(), words[last].end(), new_text)
