"""Reads an .xlsx with openpyxl."""

import io
import re
import warnings
import zipfile
from functools import cache
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell  # type: ignore[import-untyped]
from openpyxl.reader.excel import load_workbook  # type: ignore[import-untyped]
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser  # type: ignore[import-untyped]

from beltsort.formats.sheets.workbooks.cells import (
    HIDDEN,
    STRUCK,
    UNCALCULATED,
    Book,
    as_seen,
    formatted,
)

# A function of several rows of one column, such as AVERAGE(B2:B9).
_OF_A_COLUMN = re.compile(r"[(,]\$?([A-Z]+)\$?[0-9]+:\$?\1\$?[0-9]+\)")


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """The parser behind openpyxl's read-only mode, which itself drops hidden rows and formulas."""

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if (formula := element.findtext(FORMULA_TAG)) is not None:
            if cell["value"] is None and cell["data_type"] == "n":
                cell["value"] = UNCALCULATED
            found = _OF_A_COLUMN.search(formula)
            if found and found[1] == element.get("r", "").rstrip("0123456789"):
                cell["mark"] = "worked out from its own column"
        return cell


def read(parts: dict[str, bytes], book: Book) -> None:
    # openpyxl gets only the parts that were measured.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    # It warns of each feature that it would lose on saving.
    with warnings.catch_warnings(action="ignore"):
        workbook = load_workbook(buffer, read_only=True, keep_links=False, rich_text=True)
        for sheet in workbook.worksheets:
            book.start_sheet(sheet.title, hidden=sheet.sheet_state != "visible")
            _read_sheet(sheet, book)


def _read_sheet(sheet: Any, book: Book) -> None:
    @cache
    def style(number: int) -> tuple[bool, str]:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=number)
        return bool(cell.font.strike), cell.number_format

    workbook = sheet.parent
    source, strings, dates = sheet._get_source(), sheet._shared_strings, workbook._date_formats
    parser = _Parser(source, strings, True, workbook.epoch, dates, rich_text=True)
    for number, cells in parser.parse():
        hidden = parser.row_dimensions.pop(str(number), {}).get("hidden") in ("1", "true")
        for cell in cells:
            if (value := cell["value"]) is None:
                continue
            struck, code = style(cell["style_id"] or 0)
            # Text in several fonts is a list of runs.
            if isinstance(value, list):
                struck = struck or any(run.font.strike for run in value if hasattr(run, "font"))
            elif cell["data_type"] == "d":
                value = str(value).removesuffix(" 00:00:00")
            mark = HIDDEN if hidden else STRUCK if struck else cell.get("mark", "")
            book.put(number - 1, cell["column"] - 1, as_seen(value, mark, formatted(value, code)))
