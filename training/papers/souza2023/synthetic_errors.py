"""The cross-encoder's synthetic errors as text, so that the thesis's networks can train on them."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random

from tcid.scoring.encoding import CONTINUATION, INDEX_MASK, Tokenizer

from ...common.languages import Language
from ...common.parallel import run_jobs
from ...corpus.repositories import list_repositories
from ...datasets.labels import PairLocation, load_labels, load_rewrites
from ...models.cross_encoder.corruption import Corrupter
from ...models.cross_encoder.dataset import TRAIN, Dataset
from ...models.cross_encoder.dataset_builder import DatasetBuilder
from ...models.cross_encoder.tokenization import load_tokenized_repository, load_tokenizer
from ...models.cross_encoder.tokens import SHAPE_MASK, find_difference
from ..config import PaperConfig
from .dataset import Corpus
from .preprocessing import TextPair


def sample_synthetic_negatives(
    config: PaperConfig, language: Language, corpus: Corpus
) -> Iterator[tuple[PairLocation, TextPair]]:
    """Yield a wrong variant of each pair of `corpus` that corruption changes."""
    names, (tokenizer, stems) = {location.repo for location in corpus}, load_tokenizer()
    repositories = [repository for repository in list_repositories(config, language) if repository.name in names]
    builder = DatasetBuilder(tokenizer, stems, load_labels(config), load_rewrites(config))
    tokenized = run_jobs(config, "Tokenizing", load_tokenized_repository, repositories)
    for repository, tokens in zip(repositories, tokenized, strict=True):
        builder.add_repository(repository.name, tokens, TRAIN)
    dataset = Dataset(builder.units, builder.build_index())
    corrupter = Corrupter(dataset.tables, dataset.bigrams, Random(config.seed))
    for unit_id in dataset.weak_ids:
        unit = dataset.get_unit(unit_id)
        edited = corrupter.corrupt_unit(unit, partial(dataset.get_sibling, unit_id)) or unit
        for index, (old, new) in enumerate(zip(unit.descriptions, edited.descriptions, strict=True)):
            location = builder.locations[dataset.description_offsets[unit_id] + index]
            if old != new and (pair := corpus.get(location)) and tokenizer.encode_description(pair.title) == old:
                yield location, pair._replace(title=apply_token_edit(pair.title, new, tokenizer))


def apply_token_edit(text: str, new_tokens: Sequence[int], tokenizer: Tokenizer) -> str:
    """Return `text` with only the words changed in which `new_tokens` differ, so that its style reveals nothing."""
    old_tokens, ranges = tokenizer.encode_description(text), tokenizer.locate_description_tokens(text)
    start, old_end, new_end = find_difference(old_tokens, new_tokens)
    # The pieces of one word share a range, so the edit must cover all of them.
    while 0 < start < len(ranges) and ranges[start] == ranges[start - 1]:
        start -= 1
    while 0 < old_end < len(ranges) and ranges[old_end] == ranges[old_end - 1]:
        old_end, new_end = old_end + 1, new_end + 1
    replacement = ""
    for token in new_tokens[start:new_end]:
        word, shape = tokenizer.vocabulary[token & INDEX_MASK], token & SHAPE_MASK
        if word.startswith("##"):
            replacement += word[2:]
        else:
            replacement += ("" if shape == CONTINUATION else " ") + (word.capitalize() if shape else word)
    if start == old_end:
        offset = ranges[start - 1][1] if start else 0
        return " ".join(f"{text[:offset]}{replacement} {text[offset:]}".split())
    return " ".join((text[: ranges[start][0]] + replacement.lstrip() + text[ranges[old_end - 1][1] :]).split())
