"""One description among its siblings, with the facts that its doubts and their features all draw on."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from operator import attrgetter

from ...text.terms import NOT, STOP_WORDS, Word, split_token
from .english import are_english
from .lexicon import UNKNOWN, Lexicon, Rates
from .readings import Reading, Terms
from .siblings import Siblings, Usage, contrast, group_siblings

_ALIGNED_SIBLINGS = 3
_START = attrgetter("start")


class Case:
    """A reading in the place of the sibling at `index`: its own or, in training, a corrupted version of it."""

    def __init__(self, reading: Reading, siblings: Siblings, index: int, lexicon: Lexicon) -> None:
        self.reading, self.siblings, self.index, self.lexicon = reading, siblings, index, lexicon
        self.code = reading.code.terms
        self.sequence = [word for word in reading.words if not word.parts]
        self.spelling = " ".join(self.code)
        """The code's terms as one text, in which to look for a word that is run together with others."""
        self._aligned: dict[str, Counter[str]] = {}

    def with_reading(self, reading: Reading) -> Case:
        """Return the case of another reading in the same place."""
        return Case(reading, self.siblings, self.index, self.lexicon)

    @cached_property
    def unsaid(self) -> Terms:
        """The terms that could replace a word."""
        return (self.code | self.reading.nearest_context) - self.reading.said - STOP_WORDS

    @cached_property
    def content(self) -> list[Word]:
        """The words that carry meaning."""
        return [word for word in self.reading.words if word.term not in STOP_WORDS and word.term != NOT]

    @cached_property
    def text_twin(self) -> Reading | None:
        """The sibling whose description is most alike."""
        return self.siblings.text_twin(self.index, self.reading)

    @cached_property
    def code_twin(self) -> Reading | None:
        """The sibling whose code is most alike."""
        return self.siblings.code_twin(self.index)

    @cached_property
    def local_contrasts(self) -> dict[str, set[str]]:
        """For each word, those that stand in its place in otherwise equal descriptions nearby."""
        found = defaultdict(set)
        for other in self.siblings.around(self.index):
            if words := contrast(self.reading, other):
                found[words[0]].add(words[1])
        return found

    def beside(self, word: Word) -> tuple[str, str]:
        """Return the terms before and after a word."""
        first = bisect_left(self.sequence, word.start, key=_START)
        after = first + max(1, len(word.parts))
        return (
            self.sequence[first - 1].term if first else UNKNOWN,
            self.sequence[after].term if after < len(self.sequence) else UNKNOWN,
        )

    def whole(self, word: Word) -> Word:
        """Return the compound that a word is part of, or else the word."""
        if word.is_identifier_part:
            for other in self.reading.words:
                if other.parts and other.start <= word.start < other.end:
                    return other
        return word

    def rates(self, term: str) -> Rates:
        """Return a term's habits in the corpus's pairs of this kind."""
        return self.lexicon.rates(term, self.reading.kind)

    def usage(self, term: str) -> Usage:
        """Count a term's uses among the siblings."""
        return self.siblings.usage(self.index, term)

    def expectation(self, term: str) -> float:
        """Return how surely the code would have a said term; or, where it does, how surely its focus would."""
        rates, usage = self.rates(term), self.usage(term)
        if term in self.code:
            return _blend(usage.said_and_focused, usage.said, rates.focused)
        return _blend(usage.said_and_coded, usage.said, rates.grounded)

    def salience(self, term: str) -> float:
        """Return how surely a description would mention this term of its code."""
        rates, usage = self.rates(term), self.usage(term)
        prior = rates.mentioned_in_focus if term in self.reading.focus else rates.mentioned
        return _blend(usage.said_and_coded, usage.coded, prior)

    def aligned(self, term: str) -> Counter[str]:
        """Count what this code has in the very spots where the code of siblings that say a term has that term."""
        if term not in self._aligned:
            others = [other for other in self.siblings.saying(self.index, term) if term in other.code.terms]
            others.sort(key=lambda other: abs(other.line - self.reading.line))
            swaps = (self._swapped_in(term, other) for other in others[:_ALIGNED_SIBLINGS])
            self._aligned[term] = Counter(swapped for swap in swaps for swapped in swap)
        return self._aligned[term]

    def _swapped_in(self, term: str, other: Reading) -> set[str]:
        swapped = set[str]()
        for before, token, after in {triple for triple in _triples(other) if term in split_token(triple[1])}:
            ours = set[str]().union(*map(split_token, self._spots.get((before, after), ())))
            if term not in ours:
                swapped |= ours.difference(split_token(token))
        return swapped

    @cached_property
    def _spots(self) -> dict[tuple[str, str], list[str]]:
        """The tokens of the code, under the two that stand around them."""
        spots = defaultdict(list)
        for before, token, after in _triples(self.reading):
            spots[before, after].append(token)
        return spots


def english_cases(
    readings: Sequence[Reading], lexicon: Lexicon, wanted: Container[int] | None = None
) -> Iterator[tuple[int, Case]]:
    """Yield the case of each English description of a file, or each wanted one, after its position."""
    english = [n for n, verdict in enumerate(are_english(readings, lexicon)) if verdict]
    positions = english if wanted is None else [n for n in english if n in wanted]
    places = zip(positions, group_siblings(readings, positions), strict=True)
    return ((n, Case(readings[n], *place, lexicon)) for n, place in places)


def _triples(reading: Reading) -> Iterator[tuple[str, str, str]]:
    tokens = reading.code.tokens
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def _blend(hits: int, tries: int, prior: float) -> float:
    """Return a rate within one file, drawn towards the corpus's as if that were two more tries."""
    return (hits + 2 * prior) / (tries + 2)
