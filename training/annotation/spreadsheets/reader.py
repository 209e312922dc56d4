"""Reads the answers in a directory of filled-in spreadsheets. Ids identify the labeller; file names do not."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from tcid.errors import TcidError

from .cells import SUFFIXES, CellRows, read_cell_rows
from .writer import CONTRADICTED, EXPLAINS, ID

_BOOLEANS = {"": None, "yes": True, "y": True, "no": False, "n": False}
_MAX_ERRORS = 20


class Answer(NamedTuple):
    """One labeller's answer for one pair."""

    explains: bool
    contradicted: bool | None = None
    """Whether the code contradicts a description that does not explain it. None if the cell is blank."""


def read_answers(directory: Path, ids: Container[str]) -> dict[str, Answer]:
    """Return the answers in `directory` for `ids`. Raises a `TcidError` that lists each invalid file and row."""
    answers: dict[str, tuple[Answer, str]] = {}
    errors = []
    for path in sorted(directory.iterdir()):
        # Spreadsheet programs create a lock file beside an open file.
        if path.suffix.lower() not in SUFFIXES or path.name.startswith((".", "~$")):
            continue
        try:
            rows = list(_read_answer_rows(path, ids))
        except TcidError as error:
            errors.append(str(error))
            continue
        for row_location, (answer_id, *cells) in rows:
            try:
                if answer := _parse_answer(*cells):
                    _record_answer(answers, answer_id, answer, row_location, ids)
            except TcidError as error:
                errors.append(f"{row_location}: {error}")
    if errors:
        omitted_note = [f"and {len(errors) - _MAX_ERRORS:,} more"] if len(errors) > _MAX_ERRORS else []
        raise TcidError("\n".join([*errors[:_MAX_ERRORS], *omitted_note]))
    return {answer_id: answer for answer_id, (answer, _) in answers.items()}


def _record_answer(
    answers: dict[str, tuple[Answer, str]], answer_id: str, answer: Answer, row_location: str, ids: Container[str]
) -> None:
    if answer_id not in ids:
        raise TcidError(f"the {ID} {answer_id!r} is not one of this directory's; restore it, or move the file")
    earlier_answer, earlier_location = answers.setdefault(answer_id, (answer, row_location))
    if earlier_answer != answer:
        raise TcidError(f"the {ID} has another answer in {earlier_location}; delete one of the two")


def _read_answer_rows(path: Path, ids: Container[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield the location of each row of `path`, with its id and its two answers."""
    headings, has_headings = [_normalize_cell(heading) for heading in (ID, EXPLAINS, CONTRADICTED)], False
    for name, cell_rows in read_cell_rows(path):
        heading_index = _find_heading_row(cell_rows, headings[:2])
        if heading_index is None:
            continue
        has_headings, column_headings = True, [_normalize_cell(cell) for cell in cell_rows[heading_index]]
        if any(column_headings.count(heading) > 1 for heading in headings):
            raise TcidError(f"{name}, row {heading_index + 1}: two columns have the same heading; rename one")
        for row_index, row in enumerate(cell_rows):
            cells = dict(zip(column_headings, map(_normalize_cell, row), strict=False))
            values = [cells.get(heading, "") for heading in headings]
            # Above the headings is a title, unless they were sorted with the rows.
            if values[0] in ids or (row_index > heading_index and values[0] != headings[0]):
                yield f"{name}, row {row_index + 1}", values
    if not has_headings:
        raise TcidError(
            f"{path} has no row with the headings {ID!r} and {EXPLAINS!r}; restore them, or remove the file"
        )


def _find_heading_row(cell_rows: CellRows, headings: list[str]) -> int | None:
    return next(
        (row_index for row_index, row in enumerate(cell_rows) if set(headings) <= set(map(_normalize_cell, row))), None
    )


def _normalize_cell(cell: str) -> str:
    return " ".join(cell.casefold().split()).rstrip(".!")


def _parse_answer(*cells: str) -> Answer | None:
    if invalid_cells := [cell for cell in cells if cell not in _BOOLEANS]:
        raise TcidError(f"{invalid_cells[0][:40]!r} is neither Yes nor No; write one of them, or leave the cell blank")
    explains, contradicted = (_BOOLEANS[cell] for cell in cells)
    if explains is None and contradicted is not None:
        raise TcidError("only the second question is answered; answer the first too")
    if explains and contradicted:
        raise TcidError("both questions are answered Yes, which is contradictory; change one")
    return None if explains is None else Answer(explains, None if explains else contradicted)
