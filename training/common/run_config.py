"""The settings that every step of a run receives."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tcid.errors import TcidError

from .artifacts import ArtifactStore

DEFAULT_DATA_DIRECTORY = Path(__file__).parents[1] / "data"


class Budget(NamedTuple):
    """The length of a training step. It ends at the first limit that it reaches."""

    example_count: int | None = None
    seconds: float | None = None

    @property
    def is_set(self) -> bool:
        """Whether it has a limit."""
        return any(self)

    def get_progress(self, example_count: int, seconds: float) -> float:
        """Return the fraction of the budget that is spent after `example_count` examples and `seconds`."""
        return max(spent / limit for spent, limit in zip((example_count, seconds), self, strict=True) if limit)


@dataclass(frozen=True)
class RunConfig:
    """The directories and general options of one run."""

    data_directory: Path
    clones_directory: Path
    work_directory: Path
    seed: int = 0
    job_count: int = 1
    device: str = "auto"
    resume: bool = False
    user_labels_directory: Path | None = None
    only_cloned: bool = False
    """Whether repositories without a clone are left out."""

    @property
    def artifacts(self) -> ArtifactStore:
        """The intermediate results in `work_directory`."""
        return ArtifactStore(self.work_directory, self.resume)

    def require_data_directory(self) -> Path:
        """Return `data_directory`. Raises `TcidError` if it is the default, which a checkout has but no wheel."""
        if self.data_directory == DEFAULT_DATA_DIRECTORY and not self.data_directory.is_dir():
            raise TcidError(
                "the training data is not part of the installed package; "
                "clone tcid's repository and pass --data CHECKOUT/training/data"
            )
        return self.data_directory
