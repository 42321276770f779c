"""Reads the samples' heights, with one decimal mark, one unit, and their exact order."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from beltsort.errors import invalid
from beltsort.formats.batch import Height
from beltsort.formats.sheets.grid import HEAD_ROWS, Cell, Grid, cell_at, question, shown, text_of
from beltsort.formats.sheets.names import unit_in
from beltsort.formats.sheets.numbers import Written, written
from beltsort.formats.sheets.options import DECIMAL_COMMA, DECIMAL_POINT
from beltsort.formats.sheets.rows import Body

# Up to 15 digits, numbers that differ are floats that differ.
_FLOAT_DIGITS = 15
# Python's default limit on the digits of `int()`.
_INT_DIGITS = 4300
_NOT_THOUSANDS = re.compile("[.,](?![0-9]{3}(?![0-9]))")
_WORD = {",": "comma", ".": "point"}


@dataclass(frozen=True)
class Heights:
    values: list[Height]
    decimal: str | None
    unit: str | None


def read_heights(body: Body) -> Heights:
    grid, column = body.grid, body.columns.height
    cells = [grid.rows[index][column] for index in body.samples]
    if uniform := _read_uniform(body, cells):
        return uniform
    # Heights repeat, so each spelling is worked out once. This is the first row that has it.
    first: dict[Cell, int] = {}
    for cell, index in zip(cells, body.samples, strict=True):
        first.setdefault(cell, index)
    texts: dict[Cell, Written] = {
        cell: parts for cell in first if isinstance(cell, str) and (parts := written(cell))
    }
    unit = _unit(body, cells, texts)
    mark = _decimal_mark(body, first, texts)
    plain = _plain(first, texts, mark or ".")
    values = {cell: _height(text) for cell, text in plain.items()}
    for cell, value in values.items():
        if not 0 < value < math.inf:
            what = f"the height {shown(cell)} is out of range; heights are positive finite numbers"
            raise grid.fault(first[cell], what)
    if any(len(plain[cell]) > _FLOAT_DIGITS or "e" in plain[cell].lower() for cell in texts):
        _check_precision(grid, first, plain, values)
    return Heights([values[cell] for cell in cells], mark, unit)


def _read_uniform(body: Body, cells: list[Cell]) -> Heights | None:
    """Most columns are short numbers written one way, which one pattern reads much faster."""
    parts = written(cells[0]) if isinstance(cells[0], str) else None
    if parts is None or body.columns.unit is not None or float in map(type, cells):
        return None
    lines, named = "\n".join(map(str, cells)) + "\n", _unit_of_header(body)
    mark = "," if "," in lines else "." if "." in lines else None
    suffix = re.sub(r"^.*[0-9][.,]?", "", str(cells[0])) if parts.unit else ""
    line = rf"[0-9]{{1,9}}+(?:\{mark or '.'}[0-9]{{1,6}}+)?{re.escape(suffix)}\n"
    agrees = body.options.decimal in (None, mark) and (not suffix or named in (None, parts.unit))
    certain = mark is None or _NOT_THOUSANDS.search(lines)
    if not (agrees and certain and re.fullmatch(f"(?:{line})++", lines)):
        return None
    rough = list(map(float, lines.replace(suffix + "\n", " ").replace(",", ".").split()))
    values: list[Height] = [int(value) if value.is_integer() else value for value in rough]
    return Heights(values, mark, named or parts.unit) if min(rough) > 0 else None


def _unit_of_header(body: Body) -> str | None:
    return next(filter(None, map(unit_in, body.header.over(body.columns.height))), None)


def _unit(body: Body, cells: list[Cell], texts: dict[Cell, Written]) -> str | None:
    """Find the one unit, which may stand in the header, in a column or after each number."""
    grid, columns = body.grid, body.columns
    named = _unit_of_header(body)
    unit, bare = named, []
    for index, cell in zip(body.samples, cells, strict=True):
        own = texts[cell].unit if cell in texts else None
        beside = cell_at(grid.rows[index], columns.unit)
        if not own and beside == "":
            bare.append(index)
        other = None if beside == "" else unit_in(beside) or shown(beside)
        for given in filter(None, (own, other)):
            unit = unit or given
            if given != unit:
                what = f"the unit is {given}, but other heights are in {unit}; use one unit"
                raise grid.fault(index, what)
    if bare and unit and not named:
        # Bare numbers are commonly millimetres, and people write the unit on the exception.
        if unit != "mm":
            marked = min(set(body.samples).difference(bare))
            what = f"{grid.place(marked)} is in {unit}, but {grid.place(bare[0])} has no unit"
            raise invalid(f"{what}; put the unit in the header, or on every height")
        grid.warnings.append(f"Heights with no unit, as in {grid.place(bare[0])}, count as mm.")
    return unit


def _decimal_mark(body: Body, first: dict[Cell, int], texts: dict[Cell, Written]) -> str | None:
    grid, option = body.grid, body.options.decimal
    marked = (cell for cell, parts in texts.items() if "." in parts.digits or "," in parts.digits)
    # The first cell that shows each mark. A cell such as 1,200 shows none.
    shows: dict[str | None, Cell] = {}
    for cell in marked:
        shows.setdefault(texts[cell].mark, cell)
    doubtful = shows.pop(None, None)
    if option:
        for mark, cell in shows.items():
            if mark != option:
                what = f"{shown(cell)} is not a number with a decimal {_WORD[option]}"
                raise grid.fault(first[cell], f"{what}; correct the cell or the decimal option")
        return option
    if doubtful is None or len(shows) == 1:
        return next(iter(shows), None)
    if not shows and (mark := _mark_of_the_table(body, texts)):
        return mark
    digits = texts[doubtful].digits
    small, large = f"{float(digits.replace(',', '.')):g}", re.sub("[.,]", "", digits)
    if not shows and _same_order(_plain(first, texts, ","), _plain(first, texts, ".")):
        grid.warnings.append(f"{shown(doubtful)} was read as {small}, not as {large}.")
        return "," if "," in digits else "."
    doubt = f"{shown(doubtful)} may be {small} or {large}, which changes the order"
    raise question(f"{grid.place(first[doubtful])}: {doubt}", [DECIMAL_COMMA, DECIMAL_POINT])


def _mark_of_the_table(body: Body, texts: dict[Cell, Written]) -> str | None:
    """The decimal mark that the delimiter implies, or that the other columns agree on."""
    if body.grid.delimiter == "," and not any("," in parts.digits for parts in texts.values()):
        return "."
    rows = (body.grid.rows[index] for index in body.samples[:HEAD_ROWS])
    cells = (cell_at(row, column) for row in rows for column in body.columns.measures)
    found = (written(cell) for cell in cells if isinstance(cell, str))
    marks = {parts.mark for parts in found if parts} - {None}
    return marks.pop() if len(marks) == 1 else None


def _plain(cells: Iterable[Cell], texts: dict[Cell, Written], mark: str) -> dict[Cell, str]:
    """A number that shows its own mark is read by it, since typed columns mix 9,5 and 9.5."""
    return {
        cell: parts.plain(parts.mark or mark) if (parts := texts.get(cell)) else text_of(cell)
        for cell in cells
    }


def _same_order(one: dict[Cell, str], other: dict[Cell, str]) -> bool:
    pairs = sorted((_height(one[cell]), _height(other[cell])) for cell in one)
    return all(a[1] < b[1] if a[0] < b[0] else a[1] == b[1] for a, b in pairwise(pairs))


def _height(text: str) -> Height:
    """Whole numbers are exact, however they are written. Out of range gives 0, inf or nan."""
    if len(text) <= _FLOAT_DIGITS and "e" not in text and "E" not in text:
        rough = float(text)
        return int(rough) if rough.is_integer() else rough
    whole, _, fraction = text.lstrip("+0").partition(".")
    if whole.isdigit() and not fraction.strip("0"):
        return int(whole) if len(whole) <= _INT_DIGITS else Decimal(whole)
    rough = float(text)
    if 0 < rough < math.inf and rough.is_integer() and Decimal(text) == int(Decimal(text)):
        return int(Decimal(text))
    return rough


def _check_precision(
    grid: Grid, first: dict[Cell, int], plain: dict[Cell, str], values: dict[Cell, Height]
) -> None:
    exact = sorted(((Decimal(text), cell) for cell, text in plain.items()), key=lambda p: p[0])
    for (low, lower), (high, higher) in pairwise(exact):
        if low < high and not values[lower] < values[higher]:
            one, other = sorted((first[lower], first[higher]))
            raise invalid(
                f"{grid.place(one)} and {grid.place(other)}: the heights differ only past the "
                "15th digit; round them, or give them as whole numbers in a smaller unit"
            )
