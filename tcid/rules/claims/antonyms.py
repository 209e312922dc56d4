"""Compares a description's word with its antonym in a declared name."""

from ...core.records import Pair
from ...text.terms import extract_terms
from .code import read_code


def index_antonyms(word_pairs: str) -> dict[str, list[str]]:
    """Return the antonyms of each word of `word_pairs`, which has the form "open/close add/remove"."""
    antonyms: dict[str, list[str]] = {}
    for word_pair in word_pairs.split():
        first, second = word_pair.split("/")
        antonyms.setdefault(first, []).append(second)
        antonyms.setdefault(second, []).append(first)
    return antonyms


def select_antonym(antonyms: list[str], name_parts: list[str], text: str) -> str | None:
    """Return the first of `antonyms` that is in `name_parts` and not in `text`."""
    name_terms = extract_terms(" ".join(name_parts))
    return next(
        (
            word
            for word in antonyms
            if (terms := extract_terms(word)) <= name_terms and not terms <= extract_terms(text)
        ),
        None,
    )


def occurs_in_code(word: str, pair: Pair, source: bytes) -> bool:
    """Return whether the code of `pair`, or the name of its class, has any form of `word`."""
    return extract_terms(word) <= extract_terms(" ".join((read_code(pair, source, pair.code), *pair.context[-1:])))
