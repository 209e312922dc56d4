"""The step `weak`: joins the tokenized corpus with its labels and rewrites into the packed data set."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from tcid.scoring.encoding import Tokenizer

from ...common.languages import LANGUAGES, Language
from ...common.parallel import run_jobs
from ...common.run_config import RunConfig
from ...corpus.repositories import is_validation_repository, list_repositories
from ...datasets.description_index import DescriptionIndex, write_description_index
from ...datasets.labels import Label, PairLocation, Rewrite, load_labels, load_rewrites
from .dataset import (
    DATASET_DIRECTORY_NAME,
    TRAIN,
    VALIDATION,
    LabelRow,
    PackedUnit,
    RewriteRow,
    compute_units_hash,
    write_dataset,
)
from .replacement_tables import Substitution, build_tables, find_substitution
from .tokenization import TokenizedFile, TokenizedRepository, load_tokenized_repository, load_tokenizer
from .tokens import get_indices, get_stems

_MAX_COPIES = 4
"""How often one repository's identical descriptions may enter weak supervision."""


class DatasetBuilder:
    """Collects repositories, and attaches `labels` and `rewrites` to the first description at their location."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        stems: list[int],
        labels: Mapping[PairLocation, Label],
        rewrites: Mapping[PairLocation, Rewrite],
    ) -> None:
        self._tokenizer, self._stems = tokenizer, stems
        self.unmatched_labels, self._unmatched_rewrites = dict(labels), dict(rewrites)
        self.units: list[PackedUnit] = []
        self.locations: list[PairLocation] = []
        self.is_sampled: list[bool] = []
        """By description id, as `locations` is."""
        self._index: dict[str, list[Any]] = {key: [] for key in ("files", "splits", "weak", "labels", "rewrites")}
        self._confusions, self._mistakes, self._rewordings = (Counter[Substitution]() for _ in range(3))

    def add_repository(self, name: str, repository: TokenizedRepository, split: int) -> None:
        """Append the units of the repository `name`. Only the `TRAIN` split contributes to the tables."""
        if split == TRAIN:
            self._confusions.update(repository.confusions)
        copy_counts = Counter[tuple[str, ...]]()
        for file in repository.files:
            self._index["files"] += [len(self.units)] * len(file.units)
            self._index["splits"] += [split] * len(file.units)
            self._add_units(name, file, split, copy_counts)

    def build_index(self) -> dict[str, Any]:
        """Return the index of a `Dataset` over `units`, in built-in types."""
        tables = build_tables(self._tokenizer, self._stems, self._confusions, self._mistakes, self._rewordings)
        return self._index | {"tables": tuple(tables)}

    def _add_units(self, name: str, file: TokenizedFile, split: int, copy_counts: Counter[tuple[str, ...]]) -> None:
        for unit, descriptions, is_sampled in zip(file.units, file.descriptions, file.is_sampled, strict=True):
            is_weak = is_sampled and split == TRAIN and all(unit[3])
            for index, (kind, line, text) in enumerate(descriptions):
                self.locations.append(location := PairLocation(name, file.commit, file.path, line, kind))
                self.is_sampled.append(is_sampled)
                if label := self.unmatched_labels.pop(location, None):
                    self._attach_label(index, label, split)
                    is_weak = is_weak and label.value != "W"
                if rewrite := self._unmatched_rewrites.pop(location, None):
                    self._attach_rewrite(index, text, rewrite, split)
            if is_weak:
                copy_counts[texts := tuple(description.text for description in descriptions)] += 1
                if copy_counts[texts] <= _MAX_COPIES and _is_english_prose(" ".join(texts)):
                    self._index["weak"].append(len(self.units))
            self.units.append(unit)

    def _attach_label(self, description_index: int, label: Label, split: int) -> None:
        removed, added = (self._tokenizer.encode_description(" ".join(words)) for words in (label.removed, label.added))
        wrong_stems = tuple(sorted(get_stems(removed, self._stems)))
        row = LabelRow(len(self.units), description_index, label.value, label.sampling, wrong_stems)
        self._index["labels"].append(tuple(row))
        if split == TRAIN and len(label.removed) == len(label.added) == 1:
            self._mistakes[get_indices(added), get_indices(removed)] += 1

    def _attach_rewrite(self, description_index: int, text: str, rewrite: Rewrite, split: int) -> None:
        original, wrong, true = map(self._tokenizer.encode_description, (text, *(edit.apply(text) for edit in rewrite)))
        if wrong and wrong != original:
            self._index["rewrites"].append(tuple(RewriteRow(len(self.units), description_index, wrong, true)))
            for tokens, counts in ((wrong, self._mistakes), (true, self._rewordings)):
                if split == TRAIN and (substitution := find_substitution(original, tokens, 3)):
                    counts[substitution] += 1


def build_dataset(config: RunConfig, language: Language | None) -> str:
    """Write the packed data set of the mined repositories of `language`, or of both languages."""
    repositories = [each for one in ([language] if language else LANGUAGES) for each in list_repositories(config, one)]
    builder = DatasetBuilder(*load_tokenizer(), load_labels(config), load_rewrites(config))
    tokenized = run_jobs(config, "Tokenizing", load_tokenized_repository, repositories)
    for repository, tokens in zip(repositories, tokenized, strict=True):
        builder.add_repository(
            repository.name, tokens, VALIDATION if is_validation_repository(repository.name) else TRAIN
        )
    directory, index = config.work_directory / DATASET_DIRECTORY_NAME, builder.build_index()
    write_dataset(directory, builder.units, index)
    descriptions = DescriptionIndex(builder.locations, builder.is_sampled, compute_units_hash(directory))
    write_description_index(config.work_directory, descriptions)
    summary = (
        f"{len(builder.units):,} units, {len(index['weak']):,} of them for weak supervision, "
        f"{len(index['labels']):,} labels, {len(index['rewrites']):,} rewrites"
    )
    names = {(repository.name, repository.language) for repository in repositories}
    if unmatched_count := sum((location.repo, location.language) in names for location in builder.unmatched_labels):
        return f"{summary}; {unmatched_count:,} more labels match no mined description (new ones need `mine` first)"
    return summary


def _is_english_prose(text: str) -> bool:
    return len(text) >= 8 and len(text.encode(errors="replace")) - len(text) < 5
