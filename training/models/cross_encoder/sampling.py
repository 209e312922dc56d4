"""Draws training examples from a data set."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random

from tcid.scoring.encoding import (
    INDEX_MASK,
    MASK,
    MAX_DESCRIPTION_TOKENS,
    TokenizedUnit,
    build_sequence,
    group_descriptions,
)

from .assertion_corruption import corrupt_assertion
from .corruption import Corrupter, replace_description
from .dataset import TRAIN, Dataset, LabelRow, RewriteRow
from .tokens import locate_error

TARGET_NAMES = ("weak", "label", "token", "word", "description_id")


class Example:
    """The sequence of the descriptions `group` of `unit`, with sparse targets: name -> {position: value}."""

    def __init__(self, unit: TokenizedUnit, group: list[int]) -> None:
        self.tokens, self.segments, self.markers = build_sequence(unit, group)
        self.lengths = {index: min(MAX_DESCRIPTION_TOKENS, len(unit.descriptions[index])) for index in group}
        self.targets: dict[str, dict[int, int]] = {name: {} for name in TARGET_NAMES}

    def set_wrong_tokens(self, description_index: int, positions: list[int], word: int | None = None) -> None:
        """Mark `positions` of a description as wrong and the others as right. `word` belongs at the first."""
        start, length = self.markers[description_index] + 1, self.lengths[description_index]
        self.targets["token"].update({start + offset: int(offset in positions) for offset in range(length)})
        if word is not None and positions[0] < length:
            self.targets["word"][start + positions[0]] = word


ExampleFactory = Callable[[], Example]


def build_example(unit: TokenizedUnit, description_index: int) -> Example:
    """Return the example of `unit` that contains `description_index`, without targets."""
    return Example(unit, next(group for group in group_descriptions(unit) if description_index in group))


class Sampler:
    """A seeded source of examples."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        self.dataset, self.random, self.stems = dataset, Random(seed), dataset.tables.stems
        self.corrupter = Corrupter(dataset.tables, dataset.bigrams, self.random)

    def draw_weak(
        self, *, mask_rate: float = 0.12, require_evidence: bool = True, unit_ids: Sequence[int] = ()
    ) -> Example:
        """Return a unit that is corrupted, reworded, unchanged or, with probability `mask_rate`, masked.

        It is one of `unit_ids`, or by default of the data set's units for weak supervision.
        """
        unit_id, draw = self.random.choice(unit_ids or self.dataset.weak_ids), self.random.random()
        original = self.dataset.get_unit(unit_id)
        if draw < mask_rate:
            return self._mask_words(original)
        if self.random.random() < 0.15:
            original = self.corrupter.reword_unit(original)
        elif self.random.random() < 0.04:
            original = self.corrupter.join_compound(original)
        if (
            draw > 0.72
            and original.kinds[0] == "test"
            and (flipped := corrupt_assertion(original, self.corrupter.tokenizer, self.stems, self.random))
        ):
            example = Example(flipped[0], [0])
            example.targets["weak"][example.markers[0]] = 1
            example.set_wrong_tokens(0, [flipped[1]])
            return example
        get_sibling, edited = partial(self.dataset.get_sibling, unit_id), None
        if draw > 0.42:
            edited = self.corrupter.corrupt_unit(original, get_sibling, require_evidence=require_evidence)
        return self.label_differences(original, edited or original, "weak")

    def draw_unchanged(self, unit_ids: Sequence[int], *outputs: str) -> Example:
        """Return one of `unit_ids` as it is, as a negative for `outputs`."""
        unit = self.dataset.get_unit(self.random.choice(unit_ids))
        return self.label_differences(unit, unit, *outputs)

    def build_labelled(self, row: LabelRow) -> Example:
        """Return the example of a label."""
        unit, index, is_wrong = self.dataset.get_unit(row.unit_id), row.description_index, row.label == "W"
        example = build_example(unit, index)
        example.targets["label"][example.markers[index]] = int(is_wrong)
        stems = [self.stems[token & INDEX_MASK] for token in unit.descriptions[index]]
        positions = [position for position, stem in enumerate(stems) if is_wrong and stem in row.wrong_stems]
        if not is_wrong or 0 < len(positions) <= 4:
            example.set_wrong_tokens(index, positions)
        return example

    def build_rewritten(self, row: RewriteRow, is_wrong: bool) -> Example:
        """Return the wrong variant of a rewrite, or else the true variant or the original."""
        unit, index = self.dataset.get_unit(row.unit_id), row.description_index
        true_variants = (row.true_tokens, row.true_tokens, unit.descriptions[index])
        tokens = row.wrong_tokens if is_wrong else self.random.choice(true_variants)
        edited = unit._replace(descriptions=replace_description(unit, index, tokens))
        return self.label_differences(unit if is_wrong else edited, edited, "weak", "label")

    def list_fine_tuning_epoch(self) -> list[ExampleFactory]:
        """Return each training label, each rewrite both ways, random negatives and weak examples."""
        dataset, splits = self.dataset, self.dataset.splits
        labels = [row for row in dataset.labels if splits[row.unit_id] == TRAIN and row.label != "X"]
        rewrites = [row for row in dataset.rewrites if splits[row.unit_id] == TRAIN]
        return [
            *(partial(self.build_labelled, row) for row in labels),
            *(partial(self.build_rewritten, row, is_wrong) for row in rewrites for is_wrong in (False, True)),
            # About 98% of unlabelled descriptions are right.
            *[partial(self.draw_unchanged, dataset.weak_ids, "label")] * (len(labels) // 2),
            *[self.draw_weak] * (len(labels) // 2),
        ]

    def label_differences(self, original: TokenizedUnit, edited: TokenizedUnit, *outputs: str) -> Example:
        """Return `edited`, with each description that differs from `original` as a positive for `outputs`."""
        changed = [index for index, tokens in enumerate(edited.descriptions) if tokens != original.descriptions[index]]
        example = build_example(edited, self.random.choice(changed or range(len(edited.kinds))))
        for index, marker in example.markers.items():
            for output in outputs:
                example.targets[output][marker] = int(index in changed)
            if index in changed:
                error = locate_error(original.descriptions[index], edited.descriptions[index], self.stems)
                example.set_wrong_tokens(index, *error)
            else:
                example.set_wrong_tokens(index, [])
        return example

    def _mask_words(self, unit: TokenizedUnit) -> Example:
        example = build_example(unit, self.random.randrange(len(unit.kinds)))
        for index, marker in example.markers.items():
            for position in range(marker + 1, marker + 1 + example.lengths[index]):
                word = example.tokens[position] & INDEX_MASK
                if self.random.random() < (0.3 if self.stems[word] else 0.08):
                    example.targets["word"][position] = word
                    example.tokens[position] += MASK - word
        return example


def iterate_scoring_examples(dataset: Dataset, unit_ids: Iterable[int]) -> Iterator[Example]:
    """Yield the sequences of `unit_ids`, with each description's id as the target at its marker."""
    for unit_id in unit_ids:
        unit, offset = dataset.get_unit(unit_id), int(dataset.description_offsets[unit_id])
        for group in group_descriptions(unit):
            example = Example(unit, group)
            example.targets["description_id"] = {marker: offset + index for index, marker in example.markers.items()}
            yield example
