"""Reads an .xls with xlrd."""

import io
from typing import Any

import xlrd  # type: ignore[import-untyped]

from beltsort.errors import invalid
from beltsort.formats.sheets.workbooks.cells import (
    HIDDEN,
    PASSWORD,
    STRUCK,
    Book,
    as_seen,
    formatted,
)


def read(data: bytes, book: Book) -> None:
    # An .xlsx with a password is a compound file that holds a stream of this name.
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise invalid(PASSWORD)
    try:
        # Only `formatting_info` tells of formats. The log would go to standard output.
        workbook = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise invalid(PASSWORD) from None
        raise invalid("the file is damaged or is no workbook; save it as .xlsx or CSV") from None
    for sheet in workbook.sheets():
        book.start_sheet(sheet.name, hidden=sheet.visibility != 0)
        for row, cells in enumerate(sheet.get_rows()):
            hidden = row in sheet.rowinfo_map and sheet.rowinfo_map[row].hidden
            for column, cell in enumerate(cells):
                if (value := _value(cell, workbook.datemode)) != "":
                    style = workbook.xf_list[cell.xf_index]
                    struck = workbook.font_list[style.font_index].struck_out
                    text = formatted(value, workbook.format_map[style.format_key].format_str or "@")
                    mark = HIDDEN if hidden else STRUCK if struck else ""
                    book.put(row, column, as_seen(value, mark, text))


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
