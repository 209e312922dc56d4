"""The settings of the DeClutter systems. The command line imports this, so it imports nothing heavy."""

from typing import NamedTuple


class BertSettings(NamedTuple):
    """How BERT is fine-tuned. The paper gives no values, so these are the defaults of the BERT code that it ran."""

    name: str = "google-bert/bert-base-uncased"
    layers: int | None = None
    """The number of trainable top layers. With None, all layers and the embeddings are trainable."""
    tokens: int = 128
    epochs: int = 3
    rate: float = 5e-5


class DeclutterSettings(NamedTuple):
    """The pre-trained parts that the systems build on."""

    bert: BertSettings = BertSettings()
    vectors: str = "en_core_web_md"
    """A spaCy pipeline with word vectors, by name or directory."""
