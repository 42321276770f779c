"""What the formats share: a value and its format become a cell, within a limit on their size."""

import re
from dataclasses import dataclass
from functools import lru_cache

from beltsort.errors import quoted
from beltsort.formats.batch import MAX_BYTES
from beltsort.formats.sheets.grid import Cell, Grid, MarkedText, ShownNumber, letters, too_large
from beltsort.formats.sheets.numbers import written

MAX_CELLS = 4_000_000
UNCALCULATED = "#UNCALCULATED"
PASSWORD = "the workbook has a password; save a copy without one"
HIDDEN, STRUCK = "hidden or filtered out", "struck out"
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|(General|[0#?][0#?,.]*)|\[[^]]*]|[_*].|(;.*)|(.)', re.I)


@dataclass(frozen=True)
class Sheet:
    # Its place among the workbook's tabs, from 0.
    index: int
    name: str
    hidden: bool
    grid: Grid


class Book:
    """Collects a workbook's filled cells, and refuses it before it fills the memory."""

    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self._earlier_cells = self._columns = self._text = 0

    def start_sheet(self, name: str, hidden: bool) -> None:
        if self.sheets:
            self._earlier_cells += len(self.sheets[-1].grid.rows) * (self._columns + 1)
        self.sheets.append(Sheet(len(self.sheets), name, hidden, Grid([])))
        self._columns = 0

    def count(self, row: int, column: int, text_length: int) -> None:
        self._columns, self._text = max(self._columns, column + 1), self._text + text_length
        if self._earlier_cells + (row + 1) * (self._columns + 1) > MAX_CELLS:
            raise too_large(
                f"sheet {quoted(self.sheets[-1].name)} reaches to cell {letters(self._columns - 1)}"
                f"{row + 1}, so the workbook spans over {MAX_CELLS:,} cells; "
                "delete stray or repeated cells far from the table"
            )
        if self._text > MAX_BYTES:
            raise too_large(f"the workbook repeats text that comes to over {MAX_BYTES >> 20} MiB")

    def put(self, row: int, column: int, cell: Cell) -> None:
        if cell != "":
            self.count(row, column, len(cell) if isinstance(cell, str) else 0)
            rows = self.sheets[-1].grid.rows
            rows.extend([] for _ in range(len(rows), row + 1))
            rows[row].extend([""] * (column + 1 - len(rows[row])))
            rows[row][column] = cell


def as_seen(value: object, mark: str = "", text: str = "") -> Cell:
    """`text` is a number as its format shows it. Dates and truth values become text."""
    if isinstance(value, bool):
        value = str(value).upper()
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53):
        if not text and not mark:
            return float(value)
        # A format may make a code of a number, as in P-007, or give it a unit that is no length.
        if (parts := written(text)) or not text:
            number = ShownNumber(value)
            number.mark, number.text, number.unit = mark, text, parts.unit if parts else None
            return number
        value = text
    cell = str(value).replace("\u200b", "").replace("\ufeff", "").strip()
    if mark:
        cell = MarkedText(cell)
        cell.mark = mark
    return cell


def formatted(value: object, code: str) -> str:
    """Return a number with the zeros and words of its format, or nothing if there are none."""
    if type(value) not in (int, float) or not (pieces := _pieces(code)):
        return ""
    digits, shown = repr(value).removesuffix(".0"), ""
    first = next((at for at, (_, places) in enumerate(pieces) if places), 0)
    for at, (words, places) in reversed(list(enumerate(pieces))):
        whole, _, fraction = places.partition(".")
        if at == first:
            integer, point, rest = digits.partition(".")
            rest = rest.ljust(fraction.count("0"), "0")
            shown = f"{integer.zfill(whole.count('0'))}{point or '.' * bool(rest)}{rest}{shown}"
        elif places:
            digits, shown = (
                digits[: -len(places)],
                digits[-len(places) :].zfill(len(places)) + shown,
            )
        shown = words + shown
    return shown.strip()


@lru_cache(maxsize=256)
def _pieces(code: str) -> list[tuple[str, str]]:
    """Split the format of positive numbers into literal words and runs of digits' places."""
    if re.fullmatch(r"General|@|[0#?.,]+E[+-]0+|.*\?/.*", code, re.IGNORECASE):
        return []
    found = _FORMAT_PART.findall(code[:255])
    return [(text + escaped + other, places) for text, escaped, places, _, other in found]
