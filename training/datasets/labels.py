"""Labels and rewrites, stored as pointers into repositories: a header line, then one JSON object for each."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tcid.config.choices import require_choice
from tcid.errors import ConfigError

from ..common.languages import Language, get_language, get_type_id
from ..common.run_config import RunConfig
from ..corpus.repositories import list_user_repositories

FORMAT = "tcid-labels"
REWRITES_FORMAT = "tcid-rewrites"
VERSION = 1
HEADER = {"format": FORMAT, "version": VERSION}
LABEL_VALUES = ("W", "V", "C", "X")
SAMPLING_STRATEGIES = ("alarm", "random", "fix", "change", "low")
LOCATION_KEYS = ("repo", "commit", "path", "line", "kind")


class PairLocation(NamedTuple):
    """Where a pair is."""

    repo: str
    commit: str
    path: str
    line: int
    kind: str

    @property
    def language(self) -> Language:
        """The language of its file."""
        return get_language(self.path)

    @property
    def type_id(self) -> str:
        """The type of its description."""
        return get_type_id(self.path, self.kind)

    def to_row(self) -> dict[str, Any]:
        """Serialize the location with the keys of the label format, which are independent of the field names."""
        return dict(zip(LOCATION_KEYS, self, strict=True))


@dataclass(frozen=True, slots=True)
class Label:
    """The known answer for one pair."""

    value: str
    """Wrong, vague, consistent, or undecidable (X) from the code that was shown."""
    sampling: str
    """How the pair was selected: ranked high or low by a model, at random, at a maintainer's fix, or in a change."""
    removed: tuple[str, ...] = ()
    """The words that are wrong."""
    added: tuple[str, ...] = ()
    """The words that should replace them."""


class Replacement(NamedTuple):
    """New text for the characters `start` to `end` of a description."""

    start: int
    end: int
    text: str

    def apply(self, description: str) -> str:
        """Return `description` with this replacement made."""
        return description[: self.start] + self.text + description[self.end :]


class Rewrite(NamedTuple):
    """Two small edits to a consistent description: one that makes it wrong, and one that keeps it true."""

    wrong: Replacement
    true: Replacement


def parse_location(row: Mapping[str, Any]) -> PairLocation:
    """Return the location that `row` points to."""
    return PairLocation(*(row[key] for key in LOCATION_KEYS))


def read_labels(directory: Path) -> dict[PairLocation, Label]:
    """Read the label files in `directory`."""
    return _read_directory(directory, FORMAT, _parse_label)


def read_rewrites(directory: Path) -> dict[PairLocation, Rewrite]:
    """Read the rewrite files in `directory`."""
    return _read_directory(directory, REWRITES_FORMAT, _parse_rewrite)


def load_labels(config: RunConfig) -> dict[PairLocation, Label]:
    """Return the corpus's labels, overridden by the user's."""
    return read_labels(config.data_directory / "labels") | load_user_labels(config)


def load_user_labels(config: RunConfig) -> dict[PairLocation, Label]:
    """Return the user's labels. One for OWNER/NAME is assigned to an added clone in a directory called NAME."""
    names = {
        (repository.directory.name.lower(), repository.language): repository.name
        for repository in list_user_repositories(config)
        if repository.directory
    }
    labels = read_labels(config.user_labels_directory) if config.user_labels_directory else {}
    return {
        location._replace(
            repo=names.get((location.repo.partition("/")[2].lower(), location.language), location.repo)
        ): label
        for location, label in labels.items()
    }


def load_rewrites(config: RunConfig) -> dict[PairLocation, Rewrite]:
    """Return the corpus's rewrites."""
    return read_rewrites(config.data_directory / "rewrites")


def _parse_label(row: Mapping[str, Any]) -> Label:
    value = require_choice("label", row["label"], LABEL_VALUES)
    sampling = require_choice("draw", row["drawn"], SAMPLING_STRATEGIES)
    return Label(value, sampling, tuple(row.get("removed", ())), tuple(row.get("added", ())))


def _parse_rewrite(row: Mapping[str, Any]) -> Rewrite:
    return Rewrite(*(Replacement(int(start), int(end), str(text)) for start, end, text in (row["wrong"], row["true"])))


def _read_directory[Value](
    directory: Path, format_name: str, parse: Callable[[Mapping[str, Any]], Value]
) -> dict[PairLocation, Value]:
    """Read every `.jsonl` file of `directory` in order of name. The last row of a location counts."""
    values = {}
    for path in sorted(directory.glob("*.jsonl")):
        first_line, *lines = path.read_text("utf-8-sig").split("\n")
        line_number = 1
        try:
            header = json.loads(first_line)
            if not isinstance(header, dict) or (header.get("format"), header.get("version")) != (format_name, VERSION):
                raise ConfigError(f'it must start with {{"format": "{format_name}", "version": {VERSION}}}')
            for line_number, line in enumerate(lines, start=2):  # noqa: B007 (the handler names the line)
                if line.strip():
                    row = json.loads(line)
                    values[parse_location(row)] = parse(row)
        except KeyError as error:
            raise ConfigError(f"{path}, line {line_number}: {error} is missing") from None
        except (ValueError, TypeError, ConfigError) as error:
            raise ConfigError(f"{path}, line {line_number}: {error}") from None
    return values
