"""Converts the model's strongest doubt about a description to a diagnosis."""

from ...core.records import Pair
from ...text.inflection import Correction, inflect_like, insert_negation, remove_negation, replace_words
from ...text.terms import PART, Word, split_token
from ..base import Diagnosis, Replacement
from ..evidence import are_names_valid, find_term, get_search_spans
from .doubts import Doubt, Form


def build_diagnosis(pair: Pair, source: bytes, doubt: Doubt, *, is_credible: bool) -> Diagnosis:
    """Return the diagnosis for `doubt`. If `is_credible`, it may have a replacement, which is not verified yet."""
    word, search_spans = doubt.word, get_search_spans(pair)
    flagged_range = word.start, word.end
    if doubt.form in (Form.STRAY_NEGATION, Form.MISSING_NEGATION):
        is_stray = doubt.form == Form.STRAY_NEGATION
        assertions = pair.regions.get("affirmed" if is_stray else "denied", ())
        occurrence = find_term(word.term, assertions, source)
        evidence = occurrence.span if occurrence else (assertions or search_spans[:1])[-1]
        correction = remove_negation(pair.text, *flagged_range) if is_stray else insert_negation(pair.text, word.start)
        replacement = Replacement(*correction) if correction and is_credible else None
        return Diagnosis(flagged_range, evidence, None, replacement, relation="affirmed" if is_stray else "denied")
    if not (occurrence := find_term(doubt.rival, search_spans, source)):
        return Diagnosis(flagged_range, search_spans[0], relation="absent")
    spelling = occurrence.identifier if split_token(occurrence.identifier)[0] == doubt.rival else occurrence.parts[0]
    correction = _replace_word(pair.text, word, spelling)
    replacement = Replacement(*correction) if correction and is_credible else None
    if replacement and not are_names_valid(pair, source, replacement.apply(pair.text)):
        replacement = None
    return Diagnosis(flagged_range, occurrence.span, occurrence.identifier, replacement)


def _replace_word(text: str, word: Word, spelling: str) -> Correction | None:
    """Put the code's `spelling` in place of `word`, or return None if it cannot take the form of `word`."""
    is_identifier = bool(word.parts) or len(PART.findall(spelling)) > 1
    new_text: str | None = spelling if is_identifier else spelling.lower()
    if spelling.isdecimal() or word.term.isdecimal() or not (is_identifier or word.is_identifier_part or word.quoted):
        new_text = inflect_like(spelling.lower(), text[word.start : word.end], text[word.end :])
    return replace_words(text, word.start, word.end, new_text, match_case=not is_identifier) if new_text else None
