"""Weak supervision: makes a unit's descriptions wrong as people do, or rewords them and keeps them true."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from random import Random

from tcid.scoring.encoding import INDEX_MASK, MAX_DESCRIPTION_TOKENS, SHAPE_SHIFT, TokenizedUnit, Tokenizer

from .dataset import Phrase, ReplacementTable, Tables
from .tokens import NUMBER_WORDS, SHAPE_MASK, get_name_length, get_stems, replace_span

Descriptions = list[list[int]]
SiblingGetter = Callable[[int], TokenizedUnit | None]
"""Returns the unit at an offset in the same file."""

_SIBLING_WINDOW = 10
_FREQUENT_INDEX_LIMIT = 800
"""The vocabulary is ordered by frequency."""


class Corrupter:
    """Edits descriptions at random. `target` is always the index of a description in `unit`."""

    def __init__(self, tables: Tables, bigrams: memoryview, random: Random) -> None:
        self.tables, self.bigrams, self.random = tables, bigrams, random
        self.tokenizer = Tokenizer(tables.vocabulary)
        self.indices = self.tokenizer.indices
        self.is_piece = [word.startswith("##") for word in tables.vocabulary]
        self.negation_stems = self._get_stems(self.indices[word] for word in ("not", "no", "never", "without"))

    def corrupt_unit(
        self, unit: TokenizedUnit, get_sibling: SiblingGetter, *, require_evidence: bool = True
    ) -> TokenizedUnit | None:
        """Return `unit` with a wrong description. With `require_evidence`, the code must contradict a pasted one."""
        code_stems, is_test = self._get_stems(unit.code + unit.context), unit.kinds[0] == "test"
        for _ in range(4):
            target, draw = self.random.randrange(len(unit.kinds)), self.random.random()
            if draw < 0.42:
                descriptions = self._paste_sibling(unit, target, code_stems, get_sibling, require_evidence)
            elif draw < 0.58:
                descriptions = self._substitute_phrase(unit, target, self.tables.confusions, code_stems)
            elif draw < 0.80:
                descriptions = self._substitute_phrase(unit, target, self.tables.antonyms)
            elif draw < (0.86 if is_test else 0.92):
                descriptions = self._insert_sibling_word(unit, target, code_stems, get_sibling)
            elif draw < (0.90 if is_test else 0.95):
                descriptions = self._change_number(unit, target)
            else:
                descriptions = self._flip_negation(unit, target)
            if descriptions and descriptions != unit.descriptions:
                return unit._replace(descriptions=descriptions)
        return None

    def reword_unit(self, unit: TokenizedUnit) -> TokenizedUnit:
        """Return `unit` with a synonym in one description, if the table has one."""
        descriptions = self._substitute_phrase(unit, self.random.randrange(len(unit.kinds)), self.tables.synonyms)
        return unit._replace(descriptions=descriptions or unit.descriptions)

    def join_compound(self, unit: TokenizedUnit) -> TokenizedUnit:
        """Write as one word two adjacent words of a description that the code of `unit` also has in a row."""
        vocabulary, stems, target = self.tables.vocabulary, self.tables.stems, self.random.randrange(len(unit.kinds))
        hyphen, tokens = self.indices["-"], unit.descriptions[target]
        code_bigrams, candidates = set(pairwise(token & INDEX_MASK for token in unit.code if token != hyphen)), []
        for start in range(_get_prose_start(unit, target), len(tokens) - 1):
            end = min(start + 2 + (tokens[start + 1] == hyphen), len(tokens))
            first, second = tokens[start] & INDEX_MASK, tokens[end - 1] & INDEX_MASK
            word = vocabulary[first] + vocabulary[second]
            if (
                (first, second) in code_bigrams
                and (stems[first] or stems[second])
                and word.isalpha()
                and len(word) <= 13
            ):
                candidates.append((start, end, word))
        if not candidates:
            return unit
        start, end, word = self.random.choice(candidates)
        joined = [*tokens[:start], *self.tokenizer.encode_text(word), *tokens[end:]]
        return unit._replace(descriptions=replace_description(unit, target, joined))

    def _get_stems(self, tokens: Iterable[int]) -> set[int]:
        return get_stems(tokens, self.tables.stems)

    def _get_words(self, tokens: list[int]) -> list[str]:
        return [self.tables.vocabulary[token & INDEX_MASK] for token in tokens[:MAX_DESCRIPTION_TOKENS]]

    def _paste_sibling(
        self, unit: TokenizedUnit, target: int, code_stems: set[int], get_sibling: SiblingGetter, require_evidence: bool
    ) -> Descriptions | None:
        """Copy a similar sibling's description or, half of the time, each one that has a counterpart."""
        for tokens, sibling in self._find_similar_descriptions(unit, target, get_sibling):
            sibling_stems = self._get_stems(sibling.code + sibling.context) if require_evidence else None
            if pasted := self._adapt_pasted_description(unit, target, tokens, code_stems, sibling_stems):
                descriptions = list(unit.descriptions)
                if self.random.random() < 0.5:
                    for index, kind in enumerate(unit.kinds):
                        others = _list_descriptions(sibling, kind)
                        if (rank := unit.kinds[:index].count(kind)) < len(others):
                            copy = self._adapt_pasted_description(unit, index, others[rank], code_stems, sibling_stems)
                            descriptions[index] = copy or descriptions[index]
                descriptions[target] = pasted
                return descriptions
        return None

    def _find_similar_descriptions(
        self, unit: TokenizedUnit, target: int, get_sibling: SiblingGetter
    ) -> list[tuple[list[int], TokenizedUnit]]:
        random, candidates, own = self.random, [], self._get_stems(unit.descriptions[target])
        offsets = {random.choice((-1, 1)) * min(_SIBLING_WINDOW, 1 + int(random.expovariate(0.35))) for _ in range(6)}
        for sibling in filter(None, map(get_sibling, offsets)):
            for tokens in _list_descriptions(sibling, unit.kinds[target]):
                other = self._get_stems(tokens)
                if other != own and (similarity := len(own & other) / len(own | other)) >= 0.2:
                    candidates.append((similarity + 0.35 * random.random(), tokens, sibling))
        return [(tokens, sibling) for _, tokens, sibling in sorted(candidates, key=lambda row: -row[0])[:3]]

    def _adapt_pasted_description(
        self, unit: TokenizedUnit, target: int, tokens: list[int], code_stems: set[int], sibling_stems: set[int] | None
    ) -> list[int] | None:
        """Return the pasted `tokens` if they differ from the description in a few words that make it wrong."""
        original = unit.descriptions[target]
        if unit.kinds[target] == "param":  # an exact rule checks the name, so keep it
            tokens = original[: get_name_length(original)] + tokens[get_name_length(tokens) :]
        own, other = (self._get_stems(text[:MAX_DESCRIPTION_TOKENS]) for text in (original, tokens))
        wrong, right = other - own, own - other
        if len(wrong) > 5 or len(right) > 6:
            return None
        if sibling_stems is None:
            return tokens if wrong or right else None
        is_negated = bool(own & self.negation_stems) != bool(other & self.negation_stems)
        has_evidence = ((wrong & sibling_stems) - code_stems and right) or (
            wrong - code_stems and (right & code_stems) - sibling_stems
        )
        return tokens if has_evidence or (is_negated and len(wrong) + len(right) <= 3) else None

    def _substitute_phrase(
        self, unit: TokenizedUnit, target: int, table: ReplacementTable, code_stems: set[int] | None = None
    ) -> Descriptions | None:
        """Replace up to 3 tokens and, half of the time, repeat that in the other descriptions.

        With `code_stems`, the old phrase must have one of them, and the new phrase a stem that is not among them.
        """
        tokens, first = unit.descriptions[target], _get_prose_start(unit, target)
        indices = [token & INDEX_MASK for token in tokens[:MAX_DESCRIPTION_TOKENS]]
        candidates = [
            (start, end, old)
            for start in range(first, len(indices))
            for end in range(start + 1, min(start + 3, len(indices)) + 1)
            if (old := tuple(indices[start:end])) in table
            and not (end < len(indices) and self.is_piece[indices[end]])
            and (code_stems is None or self._get_stems(old) & code_stems)
        ]
        if not candidates:
            return None
        ((start, end, old),) = self.random.choices(candidates, [sum(table[row[2]][1]) ** 0.4 for row in candidates])
        before, after = indices[start - 1] if start > first else None, indices[end] if end < len(indices) else None
        new = next((new for new in self.random.choices(*table[old], k=4) if self._is_fluent(before, new, after)), None)
        if not new or (code_stems and self._get_stems(new) - self._get_stems(old) <= code_stems):
            return None
        descriptions = replace_description(unit, target, replace_span(tokens, start, end, new))
        if self.random.random() < 0.5 and len(old) == len(new) == 1:
            for index, description in enumerate(descriptions):
                name_length = _get_prose_start(unit, index)
                descriptions[index] = description[:name_length] + [
                    token & SHAPE_MASK | new[0] if token & INDEX_MASK == old[0] else token
                    for token in description[name_length:]
                ]
        return descriptions

    def _is_fluent(self, before: int | None, phrase: Phrase, after: int | None) -> bool:
        """Reject a `phrase` that the corpus never has beside a frequent neighbour: grammar would reveal the edit."""
        if (
            before is not None
            and before < _FREQUENT_INDEX_LIMIT
            and not self.bigrams[before << SHAPE_SHIFT | phrase[0]]
        ):
            return False
        return after is None or after >= _FREQUENT_INDEX_LIMIT or bool(self.bigrams[phrase[-1] << SHAPE_SHIFT | after])

    def _insert_sibling_word(
        self, unit: TokenizedUnit, target: int, code_stems: set[int], get_sibling: SiblingGetter
    ) -> Descriptions | None:
        """Replace a word that the code has with one that it lacks, which follows the same word in a sibling."""
        stems, tokens, candidates = self.tables.stems, unit.descriptions[target], []
        positions = {
            tokens[index - 1]: index
            for index in range(max(1, _get_prose_start(unit, target)), min(len(tokens), 32))
            if stems[tokens[index] & INDEX_MASK] in code_stems
        }
        for _ in range(3):
            if positions and (sibling := get_sibling(self.random.randint(-_SIBLING_WINDOW, _SIBLING_WINDOW))):
                new_stems = self._get_stems(sibling.code) - code_stems - self._get_stems(tokens)
                candidates += [
                    (positions[previous], token & INDEX_MASK)
                    for description in sibling.descriptions
                    for previous, token in pairwise(description)
                    if previous in positions and stems[token & INDEX_MASK] in new_stems
                ]
        if not candidates:
            return None
        position, index = self.random.choice(candidates)
        if any(self.is_piece[token & INDEX_MASK] for token in (index, *tokens[position : position + 2])):
            return None
        return replace_description(unit, target, replace_span(tokens, position, position + 1, (index,)))

    def _change_number(self, unit: TokenizedUnit, target: int) -> Descriptions | None:
        """Replace a number that the code has with one that it lacks."""
        tokens, code = unit.descriptions[target], {token & INDEX_MASK for token in unit.code}
        words, indices, index = self._get_words(tokens), self.indices, None
        if positions := [n for n, word in enumerate(words) if word.isdecimal() and indices[word] in code]:
            position = self.random.choice(positions)
            value = int(words[position])
            other = self.random.choice(
                (value + 1, abs(value - 1), value + 2, value * 2, value * 10, value // 2, value + 100)
            )
            index = None if indices.get(str(other)) in code else indices.get(str(other))
        elif positions := [
            n
            for n, word in enumerate(words)
            if word in NUMBER_WORDS[2:] and indices[str(NUMBER_WORDS.index(word))] in code
        ]:
            position, value = self.random.choice(positions), self.random.choice((2, 2, 3, 3, 4, 5, 6, 10))
            index = None if indices[str(value)] in code else indices[NUMBER_WORDS[value]]
        if index is None:
            return None
        return replace_description(unit, target, replace_span(tokens, position, position + 1, (index,)))

    def _flip_negation(self, unit: TokenizedUnit, target: int) -> Descriptions | None:
        """Remove a `not`, or insert one."""
        tokens, indices, negation = unit.descriptions[target], self.indices, self.indices["not"]
        words, flipped = self._get_words(tokens), None
        verb = words[0] if words and unit.kinds[target] == "test" else ""
        if positions := [index for index, word in enumerate(words[:-1]) if word == "not"]:
            position = self.random.choice(positions)
            if not position or words[position - 1] != "does":
                flipped = tokens[:position] + tokens[position + 1 :]
            elif inflected := indices.get(f"{words[position + 1]}s") or indices.get(f"{words[position + 1]}es"):
                flipped = replace_span(tokens, position - 1, position + 2, (inflected,))
        elif verb.endswith("s") and verb[:-1] in indices and len(verb) > 3:
            flipped = replace_span(tokens, 0, 1, (indices["does"], negation, indices[verb[:-1]]))
        elif positions := [
            index for index, word in enumerate(words) if word in ("should", "is", "are", "will", "must")
        ]:
            position = self.random.choice(positions) + 1
            flipped = [*tokens[:position], negation, *tokens[position:]] if self.random.random() < 0.6 else None
        return replace_description(unit, target, flipped) if flipped else None


def replace_description(unit: TokenizedUnit, target: int, tokens: list[int]) -> Descriptions:
    """Return the descriptions of `unit` with `tokens` at the index `target`."""
    return [*unit.descriptions[:target], tokens, *unit.descriptions[target + 1 :]]


def _list_descriptions(unit: TokenizedUnit, kind: str) -> Descriptions:
    return [tokens for other_kind, tokens in zip(unit.kinds, unit.descriptions, strict=True) if other_kind == kind]


def _get_prose_start(unit: TokenizedUnit, target: int) -> int:
    """Return the position after the parameter name that a `param` description starts with."""
    return get_name_length(unit.descriptions[target]) if unit.kinds[target] == "param" else 0
