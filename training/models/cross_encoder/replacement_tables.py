"""Builds the tables of confusable, opposite and synonymous phrases that corruption draws from."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import permutations, product

import Stemmer

from tcid.scoring.encoding import SPECIAL_TOKENS, TokenizedUnit, Tokenizer
from tcid.text.antonyms import ANTONYM_GROUPS

from .dataset import Phrase, ReplacementTable, Tables
from .tokens import NUMBER_WORDS, find_difference, get_indices, get_stems

Substitution = tuple[Phrase, Phrase]
"""An old phrase and its replacement."""

_STOP_WORDS = """a an the of to in on for is are be been it its this that these those and or as by at from with should
will when if then than which s can has have had does do was were"""
_STEM_ALIASES = {"truthy": "true", "falsy": "false", "falsey": "false", "once": "1", "twice": "2", "thrown": "throw"}
_STEM_ALIASES |= {"maximum": "max", "minimum": "min", **{word: str(value) for value, word in enumerate(NUMBER_WORDS)}}
_FALSE_NEGATIONS = """instance instore inform design designed display displayed discover define default details dispatch
invoice inside describe"""
_NEGATING_PREFIXES = ("un", "in", "dis", "de", "non")
_NEGATED_WORD_LIMIT = 6000


def assign_stem_ids(vocabulary: Sequence[str]) -> list[int]:
    """Return an id for the stem of each word of `vocabulary`, or 0 for a stop word, a sign or a special token."""
    stemmer, ids, ignored = Stemmer.Stemmer("english"), dict[str, int](), {*_STOP_WORDS.split(), *SPECIAL_TOKENS}

    def get_stem_id(word: str) -> int:
        if word in ignored or not word.lstrip("#").isalnum():
            return 0
        is_short_piece = word[0] == "#" and len(word) < 6
        stem = word if is_short_piece else stemmer.stemWord(_STEM_ALIASES.get(word, word.lstrip("#")))
        return ids.setdefault(stem, len(ids) + 1)

    return list(map(get_stem_id, vocabulary))


def find_substitution(old: list[int], new: list[int], max_length: int) -> Substitution | None:
    """Return the phrases by which the tokens `old` and `new` differ, if each has 1 to `max_length` tokens."""
    start, old_end, new_end = find_difference(old, new)
    if 0 < old_end - start <= max_length and 0 < new_end - start <= max_length:
        return get_indices(old[start:old_end]), get_indices(new[start:new_end])
    return None


def find_confusions(
    units: Sequence[TokenizedUnit], vocabulary: Sequence[str], stems: Sequence[int]
) -> set[Substitution]:
    """Return the phrases by which descriptions of adjacent `units` differ, where their code differs likewise."""
    confusions, code_stems = set(), [get_stems(unit.code + unit.context, stems) for unit in units]
    for first in range(len(units)):
        for second in range(first + 1, min(first + 4, len(units))):
            for old, new in _list_substitutions(units[first], units[second]):
                old_stems, new_stems = get_stems(old, stems), get_stems(new, stems)
                if (
                    all(vocabulary[index][0] != "#" for index in old + new)
                    and (old_stems & code_stems[first]) - code_stems[second] - new_stems
                    and (new_stems & code_stems[second]) - code_stems[first] - old_stems
                ):
                    confusions |= {(old, new), (new, old)}
    return confusions


def build_tables(
    tokenizer: Tokenizer,
    stems: list[int],
    confusions: Counter[Substitution],
    mistakes: Counter[Substitution],
    rewordings: Counter[Substitution],
) -> Tables:
    """Keep the substitutions that were seen twice. One that is ever among the true `rewordings` is no error."""
    harmless = {key for old, new in rewordings for key in ((old, new), (new, old))}
    antonyms: dict[Substitution, float] = {
        (old, new): count
        for (old, new), count in mistakes.items()
        if count >= 2 and old and new and (old, new) not in harmless and get_stems(old, stems) != get_stems(new, stems)
    }
    for substitution, weight in _list_known_antonyms(tokenizer):
        if substitution not in harmless:
            antonyms[substitution] = antonyms.get(substitution, 0) + weight
    return Tables(
        list(tokenizer.vocabulary),
        stems,
        _group_by_phrase(confusions, 2, harmless),
        _group_by_phrase(antonyms, 0, ()),
        _group_by_phrase(rewordings, 2, antonyms),
    )


def _list_substitutions(unit: TokenizedUnit, other: TokenizedUnit) -> Iterator[Substitution]:
    sides = (zip(each.kinds[:4], each.descriptions, strict=False) for each in (unit, other))
    for (kind, tokens), (other_kind, other_tokens) in product(*sides):
        if kind == other_kind and (substitution := find_substitution(tokens, other_tokens, 2)):
            yield substitution


def _list_known_antonyms(tokenizer: Tokenizer) -> Iterator[tuple[Substitution, float]]:
    """Yield the listed antonyms in each inflection, and words with a negating prefix, each with a weight."""
    indices, false_negations = tokenizer.indices, _FALSE_NEGATIONS.split()
    for group in ANTONYM_GROUPS:
        for first, second in permutations(group, 2):
            forms = (
                zip(_inflect_word(first), _inflect_word(second), strict=True) if len(first) > 2 else [(first, second)]
            )
            for old, new in forms:
                if old in indices and new in indices:
                    yield ((indices[old],), (indices[new],)), 4 / (len(group) - 1) ** 1.3
    for word, prefix in product(tokenizer.vocabulary[:_NEGATED_WORD_LIMIT], _NEGATING_PREFIXES):
        if len(word) >= 5 and (negated := prefix + word) in indices and negated not in false_negations:
            yield ((indices[word],), (indices[negated],)), 1
            yield ((indices[negated],), (indices[word],)), 1


def _inflect_word(word: str) -> tuple[str, ...]:
    return word, word + "s", word + "es", word.removesuffix("e") + "ed", word.removesuffix("e") + "ing"


def _group_by_phrase(
    weights: Mapping[Substitution, float], min_weight: float, excluded: Container[Substitution]
) -> ReplacementTable:
    table: ReplacementTable = {}
    for (old, new), weight in sorted(weights.items()):
        if weight >= min_weight and (old, new) not in excluded:
            replacements, replacement_weights = table.setdefault(old, ([], []))
            replacements.append(new)
            replacement_weights.append(weight)
    return table
