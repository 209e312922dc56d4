"""Reduces a test and its title to sets of terms, for the `vague-title` features."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from ...core.lines import decode
from ...core.records import Pair, Span
from ...languages.regions import get_code_spans, get_primary_spans
from ...text.terms import Word, extract_terms, extract_tokens, read_words

_MAX_TITLE_CHARACTERS = 4000
_REVERSED_CALLEE = re.compile(r"\((\w+)")  # In reversed text, the search skips from one parenthesis to the next.


@dataclass(frozen=True, slots=True)
class PairTerms:
    """The terms of one test, by their role."""

    text: str
    words: tuple[Word, ...]
    title: frozenset[str]
    context: frozenset[str]
    nearest_context: frozenset[str]
    code: frozenset[str]
    called: frozenset[str]
    asserted: frozenset[str]
    expected: frozenset[str]
    assertion_count: int
    code_token_count: int


def extract_pair_terms(source: bytes, pairs: Sequence[Pair]) -> list[PairTerms]:
    """Return the terms of each of `pairs`, which are tests in `source`."""

    def read_spans(spans: Iterable[Span]) -> str:
        return decode(b" ".join([source[start:end] for start, end in spans]))

    @cache
    def get_context_terms(titles: tuple[str, ...]) -> frozenset[str]:
        return extract_terms(" ".join(title[:_MAX_TITLE_CHARACTERS] for title in titles))

    def read_test(pair: Pair) -> PairTerms:
        words, code, assertions = (
            read_words(pair.text, pair.kind),
            read_spans(get_code_spans(pair)),
            get_primary_spans(pair),
        )
        return PairTerms(
            text=pair.text,
            words=words,
            title=frozenset(word.term for word in words),
            context=get_context_terms(pair.context),
            nearest_context=get_context_terms(pair.context[-1:]),
            code=extract_terms(code),
            called=extract_terms(" ".join(_REVERSED_CALLEE.findall(code[::-1]))[::-1]),
            asserted=extract_terms(read_spans(assertions)),
            expected=extract_terms(read_spans(pair.regions["expected"])),
            assertion_count=len(assertions),
            code_token_count=len(extract_tokens(code)),
        )

    return list(map(read_test, pairs))
