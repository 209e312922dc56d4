"""Turns cases into the network's input: terms of the description and of the code's outline, with what is known of each.

Both sides open with a slot that holds no term. The description's stands for a missing negation, the code's for
"no rival".
"""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain, groupby, islice, repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...text.terms import Word
from .case import Case
from .lexicon import UNKNOWN
from .readings import KIND_NUMBERS, Reading, Terms
from .siblings import similarity
from .vocabulary import Vocabulary

MAX_WORDS = 31
OWN_FEATURES, SIBLING_FEATURES = 28, 14
"""A word's features: first those that its own pair shows, then those that need the rest of the file."""
OWN_MARKS = 0b1100_0000
"""The bits of a code term's marks that its own pair shows."""
_CASES_AT_ONCE = 500
_NOTHING: Terms = frozenset()
_OPENING = Word(UNKNOWN, 0, 0, (), False, False, False, False)


@dataclass(frozen=True, slots=True)
class Encoded:
    """Any number of pairs, with their slots laid end to end."""

    word_counts: NDArray[np.int32]
    words: NDArray[np.int32]
    features: NDArray[np.uint8]
    code_counts: NDArray[np.int32]
    code: NDArray[np.int32]
    roles: NDArray[np.uint8]
    marks: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.word_counts)

    def by_length(self, pairs: NDArray[np.intp]) -> NDArray[np.intp]:
        """Return some pairs in an order in which neighbours need little padding."""
        return pairs[np.lexsort((self.word_counts[pairs], self.code_counts[pairs] // 16))]

    @classmethod
    def join(cls, parts: Sequence[Encoded]) -> Encoded:
        """Return the pairs of all parts, in order."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))


class Padder:
    """Cuts rectangular batches out of encoded pairs."""

    def __init__(self, encoded: Encoded) -> None:
        self.encoded = encoded
        self._word_starts = np.cumsum(encoded.word_counts) - encoded.word_counts
        self._code_starts = np.cumsum(encoded.code_counts) - encoded.code_counts

    def inputs(self, pairs: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        """Return the network's inputs for some pairs, by name. Zero pads each."""
        encoded = self.encoded
        words, features = _rows(self._word_starts[pairs], encoded.word_counts[pairs], encoded.words, encoded.features)
        by_code = encoded.code, encoded.roles, encoded.marks
        code, roles, marks = _rows(self._code_starts[pairs], encoded.code_counts[pairs], *by_code)
        return {"words": words, "features": features, "code": code, "roles": roles, "marks": marks}

    def by_word(self, values: NDArray[Any], pairs: NDArray[np.intp]) -> NDArray[Any]:
        """Return a row for each of some pairs, from an array that has a value for every slot of a description."""
        return _rows(self._word_starts[pairs], self.encoded.word_counts[pairs], values)[0]

    def by_code(self, values: NDArray[Any], pairs: NDArray[np.intp]) -> NDArray[Any]:
        """Return a row for each of some pairs, from an array that has a value for every slot of an outline."""
        return _rows(self._code_starts[pairs], self.encoded.code_counts[pairs], values)[0]


def _rows(starts: NDArray[Any], counts: NDArray[np.int32], *arrays: NDArray[Any]) -> list[NDArray[Any]]:
    steps = np.arange(counts.max())
    slots, padding = starts[:, None] + steps, steps >= counts[:, None]
    padded = [values.take(slots, axis=0, mode="clip") for values in arrays]
    for rows in padded:
        rows[padding] = 0
    return padded


def read_slots(case: Case) -> list[Word]:
    """Return the words that the network reads, after the opening slot."""
    return case.sequence[:MAX_WORDS]


def encode(cases: Iterable[Case], vocabulary: Vocabulary) -> Encoded:
    """Return the network's view of some cases."""
    parts = []
    for _, remaining in groupby(cases, attrgetter("lexicon")):
        while batch := list(islice(remaining, _CASES_AT_ONCE)):
            parts.append(_encode(batch, vocabulary))
    return Encoded.join(parts) if parts else _nothing_encoded()


def _nothing_encoded() -> Encoded:
    numbers, flags = np.empty(0, np.int32), np.empty(0, np.uint8)
    return Encoded(numbers, numbers, flags.reshape(0, OWN_FEATURES + SIBLING_FEATURES), numbers, numbers, flags, flags)


def _encode(cases: list[Case], vocabulary: Vocabulary) -> Encoded:
    """Encode cases that share a lexicon. Working on one feature of all the slots at a time saves many calls."""
    words = [(_OPENING, *read_slots(case)) for case in cases]
    said = [[word.term for word in slots] for slots in words]
    outlines = [(UNKNOWN, *case.reading.code.outline.terms) for case in cases]
    features = _word_features(cases, words, said).astype(np.float32)
    return Encoded(
        np.fromiter(map(len, said), np.int32),
        np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(said)), np.int32),
        (np.minimum(features, 1) * 255).astype(np.uint8),
        np.fromiter(map(len, outlines), np.int32),
        np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(outlines)), np.int32),
        np.frombuffer(b"".join([b"\0" + case.reading.code.outline.roles for case in cases]), np.uint8),
        np.packbits(_held(map(_marked, cases), outlines), axis=0)[0],
    )


def _held(holders: Iterable[Sequence[Container[str]]], terms: Sequence[Sequence[str]]) -> NDArray[np.uint8]:
    """Given some sets and the slots' terms for each case, return by set and slot whether the term is in it."""
    flags = [term in held for sets, slots in zip(holders, terms, strict=True) for term in slots for held in sets]
    return _flags(flags).reshape(sum(map(len, terms)), -1).T


def _sides(twin: Reading | None) -> tuple[Terms, Terms]:
    return (twin.said, twin.code.terms) if twin else (_NOTHING, _NOTHING)


def _marked(case: Case) -> tuple[Terms, ...]:
    """Return the eight sets of terms that mark a term of the outline."""
    reading, siblings = case.reading, case.siblings
    twins = (*_sides(case.text_twin), *_sides(case.code_twin))
    return reading.said, reading.focus, *twins, siblings.said_by_others(case.index, case.code), siblings.commonplace


def _word_features(cases: list[Case], slots: list[tuple[Word, ...]], said: list[list[str]]) -> NDArray[np.float64]:
    """Return the features by slot, each from 0 up. An opening slot has only those of its whole case."""
    words, counts = list(chain.from_iterable(slots)), list(map(len, slots))
    terms, starts, _, _, in_compound, quoted, in_condition, negated = zip(*words, strict=True)
    texts = list(chain.from_iterable(map(repeat, [case.reading.text for case in cases], counts, strict=True)))
    by_case = [
        [case.whole(w) if w.is_identifier_part else w for w in own] for case, own in zip(cases, slots, strict=True)
    ]
    wholes = list(chain.from_iterable(by_case))
    *own, spelt, text_said, text_coded, code_said, code_coded = _held(map(_holders, cases), said)
    holders = [(case.code, case.reading.focus, case.siblings.file_terms) for case in cases]
    whole_coded, whole_focused, whole_in_file = _held(holders, [[whole.term for whole in own] for own in by_case])
    kinds = np.repeat([KIND_NUMBERS[case.reading.kind] for case in cases], counts)
    _, grounded, focused, _, _ = cases[0].lexicon.all_rates(terms, kinds).T
    sayers, coded, _, said_and_coded, said_and_focused = _usages(cases, said)
    *shared, siblings = np.repeat(np.array(list(map(_case_features, cases))).T, counts, axis=1)
    features = np.empty((OWN_FEATURES + SIBLING_FEATURES, len(words)))
    features[:3], features[-4:] = shared[:3], (*shared[3:], siblings / 16)
    features[3:-4] = (
        *own,
        _flags(in_compound),
        _flags([start > whole.start for start, whole in zip(starts, wholes, strict=True)]),
        whole_coded,
        whole_focused,
        *map(_flags, (quoted, in_condition, negated)),
        _flags([text[start : start + 1].isupper() for text, start in zip(texts, starts, strict=True)]),
        _flags([text[w.start - 1 : w.start] not in ("", " ") for text, w in zip(texts, wholes, strict=True)]),
        _flags(map(str.isdigit, terms)),
        spelt,
        grounded,
        focused,
        text_said,
        text_coded,
        code_said,
        code_coded,
        whole_in_file,
        sayers / (sayers + 2),
        coded / siblings,
        said_and_coded / (sayers + 1),
        said_and_focused / (sayers + 1),
        (sayers - said_and_coded) / (sayers + 1),
    )
    features[3:-4, np.cumsum(counts) - counts] = 0
    return np.ascontiguousarray(features.T)


def _usages(cases: list[Case], terms: list[list[str]]) -> NDArray[np.intp]:
    """Return what `Case.usage` would, by field and slot: the uses in all siblings, less those in the case's place."""
    slots = [(case.siblings.totals, own) for case, own in zip(cases, terms, strict=True)]
    totals = np.fromiter([count.get(term, 0) for counts, own in slots for term in own for count in counts], np.intp)
    own_uses = _held([case.siblings.uses[case.index] for case in cases], terms)
    return totals.reshape(-1, len(own_uses)).T - own_uses


def _holders(case: Case) -> tuple[Container[str], ...]:
    reading = case.reading
    own = (*reading.regions.values(), case.code, reading.focus, reading.context, reading.code.implied)
    return (*own, case.spelling, *_sides(case.text_twin), *_sides(case.code_twin))


def _case_features(case: Case) -> tuple[float, ...]:
    """Return which kind it is, how like its siblings, and how many those are."""
    reading, siblings = case.reading, case.siblings
    place, (twin_said, twin_code) = KIND_NUMBERS[reading.kind], _sides(case.text_twin)
    likeness = similarity(reading.said, twin_said), similarity(case.code, twin_code)
    copied = bool(siblings.worded_as(case.index, reading.said))
    return place == 1, place == 2, place == 3, copied, *likeness, len(siblings.readings)


def _flags(values: Iterable[bool]) -> NDArray[np.uint8]:
    return np.frombuffer(bytes(values), np.uint8)
