"""Reads the cells of an .xlsx workbook or a delimited text file."""

import csv
import io
import warnings
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from openpyxl import load_workbook

from tcid.errors import TcidError

CellRows = list[list[str]]
"""Rows of cells. Index 0 is the spreadsheet's row 1."""

SUFFIXES = frozenset({".xlsx", ".xlsm", ".csv", ".tsv", ".txt", ".xls", ".xlsb", ".ods", ".fods", ".numbers"})
"""The suffixes of files that may contain answers. An unreadable one is an error, so that no answer is lost."""
_FORMAT_HINT = "save it as .xlsx or CSV"
_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_cell_rows(path: Path) -> Iterator[tuple[str, CellRows]]:
    """Yield each worksheet of `path` or, for a text file, its rows under each delimiter, with a name for messages."""
    data = path.read_bytes()
    if data.startswith(_XLS_SIGNATURE):
        raise TcidError(f"{path} is in Excel's old format, or has a password; {_FORMAT_HINT}")
    if data.startswith(_ZIP_SIGNATURE):
        yield from _read_worksheets(path, data)
        return
    text = _decode_text(data)
    for separator in ",;\t":
        try:
            yield str(path), list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        except csv.Error:  # With the wrong separator, a quotation mark may open a cell that never ends.
            continue


def _read_worksheets(path: Path, data: bytes) -> list[tuple[str, CellRows]]:
    worksheets = []
    try:
        with warnings.catch_warnings(action="ignore"):  # The warnings concern unsupported styles.
            for worksheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                worksheet.reset_dimensions()  # Some programs record too small a row count.
                cell_rows = [["" if cell is None else str(cell) for cell in row] for row in worksheet.values]
                worksheets.append((f"{path}, tab {worksheet.title}", cell_rows))
    except Exception as error:  # openpyxl has no error of its own for a file that is damaged or of another kind.
        raise TcidError(f"{path} cannot be read as an .xlsx workbook ({error}); {_FORMAT_HINT}") from None
    return worksheets


def _decode_text(data: bytes) -> str:
    """Decode `data`. Headings, ids and answers are ASCII, so Windows-1252 works for any legacy code page."""
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
