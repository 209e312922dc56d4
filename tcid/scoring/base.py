"""The interface between a model and the rest of tcid."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from ..core.records import Pair, Span


class ParsedFile(NamedTuple):
    """One version of a file with its pairs."""

    source: bytes
    pairs: Sequence[Pair]


class Replacement(NamedTuple):
    """New text for the characters `start` to `end` of `Pair.text`."""

    start: int
    end: int
    text: str

    def apply(self, description: str) -> str:
        """Return `description` with this replacement made."""
        return description[: self.start] + self.text + description[self.end :]


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """Where a description is wrong, and what would correct it."""

    flagged_range: tuple[int, int]
    """The characters of `Pair.text` that the code contradicts."""
    evidence: Span
    """The code that contradicts them."""
    code_term: str | None = None
    """The identifier or literal at `evidence`, if the code has one in place of the flagged words."""
    replacement: Replacement | None = None
    """A correction after which the model no longer flags the description."""
    is_replacement_confident: bool = False
    relation: Literal["contradicted", "absent", "affirmed", "denied"] = "contradicted"
    """How the code treats the flagged words. The description denies what is `affirmed`, and the reverse."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's result for one pair."""

    probability: float
    """The calibrated probability that the description contradicts its code."""
    priority: float
    """An unrounded score that orders pairs of equal `probability`."""
    diagnosis: Diagnosis | None = None
    """Set if `probability` reaches the threshold of the requested sensitivity."""
    is_screened_out: bool = False
    """Whether a cheap first stage cleared the pair, so that the full model did not read it."""


class Scorer(Protocol):
    """Scores pairs. A result depends only on the arguments, never on batching, caching or the process count."""

    @property
    def identity(self) -> str:
        """A hash that differs between any two models."""

    @property
    def type_ids(self) -> frozenset[str]:
        """The description types that the model can score."""

    def get_threshold(self, type_id: str, sensitivity: str) -> float:
        """Return the lowest probability that is reported for the description type `type_id`."""

    def predict_pairs(
        self,
        file: ParsedFile,
        indices: Collection[int],
        *,
        sensitivity: str | None = None,
        previous: ParsedFile | None = None,
        exhaustive: bool = False,
    ) -> Mapping[int, Prediction]:
        """Return a prediction for each of `indices` into `file.pairs` that is English and of a supported type.

        A pair that reaches the threshold of `sensitivity` gets a diagnosis. `previous` is the file before a change.
        With `exhaustive`, no pair is screened out, and each in which the model can locate an error gets a diagnosis.
        """

    def preload(self, type_ids: Collection[str]) -> None:
        """Load the weights for the description types `type_ids` now, so that forked processes share one copy."""
