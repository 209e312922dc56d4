"""The features of a Java comment for `non-informative-comment`. Their names are keys in the stored weights."""

import re
from functools import lru_cache

from ...core.lines import decode
from ...core.records import Pair
from ...text.terms import STOP_WORDS, TOKEN, extract_terms, read_words
from .model import bucketize_count

_TAG = re.compile(r"(?<![\w{])@(?:param\s+\S+|returns?\b|throws\b|exception\b)")
_BOILERPLATE_TERMS = STOP_WORDS | extract_terms(
    "get set return create new add value instance object method constructor current now all"
)
_COUNT_BOUNDS = (1, 2, 3, 4, 6, 9)
_PATTERN_FEATURES = {
    "code": re.compile(r"[;{}]$|\)\.\w|\w\s?=\s?\w"),
    "ruler": re.compile(r"[-=*_#~]{3}"),
    "other tag": re.compile(r"(?<![\w{])@(?!param|return|throws|exception)\w"),
    "link": re.compile(r"://"),
    "aside": re.compile(r"[?!:]|\s\("),
    "sentences": re.compile(r"\.\s+(?:<p>\s*)?[A-Z]"),
    "shouting": re.compile(r"^[^a-z]+$"),
}
_MAX_COMMENT_CHARACTERS = 2000
_extract_code_terms = lru_cache(2)(extract_terms)  # Any number of comments may share the same code.


def extract_comment_features(pair: Pair, source: bytes) -> set[str]:
    """Return the features of `pair`, a pair of kind `comment` in `source`."""
    text, (comment,), (statement_span,) = (
        pair.text[:_MAX_COMMENT_CHARACTERS],
        pair.regions["comment"],
        pair.regions["statement"],
    )
    statement = decode(source[statement_span.start : statement_span.end])
    statement_terms, code_terms = (
        _extract_code_terms(statement),
        _extract_code_terms(decode(source[pair.code.start : pair.code.end])),
    )
    terms = [word.term for word in read_words(_TAG.sub(" ", text), "summary") if not word.parts]
    content_terms = set(terms) - STOP_WORDS
    comment_only_terms = content_terms - statement_terms
    marker = source[comment.start : comment.start + 3]
    style = "doc" if marker in (b"/**", b"///") else "beside" if pair.code.start < comment.start else "above"
    features = {name for name, pattern in _PATTERN_FEATURES.items() if pattern.search(text)}
    features.update(
        bucketize_count("words", len(terms), (2, 3, 5, 8, 12, 20, 35)),
        bucketize_count("repeated", len(content_terms & statement_terms - _BOILERPLATE_TERMS), (1, 2, 3)),
        bucketize_count("added", len(comment_only_terms), _COUNT_BOUNDS),
        bucketize_count("new", len(comment_only_terms - code_terms - _BOILERPLATE_TERMS), _COUNT_BOUNDS),
        bucketize_count("share", len(content_terms & code_terms) / max(1, len(content_terms)), (0.2, 0.4, 0.6, 0.8, 1)),
    )
    features.update([f"{feature}, {style}" for feature in features], [style])
    first_token = TOKEN.match(statement)
    features.update(
        (f"adds {term}" for term in set(terms) - statement_terms),
        (f"opens with {term}" for term in terms[:1]),
        [f"over {first_token[0] if first_token else statement[:1]}"],
    )
    return features
