"""An unquoted comma or space inside a cell shifts the cells after it into the wrong columns."""

from itertools import islice

from beltsort.errors import invalid
from beltsort.formats.sheets.grid import HEAD_ROWS, Grid, Row, filled
from beltsort.formats.sheets.header import Header
from beltsort.formats.sheets.numbers import is_number

# The columns in which a row has numbers.
_Shape = tuple[int, ...]
_REMEDIES = {
    ",": "put quotes round a cell with a comma, or separate the cells with semicolons",
    " ": "separate the cells with tabs or semicolons",
}


def check_widths(grid: Grid, header: Header, height: int, samples: list[int]) -> None:
    if grid.delimiter not in _REMEDIES or grid.turned_from:
        return
    rows = [grid.rows[index] for index in samples]
    lengths = set(map(len, rows))
    width = len(header.parts) or min(lengths)
    if lengths == {width}:
        return
    # Every line ends in a comma, right after its height.
    if len(lengths) == 1 and height + 1 == width and not any(filled(row[width:]) for row in rows):
        return
    shapes = set(map(_shape, islice((row for row in rows if len(row) == width), HEAD_ROWS)))
    for index, row in zip(samples, rows, strict=True):
        if grid.delimiter == " ":
            wrong = len(row) != width
        else:
            wrong = len(row) > width and _is_shifted(row, width, shapes)
        if wrong:
            raise invalid(
                f"{grid.place(index)} has {len(row)} cells where the table has {width}; "
                + _REMEDIES[grid.delimiter]
            )


def _is_shifted(row: Row, width: int, regular: set[_Shape]) -> bool:
    """Commas in a closing remark do no harm: the numbers stay where other rows have them."""
    shape = _shape(row)
    if shape[-1] >= width or shape[-2:] == (width - 2, width - 1):
        return True
    if regular:
        return shape not in regular
    return len(shape) > 1 and bool(filled(row[width:]))


def _shape(row: Row) -> _Shape:
    return tuple(column for column, cell in enumerate(row) if is_number(cell))
