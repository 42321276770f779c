"""A table whose header and columns are known, and the account of its rows."""

from collections.abc import Iterable
from functools import cached_property

from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import labels
from beltsort.formats.sheets.columns import Columns
from beltsort.formats.sheets.grid import Cell, Grid, Row, Skip, cell_at, filled, text_of
from beltsort.formats.sheets.header import Header
from beltsort.formats.sheets.numbers import is_number

_NO_DIGITS = bytes.maketrans(b"123456789", b"000000000")
_PATTERN_IDS = 2000
_LONGEST_GAP = 40


class Body:
    """Answers questions about a table's rows. The stage `rows` fills in `samples` and `skipped`."""

    def __init__(self, grid: Grid, header: Header, columns: Columns, options: SheetOptions) -> None:
        self.grid, self.header, self.columns, self.options = grid, header, columns, options
        self.samples: list[int] = []
        self.skipped: dict[int, Skip] = {}
        # The rows with a height and an ordinary label. The others are judged against them.
        self.plain: list[int] = []
        # Ids mostly differ only in their digits, so each wording is looked at once.
        ordinary: dict[bytes, bool] = {}
        for index, row in enumerate(grid.rows[header.body :], header.body):
            if len(row) > columns.height and is_number(row[columns.height]):
                label = self.label(index)
                wording = label.encode(errors="replace").translate(_NO_DIGITS)
                if wording not in ordinary:
                    ordinary[wording] = labels.is_ordinary(label)
                if ordinary[wording]:
                    self.plain.append(index)

    def label(self, index: int) -> str:
        """The row's id, or else the text that stands before its height."""
        row = self.grid.rows[index]
        if (cell := cell_at(row, self.columns.id)) != "":
            return text_of(cell)
        before = row[self.columns.span.start : self.columns.height]
        return next((text_of(cell) for cell in before if cell != "" and not is_number(cell)), "")

    def height(self, index: int) -> Cell:
        return cell_at(self.grid.rows[index], self.columns.height)

    def own_cells(self, index: int) -> Row:
        return filled(self.grid.rows[index][self.columns.span.start : self.columns.span.stop])

    def other_measures(self, index: int) -> Row:
        return [cell_at(self.grid.rows[index], column) for column in self.columns.measures]

    @cached_property
    def ids(self) -> labels.IdPatterns:
        return self.patterns(self.plain[:_PATTERN_IDS] + self.plain[_PATTERN_IDS:][-_PATTERN_IDS:])

    @cached_property
    def plain_labels(self) -> set[str]:
        return set(map(self.label, self.plain))

    @cached_property
    def with_statistic_word(self) -> set[int]:
        """The plain rows such as `Mean | series B | 5.5`, whose word is not among the ids."""
        rows, columns = self.grid.rows, self.columns
        texts = set(columns.span) - {columns.id, columns.height, *columns.measures}
        cells = {cell_at(rows[index], column) for column in texts for index in self.plain}
        found = set(filter(labels.is_statistic_word, cells))
        return {index for index in self.plain if found and not found.isdisjoint(rows[index])}

    def patterns(self, indexes: Iterable[int]) -> labels.IdPatterns:
        return labels.IdPatterns(map(self.label, indexes))

    def in_tail(self, index: int) -> bool:
        return bool(self.plain) and index > self.plain[-1]

    def gap_before(self, index: int) -> list[Skip]:
        """Why the rows between the last sample and this row were skipped."""
        reasons: list[Skip] = []
        for above in range(index - 1, max(index - _LONGEST_GAP, self.header.body) - 1, -1):
            if above not in self.skipped:
                break
            reasons.append(self.skipped[above])
        return reasons
