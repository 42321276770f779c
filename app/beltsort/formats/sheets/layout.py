"""Brings a grid into the one shape that the later stages know: a table that runs downwards."""

import re
from bisect import bisect_left
from dataclasses import replace
from itertools import zip_longest

from beltsort.errors import invalid
from beltsort.formats.batch import MAX_SAMPLES, SheetOptions
from beltsort.formats.sheets import names
from beltsort.formats.sheets.grid import Grid, Row, Skip, cell_at, filled, question, too_large
from beltsort.formats.sheets.header import is_names_row, wanted_rank
from beltsort.formats.sheets.labels import has_digit, is_field
from beltsort.formats.sheets.numbers import has_number, is_number, is_running
from beltsort.formats.sheets.options import (
    ALL_CELLS,
    is_none,
    letter_index,
    ordinal,
    row_range,
    rows_choice,
)

_COLUMN_OPTIONS = ("height_column", "id_column", "position_column")
_HEADER_ROWS = 3


def within_rows(grid: Grid, options: SheetOptions) -> Grid:
    """Empty the rows that `rows` leaves out, but for the nearest header if they hold none."""
    if options.rows is None:
        return grid
    rows, wanted = grid.rows, row_range(options.rows)
    if wanted.start >= len(rows):
        raise invalid(f"rows={options.rows} starts under the last row, which is {len(rows)}")
    numeric = (i for i in range(wanted.start, len(rows)) if has_number(rows[i]))
    upwards = reversed(range(min(next(numeric, len(rows)), wanted.stop)))
    top = next((i for i in upwards if _may_be_header(rows, i)), wanted.start)
    near = range(max(top - _HEADER_ROWS, 0), min(top + _HEADER_ROWS, wanted.start))
    header = [i for i in near if top < wanted.start and not has_number(rows[i])]
    outside = {i: Skip.OUTSIDE for i in range(len(rows)) if i not in wanted and i not in header}
    kept = [[] if index in outside else row for index, row in enumerate(rows)]
    return replace(grid, rows=kept, left_out=outside)


def without_letters(grid: Grid, options: SheetOptions) -> SheetOptions:
    """Turn a column's letter into its number, unless a column has that letter as its name."""
    rows = grid.head().values()
    texts = {cell for row in rows if not has_number(row) for cell in row}
    numbers = {
        option: str(letter_index(value) + 1)
        for option in _COLUMN_OPTIONS
        if re.fullmatch("[A-Za-z]{1,2}", value := getattr(options, option) or "")
        and letter_index(value) < max(map(len, rows), default=0)
        and not any(names.name_rank(name, value) and (name, value) != ("g", "G") for name in texts)
    }
    return replace(options, **numbers)


def rows_of_heights(grid: Grid, options: SheetOptions) -> list[int]:
    """Find the rows that may be the heights of a table that lies sideways."""
    rows = {index: filled(row) for index, row in grid.head().items()}
    starts = {index: row[0] for index, row in rows.items() if has_number(row[:3])}
    named = [index for index in starts if wanted_rank(starts[index], options) == names.EXACT]
    # A letterhead may give a nominal height or two, but then a header follows further down.
    header = max((index for index, row in rows.items() if is_names_row(row)), default=0)
    # `Length` over `Width` are rows of measures, but `H-1` over `H-2` are samples.
    lengths = [i for i in starts if names.names_length(starts[i]) and not has_digit(str(starts[i]))]
    if not named and 2 * len(lengths) >= len(starts) and len(rows) > 1:
        named = [i for i in lengths if len(rows[i]) > 2 and not names.is_symbol(starts[i])]
    return named if named and named[0] >= header else []


def stand_upright(grid: Grid, options: SheetOptions) -> tuple[Grid, SheetOptions] | None:
    """Turn a list or a sideways table into columns. Return None if the grid is neither."""
    head, span = list(grid.head()), row_range(options.rows)
    wrapped = (options.height_column or "").lower() == "all"
    number = ordinal(options.height_column or "")
    named = [i for i in rows_of_heights(grid, options) if number in (None, i) and not wrapped]
    if named and len(head) > 1 and sum(map(is_number, grid.rows[named[0]])) < 2:
        doubt = f"row {named[0] + 1} gives one height, but no column is named as the heights"
        below = [rows_choice(named[0] + 1, span.stop, "the rows under it")]
        raise question(doubt, below if named[0] < head[-1] else [])
    if named:
        return _turn_table(grid, named[0]), replace(options, rows=None)
    unasked = options.height_column is None and is_none(options.id_column or "none")
    if wrapped or (unasked and _is_list(grid, head)):
        return _turn_list(grid, head, span), replace(options, height_column=None, rows=None)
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


def _turn_list(grid: Grid, head: list[int], span: range) -> Grid:
    """Make one column of all the cells, line by line."""
    top = next((index for index in head if has_number(grid.rows[index])), head[0])
    first = filled(grid.rows[top])[0]
    if top < head[-1] and not is_number(first) and names.height_rank(first) != names.EXACT:
        below = rows_choice(top + 1, span.stop, "the list is under it")
        raise question(f"row {top + 1} starts with a word, so it may be a title", [below])
    places = [(r, c) for r in range(top, len(grid.rows)) for c in _used_columns(grid, r)]
    titles = {index: Skip.ABOVE if index in head else Skip.EMPTY for index in range(top)}
    rows: list[Row] = [[grid.rows[row][column]] for row, column in places]
    check_shown(grid, sorted({row for row, _ in places}))
    return Grid(rows, grid.delimiter, (), places.__getitem__, titles | grid.left_out, grid.warnings)


def _turn_table(grid: Grid, heights: int) -> Grid:
    """Make a column of each row, with the same number. Titles and fields become empty ones."""
    last, kept = _used_columns(grid, heights)[-1], {}
    others = {index: row for index, row in enumerate(grid.rows) if filled(row)}
    for index, row in others.items():
        name, numbers = filled(row)[0], [cell for cell in row if is_number(cell)]
        # A row of the table has a name, and a value for the last sample too.
        whole = not is_number(name) and cell_at(row, last) != ""
        if whole or names.id_rank(name) or names.names_positions(name):
            kept[index] = row
        elif numbers and not is_field(name) and not (index < heights and is_running(numbers)):
            only = rows_choice(min(kept, default=heights), heights + 1, "only the sideways table")
            doubt = f"row {index + 1} may hold more samples; put them all in row {heights + 1}"
            choices = [only] if index > heights or not kept else []
            # With no other row to it, the table may be a list that wraps.
            choices += [ALL_CELLS] if list(kept) == [heights] else []
            raise question(doubt, choices, "invalid_input")
    if max(kept) * last > 16 * MAX_SAMPLES:
        raise too_large("the sheet has too many cells; keep only the ids and heights")
    turned = zip_longest(*(kept.get(index, []) for index in range(max(kept) + 1)), fillvalue="")
    left_out = {i: Skip.OTHER_MEASURE if i in others else Skip.EMPTY for i in range(len(grid.rows))}
    rows, left_out = list(map(list, turned)), left_out | grid.left_out
    return Grid(rows, grid.delimiter, (), lambda at: (heights, at), left_out, grid.warnings)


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


def _may_be_header(rows: list[Row], index: int) -> bool:
    """Right under a sample, unknown words are more likely a sample with a bad height."""
    row, follows_sample = rows[index], index > 0 and has_number(rows[index - 1])
    named = is_names_row(row) and (any(map(names.id_rank, row)) or not follows_sample)
    return named or (not has_number(row) and any(map(names.height_rank, row)))
