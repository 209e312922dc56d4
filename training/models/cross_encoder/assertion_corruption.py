"""Weak supervision on the code side: changes the outcome that a test asserts, so that its title becomes wrong."""

from collections.abc import Sequence
from random import Random

from tcid.scoring.encoding import INDEX_MASK, MAX_DESCRIPTION_TOKENS, MEMBER, TokenizedUnit, Tokenizer

from .tokens import SHAPE_MASK

_CONDITION_WORDS = {"when", "if", "for", "given", "with", "without", "unless", "after", "on", "while"}
_OPPOSITE_VALUES = {"true": "false", "truthy": "falsy", "undefined": "defined"}
_OPPOSITE_VALUES |= {second: first for first, second in _OPPOSITE_VALUES.items()}
_NEGATABLE_MATCHERS = {"throw", "called", "contain", "match", "null", "visible", "disabled", "equal"}


def corrupt_assertion(
    unit: TokenizedUnit, tokenizer: Tokenizer, stems: Sequence[int], random: Random
) -> tuple[TokenizedUnit, int] | None:
    """Return the test `unit` with another outcome than its title claims, and the position of the contradicted token."""
    vocabulary, indices, title = tokenizer.vocabulary, tokenizer.indices, unit.descriptions[0]
    code, words = list(unit.code), [vocabulary[token & INDEX_MASK] for token in unit.code]
    title_words = [vocabulary[token & INDEX_MASK] for token in title[:MAX_DESCRIPTION_TOKENS]]
    claim = title_words[: next((n for n, word in enumerate(title_words) if n and word in _CONDITION_WORDS), None)]
    starts = [index for index, word in enumerate(words) if word in ("expect", "assert")]
    if not 1 <= len(starts) <= 2:
        return None
    asserted, negation = range(starts[0], len(code)), indices["not"] | MEMBER
    for position in random.sample(range(len(claim)), len(claim)):
        stem = stems[title[position] & INDEX_MASK]
        matches = [index for index in asserted if stem and stems[code[index] & INDEX_MASK] == stem]
        if claim[position] == "not":
            matches = [index for index in asserted if code[index] == negation]
            if len(matches) == len(starts):
                return unit._replace(code=[token for n, token in enumerate(code) if n not in matches]), position
        elif len(matches) == len(starts) and words[matches[0]] in _OPPOSITE_VALUES:
            for index in matches:
                code[index] = code[index] & SHAPE_MASK | indices[_OPPOSITE_VALUES.get(words[index], words[index])]
            return unit._replace(code=code), position
        elif len(matches) == 1 and words[matches[0]].isdecimal() and claim[position] != "one":
            value = int(words[matches[0]])
            other = random.choice((value + 1, abs(value - 1), value + 2, value * 2))
            if other != value and str(other) in indices:
                code[matches[0]] = indices[str(other)]
                return unit._replace(code=code), position
        elif (
            len(matches) == len(starts) == 1
            and words[matches[0]] in _NEGATABLE_MATCHERS
            and "not" not in claim + words[starts[0] :]
            and code[matches[0]] & SHAPE_MASK == MEMBER
        ):
            code.insert(matches[0], negation)
            return unit._replace(code=code), position
    return None
