"""A table of descriptions with each network's logit: the one input of calibration, evaluation and selection."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from tcid.errors import TcidError

from ..common.jsonl import read_versioned_rows
from ..common.logit_files import STUDENT_NAMES, TEACHER_NAME, get_logits_path, read_logits
from ..common.run_config import RunConfig
from ..datasets.description_index import read_description_index
from ..datasets.labels import PairLocation, parse_location
from .metrics import Mask, Scores

_HEADER = {"format": "tcid-scores", "version": 1}


@dataclass(frozen=True)
class ScoreTable:
    """Parallel columns, with one row for each description."""

    locations: Sequence[PairLocation]
    is_sampled: Mask
    """Whether a row belongs to the random sample on which precision is measured."""
    logits: Mapping[str, Scores]
    """By network, cheapest first, with -inf where the network did not score a row."""

    @property
    def cascade_names(self) -> list[str]:
        """The networks of a model directory: all but the teacher, unless there is no other."""
        return [name for name in self.logits if name != TEACHER_NAME] or [TEACHER_NAME]

    def filter_rows(self, predicate: Callable[[PairLocation], bool]) -> ScoreTable:
        """Return the rows whose location satisfies `predicate`."""
        mask = np.fromiter(map(predicate, self.locations), bool, len(self.locations))
        logits = {name: column[mask] for name, column in self.logits.items()}
        return ScoreTable(list(compress(self.locations, mask)), self.is_sampled[mask], logits)


def load_score_table(config: RunConfig, path: Path | None) -> ScoreTable:
    """Return the table in the file `path` or, without one, what `rank` wrote."""
    if path:
        return read_score_table(path)
    directory, logits = config.work_directory, {}
    index = read_description_index(directory)
    names = [name for name in (*STUDENT_NAMES, TEACHER_NAME) if get_logits_path(directory, name).exists()]
    for name in names or STUDENT_NAMES:
        stored = read_logits(directory, name)
        if stored.units_hash != index.units_hash:
            raise TcidError(f"{get_logits_path(directory, name)} is of another data set; run `tcid-train rank` again")
        logits[name] = _replace_missing(stored.logits)
    return ScoreTable(index.locations, np.array(index.is_sampled, bool), logits)


def read_score_table(path: Path) -> ScoreTable:
    """Read the `tcid-scores` file `path`."""
    header, rows = read_versioned_rows(path, _HEADER)
    try:
        if not header["networks"]:
            raise ValueError("`networks` is empty")
        logits = {
            str(name): _replace_missing(np.array([row["logits"].get(name) for row in rows], float))
            for name in header["networks"]
        }
        is_sampled = np.array([row.get("sampled", True) for row in rows], bool)
        return ScoreTable(list(map(parse_location, rows)), is_sampled, logits)
    except KeyError as error:
        raise TcidError(f"{path}: a row lacks {error}") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise TcidError(f"{path} is not a table of scores: {error}") from None


def _replace_missing(logits: Scores) -> Scores:
    return np.where(np.isnan(logits), -np.inf, logits.astype(float))
