"""Brings a grid into the one shape that the later stages know: a table that runs downwards."""

import re
from bisect import bisect_left
from dataclasses import replace

from beltsort.errors import invalid
from beltsort.formats.batch import MAX_SAMPLES, SheetOptions
from beltsort.formats.sheets.grid import Grid, Row, Skip, cell_at, filled, question, too_large
from beltsort.formats.sheets.header import MAX_COLUMNS, is_names_row, wanted_rank
from beltsort.formats.sheets.labels import is_field
from beltsort.formats.sheets.names import EXACT, height_rank, id_rank, name_rank, names_positions
from beltsort.formats.sheets.numbers import is_number, is_running
from beltsort.formats.sheets.options import is_none, letter_index, ordinal, row_range, rows_choice

_COLUMN_OPTIONS = ("height_column", "id_column", "position_column")
_HEADER_ROWS = 3


def within_rows(grid: Grid, options: SheetOptions) -> Grid:
    """Empty the rows that `rows` leaves out, but for the nearest header if they hold none."""
    if options.rows is None:
        return grid
    rows, wanted = grid.rows, row_range(options.rows)
    numeric = (i for i in range(wanted.start, len(rows)) if any(map(is_number, rows[i])))
    upwards = range(min(next(numeric, len(rows)), wanted.stop) - 1, -1, -1)
    names = next((i for i in upwards if _may_be_header(rows[i])), wanted.start)
    near = range(names - _HEADER_ROWS, min(names + _HEADER_ROWS, wanted.start))
    header = [
        i for i in near if 0 <= i < len(rows) and names < wanted.start and not _has_number(rows[i])
    ]
    outside = {i: Skip.OUTSIDE for i in range(len(rows)) if i not in wanted and i not in header}
    if wanted.start >= len(rows):
        raise invalid(f"rows={options.rows} starts under the last row, which is {len(rows)}")
    kept = [[] if index in outside else row for index, row in enumerate(rows)]
    return replace(grid, rows=kept, left_out=outside)


def without_letters(grid: Grid, options: SheetOptions) -> SheetOptions:
    """Turn a column's letter into its number, unless a column has that letter as its name."""
    rows = [grid.rows[index][:MAX_COLUMNS] for index in grid.head()]
    names = {cell for row in rows if not _has_number(row) for cell in row}
    numbers = {
        option: str(letter_index(value) + 1)
        for option in _COLUMN_OPTIONS
        if re.fullmatch("[A-Za-z]{1,2}", value := getattr(options, option) or "")
        and letter_index(value) < max(map(len, rows), default=0)
        and not any(name_rank(name, value) and (name, value) != ("g", "G") for name in names)
    }
    return replace(options, **numbers)


def rows_of_heights(grid: Grid, options: SheetOptions) -> list[int]:
    """Find the rows that start with the heights' name, in a table that lies sideways."""
    cells = {index: filled(grid.rows[index]) for index in grid.head()}
    named = [
        index
        for index, row in cells.items()
        if wanted_rank(row[0], options) == EXACT and _has_number(row[1:3])
    ]
    # A letterhead may give a nominal height or two, but then a header follows further down.
    if named and any(is_names_row(row) for index, row in cells.items() if index > named[0]):
        return []
    return named


def stand_upright(grid: Grid, options: SheetOptions) -> tuple[Grid, SheetOptions] | None:
    """Turn a list or a sideways table into columns. Return None if the grid is neither."""
    head, span = grid.head(), row_range(options.rows)
    by_number = ordinal(options.height_column or "") is not None
    named = [] if by_number else rows_of_heights(grid, options)
    if len(named) > 1:
        tops = [span.start, *(index + 1 for index in named)]
        parts = [rows_choice(a, b + 1, f"row {b + 1}") for a, b in zip(tops, named, strict=False)]
        raise question("several rows are named as heights", parts)
    if named and len(head) > 1 and sum(map(is_number, grid.rows[named[0]])) < 2:
        doubt = f"row {named[0] + 1} gives one height, but no column is named as the heights"
        below = [rows_choice(named[0] + 1, span.stop, "the rows under it")]
        raise question(doubt, below if named[0] < head[-1] else [])
    if named:
        return _turn_table(grid, named[0], options)
    wrapped = (options.height_column or "").lower() == "all"
    unasked = options.height_column is None and is_none(options.id_column or "none")
    if wrapped or (unasked and _is_list(grid, head)):
        return _turn_list(grid, head), replace(options, height_column=None, rows=None)
    return None


def check_shown(grid: Grid, samples: list[int]) -> None:
    """Only a person knows whether a sample that is filtered out is on the belt."""
    for hidden in grid.hidden_rows:
        at = bisect_left(samples, hidden.start)
        if at < len(samples) and samples[at] in hidden:
            raise invalid(
                f"{grid.place(samples[at])} is hidden or filtered out; show it if its sample is on "
                "the belt, or else remove it"
            )


def _is_list(grid: Grid, head: list[int]) -> bool:
    """Return True for one line of numbers, under nothing but titles."""
    *above, cells = (filled(grid.rows[index]) for index in head)
    if any(len(title) > 1 or is_number(title[0]) for title in above):
        return False
    numbers = sum(map(is_number, cells[:100]))
    if not above:
        return numbers > 0 and (len(cells) > 2 or (len(cells) == 2 and is_number(cells[0])))
    return numbers > 1 and is_number(cells[0])


def _turn_list(grid: Grid, head: list[int]) -> Grid:
    """Make one column of all the cells, line by line."""
    top = next((index for index in head if _has_number(grid.rows[index])), head[0])
    places = [(r, c) for r in range(top, len(grid.rows)) for c in _used_columns(grid, r)]
    titles = {index: Skip.ABOVE if index in head else Skip.EMPTY for index in range(top)}
    rows: list[Row] = [[grid.rows[row][column]] for row, column in places]
    check_shown(grid, sorted({row for row, _ in places}))
    return Grid(rows, grid.delimiter, (), places.__getitem__, titles | grid.left_out, grid.warnings)


def _turn_table(grid: Grid, heights: int, options: SheetOptions) -> tuple[Grid, SheetOptions]:
    """Make columns of the rows of ids, positions and heights. Options may name or number them."""
    used = _used_columns(grid, heights)
    others = {i: row for i, row in enumerate(grid.rows) if i != heights and filled(row)}
    names = {index: filled(row)[0] for index, row in others.items()}

    def asked_for(wanted: str) -> list[int]:
        return [i for i in names if ordinal(wanted) == i or name_rank(names[i], wanted)][:1]

    labelled = (i for i in others if i < heights and _labels_all(others[i], grid.rows[heights]))
    by_name = sorted((i for i in names if id_rank(names[i])), key=lambda i: -id_rank(names[i]))
    ids = asked_for(options.id_column or "") or [*by_name, *labelled][:1]
    positions = asked_for(options.position_column or "")
    slots = positions or [index for index in names if names_positions(names[index])][:1]
    kept = [*ids, *(index for index in slots if index not in ids), heights]
    for index, row in others.items():
        numbers = [cell for cell in row if is_number(cell)]
        # Another measure has a name, and a value for the last sample too.
        measure = not is_number(names[index]) and cell_at(row, used[-1]) != ""
        proved = measure or is_field(str(names[index])) or (index < heights and is_running(numbers))
        if numbers and index not in kept and not proved:
            keep = rows_choice(min(kept), max(kept) + 1, "only the sideways table")
            doubt = f"row {index + 1} may hold more samples; put them all in row {heights + 1}"
            raise question(doubt, [] if min(kept) < index < max(kept) else [keep], "invalid_input")
    width = max(len(grid.rows[index]) for index in kept)
    rows = [[cell_at(grid.rows[index], column) for index in kept] for column in range(width)]
    rest = (index for index in range(len(grid.rows)) if index not in kept)
    left_out = {i: Skip.OTHER_MEASURE if i in others else Skip.EMPTY for i in rest} | grid.left_out
    turned = Grid(rows, grid.delimiter, (), lambda at: (heights, at), left_out, grid.warnings)
    return turned, replace(
        options,
        rows=None,
        id_column="1" if asked_for(options.id_column or "") else options.id_column,
        position_column=str(kept.index(slots[0]) + 1) if positions else options.position_column,
    )


def _used_columns(grid: Grid, index: int) -> list[int]:
    """Return the filled columns of a row of heights, which may have no hole after a number."""
    row = grid.rows[index]
    used = [column for column, cell in enumerate(row) if cell != ""]
    if len(used) > MAX_SAMPLES + 2:
        raise too_large(f"row {index + 1} has over {MAX_SAMPLES:,} samples; split the batch")
    for column in used[:-1]:
        if row[column + 1] == "" and is_number(row[column]):
            raise invalid(f"row {index + 1}, column {column + 2} has no height; fill it in")
    return used


def _labels_all(row: Row, heights: Row) -> bool:
    over = [cell_at(row, at) for at, cell in enumerate(heights[:MAX_COLUMNS]) if is_number(cell)]
    return "" not in over and not all(map(is_number, over))


def _may_be_header(row: Row) -> bool:
    return is_names_row(row) or (not _has_number(row) and any(map(height_rank, row)))


def _has_number(row: Row) -> bool:
    return any(map(is_number, row))
