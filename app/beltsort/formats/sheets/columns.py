"""Chooses the columns of heights, ids, positions and units."""

import re
from dataclasses import dataclass

from beltsort.errors import Choice, Refusal, invalid, quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import names, words
from beltsort.formats.sheets.grid import Grid, cell_at, filled, question, text_of
from beltsort.formats.sheets.header import Header, is_names_row
from beltsort.formats.sheets.names import is_symbol, is_unit, tokens, unit_in
from beltsort.formats.sheets.numbers import has_number, is_number, is_running
from beltsort.formats.sheets.options import ALL_CELLS, is_none, ordinal

_DATE = re.compile(r"[0-9]{1,4}([-./])[0-9]{1,2}\1[0-9]{2,4}\b|[0-9]{1,2}:[0-9]{2}\b")


@dataclass(frozen=True)
class Columns:
    """The indexes of the columns that play a part in reading a table."""

    height: int
    id: int | None
    unit: int | None
    # The column that `position_column` asks for, or else all that might hold positions.
    positions: list[int]
    # The other columns of measured numbers.
    measures: list[int]
    # The table's own columns, without what stands beside it.
    span: range


def choose_columns(grid: Grid, header: Header, options: SheetOptions) -> Columns:
    table = _Table(grid, header)
    label = table.asked_for("id_column", options.id_column)
    position = table.asked_for("position_column", options.position_column)
    height = table.asked_for("height_column", options.height_column)
    if height is None:
        height = table.likely_height(taken={label, position})
    if height in (label, position):
        other = "id_column" if height == label else "position_column"
        raise invalid(f"height_column and {other} are the same column; change one of them")
    span = table.span_around(height)
    others = [column for column in table.used if column in span and column != height]
    if options.id_column is None:
        label = table.likely_id(height, others)
    if label is not None:
        # An empty column parts the table from whatever stands beside it.
        gaps = [c for c in span if c not in table.used and not header.over(c)]
        start = max((c for c in gaps if c < min(label, height)), default=span.start)
        span = range(start, min((c for c in gaps if c > max(label, height)), default=span.stop))
    measures = [c for c in others if c in span and c in table.numeric and c != label]
    positions = [position] if position is not None else [] if options.position_column else others
    return Columns(height, label, table.units_beside(height, others), positions, measures, span)


def _names_height(parts: list[str]) -> bool:
    # Under another name, a bare h is hours.
    own = parts[:1] + [part for part in parts[1:] if part != "h"]
    other = words.NOT_HEIGHT.intersection(tokens(" ".join(parts)))
    is_id = any(names.id_rank(part) > 1 for part in parts)
    return any(map(names.height_rank, own)) and not other and not is_id


def _is_no_length(name: str) -> bool:
    other_quantity = not words.OTHER_QUANTITIES.isdisjoint(tokens(name))
    return not unit_in(name) and (other_quantity or names.has_other_unit(name) or is_unit(name))


class _Table:
    """The header and the first cells of each column, from which the columns are told apart."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self.grid, self.header = grid, header
        rows = list(grid.head(header.body).values())
        # A wider header starts another table, which says nothing about these columns.
        wider = (i for i, row in enumerate(rows) if i and len(row) > len(header.parts) > 0)
        rows = rows[: next((i for i in wider if is_names_row(rows[i])), None)]
        every = range(max([len(header.parts), *map(len, rows)]))
        # Rows with no number are footers or faults, and say nothing about the columns.
        self.rows = list(filter(has_number, rows)) or rows
        self.cells = [filled([cell_at(row, column) for row in self.rows]) for column in every]
        self.numbers = [list(filter(is_number, cells)) for cells in self.cells]
        self.used = [c for c in every if self.cells[c]]
        self.numeric = [c for c in self.used if len(self.cells[c]) <= 2 * len(self.numbers[c])]
        self.id_ranks = [max(map(names.id_rank, header.over(c)), default=0) for c in every]

    def asked_for(self, option: str, wanted: str | None) -> int | None:
        if wanted is None or (is_none(wanted) and option != "height_column"):
            return None
        if (index := ordinal(wanted)) is not None and index < len(self.cells):
            return index
        spellings = ([*parts, " ".join(parts)] for parts in self.header.parts)
        ranks = [max(names.name_rank(name, wanted) for name in spelt) for spelt in spellings]
        found = [column for column, rank in enumerate(ranks) if rank and rank == max(ranks)]
        if len(found) > 1:
            raise self._which(f"{option}={quoted(wanted)} fits several columns", found, option)
        if not found:
            usable = self._choices(self.used if option == "id_column" else self.numeric, option)
            doubt = f"{option}={quoted(wanted)} is none of the columns"
            raise question(doubt, usable, "invalid_input")
        return found[0]

    def likely_height(self, taken: set[int | None]) -> int:
        over, width = self.header.over, len(self.header.parts)
        named = [c for c in range(width) if c not in taken and _names_height(over(c))]
        # H may be hardness, where another column spells the word out.
        spelt = [c for c in named if _names_height([p for p in over(c) if not is_symbol(p)])]
        named = [c for c in spelt or named if self.numbers[c]] or spelt or named
        if not named:
            return self._only_numeric(taken)
        if self._shares_name(named[-1]):
            named.append(named[-1] + 1)
        # With commas or spaces, `widths` names the row that has too many cells.
        elif self.grid.delimiter not in (",", " ") and max(self.numeric, default=0) >= width:
            raise self._which("the header is shorter than the rows", self.numeric)
        if len(named) > 1:
            raise self._which("several columns are named as heights", named)
        return named[0]

    def _shares_name(self, column: int) -> bool:
        """`Height` merged over `before | after` leaves the next column only its lower name."""
        own, beside = self.header.over(column), self.header.over(column + 1)
        lower = len(own) == len(beside) + 1 > 1 and not is_unit(own[1]) and not is_symbol(own[1])
        nameless = beside in ([], own[1:]) and column + 1 < len(self.header.parts)
        return (lower or nameless) and column + 1 in self.numeric

    def span_around(self, height: int) -> range:
        """Tables side by side repeat their names, and each starts at the first of them."""
        heads = [self.header.name(column) for column in range(len(self.cells))]
        repeats = heads[height] and heads.count(heads[height]) > 1
        starts = [
            c for c, name in enumerate(heads) if repeats and name == next(filter(None, heads))
        ]
        start = max((column for column in starts if column <= height), default=0)
        return range(start, min((c for c in starts if c > height), default=len(heads)))

    def likely_id(self, height: int, others: list[int]) -> int | None:
        """Take a column named as ids, or else one of text, or else one that numbers the rows."""
        named = sorted((c for c in others if self.id_ranks[c]), key=lambda c: -self.id_ranks[c])
        if named and self.id_ranks[named[0]] > 1:
            return named[0]
        texts = [c for c in others if (c < height or self.header.row is None) and self._is_text(c)]
        # Text that repeats is a grade or a material. It gives way to a `No.` or a `Trial ID`.
        coded = [c for c in others if texts and self._is_coded(c)]
        distinct = filter(self._names_each_row, texts if named else texts[:1] + coded)
        counting = [c for c in others[:1] if c < height and self._counts_rows(c)]
        return next(iter([*distinct, *named, *texts, *counting]), None)

    def _is_text(self, column: int) -> bool:
        """Return True for text in most rows, unless it is a date or a unit."""
        cells = self.cells[column]
        units = all(is_unit(cell) and len(text_of(cell)) > 1 for cell in cells)
        other = column in self.numeric or units or _DATE.match(text_of(cells[0]))
        return 2 * len(cells) > len(self.rows) and not other

    def _is_coded(self, column: int) -> bool:
        name = " ".join(self.header.over(column))
        measured = unit_in(name) or any(map(_is_no_length, self.header.over(column)))
        return not (words.ID | words.NUMBER).isdisjoint(tokens(name)) and not measured

    def _names_each_row(self, column: int) -> bool:
        cells = self.cells[column]
        return len(set(cells)) == len(cells) and cell_at(self.rows[0], column) != ""

    def units_beside(self, height: int, others: list[int]) -> int | None:
        """Find a column of units: right after the heights, or else headed as their unit."""
        for column in sorted(others, key=lambda column: column != height + 1):
            cells, name = self.cells[column], set(tokens(self.header.name(column)))
            headed = name & words.UNIT_HEADINGS
            # A lone `m` or `in` among other words is no unit.
            surely = headed or all(map(is_unit, cells)) or {"mm", "cm"}.intersection(cells)
            theirs = surely if column == height + 1 else headed and name - words.HEIGHT == headed
            if theirs and any(is_unit(cell) and unit_in(cell) for cell in cells):
                return column
        return None

    def _only_numeric(self, taken: set[int | None]) -> int:
        if len(self.used) == 1 and self.header.row is None:
            return self.used[0]
        numeric = [column for column in self.numeric if column not in taken]
        found = [column for column in numeric if not self._may_be_ids(column)]
        # Under a name that we don't know, two numbers that run prove nothing.
        if found and (len(self.rows) > 2 or not self.header.over(found[0])):
            found = found[1:] if self._counts_rows(found[0]) else found
        if self.header.row is None and len(found) > 1 and found == self.used:
            doubt = "the lines hold only numbers, and a table of them would need a header"
            # Any one column of a list that wraps would lose most of its samples.
            raise question(doubt, [*self._choices(found if len(found) == 2 else []), ALL_CELLS])
        if len(found) > 1:
            raise self._which("no column is named as the heights", found)
        if numeric and (not found or self._is_something_else(found[0])):
            doubt = "no column is named as the heights, and the numbers look like something else"
            raise self._which(doubt, numeric)
        found = found or [column for column in self.used if self.numbers[column]]
        if len(found) != 1:
            raise invalid("the sheet has no column of heights; put one under the header 'Height'")
        label = self.grid.column(found[0], self.header.over(found[0]))
        warning = f"No column is named as the heights, so they are taken from {label}."
        self.grid.warnings.append(warning)
        return found[0]

    def _may_be_ids(self, column: int) -> bool:
        """Beside a column of ids, the numbers under `Core` or `Cube` may be a measure."""
        first = column == self.id_ranks.index(max(self.id_ranks))
        sure = first or self._is_coded(column) or is_running(self.numbers[column], gaps=True)
        is_positions = names.names_positions(" ".join(self.header.over(column)))
        return is_positions or (self.id_ranks[column] > 0 and sure)

    def _counts_rows(self, column: int) -> bool:
        """Return True for a first column of row numbers. A later one runs only by chance."""
        over = self.header.over(column)
        measured = any(_is_no_length(n) or unit_in(n) or names.names_length(n) for n in over)
        running = is_running(self.numbers[column], gaps=len(self.used) > 1)
        return column == self.used[0] and running and not measured

    def _is_something_else(self, column: int) -> bool:
        if self.grid.delimiter == " " and self.header.row is None and column == 1:
            # `Core 7` over `Core 2` is a list of ids.
            stems = self.cells[0]
            return len(stems) > 1 and len(set(stems)) == 1 and text_of(stems[0]).isalpha()
        return any(map(_is_no_length, self.header.over(column)))

    def _choices(self, columns: list[int], option: str = "height_column") -> list[Choice]:
        return [
            Choice(option, str(c + 1), self.grid.column(c, self.header.over(c))) for c in columns
        ]

    def _which(self, doubt: str, columns: list[int], option: str = "height_column") -> Refusal:
        return question(doubt, self._choices(columns, option))
