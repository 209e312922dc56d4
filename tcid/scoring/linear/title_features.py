"""The features of a test title for `vague-title`. Their names are keys in the stored weights."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from ...text.terms import STOP_WORDS, extract_terms
from .model import bucketize_count
from .pair_terms import PairTerms

GENERIC_TERMS = STOP_WORDS | extract_terms(
    "basic simple case example scenario default expected successfully success ok fine right use"
)
_COUNT_BOUNDS = (1, 2, 3, 4, 6, 9)
_PATTERN_FEATURES = {
    "numbered": re.compile(r"(?<![\d.])\d{1,2}\W*$"),
    "ticket": re.compile(r"#\d\d|\b[A-Za-z]+[- ]\d{3}"),
    "placeholder": re.compile(r"%[sdifjoOp#]|\$[\w{]"),
    "one token": re.compile(r"^\S+$"),
    "signs": re.compile(r"[(\[{=<>'\"`]"),
}


def extract_title_features(tests: Sequence[PairTerms], indices: Sequence[int]) -> list[set[str]]:
    """Return the features of those of one file's `tests` that are at `indices`."""
    name_counts = Counter(_get_name_key(test) for test in tests)
    return [_extract_features(tests[index], name_counts[_get_name_key(tests[index])] > 1) for index in indices]


def _get_name_key(test: PairTerms) -> tuple[frozenset[str], tuple[str, ...]]:
    """Return the terms of the full name of `test`, without a trailing number."""
    terms = [word.term for word in test.words]
    return test.context, tuple(terms[:-1] if terms and terms[-1].isdecimal() else terms)


def _extract_features(test: PairTerms, has_duplicate: bool) -> set[str]:
    words = [word for word in test.words if not word.is_identifier_part]
    terms = [word.term for word in words]
    content_words = [word for word in words if word.term not in GENERIC_TERMS]
    title_only_words = [word for word in content_words if word.term not in test.context]
    prose_words = [word for word in title_only_words if not word.parts and word.term not in test.called]
    size_feature = f"{min(len(content_words), 4)} telling"
    features = {name for name, pattern in _PATTERN_FEATURES.items() if pattern.search(test.text)}
    features |= {"twin"} if has_duplicate else set()
    features |= {"condition"} if any(word.in_condition for word in content_words) else set()
    features.update(
        bucketize_count("context", len(test.context - GENERIC_TERMS), _COUNT_BOUNDS),
        bucketize_count("assertions", test.assertion_count, (1, 2, 4, 8)),
        bucketize_count("code", test.code_token_count, (10, 30, 100)),
        bucketize_count("expected", len((test.title - GENERIC_TERMS) & test.expected), (1, 2)),
    )
    features.update([f"{feature}, {size_feature}" for feature in features], [size_feature])
    features.update(
        bucketize_count("words", len(words), _COUNT_BOUNDS),
        bucketize_count("fresh", len(title_only_words), _COUNT_BOUNDS),
        bucketize_count("prose", len(prose_words), _COUNT_BOUNDS),
        bucketize_count("asserted", len((test.title - GENERIC_TERMS) & test.asserted), (1, 2, 3)),
        bucketize_count("in code", len((test.title - GENERIC_TERMS) & test.code), (1, 2, 3)),
        (f"says {term}" for term in terms),
        (f"says {first} {second}" for first, second in pairwise(["^", *terms, "$"])),
        (f"within {term}" for term in test.nearest_context),
        (f"opens with -{ending}" for ending in ("s", "ing") if words and test.text[: words[0].end].endswith(ending)),
    )
    return features
