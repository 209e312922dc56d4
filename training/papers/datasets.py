"""Reads the two papers' labelled data from a directory outside the project. docs/papers.md says where it comes from."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tcid.config.choices import require_choice
from tcid.errors import ConfigError, TcidError
from tcid.project import git

THESIS_FILE = "tcid/all_labeled_pairs.csv"
DECLUTTER_FILE = "declutter/train_set_0520.csv"
JABREF_COMMIT = "79f9c86caee77c7871bf4c0c81cba3ebb623cad4"


class ThesisPair(NamedTuple):
    """A test on which the thesis's two labellers agreed."""

    context: str
    """The `describe` title."""
    title: str
    body: str
    inconsistent: bool
    """The title does not explain the test: it is wrong or vague."""


class DeclutterComment(NamedTuple):
    """A comment of JabRef, without its markers."""

    text: str
    type: str
    """`Line`, `Javadoc` or `Block`."""
    path: str
    line: int
    source: bytes
    """The content of its file."""
    non_informative: bool


def read_thesis(directory: Path) -> list[ThesisPair]:
    """Return the thesis's pairs in `directory` on which the labellers agreed."""
    pairs = []
    for row in _read_csv_rows(directory / THESIS_FILE, ("Description", "Test"), "Label", ("0", "1", "-")):
        if row["Label"] != "-":
            context, _, title = row["Description"].strip().rpartition("\n")
            pairs.append(ThesisPair(context, title, row["Test"], row["Label"] == "0"))
    return pairs


def read_declutter(directory: Path, jabref: Path) -> list[DeclutterComment]:
    """Return the first row of each text in `directory`, with its majority label. Empty texts and ties are omitted."""
    rows_by_text = defaultdict(list)
    columns = ("comment", "type", "path_to_file", "begin_line")
    for row in _read_csv_rows(directory / DECLUTTER_FILE, columns, "non-information", ("yes", "no")):
        if text := row["comment"].strip():
            rows_by_text[text].append(row)
    votes = {
        text: sum(1 if row["non-information"] == "yes" else -1 for row in rows) for text, rows in rows_by_text.items()
    }
    first_rows = {text: rows[0] for text, rows in rows_by_text.items() if votes[text]}
    paths = {text: row["path_to_file"].partition("/blob/master/")[2] for text, row in first_rows.items()}
    sources = _read_sources(jabref, sorted(set(paths.values())))
    return [
        DeclutterComment(text, row["type"], paths[text], int(row["begin_line"]), sources[paths[text]], votes[text] > 0)
        for text, row in first_rows.items()
    ]


def _read_sources(jabref: Path, paths: list[str]) -> dict[str, bytes]:
    if not jabref.is_dir():
        raise TcidError(f"{jabref} is not a directory; set --jabref to a clone of JabRef")
    sources = {}
    for path, blob in zip(paths, git.read_blobs(jabref, [f"{JABREF_COMMIT}:{path}" for path in paths]), strict=True):
        if blob is None:
            raise TcidError(f"{jabref} lacks {path} at {JABREF_COMMIT}; set --jabref to a full clone of JabRef")
        sources[path] = blob
    return sources


def _read_csv_rows(path: Path, columns: tuple[str, ...], label: str, labels: tuple[str, ...]) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:  # Line breaks inside a field become line feeds too.
            rows = list(reader := csv.DictReader(file, restval=""))
            if missing := [column for column in (*columns, label) if column not in (reader.fieldnames or ())]:
                raise ConfigError(f"the column {missing[0]!r} is missing")
        for row in rows:
            require_choice(label, row[label], labels)
    except FileNotFoundError:
        raise TcidError(f"{path} is missing; docs/papers.md says where to get it") from None
    except (ConfigError, UnicodeDecodeError, csv.Error) as error:
        raise TcidError(f"{path} differs from the published file: {error}") from None
    return rows
