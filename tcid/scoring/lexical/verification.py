"""Scores the corrected descriptions, to drop the replacements that fail and to mark the confident ones."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from ...core.offsets import make_edit
from ...core.records import Edit, Pair, Span, apply_edits
from ...text.antonyms import get_antonyms
from ..base import Diagnosis, ParsedFile
from .doubts import Form
from .model import LanguageModel, Verdict
from .readings import Reading, read_edited

# Scores of the corrected description. docs/model.md says how often a correction is true at each.
_STILL_DOUBTED = 0.1
_CLEARED = 0.01


def verify_replacements(
    file: ParsedFile,
    readings: Sequence[Reading],
    verdicts: Mapping[int, Verdict],
    diagnoses: Mapping[int, Diagnosis],
    model: LanguageModel,
) -> dict[int, Diagnosis]:
    """Return `diagnoses`, which are keyed by index into `file.pairs`, with their replacements verified."""
    verified, edits, corrected_pairs = dict(diagnoses), dict[int, Edit](), list(file.pairs)
    for index, diagnosis in diagnoses.items():
        pair, replacement = file.pairs[index], diagnosis.replacement
        if replacement and (edit := make_edit(pair, file.source, *replacement)):
            edits[index], corrected_pairs[index] = edit, replace(pair, text=replacement.apply(pair.text))
    if not edits:
        return verified
    edited = ParsedFile(apply_edits(file.source, edits.values()), shift_pairs(corrected_pairs, edits.values()))
    original = list(zip(file.pairs, readings, strict=True))
    edit_spans = [edit.span for edit in edits.values()]
    edited_readings = read_edited(edited.source, dict(enumerate(edited.pairs)), original, edit_spans)
    for index, corrected in model.assess(edited, edited_readings, edits, gated=False).items():
        verdict = verdicts[index]
        if corrected.score >= _STILL_DOUBTED:
            verified[index] = replace(diagnoses[index], replacement=None)
        elif _is_unambiguous(verdict) and verdict.score >= model.thresholds["low"] and corrected.score < _CLEARED:
            verified[index] = replace(diagnoses[index], is_replacement_confident=True)
    return verified


def shift_pairs(pairs: Sequence[Pair], edits: Collection[Edit]) -> list[Pair]:
    """Return `pairs` with each span moved to its offsets after `edits`. No text changes."""
    sorted_edits = sorted(edits, key=lambda edit: edit.span)
    ends = [edit.span.end for edit in sorted_edits]
    size_changes = (len(edit.replacement.encode()) - (edit.span.end - edit.span.start) for edit in sorted_edits)
    shifts = list(accumulate(size_changes, initial=0))

    def shift_span(span: Span) -> Span:
        return Span(*(offset + shifts[bisect_right(ends, offset)] for offset in span))

    return [
        replace(
            pair,
            segments=tuple(piece._replace(span=shift_span(piece.span)) for piece in pair.segments),
            code=shift_span(pair.code),
            regions={name: tuple(map(shift_span, spans)) for name, spans in pair.regions.items()},
        )
        for pair in pairs
    ]


def _is_unambiguous(verdict: Verdict) -> bool:
    """Tell whether the correction replaces a whole identifier, or a word with its antonym."""
    doubt = verdict.doubt
    return doubt is not None and (doubt.form == Form.COMPOUND or doubt.rival in get_antonyms(doubt.word.term))
