"""A sheet's cells as a person sees them, whatever file they came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from beltsort.errors import Refusal, invalid, quoted

# A float is a number that a workbook stores as one, so its decimal mark is not in question.
Cell = str | float
Row = list[Cell]

# The header, the delimiter and the kinds of columns are judged by this many filled rows.
HEAD_ROWS = 200
# Wider than any table of samples. It bounds the search in a sheet of another kind.
_MAX_COLUMNS = 512


class Skip(StrEnum):
    """Why a row is no sample, as `source` words it."""

    EMPTY = "empty"
    ABOVE = "above the table"
    BESIDE = "beside the table"
    OUTSIDE = "outside the rows asked for"
    HEADER = "header"
    UNITS = "units"
    REPEATED = "repeated header"
    PAGE_BREAK = "page break"
    SUMMARY = "summary"
    NOTE = "note"
    OTHER_MEASURE = "not the row of heights"


class MarkedText(str):
    """A workbook's text with a `mark` that casts doubt on its row, such as `struck out`."""

    mark = ""


class ShownNumber(float):
    """A workbook's number with a mark, or with a format that gives it zeros or a unit."""

    mark = ""
    text = ""
    unit: str | None = None


@dataclass(frozen=True)
class Grid:
    """Stripped cells. `rows[0]` is row 1 of the spreadsheet, and rows may differ in length."""

    rows: list[Row]
    delimiter: str | None = None
    # Where cells were rearranged: the spreadsheet's row and column for each of `rows`.
    origin: Callable[[int], tuple[int, int]] | None = None
    # Whether its columns are the spreadsheet's rows.
    turned: bool = False
    # The spreadsheet's rows that were left out on the way to this grid.
    left_out: dict[int, Skip] = field(default_factory=dict)

    def place(self, index: int) -> str:
        if self.origin is None:
            return f"row {index + 1}"
        row, column = self.origin(index)
        return f"row {row + 1}, column {column + 1}"

    def reference(self, index: int) -> str:
        """Return a row's name in `skip_rows`: its number, or the cell that it came from."""
        if self.origin is None:
            return str(index + 1)
        row, column = self.origin(index)
        return f"{letters(column)}{row + 1}"

    def column(self, index: int, names: list[str]) -> str:
        """Name a column as people see it. In a table that lay sideways, they see a row."""
        place = f"row {index + 1}" if self.turned else f"column {letters(index)}"
        return f"{place} {quoted(' '.join(names))}" if names else place

    def fault(self, index: int, what: str) -> Refusal:
        return invalid(f"{self.place(index)}: {what}")

    def cells(self, column: int) -> list[Cell]:
        return [row[column] if column < len(row) else "" for row in self.rows]

    def head(self, start: int = 0) -> dict[int, Row]:
        """Return the first rows that hold anything, by their indexes."""
        rows = ((i, self.rows[i][:_MAX_COLUMNS]) for i in range(start, len(self.rows)))
        return dict(islice(((i, row) for i, row in rows if row and filled(row)), HEAD_ROWS))


def cell_at(row: Row, column: int | None) -> Cell:
    return row[column] if column is not None and column < len(row) else ""


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def text_of(cell: Cell) -> str:
    """Return a cell as a spreadsheet shows it: 1.0 is `1`."""
    if isinstance(cell, str):
        return cell
    return getattr(cell, "text", "") or repr(cell).removesuffix(".0")


def mark_of(cell: Cell) -> str:
    return getattr(cell, "mark", "")


def short(text: str, limit: int = 60) -> str:
    """Return users' text for `source`: one printable line."""
    line = " ".join(text[: 4 * limit].split())
    return "".join(c if c.isprintable() else "?" for c in line[:limit])


def shown(cell: Cell) -> str:
    return quoted(text_of(cell))


def letters(column: int) -> str:
    """Return a column's index as a spreadsheet heads it: 0 is A, and 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def too_large(detail: str) -> Refusal:
    return Refusal("too_large", detail)
