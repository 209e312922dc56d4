"""Lists the ways in which a description could be wrong: each a word, and what the code has in its place."""

from collections.abc import Iterator, Set
from enum import IntEnum
from heapq import nlargest
from typing import NamedTuple

from ...text.antonyms import get_antonyms
from ...text.terms import NOT, STOP_WORDS, Word
from .case import Case
from .lexicon import UNKNOWN
from .readings import Terms
from .siblings import similarity

_LEAST_EXPECTED = 0.25
_CLAIM_WORDS = 4


class Form(IntEnum):
    """What is in doubt."""

    WORD = 0
    COMPOUND = 1
    STRAY_NEGATION = 2
    MISSING_NEGATION = 3


class Doubt(NamedTuple):
    """One word that may be wrong. For a negation, it is the word that is, or should be, negated."""

    form: Form
    word: Word
    rival: str
    """The code's term that would replace it, or `UNKNOWN`."""


def list_doubts(case: Case) -> Iterator[Doubt]:
    """Yield each word that the code's focus lacks with its likeliest rivals, then the doubted negations."""
    seen = set(case.reading.focus & case.reading.said)
    for word in case.content:
        if word.term not in seen and _is_missed(case, word):
            seen.add(word.term)
            yield from (Doubt(Form.COMPOUND if word.parts else Form.WORD, word, r) for r in _rivals(case, word))
    yield from _negations(case)


def _is_missed(case: Case, word: Word) -> bool:
    """Tell whether the code could be expected to have a word. Half of all words fail this, and are fine."""
    if (origin := case.reading.origin) and word.term in origin.left:
        return True
    if word.parts or word.term.isdigit() or not get_antonyms(word.term).isdisjoint(case.unsaid):
        return True
    return case.expectation(word.term) >= _LEAST_EXPECTED


def _rivals(case: Case, word: Word) -> list[str]:
    def most_salient(terms: Set[str]) -> str:
        return max(sorted(terms), key=case.salience)

    # A word that the code has elsewhere is doubted only for something that the focus has instead.
    absent = word.term not in case.code
    pool = case.unsaid if absent else case.unsaid & case.reading.focus
    rivals = [most_salient(terms) for group in _groups(case, word, pool) if (terms := pool & group)]
    contrasts = case.lexicon[word.term].contrasts
    learnt = [(contrasts[term][0] * case.salience(term), term) for term in contrasts.keys() & pool]
    rivals += [term for _, term in nlargest(1 + absent, learnt)]
    if absent and not rivals:
        rivals.append(most_salient(_distinctive(case) or {UNKNOWN}))
    return list(dict.fromkeys(rivals))


def _groups(case: Case, word: Word, pool: Terms) -> Iterator[Set[str]]:
    """Yield sets of terms that could stand in a word's place, each set for a reason of its own."""
    term, code = word.term, case.reading.code
    yield get_antonyms(term)
    yield case.local_contrasts[term]
    yield {other for other in case.aligned(term) if (other in code.compounds) == bool(word.parts)}
    if word.parts:
        parts = frozenset(word.parts)
        likeness = {t: similarity(parts, frozenset(code.compounds[t])) for t in code.compounds.keys() & pool}
        best = max(likeness.values(), default=0)
        yield {other for other, value in likeness.items() if value == best > 0}
    else:  # "the start hour" over `endHour`
        before, after = (None if beside in STOP_WORDS else beside for beside in case.beside(word))
        yield {right if left == before else left for left, right in code.neighbours if left == before or right == after}
    if (origin := case.reading.origin) and term in origin.left:
        yield {other for other in origin.came if (other in code.compounds) == bool(word.parts)}
    if term.isdigit():
        yield set(filter(str.isdigit, pool))
    for twin in (case.text_twin, case.code_twin):
        if twin and term in twin.said and (term in twin.focus or (term in twin.code.terms and term not in code.terms)):
            yield _distinctive(case) - twin.focus


def _distinctive(case: Case) -> Terms:
    """Return the unsaid terms that set this code apart from its twin's, or else those of its focus."""
    own = case.unsaid - case.text_twin.code.terms if case.text_twin else frozenset()
    return own or case.unsaid & case.reading.focus


def _negations(case: Case) -> Iterator[Doubt]:
    """Yield the first negated word, and the plain word that the assertions would most likely have negated."""
    if negated := [word for word in case.content if word.negated and not word.parts]:
        yield Doubt(Form.STRAY_NEGATION, negated[0], UNKNOWN)
    if case.reading.denied and (word := negatable_word(case)):
        yield Doubt(Form.MISSING_NEGATION, word, NOT)


def negatable_word(case: Case) -> Word | None:
    """Return the word of the claim that most often follows a negation over such assertions, unless one already does."""
    claim = [word for word in case.content if not word.parts and not word.in_condition]
    if not claim or any(word.negated for word in claim):
        return None
    return max(claim[:_CLAIM_WORDS], key=lambda w: case.lexicon[w.term].negation[case.reading.polarity_state(w.term)])
