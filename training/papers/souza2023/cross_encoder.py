"""The step `pretrain` for our network on the thesis's weak labels."""

from collections.abc import Iterator
from pathlib import Path

from tcid.errors import TcidError

from ...common.languages import LANGUAGES, Language
from ...common.run_config import Budget
from ...datasets.description_index import read_description_index
from ...models.cross_encoder.corruption import replace_description
from ...models.cross_encoder.dataset import TRAIN
from ...models.cross_encoder.sampling import Example, Sampler
from ...models.cross_encoder.steps import load_dataset, run_pretraining
from ..config import PaperConfig
from .dataset import Corpus
from .weak_labels import create_negatives


def pretrain_cross_encoder(
    config: PaperConfig, pretrain_budget: Budget, model: Path | None, rate_factor: float, language: Language | None
) -> str:
    """Pre-train the teacher on real pairs and on as many negatives of the strategy `config.experiment.weak`."""
    dataset, locations = load_dataset(config), read_description_index(config.work_directory).locations
    negatives: Corpus = {}
    for selected_language in [language] if language else LANGUAGES:
        negatives |= create_negatives(config, selected_language)
    rows = [
        (unit_id, index, negative.title)
        for unit_id, split in enumerate(dataset.splits)
        for index, location in enumerate(locations[slice(*dataset.description_offsets[unit_id : unit_id + 2])])
        if split == TRAIN and (negative := negatives.get(location))
    ]
    if not rows:
        raise TcidError(
            f"--weak {config.experiment.weak} labels nothing outside the validation split; add repositories"
        )

    def draw_examples(seed: int) -> Iterator[Example]:
        sampler = Sampler(dataset, seed)
        while True:
            unit_id, index, text = sampler.random.choice(rows)
            unit = edited = dataset.get_unit(unit_id)
            if sampler.random.random() < 0.5 and (tokens := sampler.corrupter.tokenizer.encode_description(text)):
                edited = unit._replace(descriptions=replace_description(unit, index, tokens))
            yield sampler.label_differences(unit, edited, "weak")

    summary = run_pretraining(config, pretrain_budget, model, rate_factor, draw_examples)
    return f"{summary}, from {len(rows):,} negatives of --weak {config.experiment.weak}"
