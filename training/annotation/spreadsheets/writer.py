"""The spreadsheet that a labeller fills in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from tcid.core.formatting import escape_unprintable

from ...common.jsonl import Row

ID = "Id"
EXPLAINS = "Does the description explain the intent of the code?"
CONTRADICTED = "If No: does it state something that the code contradicts?"

_COLUMN_WIDTHS = {
    ID: 15,
    "Where": 18,
    "Inside": 16,
    "Description": 30,
    "Code": 70,
    EXPLAINS: 16,
    CONTRADICTED: 16,
    "Set-up": 60,
}
_LINE_POINTS = 15
_MAX_ROW_POINTS = 409  # Excel's maximum row height
_MAX_CHARACTERS = 4000
_GUIDE = (
    "Answer Yes or No for each row, on your own. Leave a row blank if you cannot tell.",
    "The description is a test's title, read after the titles under Inside, or a part of a doc comment. "
    "Follow the link under Where to see the whole file.",
    f"{EXPLAINS}\nNo, if it is false, generic or unrelated, omits what a test checks, or promises more.",
    f'{CONTRADICTED}\nYes: "returns the width" over code that returns the height.\nNo: "works", over any code.',
    f"You may sort rows, move columns and add your own. Keep the headings and the column {ID}. Save as .xlsx or CSV.",
)


class Entry(NamedTuple):
    """One pair in one labeller's spreadsheet."""

    id: str
    row: Row
    link: str | None


def write_workbook(path: Path, entries: Sequence[Entry]) -> None:
    """Create the workbook `path` with a row for each of `entries`, and a guide on its second worksheet."""
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    pairs_sheet, guide_sheet = workbook.create_sheet("Pairs"), workbook.create_sheet("Guide")
    _fill_worksheet(pairs_sheet, [[*_COLUMN_WIDTHS], *map(_get_cell_texts, entries)], [*_COLUMN_WIDTHS.values()])
    _fill_worksheet(guide_sheet, [[line] for line in _GUIDE], [120])
    for cell in pairs_sheet[1]:
        cell.font = Font(bold=True)
    for (cell,), entry in zip(pairs_sheet.iter_rows(min_row=2, min_col=2, max_col=2), entries, strict=True):
        if entry.link:
            cell.hyperlink, cell.font = entry.link, Font(underline="single", color="0563C1")
    pairs_sheet.freeze_panes = "A2"
    first_column, last_column = (
        get_column_letter([*_COLUMN_WIDTHS].index(question) + 1) for question in (EXPLAINS, CONTRADICTED)
    )
    validation = DataValidation(
        type="list", formula1='"Yes,No"', sqref=f"{first_column}2:{last_column}{len(entries) + 1}", allow_blank=True
    )
    pairs_sheet.add_data_validation(validation)
    with path.open("xb") as file:
        workbook.save(file)


def _get_cell_texts(entry: Entry) -> list[str]:
    row = entry.row
    tag = f"@{row['kind']} " if row["kind"] in ("param", "return", "throws") else ""
    source_line, code = f"{row['path']}:{row['line']}", "\n".join([*row["tables"], row["code"]])
    return [entry.id, source_line, " > ".join(row["context"]), tag + row["text"], code, "", "", "\n".join(row["hooks"])]


def _fill_worksheet(sheet: Worksheet, rows: list[list[str]], widths: list[int]) -> None:
    for column, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    for row_number, row in enumerate(rows, start=1):
        texts = [_escape_cell_text(text) for text in row]
        for column, text in enumerate(texts, start=1):
            sheet.cell(row_number, column, text or None).alignment = Alignment(wrap_text=True, vertical="top")
        # Not every program fits a row to its text.
        line_count = max(map(_count_wrapped_lines, texts, widths, strict=False))
        sheet.row_dimensions[row_number].height = min(_LINE_POINTS * (line_count + 1), _MAX_ROW_POINTS)


def _count_wrapped_lines(text: str, width: int) -> int:
    return sum(len(line) // width + 1 for line in text.split("\n"))


def _escape_cell_text(text: str) -> str:
    """Return `text` as valid cell content that is not evaluated as a formula, even after a round trip through CSV."""
    truncated_text = text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + " [...]"
    lines = (escape_unprintable(line.rstrip("\r")) for line in truncated_text.split("\n"))
    escaped_text = "\n".join(lines).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD})  # XML has no such characters.
    # `#` starts an error value, and `_x003D_` is how the format spells an escaped `=`.
    return f"'{escaped_text}" if escaped_text.lstrip().startswith(("=", "+", "-", "@", "#", "_x")) else escaped_text
