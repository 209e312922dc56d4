"""Reduces descriptions and code to comparable terms.

A term is the stem of a word. A compound such as `onBlur` gives one for each part, and one for the whole.
"""

import re
import sys
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from ..core.records import Kind

NOT = "not"
MAX_WORDS = 60
NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
TOKEN = re.compile(r"\w+")
PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

_STEMMER = Stemmer.Stemmer("english", 0)
_CANONICAL_FORMS = {
    **{name: str(value) for value, name in enumerate(NUMBER_WORDS)},
    **dict.fromkeys(("no", "non", "never", "cannot", "dont", "doesnt", "shouldnt", "wont", "cant", "isnt"), NOT),
    "children": "child", "falsy": "false", "hidden": "hide", "indices": "index", "integer": "int",
    "maximum": "max", "minimum": "min", "once": "1", "sent": "send", "shown": "show", "thrown": "throw",
    "truthy": "true", "twice": "2", "written": "write",
}  # fmt: skip
_MAX_TOKEN_LENGTH = 80
_NON_WORD_TO_SPACE = re.sub(rb"\W", b" ", bytes(range(256)))
_WORD = re.compile(
    r"(?P<negation>\b[A-Za-z]{2,}+(?<=n)['\u2019]t\b)|(?P<clitic>['\u2019](?<=\w.)(?:s|re|ll|ve|d)\b)|\w+"
)
_PLACEHOLDER = re.compile(r"%[sdifjoOp#$%]|\$\{[^}]{0,200}\}|\$[\w.]+|https?://\S+")
_MARKUP = re.compile(
    r"(?<=\{)@\w+|<!--.{0,200}?-->|&#?\w+;|https?://\S+|\b(?:[a-z]\w*\.){2,}(?=[A-Z])"
    r"|(?i:</?(?:a|b|i|p|u|br|em|li|ol|ul|tt|pre|sub|sup|var|code|span|strong)\b[^<>]{0,200}>)"
)
_QUOTED = re.compile(r"\{@[^}]{0,200}\}|<code>.{0,200}?</code>|`[^`]{0,200}`|\"[^\"]{0,200}\"|(?<!\w)'[^']{0,200}'")
_DECLARED_NAME = re.compile(r"\S*")


def _stem_word(word: str) -> str:
    lowercase_word = word.lower()
    return sys.intern(_STEMMER.stemWord(_CANONICAL_FORMS.get(lowercase_word, lowercase_word)))


@lru_cache(maxsize=30_000)
def split_token(token: str) -> tuple[str, ...]:
    """Return the term of `token`. For a compound, the terms of its parts follow."""
    if len(token) > _MAX_TOKEN_LENGTH:
        return ()
    parts = PART.findall(token) if token.isascii() else [token]
    return tuple(map(_stem_word, parts if len(parts) < 2 else ["".join(parts), *parts]))


def extract_tokens(text: str) -> list[str]:
    """Return the matches of `TOKEN` in `text`, several times faster than the pattern if `text` is ASCII."""
    return text.encode().translate(_NON_WORD_TO_SPACE).decode().split() if text.isascii() else TOKEN.findall(text)


def extract_terms(text: str) -> frozenset[str]:
    """Return every term of `text`, which is code or prose."""
    return frozenset().union(*map(split_token, set(extract_tokens(text))))


STOP_WORDS = extract_terms(
    """a an the of to in on at by for from as is are be been being was were it its this that these those and or
    should shall will would can could may must do does did done has have had having when if then than which who
    whose whether while where there their they them we you i so such also just into via e g etc given specified
    correct correctly proper properly test tests work works"""
)
_CONDITION_TERMS = extract_terms("when if unless after before while given with without for on once until even")


class Word(NamedTuple):
    """A term of a description, with the characters that it was read from."""

    term: str
    start: int
    end: int
    parts: tuple[str, ...]
    """The parts' terms, for the whole of a compound."""
    is_identifier_part: bool
    quoted: bool
    in_condition: bool
    """After a word such as "when": part of the scenario, not of the claim."""
    negated: bool
    """After a negation in the same clause."""


def read_words(text: str, kind: Kind) -> tuple[Word, ...]:
    """Return the first words of the description `text` of `kind`, without markup, placeholders or a `@param` name."""
    return _read_words(text[: MAX_WORDS * _MAX_TOKEN_LENGTH], kind)


@lru_cache(maxsize=2000)  # Overloads repeat their Javadoc, and a file is read again after a change or an edit.
def _read_words(text: str, kind: Kind) -> tuple[Word, ...]:
    masked_text = (_PLACEHOLDER if kind == "test" else _MARKUP).sub(_mask_match, text)
    if kind == "param":
        masked_text = _DECLARED_NAME.sub(_mask_match, masked_text, count=1)
    quoted_ranges = [match.span() for match in _QUOTED.finditer(text)]
    words: list[Word] = []
    in_condition = negated = False
    for match in _WORD.finditer(masked_text):
        terms = split_token(match[0]) if not match.lastgroup else (NOT,) if match["negation"] else ()
        if not terms:
            continue
        start, end = match.span()
        quoted = (
            any(quote_start <= start < quote_end for quote_start, quote_end in quoted_ranges)
            if quoted_ranges
            else False
        )
        if terms[0] in _CONDITION_TERMS and not quoted:
            # A title that opens with its condition has no marker for the start of its claim.
            in_condition, negated = bool(words), False
        words.append(Word(terms[0], start, end, terms[1:], False, quoted, in_condition, negated))
        if len(terms) > 1:
            for term, part in zip(terms[1:], PART.finditer(masked_text, start, end), strict=True):
                words.append(Word(term, *part.span(), (), True, quoted, in_condition, negated))
        negated = negated or terms == (NOT,)
        if len(words) >= MAX_WORDS:
            break
    return tuple(words)


def _mask_match(match: re.Match[str]) -> str:
    return " " * len(match[0])
