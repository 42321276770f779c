"""Short ways for a test to read a sheet, and to make a workbook."""

import datetime
import io
import pickle
import zipfile

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.style import Style, TableProperties
from odf.table import Table, TableCell, TableRow
from odf.text import P

from beltsort.errors import Refusal
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import read_sheet


def read(sheet, /, **options):
    data = sheet.encode() if isinstance(sheet, str) else sheet
    return read_sheet(data, SheetOptions(**options))


def refusal(sheet, /, **options):
    with pytest.raises(Refusal) as caught:
        read(sheet, **options)
    return f"{caught.value.code}: {caught.value.detail}"


def choices(sheet, /, **options):
    """What a refusal offers, each as the options to send next."""
    with pytest.raises(Refusal) as caught:
        read(sheet, **options)
    return [{choice.option: choice.value} for choice in caught.value.choices]


def outcomes(sheet, reader=read, asked=(), /, **options):
    """Follow every choice to its end, and return the results. None may lead to a dead end."""
    try:
        return [reader(sheet, **options)]
    except Refusal as refusal:
        question = pickle.loads(pickle.dumps(refusal))
    assert question.choices, (options, question.detail)
    assert question.detail not in asked, options
    assert question.detail.startswith(question.params["question"])
    return [
        result
        for option, value, _ in question.choices
        for result in outcomes(
            sheet, reader, (*asked, question.detail), **options | {option: value}
        )
    ]


def skipped(batch):
    return {entry["row"]: entry["reason"] for entry in batch.source["skipped_rows"]}


def xlsx(sheets, hidden=(), hidden_rows=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for number in hidden_rows:
            sheet.row_dimensions[number].hidden = True
    return saved(book)


def xls(sheets, hidden=(), hidden_rows=()):
    book = xlwt.Workbook()
    date_style = xlwt.easyxf(num_format_str="YYYY-MM-DD")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name in hidden)
        for r, row in enumerate(rows):
            sheet.row(r).hidden = r + 1 in hidden_rows
            for c, value in enumerate(row):
                if value == "#DIV/0!":
                    sheet.row(r).set_cell_error(c, value)
                elif isinstance(value, datetime.date):
                    sheet.write(r, c, value, date_style)
                elif value is not None:
                    sheet.write(r, c, value)
    return saved(book)


def ods(sheets, hidden=(), hidden_rows=()):
    book = OpenDocumentSpreadsheet()
    for display in ("true", "false"):
        style = Style(name=f"display-{display}", family="table")
        style.addElement(TableProperties(display=display))
        book.automaticstyles.addElement(style)
    for name, rows in sheets.items():
        table = Table(name=name, stylename="display-false" if name in hidden else "display-true")
        for number, values in enumerate(rows, 1):
            row = TableRow(visibility="filter" if number in hidden_rows else "visible")
            for value in values or [None]:
                row.addElement(_ods_cell(value))
            table.addElement(row)
        book.spreadsheet.addElement(table)
    # LibreOffice marks an error so, in a namespace of its own that odfpy doesn't write.
    error = b'office:string-value="" xmlns:calcext="urn:calc" calcext:value-type="error"'
    return edited(saved(book), "content.xml", b'office:string-value="#DIV/0!"', error, must=False)


def _ods_cell(value):
    if value is None:
        return TableCell()
    if isinstance(value, bool):
        return TableCell(valuetype="boolean", booleanvalue=value)
    if isinstance(value, datetime.date):
        return TableCell(valuetype="date", datevalue=value.isoformat())
    if not isinstance(value, str):
        return TableCell(valuetype="float", value=value)
    cell = TableCell(valuetype="string", **({"stringvalue": value} if value == "#DIV/0!" else {}))
    cell.addElement(P(text=value))
    return cell


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def edited(data, part, old, new, must=True):
    """A zip archive with some bytes of one part replaced."""
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        assert old in source.read(part) or not must
        for name in source.namelist():
            content = source.read(name)
            target.writestr(name, content.replace(old, new) if name == part else content)
    return buffer.getvalue()
