"""Splits descriptions and code into comparable words, without a model or a corpus."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..core.lines import decode
from ..core.records import Span
from ..core.sequences import count_common_affixes
from ..text.inflection import Correction
from ..text.terms import PART, TOKEN

_DESCRIPTION_TOKEN = re.compile(r"\w+(?:['\u2019]t\b)?|[!<>=]=+|-(?<!\w-)(?=\d)")
_INFLECTION = re.compile(r"(?<=\w\w\w)(?:ing|ed|es|e|(?<![su])s)$")
_DOUBLED_CONSONANT = re.compile(r"([bdglmnprt])\1$")
_ARTICLES = frozenset({"a", "an", "the"})


class TokenChange(NamedTuple):
    """The tokens of a description around and inside a changed range, without articles."""

    prefix: list[str]
    removed: list[str]
    added: list[str]
    suffix: list[str]


def tokenize(text: str) -> list[str]:
    """Return the words, identifiers, numbers, minus signs and equality operators in `text`, without articles."""
    return [token for token in _DESCRIPTION_TOKEN.findall(text) if token.lower() not in _ARTICLES]


def diff_tokens(text: str, correction: Correction) -> TokenChange:
    """Return the whole tokens that `correction` changes in `text`."""
    start, end, replacement = correction
    old, new = tokenize(text), tokenize(text[:start] + replacement + text[end:])
    prefix_length, suffix_length = count_common_affixes(old, new)
    old_end, new_end = len(old) - suffix_length, len(new) - suffix_length
    return TokenChange(old[:prefix_length], old[prefix_length:old_end], new[prefix_length:new_end], old[old_end:])


def select_tokens(text: str, start: int, end: int, *, is_identifier: bool = False) -> TokenChange:
    """Return the tokens that overlap the characters `start` to `end` of `text`, as a change that removes them.

    If all of `text` `is_identifier`, such as a test method's name, its parts are the tokens.
    """
    pattern = PART if is_identifier else _DESCRIPTION_TOKEN
    matches = [match for match in pattern.finditer(text) if match[0].lower() not in _ARTICLES]
    return TokenChange(
        prefix=[match[0] for match in matches if match.end() <= start],
        removed=[match[0] for match in matches if start < match.end() and match.start() < end],
        added=[],
        suffix=[match[0] for match in matches if end <= match.start()],
    )


def split_identifier(token: str) -> list[str]:
    """Return the camel-case or snake-case parts of `token`."""
    return (PART.findall(token) if TOKEN.fullmatch(token) and token.isascii() else []) or [token]


def stem_word(word: str) -> str:
    """Return `word` in lower case without its inflection. Derivations stay distinct, unlike in Porter's stemmer."""
    word = re.sub(r"(?<=\w\w)ie[sd]$", "y", word.lower())
    stem = _INFLECTION.sub("", word)
    return _DOUBLED_CONSONANT.sub(r"\1", stem)


def collect_stems(tokens: Iterable[str]) -> set[str]:
    """Return the stem of every part of each of `tokens`."""
    return {stem_word(part) for token in set(tokens) for part in split_identifier(token)}


def stem_text(text: str) -> set[str]:
    """Return the stem of every word and identifier part in `text`."""
    return collect_stems(tokenize(text))


def read_identifiers(source: bytes, spans: Iterable[Span], excluded: Iterable[Span] = ()) -> set[str]:
    """Return the identifiers, keywords and words inside `spans` of `source` and outside the `excluded` spans."""
    identifiers, gaps = set[str](), sorted(excluded)
    for start, end in spans:
        for gap in gaps:
            if start < gap.end and gap.start < end:
                identifiers.update(TOKEN.findall(decode(source[start : gap.start])))
                start = gap.end
        identifiers.update(TOKEN.findall(decode(source[start:end])))
    return identifiers
