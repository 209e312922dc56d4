"""Proposes corrections of a description from the word head's predictions and the code."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.inflection import inflect_like, insert_negation, remove_negation, replace_words
from ..text.terms import PART, TOKEN
from .base import Replacement
from .evidence import Occurrence

_NEGATION = re.compile(r"not|n['\u2019]t|never|cannot", re.IGNORECASE)
_NEGATION_OPENERS = frozenset({"not", "does"})
_MAX_PHRASE_WORDS = 3
_VARIANT_WEIGHT = 0.5
"""Discounts a correction that the word head did not spell itself."""


class PredictedWord(NamedTuple):
    """A word that may belong at the start of the flagged range."""

    text: str
    probability: float
    occurrence: Occurrence | None


class Candidate(NamedTuple):
    """A correction that the network has not verified yet."""

    replacement: Replacement
    prior: float
    occurrence: Occurrence | None = None


def generate_candidates(
    text: str, flagged_words: Sequence[tuple[int, int]], predicted_words: Sequence[PredictedWord]
) -> list[Candidate]:
    """Return corrections of `text`, likeliest first. `flagged_words` are the ranges of adjacent wrong words."""
    candidates = list(_generate_negations(text, flagged_words, predicted_words))
    if not _NEGATION.fullmatch(text, *flagged_words[0]):
        for word in predicted_words:
            if word.text not in _NEGATION_OPENERS:
                candidates += _generate_substitutions(text, flagged_words, word)
    unique_candidates: dict[str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.prior):
        unique_candidates.setdefault(candidate.replacement.apply(text), candidate)
    return [candidate for corrected, candidate in unique_candidates.items() if corrected.lower() != text.lower()]


def _generate_negations(
    text: str, flagged_words: Sequence[tuple[int, int]], predicted_words: Sequence[PredictedWord]
) -> Iterator[Candidate]:
    start, end = flagged_words[0][0], flagged_words[-1][1]
    if correction := remove_negation(text, start, end):
        is_flagged = any(_NEGATION.fullmatch(text, *word_range) for word_range in flagged_words)
        yield Candidate(Replacement(*correction), 1.0 if is_flagged else _VARIANT_WEIGHT)
    elif correction := insert_negation(text, start):
        prior = sum(word.probability for word in predicted_words if word.text in _NEGATION_OPENERS)
        yield Candidate(Replacement(*correction), prior)


def _generate_substitutions(
    text: str, flagged_words: Sequence[tuple[int, int]], word: PredictedWord
) -> Iterator[Candidate]:
    """Yield corrections that put `word`, or the code's phrase or identifier around it, in the flagged range."""
    (start, first_end), end = flagged_words[0], flagged_words[-1][1]
    token = next((token for token in TOKEN.finditer(text) if token.start() <= start < token.end()), None)
    if token is None:
        return
    occurrence, is_in_identifier = word.occurrence, len(PART.findall(token[0])) > 1
    options: list[tuple[int, int, str | None, float]] = []
    if is_in_identifier:
        if occurrence and len(PART.findall(occurrence.identifier)) > 1:
            options.append((*token.span(), occurrence.identifier, 1.0))
        options.append((start, first_end, word.text, 1.0))
    else:
        if occurrence and len(flagged_words) > 1:
            phrase = occurrence.parts[1 : min(len(flagged_words), _MAX_PHRASE_WORDS)]
            options.append((start, end, " ".join([word.text, *phrase]).lower(), 1.0))
        options.append((start, first_end, inflect_like(word.text, text[start:first_end], text[first_end:]), 1.0))
        if occurrence and len(occurrence.parts) > 1 and len(flagged_words) == 1:
            options.append((start, end, " ".join(occurrence.parts[:2]).lower(), _VARIANT_WEIGHT))
    for range_start, range_end, new_text, weight in options:
        if new_text:
            correction = replace_words(text, range_start, range_end, new_text)
            yield Candidate(Replacement(*correction), word.probability * weight, occurrence)
