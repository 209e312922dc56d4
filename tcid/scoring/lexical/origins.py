"""Traces descriptions to an earlier version of their file: what a change shows that the file alone does not."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...core.records import Kind
from ...text.terms import NOT, STOP_WORDS
from .readings import Origin, Reading, Terms
from .siblings import similarity

_REACH = 8
_LEAST_LIKENESS = 0.3


def trace(readings: Sequence[Reading], earlier: Sequence[Reading]) -> list[Reading]:
    """Return the readings, with an origin on each whose description stood over other code that bore it out."""
    sources: dict[tuple[Kind, Terms], list[Reading]] = defaultdict(list)
    for reading in earlier:
        sources[reading.kind, reading.said].append(reading)
    before, after = set(map(_content, earlier)), set(map(_content, readings))
    traced = list(readings)
    for position, reading in enumerate(readings):
        if (alike := sources.get((reading.kind, reading.said))) and _content(reading) not in before:
            at = bisect_left(alike, reading.line, key=lambda other: other.line)
            source = max(
                alike[max(0, at - _REACH) : at + _REACH],
                key=lambda other: (similarity(reading.code.terms, other.code.terms), _content(other) not in after),
            )
            traced[position] = replace(reading, origin=_compare(source, reading, pasted=_content(source) in after))
    return traced


def _content(reading: Reading) -> object:
    return reading.kind, reading.said, reading.code.terms, reading.code.outline, reading.assertions


def _compare(old: Reading, new: Reading, *, pasted: bool) -> Origin | None:
    def gone(one: Reading, other: Reading) -> Terms:
        named = one.nearest_context - other.nearest_context - other.code.terms if not pasted else frozenset()
        return one.code.terms - other.code.terms | one.focus - other.focus | named

    left, likeness = new.said & gone(old, new) - STOP_WORDS - {NOT}, similarity(old.code.terms, new.code.terms)
    flipped = old.assertions.last_denies != new.assertions.last_denies and old.assertions[:2] != new.assertions[:2]
    flipped = flipped and sum(old.assertions[:2]) == sum(new.assertions[:2])
    if likeness < _LEAST_LIKENESS or not (left or flipped):
        return None
    return Origin(left, gone(new, old) - new.said - STOP_WORDS, flipped, pasted, likeness)
