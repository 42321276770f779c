"""What a person sees in a workbook beside its values: struck-out text, units and leading zeros."""

import openpyxl
import pytest
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.style import Style, TextProperties
from odf.table import Table, TableCell, TableRow
from odf.text import P
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from tests.formats.sheets.bombs import SHEET
from tests.formats.sheets.reading import choices, edited, outcomes, read, refusal, saved, xlsx

TABLE = [["Sample", "Height", "Remark"], ["P1", 72.4], ["P2", 68.9, "old"], ["P3", 75.3]]


def styled_xlsx(rows, struck=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in struck:
        book.active[cell].font = Font(strike=True)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    return saved(book)


def styled_xls(rows, struck=(), formats=None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for name, row, column, value in _cells(rows):
        font = "font: struck_out on" * (name in struck)
        sheet.write(row, column, value, xlwt.easyxf(font, (formats or {}).get(name)))
    return saved(book)


def styled_ods(rows, struck=(), shown=None):
    book, table = OpenDocumentSpreadsheet(), Table(name="Sheet")
    style = Style(name="struck", family="table-cell")
    style.addElement(TextProperties(textlinethroughstyle="solid"))
    book.automaticstyles.addElement(style)
    for name, _, column, value in _cells(rows):
        if column == 0:
            table.addElement(line := TableRow())
        kind = (
            {"valuetype": "string"}
            if isinstance(value, str)
            else {"valuetype": "float", "value": value}
        )
        line.addElement(
            cell := TableCell(**kind, **{"stylename": "struck"} if name in struck else {})
        )
        cell.addElement(P(text=(shown or {}).get(name, str(value))))
    book.spreadsheet.addElement(table)
    return saved(book)


def _cells(rows):
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            yield f"{'ABCD'[column]}{row + 1}", row, column, value


@pytest.mark.parametrize("make", [styled_xlsx, styled_xls, styled_ods])
@pytest.mark.parametrize("struck", [["A3", "B3"], ["A3"], ["B3"]])
def test_a_struck_out_sample_is_asked_about(make, struck):
    book = make(TABLE, struck)
    assert "ambiguous_sheet: sheet 'Sheet': row 3: the sample is struck out" in refusal(book)
    assert [batch.ids for batch in outcomes(book)] == [["P1", "P3"], ["P1", "P2", "P3"]]
    assert len(read(make(TABLE, ["C3"])).heights) == 3


def test_a_struck_out_run_of_text_and_a_struck_out_cell_of_a_sideways_table():
    runs = CellRichText(TextBlock(InlineFont(strike=True), "P2"), " ")
    assert "row 3" in refusal(styled_xlsx([*TABLE[:2], [runs, 68.9], TABLE[3]]))
    sideways = styled_xlsx([["Sample", "U", "V", "W"], ["Height", 4, 8, 5]], ["C2"])
    assert choices(sideways) == [{"skip_rows": "C2"}, {"sample_rows": "C2"}]
    assert read(sideways, skip_rows="C2").ids == ["U", "W"]


def test_all_filtered_rows_are_one_question():
    book = xlsx({"S": [["id", "height"], *([f"K{n}", 50 - n] for n in range(6))]}, (), [3, 4, 6])
    assert choices(book) == [{"skip_rows": "3-4,6"}, {"sample_rows": "3-4,6"}]


def test_a_formula_over_its_own_column_is_asked_about():
    book = xlsx({"S": [[4], [8], [9], [77]]})
    book = edited(book, SHEET, b"<v>77</v>", b"<f>ROUND(AVERAGE(A1:A3),0)</f><v>7</v>")
    assert [batch.heights for batch in outcomes(book)] == [[4, 8, 9], [4, 8, 9, 7]]
    assert read(edited(book, SHEET, b"A1:A3", b"B4:D4")).heights == [4, 8, 9, 7]


@pytest.mark.parametrize("make", [styled_xlsx, styled_xls])
@pytest.mark.parametrize(
    "code", ['0.0 "{}"', '0.0" {}"', 'General" {}"', '#,##0.00\\ "{}";[Red]-0', '0"{}"_)']
)
def test_a_unit_in_a_format_counts(make, code):
    formats = {cell: code.format("mm") for cell in ("B2", "B3", "B4")}
    batch = read(make(TABLE, formats=formats))
    assert (batch.heights, batch.source["unit"]) == ([72.4, 68.9, 75.3], "mm")
    mixed = make(TABLE, formats=formats | {"B3": code.format("cm")})
    assert "row 3: the unit is cm" in refusal(mixed)
    assert "row 3" in refusal(make(TABLE, formats={"B3": code.format("cm")}))
    assert "row 3" in refusal(make(TABLE, formats={"B3": code.format("kg")}))


@pytest.mark.parametrize("make", [styled_xlsx, styled_xls])
@pytest.mark.parametrize(
    ("code", "value", "id"),
    [
        ("0000000000", 771400219, "0771400219"),
        ('"P-"000', 7, "P-007"),
        ("\\P\\-000", 1207, "P-1207"),
        ("00\\-000", 1207, "01-207"),
        ("000-00", 12, "000-12"),
        ("0.00", 1.1, "1.10"),
        ("0", 4071400219000, "4071400219000"),
        ("General", 17, "17"),
        ("@", 17, "17"),
    ],
)
def test_an_id_is_read_as_its_format_shows_it(make, code, value, id):
    assert read(make([["Sample", "Height"], [value, 4]], formats={"A2": code})).ids == [id]


def test_a_format_never_rounds_a_height():
    assert read(styled_xlsx(TABLE, formats={"B2": "0", "B3": "000.00"})).heights == [
        72.4,
        68.9,
        75.3,
    ]


def test_an_ods_shows_its_zeros_and_units():
    rows = [["Sample", "Height"], [7, 46.25], [12, 5.2]]
    batch = read(styled_ods(rows, shown={"A2": "007", "B2": "46,3 mm"}))
    assert (batch.ids, batch.heights) == (["007", "12"], [46.25, 5.2])
    assert "row 3: the unit is cm" in refusal(styled_ods(rows, shown={"B2": "46 mm", "B3": "5 cm"}))
