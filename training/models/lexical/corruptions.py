"""Makes right descriptions wrong in the ways that people do, which gives labels for free."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple

from tcid.scoring.lexical.case import Case
from tcid.scoring.lexical.readings import Reading
from tcid.scoring.lexical.siblings import similarity
from tcid.text.antonyms import get_listed_antonyms
from tcid.text.terms import NOT, STOP_WORDS, Word

_MOST_CHANGED_TERMS = 4
_NEGATION = re.compile(r"\b(?:do(?:es)?(?: not|n't) |not |never |no )|(?<=should)n't|(?<=is)n't", re.IGNORECASE)
_AUXILIARY = re.compile(r"\b(?:should|is|are|will) ", re.IGNORECASE)


class Corruption(NamedTuple):
    """Another description for a pair's code."""

    reading: Reading
    wrong: frozenset[str]
    """The terms that it brought in."""
    right: frozenset[str]
    """The terms that it pushed out."""

    @classmethod
    def of(cls, original: Reading, text: str) -> Corruption:
        """Compare a text with the original's."""
        reading = original.reworded(text)
        before, after = (Counter(word.term for word in one.words) for one in (original, reading))
        return cls(reading, frozenset(after - before) - STOP_WORDS, frozenset(before - after) - STOP_WORDS)


class Corrupter:
    """Plants mistakes in the descriptions of one repository, with words that its other descriptions use."""

    def __init__(self, cases: Iterable[Case], slips: Mapping[str, Mapping[str, int]], random: Random) -> None:
        """`slips` counts, for a term, those that written mistakes put in its place."""
        self._slips, self._random = slips, random
        slots = defaultdict(set)
        for case in cases:
            for word in _grounded(case):
                slots[_slot(case, word)].add("_".join(word.parts) or word.term)
        self._slots = {slot: sorted(terms) for slot, terms in slots.items()}

    def corrupt(self, case: Case) -> Corruption | None:
        """Return one wrong version of a description, if the drawn kind of mistake can be made on it."""
        kinds = (self._pasted, self._swapped, self._borrowed, self._opposed, self._flipped)
        (make,) = self._random.choices(kinds, weights=(6, 2.5, 2.5, 2, 1.5))
        if not case.content or (text := make(case)) is None:
            return None
        corruption = Corruption.of(case.reading, text)
        return corruption if corruption.wrong or NOT in corruption.right else None

    def _pasted(self, case: Case) -> str | None:
        """Take a similar sibling's description, where the code shows that the difference matters."""
        own, texts = case.reading, []
        for other in case.siblings.around(case.index):
            if similarity(own.said, other.said) < 0.3:
                continue
            wrong, right = other.said - own.said - STOP_WORDS, own.said - other.said - STOP_WORDS
            if max(len(wrong), len(right)) <= _MOST_CHANGED_TERMS:
                shown = wrong & other.focus - own.focus or wrong & other.code.terms - own.code.terms
                flipped = NOT in wrong | right and own.assertions != other.assertions
                if shown or flipped or (wrong and right & own.code.terms - other.code.terms):
                    texts.append(other.text)
        return self._random.choice(texts[:3]) if texts else None

    def _swapped(self, case: Case) -> str | None:
        """Replace a word that the code has with one that is often confused with it."""
        return self._swap(case, ((word, _confusions(case, word)) for word in self._shuffled(_grounded(case))))

    def _borrowed(self, case: Case) -> str | None:
        """Replace a word that the code has with one that stands between the same words in another file."""
        for word in self._shuffled(_grounded(case)):
            term = self._random.choice(self._slots.get(_slot(case, word), [word.term]))
            if any(part not in case.code and part not in case.reading.said for part in term.split("_")):
                return _replace(case.reading.text, word, term)
        return None

    def _opposed(self, case: Case) -> str | None:
        """Replace any word with its opposite. The code may show the difference by other means than words."""
        options = (
            (word, dict.fromkeys(get_listed_antonyms(word.term), 2) | dict(self._slips.get(word.term, {})))
            for word in self._shuffled(case.content)
        )
        return self._swap(case, options)

    def _flipped(self, case: Case) -> str | None:
        """Take a negation out, or put one in."""
        text, is_test = case.reading.text, case.reading.kind == "test"
        if is_test and not any(case.reading.assertions):
            return None
        if match := self._random.choice([*_NEGATION.finditer(text)] or [None]):
            return text[: match.start()] + text[match.end() :]
        if NOT in case.reading.said or self._random.random() < (0.3 if is_test else 0.7):
            return None
        if is_test and re.match(r"[A-Za-z]+s ", text) and self._random.random() < 0.8:
            return f"does not {text}"
        match = self._random.choice([*_AUXILIARY.finditer(text)] or [None])
        return f"{text[: match.end()]}not {text[match.end() :]}" if match else None

    def _shuffled(self, words: list[Word]) -> list[Word]:
        return self._random.sample(words, len(words))

    def _swap(self, case: Case, options: Iterable[tuple[Word, Mapping[str, float]]]) -> str | None:
        """Replace the first word that has a term to take its place, drawn by weight."""
        for word, weights in options:
            if terms := sorted(weights.keys() - case.reading.said):
                (term,) = self._random.choices(terms, [weights[term] for term in terms])
                return _replace(case.reading.text, word, term)
        return None


def _grounded(case: Case) -> list[Word]:
    return [word for word in case.content if word.term in case.code or word.term in case.reading.nearest_context]


def _slot(case: Case, word: Word) -> object:
    return case.beside(word), word.is_identifier_part, bool(word.parts), word.term.isdigit()


def _confusions(case: Case, word: Word) -> dict[str, float]:
    weights = {term: count * follows for term, (count, follows) in case.lexicon[word.term].contrasts.items()}
    weights = {term: weight for term, weight in weights.items() if weight >= 1.5}
    if word.term.isdigit() and word.term.isascii():
        return weights | {str(abs(int(word.term) + step)): 3 for step in (-1, 1, 2)}
    weights |= dict.fromkeys(get_listed_antonyms(word.term), 6.0)
    if word.parts:
        for other in case.siblings.around(case.index):
            compounds = other.code.compounds
            weights |= {
                "_".join(parts): 1.0
                for term, parts in compounds.items()
                if term not in case.code and similarity(frozenset(parts), frozenset(word.parts)) >= 0.3
            }
    return weights


def _replace(text: str, word: Word, term: str) -> str:
    """Put a stem in a word's place with the word's case, so that nothing but its meaning gives it away."""
    first, *rest = term.split("_")
    head = first.capitalize() if text[word.start].isupper() else first
    return text[: word.start] + head + "".join(map(str.capitalize, rest)) + text[word.end :]
