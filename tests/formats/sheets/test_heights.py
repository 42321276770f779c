"""Decimal marks, units and exact order."""

from decimal import Decimal

import pytest

from tests.formats.sheets.reading import read, refusal


def column(*cells, name="height"):
    return f"id;{name}\n" + "".join(f"S{n};{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "heights"),
    [
        (["1.234,5", "980"], [1234.5, 980]),
        (["1,234.5", "1,100"], [1234.5, 1100]),
        (["1\u202f234,5", "1\xa0100", "1'050"], [1234.5, 1100, 1050]),
        (["1,125", "9,5"], [1.125, 9.5]),
        (["0,125", "2,500", "3"], [0.125, 2.5, 3]),
        (["4,250", "3,125"], [4.25, 3.125]),
        (["1.000.000", "2.500"], [1_000_000, 2500]),
        (["4,5", "3.5"], [4.5, 3.5]),
        (["+4", ".5", "'7", "1,5E+2", "１２"], [4, 0.5, 7, 150, 12]),
    ],
)
def test_ways_to_write_numbers(cells, heights):
    assert read(column(*cells)).heights == heights


def test_a_mark_that_changes_the_order_needs_the_option():
    sheet = column("800", "2.400")
    assert refusal(sheet).startswith("ambiguous_sheet: row 3: '2.400' may be 2.4 or 2400")
    assert read(sheet, decimal="comma").heights == [800, 2400]
    assert read(sheet, decimal="point").heights == [800, 2.4]
    assert "row 2" in refusal(column("4.5"), decimal="comma")


def test_the_rest_of_the_sheet_may_settle_the_mark():
    assert read("id;height;mass\nU;2,400;7,5\nV;8;6").heights == [2.4, 8]
    assert read("id,height\nU,2.400\nV,8").heights == [2.4, 8]
    assert "decimal=" in refusal('id,height\nU,"2,400"\nV,8')


@pytest.mark.parametrize(
    "cell",
    [
        *("0", "-3", "0,0", "NaN", "inf", "1e999", "1e-999", "1e" + "9" * 5000, "0." + "0" * 400),
        *("n/a", "-", "#REF!", "TRUE", "2026-05-04", "4.5.2026", "12:30", "4-5", "<5", "12²"),
        *("1_0", "0x1F", "5 kg", "5%", "1,2,3", "4 5", "\0", "9" * 400 + ".5"),
    ],
    ids=lambda cell: ascii(cell[:12]),
)
@pytest.mark.parametrize("at", range(3))
def test_a_bad_height_is_refused_by_its_row(cell, at):
    cells = ["4", "6"]
    cells.insert(at, cell)
    assert refusal(column(*cells)).startswith(f"invalid_input: row {at + 2}")


def test_whole_numbers_of_any_size_are_exact():
    long = "7" * 200_000
    heights = read(column(2**53 + 1, f"{2**53}.0", "1e23", long, long[:-1] + "8")).heights
    assert heights == [2**53 + 1, 2**53, 10**23, Decimal(long), Decimal(long[:-1] + "8")]
    assert [type(height) for height in heights[:3]] == [int] * 3
    assert heights[3] < heights[4]


@pytest.mark.parametrize(
    "pair",
    [("0.10000000000000000001", "0.1"), (f"{2**53}.5", 2**53), ("1.1e-323", "1.2e-323")],
)
def test_heights_that_a_float_would_confuse_are_refused(pair):
    assert "row 2 and row 3" in refusal(column(*pair))


def test_long_decimals_are_read_where_their_order_is_safe():
    assert read(column("0.30000000000000004", "0.3")).heights == [0.1 + 0.2, 0.3]


@pytest.mark.parametrize(
    ("sheet", "unit"),
    [
        (column(4, "6 cm", name="Height [cm]"), "cm"),
        (column(4, 6, name="height_mm"), "mm"),
        (column(4, 6, name="Höhe in µm"), "µm"),
        (column('4"', "6 in"), "in"),
        (column("4 mm", 6), "mm"),
        ("id;height\n-;(cm)\nU;4\nV;6", "cm"),
        ("id;height;unit\nU;4;cm\nV;6;cm", "cm"),
    ],
)
def test_units(sheet, unit):
    batch = read(sheet)
    assert (batch.heights, batch.source["unit"]) == ([4, 6], unit)


@pytest.mark.parametrize(
    "sheet",
    [
        column("4 m", "6 mm"),
        column(4, "6 cm", name="height (mm)"),
        column(40, "6 cm"),
        "id;height;unit\nU;4;cm\nV;6;mm",
        "id;height;\nU;4;cm\nV;6;mm",
        "id;height;unit\nU;40;\nV;6;cm",
        "id;height;note\nU;4;cm\nV;60;fine",
        "unit;id;height\ncm;U;4\nmm;V;6",
    ],
)
def test_mixed_units_are_refused(sheet):
    assert refusal(sheet).startswith("invalid_input: row 3")
