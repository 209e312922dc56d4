"""The options of the thesis's methods. The command line imports this module, so it imports nothing heavy."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..common.run_config import RunConfig

THESIS_TYPE_IDS = frozenset({"jest", "javadoc"})
"""The description types that the thesis studies."""
OWN_NETWORKS = ("ours", "cross-encoder")
"""The networks that can be exported as a model. `ours` is the design that ships."""
NETWORKS = {"lstm": "LSTM", "transformer": "Transformer", "bow": "BOW", "seq": "SEQ"}
"""The thesis's networks, with their names in a table."""
STRATEGIES = {
    "random": "Random recombination",
    "same-file": "Same file",
    "nearest": "Nearest description",
    "generic": "Generic words filtered",
    "planted": "Our planted mistakes",
}
"""The weak-labelling strategies, with their names in a table."""


class ExperimentConfig(NamedTuple):
    """A network and its weak labels. The other fields scale the thesis's methods, and default to its values."""

    network: str = "ours"
    weak: str = "planted"
    encoder: str = "microsoft/codebert-base"
    """The model that initializes the bag-of-words embeddings: a Hugging Face name or a directory."""
    pairs: int = 259_309
    """The maximum number of real pairs in the weak corpus."""
    tokens: int | None = None
    """A cap on the sequence length, below each network's own."""
    search: int = 30
    epochs: int | None = None
    finetune_search: int = 30
    finetune_epochs: float | None = None
    seeds: int = 3
    """The number of repeats of a cross-validation."""
    papers: Path | None = None
    """The directory of the papers' labelled data."""

    @property
    def is_ours(self) -> bool:
        """Whether the network is one of tcid's, and not one of the thesis's."""
        return self.network in OWN_NETWORKS

    @property
    def uses_synthetic_errors(self) -> bool:
        """Whether the weak labels are tcid's own synthetic errors."""
        return self.weak == "planted"

    def get_artifact_name(self, language: str) -> str:
        """Return the name under which the steps store their results for one of the thesis's networks."""
        return f"{language} {self.network} {self.weak}"


@dataclass(frozen=True)
class PaperConfig(RunConfig):
    """The options of a run, with those of the thesis's methods."""

    experiment: ExperimentConfig = ExperimentConfig()  # noqa: RUF009 (immutable)

    @property
    def seeds(self) -> range:
        """The seed of each repeat of a cross-validation."""
        return range(self.seed, self.seed + self.experiment.seeds)

    def replace_experiment(self, **changes: Any) -> Self:
        """Return this configuration with the fields `changes` of its `experiment` replaced."""
        return replace(self, experiment=self.experiment._replace(**changes))
