"""What the formats share: a library's values as cells, and a limit on their size."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from beltsort.errors import quoted
from beltsort.formats.batch import MAX_BYTES
from beltsort.formats.sheets.grid import Cell, Row, letters, too_large

# More than the cells that fit into MAX_BYTES of XML.
MAX_CELLS = 4_000_000
UNCALCULATED = "#UNCALCULATED"


@dataclass
class Survey:
    """What calamine would lose of a sheet, as found in its XML."""

    hidden_rows: list[range] = field(default_factory=list)
    # By row and column: errors, formulas with no result, and integers too long for a float.
    texts: dict[tuple[int, int], str] = field(default_factory=dict)


class Extent:
    """Counts a workbook's cells and text, and refuses it before it fills the memory.

    Calamine keeps a sheet as a full rectangle from A1, with its own copy of each cell's text.
    """

    def __init__(self) -> None:
        self._name = ""
        self._earlier_cells = self._rows = self._columns = self._text = 0

    def start_sheet(self, name: str) -> None:
        self._earlier_cells += self._rows * (self._columns + 1)
        self._name, self._rows, self._columns = name, 0, 0

    def add(self, row: int, column: int, text_length: int) -> None:
        self._rows, self._columns = max(self._rows, row + 1), max(self._columns, column + 1)
        self._text += text_length
        if self._earlier_cells + self._rows * (self._columns + 1) > MAX_CELLS:
            raise too_large(
                f"sheet {quoted(self._name)} reaches to cell {letters(self._columns - 1)}"
                f"{self._rows}, so the workbook spans over {MAX_CELLS:,} cells; "
                "delete stray or repeated cells far from the table"
            )
        if self._text > MAX_BYTES:
            raise too_large(
                f"the workbook repeats text that comes to over {MAX_BYTES >> 20} MiB unpacked; "
                "keep only the ids and heights"
            )


def is_long_integer(text: str) -> bool:
    return len(text) > 15 and text.isdigit()


def row_of(values: Iterable[object]) -> Row:
    return [value if type(value) is float else _cell(value) for value in values]


def _cell(value: object) -> Cell:
    """Dates, times and truth values become text that is no number."""
    if isinstance(value, str):
        return value.replace("\u200b", "").replace("\ufeff", "").strip()
    if isinstance(value, bool):
        return str(value).upper()
    return float(value) if isinstance(value, int) and abs(value) < 2**53 else str(value)
