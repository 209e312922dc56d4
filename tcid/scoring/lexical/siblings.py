"""What the other pairs of the same kind in a file say about one pair."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from ...core.records import Kind
from ...text.terms import STOP_WORDS
from .readings import SHARED_ZONES, Reading, Terms

# Only so many pairs on each side are compared, which keeps a file's cost linear in its pairs.
_TEXT_REACH = 15
_CODE_REACH = 4
_USE_REACH = 8


def similarity(one: Terms, other: Terms) -> float:
    """Return the share of two sets' terms that are in both."""
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0


def contrast(one: Reading, other: Reading) -> tuple[str, str] | None:
    """Return the two words that tell two descriptions apart, if nothing else does."""
    if abs(len(one.said) - len(other.said)) > 2 or len(one.said ^ other.said) > 6:
        return None
    left, right = (
        {word.term for word in a.words if not word.parts} - b.said - STOP_WORDS for a, b in ((one, other), (other, one))
    )
    return (left.pop(), right.pop()) if len(left) == len(right) == 1 and len(one.said) > 1 else None


class Usage(NamedTuple):
    """How many of the other pairs have a term in their description, their code, or both."""

    said: int
    coded: int
    focused: int
    said_and_coded: int
    said_and_focused: int


class Siblings:
    """The pairs of one kind in one file. Each answer leaves out the pair at `index` itself."""

    def __init__(self, readings: Sequence[Reading], file_terms: Terms) -> None:
        self.readings, self.file_terms = readings, file_terms
        self._sayers: dict[str, list[int]] = defaultdict(list)
        self._by_text: dict[Terms, list[int]] = defaultdict(list)
        self._usages: dict[tuple[str, bool, bool, bool], Usage] = {}
        for index, reading in enumerate(readings):
            for term in reading.said:
                self._sayers[term].append(index)
            self._by_text[reading.said].append(index)
        self._said = frozenset(self._sayers)
        self._said_once = frozenset(term for term, sayers in self._sayers.items() if len(sayers) == 1)
        self.uses = [(r.said, r.code.terms, r.focus, r.said & r.code.terms, r.said & r.focus) for r in readings]
        """By pair: the terms that count towards each field of `Usage`."""
        self.totals = [Counter(chain.from_iterable(column)) for column in zip(*self.uses, strict=True)]
        """By field: the count of each term, with no pair left out."""

    def usage(self, index: int, term: str) -> Usage:
        """Count the uses of a term."""
        own = self.readings[index]
        key = term, term in own.said, term in own.code.terms, term in own.focus
        return self._usages.get(key) or self._usages.setdefault(key, self._count(*key))

    def _count(self, term: str, said: bool, coded: bool, focused: bool) -> Usage:
        counts = self.totals
        return Usage(
            counts[0].get(term, 0) - said,
            counts[1].get(term, 0) - coded,
            counts[2].get(term, 0) - focused,
            counts[3].get(term, 0) - (said and coded),
            counts[4].get(term, 0) - (said and focused),
        )

    def said_by_others(self, index: int, terms: Terms) -> Terms:
        """Return those of the terms that another description has."""
        return (terms & self._said) - (self.readings[index].said & self._said_once)

    @cached_property
    def commonplace(self) -> Terms:
        """The terms that the code of most of the pairs has, and of several."""
        least = max(3, len(self.readings) / 2)
        return frozenset(term for term, count in self.totals[1].items() if count >= least)

    def saying(self, index: int, term: str) -> list[Reading]:
        """Return the nearest pairs whose description has this term."""
        return self._nearest(self._sayers.get(term, []), index)

    def worded_as(self, index: int, said: Terms) -> list[Reading]:
        """Return the nearest pairs whose description has just these terms."""
        return self._nearest(self._by_text.get(said, []), index)

    def around(self, index: int, reach: int = _TEXT_REACH) -> Iterator[Reading]:
        """Yield the pairs within reach, nearest first, and the earlier before the later."""
        before, after = self.readings[max(0, index - reach) : index], self.readings[index + 1 : index + 1 + reach]
        return filter(None, chain.from_iterable(zip_longest(reversed(before), after)))

    def text_twin(self, index: int, reading: Reading) -> Reading | None:
        """Return the pair from which this description was most likely copied."""
        if same := self.worded_as(index, reading.said):
            return max(same, key=lambda other: (len(reading.said & other.code.terms), -abs(other.line - reading.line)))
        others = list(self.around(index))
        return _likest(reading.said, others, [other.said for other in others])

    def code_twin(self, index: int) -> Reading | None:
        """Return the nearby pair whose code is most like this one's."""
        code = self.readings[index].code
        others = [other for other in self.around(index, _CODE_REACH) if other.code is not code]
        return _likest(code.terms, others, [other.code.terms for other in others])

    def _nearest(self, indexes: list[int], index: int) -> list[Reading]:
        at = bisect_left(indexes, index)
        return [self.readings[i] for i in indexes[max(0, at - _USE_REACH) : at + _USE_REACH] if i != index]


def _likest(terms: Terms, others: list[Reading], theirs: list[Terms]) -> Reading | None:
    """Return the first of the readings whose own terms are the most like these."""
    size = len(terms)  # This is `similarity`, without a call for each.
    likeness = [shared / (size + len(own) - shared) if (shared := len(terms & own)) else 0.0 for own in theirs]
    return others[likeness.index(max(likeness))] if others else None


def group_siblings(readings: Sequence[Reading], wanted: Sequence[int]) -> list[tuple[Siblings, int]]:
    """Return, for each wanted position among a file's readings, its siblings and its index among them."""
    by_kind: dict[Kind, list[Reading]] = defaultdict(list)
    indexes = []
    for reading in readings:
        indexes.append(len(by_kind[reading.kind]))
        by_kind[reading.kind].append(reading)
    parts = {
        terms for r in readings for terms in (r.code.terms, r.context, *(r.regions.get(z, ()) for z in SHARED_ZONES))
    }
    file_terms = frozenset[str]().union(*parts)
    groups = {kind: Siblings(by_kind[kind], file_terms) for kind in {readings[n].kind for n in wanted}}
    return [(groups[readings[n].kind], indexes[n]) for n in wanted]
