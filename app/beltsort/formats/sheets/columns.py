"""Chooses the columns of heights, ids, positions and units."""

import re
from dataclasses import dataclass

from beltsort.errors import Choice, Refusal, invalid, quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import words
from beltsort.formats.sheets.grid import Grid, cell_at, filled, question, text_of
from beltsort.formats.sheets.header import MAX_COLUMNS, Header, is_names_row
from beltsort.formats.sheets.names import (
    has_other_unit,
    height_rank,
    id_rank,
    is_symbol,
    is_unit,
    name_rank,
    names_length,
    names_positions,
    tokens,
    unit_in,
)
from beltsort.formats.sheets.numbers import is_number, is_running
from beltsort.formats.sheets.options import is_none, ordinal

_ALL_CELLS = Choice("height_column", "all", "every number is a height, line by line")
_DATE = re.compile(r"[0-9]{1,4}([-./])[0-9]{1,2}\1[0-9]{2,4}\b|[0-9]{1,2}:[0-9]{2}\b")


@dataclass(frozen=True)
class Columns:
    """The indexes of the columns that play a part in reading a table."""

    height: int
    id: int | None
    unit: int | None
    # The column that `position_column` asks for, or else those that are named as positions.
    positions: list[int]
    # The other columns of measured numbers.
    measures: list[int]
    # The table's own columns, without what stands beside it.
    span: range


def choose_columns(grid: Grid, header: Header, options: SheetOptions) -> Columns:
    table = _Table(grid, header)
    given_id = table.asked_for("id_column", options.id_column)
    position = table.asked_for("position_column", options.position_column)
    height = table.asked_for("height_column", options.height_column)
    if height is None:
        height = table.likely_height(taken={given_id, position})
    for option, column in (("id_column", given_id), ("position_column", position)):
        if column == height:
            raise invalid(f"height_column and {option} are the same column; change one of them")
    span = table.span_around(height)
    label = table.likely_id(height, span) if options.id_column is None else given_id
    named = [c for c in span if c != height and table.cells[c] and table.is_positions(c)]
    positions = named if options.position_column is None else [] if position is None else [position]
    if label is not None:
        # An empty column parts the table from whatever stands beside it.
        gaps = [c for c in span if not table.cells[c] and not header.over(c)]
        start = max((c for c in gaps if c < min(label, height)), default=span.start)
        span = range(start, min((c for c in gaps if c > max(label, height)), default=span.stop))
    measures = [c for c in table.numeric if c in span and c not in (height, label)]
    return Columns(height, label, table.units_beside(height, label), positions, measures, span)


def _names_height(parts: list[str]) -> bool:
    if any(id_rank(part) > 1 for part in parts):
        return False
    # Under another name, a bare h is hours.
    names = parts[:1] + [part for part in parts[1:] if part != "h"]
    return any(map(height_rank, names)) and words.NOT_HEIGHT.isdisjoint(tokens(" ".join(parts)))


def _is_no_length(name: str) -> bool:
    if unit_in(name):
        return False
    other_quantity = not words.OTHER_QUANTITIES.isdisjoint(tokens(name))
    return other_quantity or has_other_unit(name) or is_unit(name)


class _Table:
    """The header and the first cells of each column, from which the columns are told apart."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self.header, self.delimiter, self.warnings = header, grid.delimiter, grid.warnings
        rows = [grid.rows[index] for index in grid.head(header.body)]
        # A wider header starts another table, which says nothing about these columns.
        wider = (i for i, row in enumerate(rows) if i and len(row) > len(header.parts) > 0)
        rows = rows[: next((i for i in wider if is_names_row(rows[i])), None)]
        width = min(max([len(header.parts), *map(len, rows)]), MAX_COLUMNS)
        # Rows with no number are footers or faults, and say nothing about the columns.
        rows = [row for row in rows if any(map(is_number, row[:width]))] or rows
        self.row_count, self.first_row = len(rows), rows[0] if rows else []
        self.cells = [filled([cell_at(row, column) for row in rows]) for column in range(width)]
        self.numbers = [list(filter(is_number, cells)) for cells in self.cells]
        self.numeric = [
            c for c in range(width) if 0 < len(self.cells[c]) <= 2 * len(self.numbers[c])
        ]

    def asked_for(self, option: str, wanted: str | None) -> int | None:
        if wanted is None or (is_none(wanted) and option != "height_column"):
            return None
        index = ordinal(wanted)
        if index is not None and index < len(self.cells):
            return index
        ranks = [
            max((name_rank(part, wanted) for part in [*parts, " ".join(parts)]), default=0)
            for parts in self.header.parts
        ]
        found = [column for column, rank in enumerate(ranks) if rank and rank == max(ranks)]
        if len(found) > 1:
            raise self._which(f"{option}={quoted(wanted)} fits several columns", option, found)
        if not found:
            used = [c for c, cells in enumerate(self.cells) if cells]
            usable = used if option == "id_column" else self.numeric
            doubt = f"{option}={quoted(wanted)} is none of the columns"
            raise self._which(doubt, option, usable, "invalid_input")
        return found[0]

    def is_positions(self, column: int) -> bool:
        return names_positions(" ".join(self.header.over(column)))

    def likely_height(self, taken: set[int | None]) -> int:
        over = self.header.over
        named = [c for c in range(len(self.cells)) if c not in taken and _names_height(over(c))]
        # H may be hardness, where another column spells the word out.
        spelt = [c for c in named if any(height_rank(p) and not is_symbol(p) for p in over(c))]
        named = spelt or named
        named = [c for c in named if self.numbers[c]] or named
        if not named:
            return self._only_numeric(taken)
        if self._shares_name(named[-1]):
            named.append(named[-1] + 1)
        # With commas or spaces, `widths` names the row that has too many cells.
        elif self.delimiter not in (",", " ") and max(self.numeric, default=0) >= self._width:
            raise self._which("the header is shorter than the rows", "height_column", self.numeric)
        if len(named) > 1:
            raise self._which("several columns are named as heights", "height_column", named)
        return named[0]

    def _shares_name(self, column: int) -> bool:
        """`Height` merged over `before | after` leaves the next column only its lower name."""
        own, beside = self.header.over(column), self.header.over(column + 1)
        lower = len(own) == len(beside) + 1 > 1 and not is_unit(own[1]) and not is_symbol(own[1])
        nameless = beside in ([], own[1:]) and column + 1 < self._width
        return (lower or nameless) and column + 1 in self.numeric

    @property
    def _width(self) -> int:
        return len(self.header.parts)

    def span_around(self, height: int) -> range:
        """Tables side by side repeat their names, and each starts at the first of them."""
        names = [self.header.name(column) for column in range(len(self.cells))]
        first = next(filter(None, names), "")
        if not names[height] or names.count(names[height]) < 2:
            return range(len(names))
        starts = [column for column, name in enumerate(names) if name == first]
        start = max((column for column in starts if column <= height), default=0)
        return range(start, min((c for c in starts if c > height), default=len(names)))

    def likely_id(self, height: int, span: range) -> int | None:
        used = [c for c in span if c != height and self.cells[c]]
        ranks = {c: max(map(id_rank, self.header.over(c)), default=0) for c in used}
        best = max(used, key=ranks.__getitem__, default=None)
        if best is not None and ranks[best] > 1:
            return best
        for column in used:
            cells = self.cells[column]
            if (
                (column < height or self.header.row is None)
                and column not in self.numeric
                and 2 * len(cells) > self.row_count
                and not _DATE.match(text_of(cells[0]))
                and not all(is_unit(cell) and len(text_of(cell)) > 1 for cell in cells)
                # Beside a column of numbers for ids, other text is a grade or a legend.
                and (best is None or not ranks[best] or self._names_each_row(column))
            ):
                # A material that repeats gives way to an `Experiment ID` that doesn't.
                coded = (c for c in used if self._is_coded(c) and self._names_each_row(c))
                return column if self._names_each_row(column) else next(coded, column)
        if best is not None and ranks[best]:
            return best
        return next((c for c in used[:1] if c < height and self._counts_rows(c)), None)

    def _is_coded(self, column: int) -> bool:
        name = " ".join(self.header.over(column))
        return not (words.ID | words.NUMBER).isdisjoint(tokens(name)) and not unit_in(name)

    def _names_each_row(self, column: int) -> bool:
        cells = self.cells[column]
        return len(set(cells)) == len(cells) and cell_at(self.first_row, column) != ""

    def units_beside(self, height: int, label: int | None) -> int | None:
        """Find a column of units: right after the heights, or else headed as their unit."""
        found = []
        for column, cells in enumerate(self.cells):
            if column != label and any(is_unit(cell) and unit_in(cell) for cell in cells):
                name = set(tokens(self.header.name(column)))
                headed = bool(name & words.UNIT_HEADINGS)
                # A lone `m` or `in` among other words is no unit.
                surely = all(map(is_unit, cells)) or not {"mm", "cm"}.isdisjoint(cells)
                if column == height + 1 and (headed or surely):
                    return column
                if headed and not name - words.UNIT_HEADINGS - words.HEIGHT:
                    found.append(column)
        return found[0] if found else None

    def _only_numeric(self, taken: set[int | None]) -> int:
        used = [column for column, cells in enumerate(self.cells) if cells]
        if len(used) == 1 and self.header.row is None:
            return used[0]
        numeric = [column for column in self.numeric if column not in taken]
        found = [column for column in numeric if not self._may_be_ids(column)]
        # Under a name that we don't know, two numbers that run prove nothing.
        if found and (self.row_count > 2 or not self.header.over(found[0])):
            found = found[1:] if self._counts_rows(found[0]) else found
        if self.header.row is None and len(found) > 1 and found == used:
            doubt = "the lines hold only numbers, and a table of them would need a header"
            # Any one column of a list that wraps would lose most of its samples.
            columns = self._choices("height_column", found if len(found) == 2 else [])
            raise question(doubt, [*columns, _ALL_CELLS])
        if len(found) > 1:
            raise self._which("no column is named as the heights", "height_column", found)
        if numeric and (not found or self._is_something_else(found[0])):
            doubt = "no column is named as the heights, and the numbers look like something else"
            raise self._which(doubt, "height_column", numeric)
        found = found or [column for column in used if self.numbers[column]]
        if len(found) != 1:
            raise invalid("the sheet has no column of heights; put one under the header 'Height'")
        label = self.header.label(found[0])
        self.warnings.append(f"No column is named as the heights, so they are taken from {label}.")
        return found[0]

    def _may_be_ids(self, column: int) -> bool:
        """Beside a column of ids, the numbers under `Core` or `Cube` may be a measure."""
        ranks = [max(map(id_rank, self.header.over(c)), default=0) for c in range(len(self.cells))]
        first = column == ranks.index(max(ranks))
        sure = first or self._is_coded(column) or is_running(self.numbers[column], gaps=True)
        return self.is_positions(column) or (ranks[column] > 0 and sure)

    def _counts_rows(self, column: int) -> bool:
        """Return True for a first column of row numbers. A later one runs only by chance."""
        names, numbers = self.header.over(column), self.numbers[column]
        measured = any(_is_no_length(n) or unit_in(n) or names_length(n) for n in names)
        if any(self.cells[:column]) or measured:
            return False
        return is_running(numbers, gaps=any(self.cells[column + 1 :]))

    def _is_something_else(self, column: int) -> bool:
        if self.delimiter == " " and self.header.row is None and column == 1:
            # `Core 7` over `Core 2` is a list of ids.
            stems = self.cells[0]
            return len(stems) > 1 and len(set(stems)) == 1 and text_of(stems[0]).isalpha()
        return any(map(_is_no_length, self.header.over(column)))

    def _choices(self, option: str, columns: list[int]) -> list[Choice]:
        return [Choice(option, str(column + 1), self.header.label(column)) for column in columns]

    def _which(
        self, doubt: str, option: str, columns: list[int], code: str = "ambiguous_sheet"
    ) -> Refusal:
        return question(doubt, self._choices(option, columns), code)
