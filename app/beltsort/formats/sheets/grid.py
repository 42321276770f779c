"""A sheet's cells, whatever file they came from, and the ways to speak of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from beltsort.errors import Choice, Refusal, invalid, quoted

# A float is a number that a workbook stores as one, so its decimal mark is not in question.
Cell = str | float
Row = list[Cell]

# The header, the delimiter and the kinds of columns are judged by this many filled rows.
HEAD_ROWS = 200
# Wider than any table of samples. It bounds the search in a sheet of another kind.
_MAX_COLUMNS = 512
_MOST_OFFERS = 8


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


@dataclass(frozen=True)
class Grid:
    """Stripped cells. `rows[0]` is row 1 of the spreadsheet, and rows may differ in length."""

    rows: list[Row]
    delimiter: str | None = None
    # The indexes of a workbook's rows that are hidden or filtered out.
    hidden_rows: Sequence[range] = ()
    # Where cells were stood upright: the spreadsheet's row and column for each of `rows`.
    turned_from: Callable[[int], tuple[int, int]] | None = None
    # The spreadsheet's rows that were left out on the way to this grid.
    left_out: dict[int, Skip] = field(default_factory=dict)
    # Each stage adds a sentence here when it assumes something.
    warnings: list[str] = field(default_factory=list)

    def place(self, index: int) -> str:
        if self.turned_from is None:
            return f"row {index + 1}"
        row, column = self.turned_from(index)
        return f"row {row + 1}, column {column + 1}"

    def column(self, index: int, names: list[str]) -> str:
        """A column as people see it. In a table that lay sideways, they see a row."""
        place = f"row {index + 1}" if self.turned_from else f"column {letters(index)}"
        return f"{place} {quoted(' '.join(names))}" if names else place

    def fault(self, index: int, what: str) -> Refusal:
        return invalid(f"{self.place(index)}: {what}")

    def head(self, start: int = 0) -> dict[int, Row]:
        """The first rows that hold anything, by their indexes."""
        rows = ((index, self.rows[index][:_MAX_COLUMNS]) for index in range(start, len(self.rows)))
        return dict(islice(((index, row) for index, row in rows if filled(row)), HEAD_ROWS))


def cell_at(row: Row, column: int | None) -> Cell:
    return row[column] if column is not None and column < len(row) else ""


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def text_of(cell: Cell) -> str:
    """A cell as a spreadsheet shows it: 1.0 is `1`."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def short(text: str, limit: int = 60) -> str:
    """Users' text for `source`: one printable line."""
    line = " ".join(text[: 4 * limit].split())
    return "".join(c if c.isprintable() else "?" for c in line[:limit])


def shown(cell: Cell) -> str:
    return quoted(text_of(cell))


def letters(column: int) -> str:
    """A column's index as a spreadsheet heads it: 0 is A, and 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def question(doubt: str, choices: Sequence[Choice], code: str = "ambiguous_sheet") -> Refusal:
    """A refusal that offers choices, both in its message and for programs."""
    offers = " or ".join(f"{c.option}={c.value} ({c.label})" for c in choices[:_MOST_OFFERS])
    return Refusal(code, f"{doubt}. You can set {offers}" if choices else doubt, tuple(choices))


def too_large(detail: str) -> Refusal:
    return Refusal("too_large", detail)
