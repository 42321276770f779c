"""Reads an .xls with xlrd."""

import io
from typing import Any

import xlrd  # type: ignore[import-untyped]

from beltsort.errors import invalid
from beltsort.formats.sheets.grid import Grid
from beltsort.formats.sheets.workbooks import PASSWORD, Sheet
from beltsort.formats.sheets.workbooks.cells import Extent, row_of


def read(data: bytes) -> list[Sheet]:
    # An .xlsx with a password is a compound file that holds a stream of this name.
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise invalid(PASSWORD)
    try:
        # Only `formatting_info` tells of hidden rows. The log would go to standard output.
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise invalid(PASSWORD) from None
        raise invalid("the file is damaged or is no workbook; save it as .xlsx or CSV") from None
    extent, sheets = Extent(), []
    for index, sheet in enumerate(book.sheets()):
        extent.start_sheet(sheet.name)
        rows = []
        for number, cells in enumerate(sheet.get_rows()):
            values = [_value(cell, book.datemode) for cell in cells]
            for column, value in enumerate(values):
                if value != "":
                    extent.add(number, column, len(str(value)))
            rows.append(row_of(values))
        hidden = [range(n, n + 1) for n, about in sorted(sheet.rowinfo_map.items()) if about.hidden]
        sheets.append(Sheet(index, sheet.name, sheet.visibility != 0, Grid(rows, None, hidden)))
    return sheets


def _value(cell: Any, date_mode: int) -> object:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    # Larger numbers lie past the year 9999.
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
        moment = xlrd.xldate_as_datetime(cell.value, date_mode)
        return moment.time() if cell.value < 1 else moment if cell.value % 1 else moment.date()
    return cell.value
