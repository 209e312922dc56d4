"""An English word list for descriptions, and detection of descriptions in other languages.

`words.txt` lists the words that descriptions use in several repositories of the training corpus.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

from ..core.lines import decode
from ..core.records import Pair
from .terms import extract_terms, read_words, split_token

_MAX_FOREIGN_WORD_SHARE = 0.34
_MAX_FOREIGN_DESCRIPTION_SHARE = 0.5
_PLAIN_WORD = re.compile(r"\b(?:[A-Za-z][a-z]*|[A-Z]+)\b")


@cache
def _load_words() -> frozenset[str]:
    return frozenset(files(__package__).joinpath("words.txt").read_text("ascii").split())


@cache
def _index_word_forms() -> Mapping[str, list[str]]:
    forms = defaultdict(list)
    for word in sorted(_load_words()):
        forms[split_token(word)[0]].append(word)
    return dict(forms)


def get_word_forms(term: str) -> Sequence[str]:
    """Return the listed words whose stem is `term`."""
    return _index_word_forms().get(term, ())


def detect_english(source: bytes, pairs: Sequence[Pair]) -> list[bool]:
    """Tell for each of a file's `pairs` whether it is English. If most are not, none counts as English."""
    results = [_is_english(pair, source) for pair in pairs]
    return [False] * len(results) if results.count(False) > _MAX_FOREIGN_DESCRIPTION_SHARE * len(results) else results


def _is_english(pair: Pair, source: bytes) -> bool:
    """Tell whether most plain words of `pair` are in the word list or in its own code."""
    known_words = _load_words()
    if pair.text.isascii():
        plain_words = _PLAIN_WORD.findall(pair.text)
        if 4 * sum(word.lower() not in known_words for word in plain_words) <= len(plain_words):
            return True
    code_terms = extract_terms(decode(source[pair.code.start : pair.code.end]))
    foreign_count = word_count = 0
    for word in read_words(pair.text, pair.kind):
        if not (word.parts or word.is_identifier_part or word.quoted or word.term.isdigit()):
            # Scripts without spaces put several words in one token.
            size = 1 if word.term.isascii() else max(2, len(word.term) // 2)
            word_count += size
            if not (word.term in code_terms or get_word_forms(word.term)):
                foreign_count += size
    return foreign_count <= _MAX_FOREIGN_WORD_SHARE * word_count
