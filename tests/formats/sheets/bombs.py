"""Small workbooks that would take gigabytes if they were read as they are."""

import io
import zipfile

import openpyxl
import xlwt
from openpyxl.xml.constants import SHEET_MAIN_NS

from tests.formats.sheets.reading import edited, ods, saved, xls, xlsx

TABLE = {"Cores": [["id", "height"], ["A", 12], ["B", 9]]}
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = (
    b'<Override PartName="/xl/sharedStrings.xml" ContentType="application/vnd.openxmlformats-'
    b'officedocument.spreadsheetml.sharedStrings+xml"/></Types>'
)


def stray_cell(reference):
    book = openpyxl.load_workbook(io.BytesIO(xlsx(TABLE)))
    book.active[reference] = "x"
    # The size that a sheet declares is only a hint, and may be wrong.
    return edited(saved(book), SHEET, f'ref="{book.active.dimensions}"'.encode(), b'ref="A1:B3"')


def stray_cell_without_reference():
    row = b'<row r="1048576">' + b"<c/>" * 9000 + b"<c><v>1</v></c></row>"
    return edited(xlsx(TABLE), SHEET, b"</sheetData>", row + b"</sheetData>")


def huge_unpacked(mebibytes=65, declared=None):
    buffer = io.BytesIO(xlsx(TABLE))
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("xl/worksheets/sheet2.xml", "w") as part:
            for _ in range(mebibytes):
                part.write(b" " * 2**20)
        if declared:
            archive.infolist()[-1].file_size = declared
    return buffer.getvalue()


def lying_sizes(mebibytes=65):
    return huge_unpacked(mebibytes, declared=1000)


def shared_string():
    cells = b"<row>" + b'<c t="s"><v>0</v></c>' * 100 + b"</row>"
    table = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"x" * 500_000}</t></si></sst>'
    buffer = io.BytesIO()
    book = edited(xlsx(TABLE), SHEET, b"</sheetData>", cells * 100 + b"</sheetData>")
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(buffer, "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        parts["xl/sharedStrings.xml"] = table.encode()
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(b"</Types>", STRINGS)
        for name, content in parts.items():
            target.writestr(name, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def ods_with(rows):
    return edited(ods(TABLE), "content.xml", b"</table:table>", rows.encode() + b"</table:table>")


def ods_repeats(rows=1_000_000, columns=1000, text="x"):
    return ods_with(
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
    )


def xls_stray_cell():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cores")
    sheet.write(0, 0, "height")
    sheet.write(65535, 255, 1)
    return saved(book)


def xls_shared_string():
    return xls({"Cores": [["ž" * 30_000] * 100] * 30})


# Each with the words that its refusal must hold.
BOMBS = {
    "xlsx, stray cell at XFD1048576": (lambda: stray_cell("XFD1048576"), "XFD1048576"),
    "xlsx, stray cell at CQ1048576": (
        lambda: stray_cell("CQ1048576"),
        "'Cores' reaches to cell CQ",
    ),
    "xlsx, stray cell with no reference": (stray_cell_without_reference, "1048576"),
    "xlsx, huge when unpacked": (huge_unpacked, "64 MiB unpacked"),
    "xlsx, lying zip sizes": (lying_sizes, "64 MiB unpacked"),
    "xlsx, one long text in every cell": (shared_string, "repeats text"),
    "ods, a cell repeated 10^9 times": (ods_repeats, "ALL1000003"),
    "ods, a long text repeated": (lambda: ods_repeats(1000, 100, "x" * 50_000), "repeats text"),
    "ods, 2 GB of spaces": (
        lambda: ods_repeats(1, 1, '<text:s text:c="2000000000"/>'),
        "repeats text",
    ),
    "xls, stray cell at IV65536": (xls_stray_cell, "IV65536"),
    "xls, one long text in every cell": (xls_shared_string, "repeats text"),
}
