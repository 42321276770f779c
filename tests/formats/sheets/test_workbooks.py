import datetime
import struct

import pytest

from beltsort.formats.sheets import is_workbook
from tests.formats.sheets import bombs
from tests.formats.sheets.reading import edited, ods, read, refusal, skipped, xls, xlsx

CURVE = [["Time [s]", "Force [N]"], *([n / 10, n * 3.5] for n in range(30))]
every_format = pytest.mark.parametrize("make", [xlsx, xls, ods])


@every_format
def test_a_report_on_a_later_sheet(make):
    report = [
        [],
        [None, "Core report"],
        [None, "Cast", datetime.date(2026, 5, 4)],
        [None, "Specimen", "Dimensions"],
        [None, None, "Width", "Height"],
        [None, None, "mm", "mm"],
        [None, 1.0, 99, 1.125],
        [None, 2.0, 99, " 40,5\xa0"],
        [None, "03", 99, 7],
        [None, "Mean", 99, "#DIV/0!"],
    ]
    data = make({"Curve": CURVE, "Cover": [["Order", 4711]], "Results": report, "Empty": []})
    batch = read(data)
    assert is_workbook(data)
    assert (batch.heights, batch.ids) == ([1.125, 40.5, 7], ["1", "2", "03"])
    assert [batch.source[key] for key in ("format", "sheet", "unit")] == [
        *(make.__name__, "Results", "mm")
    ]
    assert list(skipped(batch)) == [1, 2, 3, 4, 6, 10]


@every_format
@pytest.mark.parametrize("value", ["#DIV/0!", True, datetime.date(2026, 5, 12)])
def test_errors_truth_values_and_dates_are_no_heights(make, value):
    message = refusal(make({"Cores": [["height"], [4], [7], [value]]}))
    assert message.startswith(
        f"invalid_input: sheet 'Cores': row 4: the height '{str(value).upper()}'"
    )


@every_format
def test_the_choice_of_sheet(make):
    first, second = [["height"], [4]], [["height"], [7]]
    both = make({"Old": first, "1": second})
    assert refusal(both).startswith("ambiguous_sheet: several sheets")
    assert [read(both, sheet=name).heights for name in ("old", "1", "2")] == [[4], [7], [7]]
    assert refusal(both, sheet="New").startswith("invalid_input: sheet='New'")
    assert read(make({"New": second, "Old": first}, hidden=["Old"])).heights == [7]
    only_hidden = make({"Cover": [["Order", 4711]], "Old": first}, hidden=["Old"])
    assert "hidden sheet. You can set sheet=Old" in refusal(only_hidden)
    assert read(only_hidden, sheet="Old").heights == [4]


@every_format
def test_a_hidden_sample_is_neither_read_nor_dropped(make):
    sheets = {"Curve": CURVE, "R&D": [["Cores"], ["id", "height"], ["U", 4], ["V", 8], ["Mean", 6]]}
    assert "'R&D': row 4: the sample is hidden" in refusal(make(sheets, hidden_rows=[1, 4, 5]))
    assert read(make(sheets, hidden_rows=[1, 5])).heights == [4, 8]


@every_format
def test_a_sideways_table_beside_a_curve_in_hours(make):
    creep = [["Time", "Strain"], ["h", "mm"], [0.5, 2], [1.5, 3]]
    batch = read(make({"Creep": creep, "Cores": [["id", "U", "V"], ["Height", 4, 8]]}))
    assert (batch.heights, batch.ids) == ([4, 8], ["U", "V"])


def test_a_formula_that_was_never_calculated():
    assert "row 3: the height '#UNCALCULATED'" in refusal(xlsx({"S": [[4], [7], ["=A1+1"]]}))
    formula = '<table:table-row><table:table-cell/><table:table-cell table:formula="of:=1"/>'
    assert "row 4: the height '#UNC" in refusal(bombs.ods_with(formula + "</table:table-row>"))


def test_long_integers_stay_exact():
    heights = [2**53 + 1, 2**53]
    book = edited(xlsx({"S": [[77], [2**53]]}), bombs.SHEET, b">77<", b">%d<" % heights[0])
    assert read(book).heights == heights
    assert read(ods({"S": [[height] for height in heights]})).heights == heights


@pytest.mark.parametrize("name", bombs.BOMBS)
def test_bombs_are_refused_by_their_cause(name):
    make, cause = bombs.BOMBS[name]
    message = refusal(make())
    assert message.startswith("too_large")
    assert cause in message


def test_far_cells_with_no_value_do_no_harm():
    styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    assert read(edited(xlsx(bombs.TABLE), bombs.SHEET, b"</sheetData>", styled)).heights == [12, 9]
    padding = (
        '<table:table-row table:number-rows-repeated="1048573">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    assert read(bombs.ods_with(padding)).heights == [12, 9]


def test_an_xls_with_strings_across_many_records():
    ids = [f"{'žx'[n % 2] * 150}{n}" for n in range(200)]
    assert read(xls({"S": [["id", "height"], *([name, 5] for name in ids)]})).ids == ids


def test_an_xls_whose_sectors_loop():
    data = bytearray(xls(bombs.TABLE))
    (table,) = struct.unpack_from("<I", data, 76)
    struct.pack_into("<I", data, 512 * (table + 1) + 4, 0)
    assert "damaged" in refusal(bytes(data))


@every_format
def test_a_workbook_cut_short(make):
    assert "damaged" in refusal(make(bombs.TABLE)[:700])


def test_other_files():
    assert not is_workbook(b"PK;height\n1;4")
    document = edited(ods(bombs.TABLE), "mimetype", b"spreadsheet", b"text")
    assert "no .xlsx or .ods" in refusal(document)
    locked = xls(bombs.TABLE).replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x00\x00")
    assert "password" in refusal(locked)


def test_a_hidden_row_is_seen_through_namespace_prefixes():
    book = xlsx(bombs.TABLE, hidden_rows=[3])
    for part in ("xl/workbook.xml", bombs.SHEET):
        for old, new in [(b"<", b"<x:"), (b"<x:/", b"</x:"), (b"xmlns=", b"xmlns:x=")]:
            book = edited(book, part, old, new)
    assert "row 3: the sample is hidden" in refusal(book)
    assert read(edited(book, bombs.SHEET, b'hidden="1"', b"")).heights == [12, 9]


def test_an_ods_with_a_password():
    lock = b"<manifest:encryption-data/></manifest:manifest>"
    book = edited(ods(bombs.TABLE), "META-INF/manifest.xml", b"</manifest:manifest>", lock)
    assert "password" in refusal(edited(book, "content.xml", b"<", b"\x9c"))
