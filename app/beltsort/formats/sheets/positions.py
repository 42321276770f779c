"""Reads the samples' places on the belt, where the sheet has a column of positions."""

import re
from contextlib import suppress

from beltsort.errors import Choice, Refusal
from beltsort.formats.sheets.grid import cell_at, question, shown, text_of
from beltsort.formats.sheets.labels import has_digit
from beltsort.formats.sheets.names import names_positions
from beltsort.formats.sheets.rows import Body

# 3, 03, 3.0, P3 or Slot 3.
_POSITION = re.compile(r"((?:[^\W\d]+[ -]?|#)?)0*([1-9][0-9]{0,8})(?:[.,]0*)?")
_ROW_ORDER = Choice("position_column", "none", "the rows are in belt order")


def belt_order(body: Body) -> tuple[list[int] | None, int | None]:
    """Return the samples' numbers in belt order, and the column that gave it, or two Nones."""
    if body.options.position_column is not None and body.columns.positions:
        return _order_by(body, body.columns.positions[0]), body.columns.positions[0]
    grid, found = body.grid, None
    for column in body.columns.positions:
        label = grid.column(column, body.header.over(column))
        cells = (text_of(cell_at(grid.rows[index], column)) for index in body.samples)
        if not names_positions(" ".join(body.header.over(column))):
            # Under a name that we don't know, 3, 1, 2 may be positions or may be ids.
            with suppress(Refusal):
                if (order := _order_by(body, column)) != sorted(order):
                    grid.warnings.append(f"If {label} holds positions, set position_column.")
        elif not any(map(has_digit, cells)):
            grid.warnings.append(f"The rows are taken in belt order: {label} has no numbers.")
        elif (order := _order_by(body, column)) == sorted(order):
            found = column
        else:
            choices = [Choice("position_column", str(column + 1), label), _ROW_ORDER]
            raise question(f"the positions in {label} are not 1, 2, 3 in row order", choices)
    return None, found


def _order_by(body: Body, column: int) -> list[int]:
    grid, label = body.grid, body.grid.column(column, body.header.over(column))

    def refusal(fault: str) -> Refusal:
        code = "invalid_input" if body.options.position_column else "ambiguous_sheet"
        return question(f"{fault}; correct {label}", [_ROW_ORDER], code)

    sample_at: dict[int, int] = {}
    prefixes = set()
    for number, index in enumerate(body.samples):
        cell = cell_at(grid.rows[index], column)
        found = _POSITION.fullmatch(text_of(cell))
        prefixes.add(found and found[1])
        if found is None or len(prefixes) > 1:
            raise refusal(f"{grid.place(index)}: {shown(cell)} is not a position from 1 up")
        if (first := sample_at.setdefault(int(found[2]), number)) != number:
            places = f"{grid.place(body.samples[first])} and {grid.place(index)}"
            raise refusal(f"{places} are both in slot {found[2]}")
    slots = range(1, len(body.samples) + 1)
    if empty := next((slot for slot in slots if slot not in sample_at), None):
        raise refusal(f"slot {empty} is empty, and the arm can't sort a belt with a gap")
    return [sample_at[slot] for slot in slots]
