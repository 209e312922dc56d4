"""The step `weak` for the lexical model on the thesis's weak labels."""

from ...common.languages import Language
from ...models.lexical.examples import plant
from ..config import PaperConfig
from .weak_labels import create_negatives


def pack_weak_examples(config: PaperConfig, language: Language) -> str:
    """Store the real pairs of `language`, with negatives of the strategy `config.experiment.weak`."""
    titles = {location: negative.title for location, negative in create_negatives(config, language).items()}
    return plant(config, language, titles)
