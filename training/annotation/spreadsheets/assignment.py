"""The step `assign`: gives each pair to two labellers, and records the assignment in a key file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from random import Random

from tcid.core.formatting import format_count
from tcid.errors import TcidError

from ...common.hashing import hash_text
from ...common.jsonl import Row, read_rows, write_rows
from ...common.languages import LANGUAGES, Language
from ...common.run_config import RunConfig
from ...corpus.repositories import list_user_or_corpus_repositories
from ...datasets.labels import LOCATION_KEYS, parse_location
from .links import build_line_url, find_web_url
from .sampling import select_extremes
from .writer import Entry, write_workbook

KEY_FILE_NAME = "key.jsonl"
_HEADER = {"format": "tcid-sheets", "version": 1}
_LABELLER_NAME = re.compile(r"\w[\w .-]{0,59}")


def assign_pairs(
    config: RunConfig,
    labeller: Sequence[str] | None,
    sample: int,
    sheets: Path,
    model: Path | None,
    language: Language | None,
    host: str,
) -> str:
    """Write shuffled spreadsheets to `sheets`, one per `labeller`, with `sample` pairs from the ranking's two ends."""
    names, languages = _validate_names(labeller or ()), [language] if language else LANGUAGES
    if sheets.exists() and any(sheets.iterdir()):
        raise TcidError(f"{sheets} is not empty, and may hold answers; specify a new directory with --sheets")
    pairings = select_extremes(config, languages, model, (sample + 1) // 2)
    if not pairings:
        raise TcidError(
            "cannot sample: there are fewer than two unlabelled English pairs; only committed files are read"
        )
    random = Random(config.seed)
    random.shuffle(pairings)
    repositories = {
        repository.name: repository
        for selected_language in languages
        for repository in list_user_or_corpus_repositories(config, selected_language)
    }
    web_urls = {name: find_web_url(repository, host) for name, repository in repositories.items()}
    entries, key_rows = {name: list[Entry]() for name in names}, []
    for pairing, labeller_pair in zip(pairings, iterate_labeller_pairs(names), strict=False):
        for row in pairing:
            location = parse_location(row)
            # The prefix stops a spreadsheet from parsing an id as a number or a date.
            ids = {name: f"p{hash_text(repr((name, *location))) % 16**12:012x}" for name in labeller_pair}
            key_rows.append(location.to_row() | {"drawn": row["drawn"], "ids": ids})
            for name, answer_id in ids.items():
                entries[name].append(
                    Entry(
                        answer_id, row, build_line_url(location, repositories[location.repo], web_urls[location.repo])
                    )
                )
    write_rows(sheets / KEY_FILE_NAME, [_HEADER, *key_rows])
    assigned = {name: labeller_entries for name, labeller_entries in entries.items() if labeller_entries}
    for name, labeller_entries in assigned.items():
        write_workbook(sheets / f"{name}.xlsx", random.sample(labeller_entries, len(labeller_entries)))
    summaries = ", ".join(f"{name}.xlsx ({len(labeller_entries):,})" for name, labeller_entries in assigned.items())
    return f"{format_count(len(key_rows), 'pair')} in {sheets}: {summaries}"


def iterate_labeller_pairs(names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield pairs of `names` indefinitely: those with the fewest assignments, then those paired least often."""
    assignment_counts: Counter[object] = Counter()
    while True:
        labeller_pair = min(
            combinations(names, 2),
            key=lambda candidate: (
                assignment_counts[candidate[0]] + assignment_counts[candidate[1]],
                assignment_counts[candidate],
            ),
        )
        assignment_counts.update((*labeller_pair, labeller_pair))
        yield labeller_pair


def read_key(sheets: Path) -> list[Row]:
    """Return each assigned pair's location, its sampling strategy `drawn`, and its `ids` by labeller."""
    if not (sheets / KEY_FILE_NAME).is_file():
        raise TcidError(
            f"{sheets / KEY_FILE_NAME} is missing; specify the directory that `tcid-train assign` wrote with --sheets"
        )
    rows = read_rows(sheets / KEY_FILE_NAME)
    fields = {*LOCATION_KEYS, "drawn", "ids"}
    if rows[:1] != [_HEADER] or not all(isinstance(row, dict) and row.keys() >= fields for row in rows[1:]):
        raise TcidError(f"{sheets / KEY_FILE_NAME} is not a key file of this version of `tcid-train assign`")
    return rows[1:]


def _validate_names(names: Sequence[str]) -> Sequence[str]:
    if len(names) < 2 or len({name.casefold() for name in names}) < len(names):
        raise TcidError("assign needs two or more distinct labellers: --labeller NAME --labeller NAME")
    if invalid_names := [name for name in names if not _LABELLER_NAME.fullmatch(name)]:
        raise TcidError(
            f"--labeller: {invalid_names[0]!r} is not a valid file name; use letters, digits, spaces, dots and hyphens"
        )
    return names
