"""Finds where a sheet's table starts, under whatever letterhead it has."""

import re
from dataclasses import dataclass

from beltsort.errors import quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets.grid import (
    Cell,
    Grid,
    Row,
    cell_at,
    filled,
    is_empty,
    letters,
    text_of,
)
from beltsort.formats.sheets.names import (
    EXACT,
    height_rank,
    id_rank,
    is_missing_mark,
    is_symbol,
    is_unit,
    name_rank,
    names_length,
)
from beltsort.formats.sheets.numbers import is_number
from beltsort.formats.sheets.options import ordinal

# Wider than any table of samples. It bounds the search in a sheet of another kind.
MAX_COLUMNS = 512
# The rows under a column's name that may still belong to it: a symbol, a remark, a unit.
_LOWER_ROWS = 3
_MOST_MENTIONS = 8
_DAMAGED_NUMBER = re.compile(r"(?<![^\s<>~≈=])[0-9]|^\S{0,6}[.,][0-9]")


@dataclass(frozen=True)
class Header:
    """Where a table's header lies, and what it says over each column."""

    # The row that names the columns, if there is one.
    row: int | None
    # The first row that may be a sample.
    body: int
    # For each column, the texts that stand over it, the header row's own first.
    parts: list[list[str]]
    has_numbers: bool = True

    def over(self, column: int) -> list[str]:
        return self.parts[column] if column < len(self.parts) else []

    def label(self, column: int) -> str:
        """The column as people see it."""
        name = " ".join(self.over(column))
        return f"column {letters(column)}" + (f" {quoted(name)}" if name else "")

    def name(self, column: int) -> str:
        return next(iter(self.over(column)), "")


def wanted_rank(cell: Cell, options: SheetOptions) -> int:
    """Rate how surely a cell names the heights. A name in `height_column` replaces our words."""
    wanted = options.height_column
    if wanted is None or ordinal(wanted) is not None:
        return height_rank(cell)
    return name_rank(cell, wanted)


def is_names_row(row: Row) -> bool:
    """Return True for several texts that are more than units, with no number among them."""
    cells = filled(row)
    return len(cells) > 1 and not any(map(is_number, cells)) and not all(map(is_unit, cells))


def find_named_header(grid: Grid, options: SheetOptions) -> Header | None:
    """Find the row that names the heights, among titles and letterhead that may mention them."""
    head = grid.head()
    rows = [grid.rows[index][:MAX_COLUMNS] for index in head]
    mentions = {at: found for at, row in enumerate(rows) if (found := _mentions(row, options))}
    # A name for the ids counts most, since a letterhead may spell out "Height" too.
    with_ids = {at for at in mentions if _names_ids(rows[at], rows[at - 1] if at else [])}
    sureness = {
        at: 2 * (at in with_ids) + (EXACT in found.values()) for at, found in mentions.items()
    }
    # The numbers under a row are its own, as far as the next row that is as sure a header.
    rivals = [at for at, found in mentions.items() if not _only_symbols(rows[at], found)]
    numeric = [at for at, row in enumerate(rows) if mentions and any(map(is_number, row))]
    best: tuple[tuple[bool, int], int, int] | None = None
    for at, found in mentions.items():
        sure = sureness[at]
        end = next((r for r in rivals if r > at and sureness[r] >= sure), len(rows))
        if not sure:
            # A passing mention is in the letterhead if a wider row of names comes after it.
            wider = (r for r in range(at + 1, end) if len(filled(rows[r])) > len(filled(rows[at])))
            headers = (r for r in wider if is_names_row(rows[r]) and not _is_unit_row(rows[r]))
            end = next(headers, end)
        below = [rows[later] for later in numeric if at < later < end]
        for column in found:
            if _is_title(rows[at], column, below):
                continue
            numbers = any(is_number(cell_at(row, column)) for row in below)
            if (numbers or sure) and (best is None or (numbers, sure) > best[0]):
                best = (numbers, sure), head[at], column
    return None if best is None else _header_at(grid, best[1], best[2], has_numbers=best[0][0])


def find_other_header(grid: Grid) -> Header:
    """Find a header that names no heights: the widest row of text with numbers beneath it."""
    head = grid.head()
    rows = [grid.rows[index][:MAX_COLUMNS] for index in head]
    numeric = [any(map(is_number, row)) for row in rows]
    if not any(numeric):
        return Header(None, 0, [], has_numbers=False)
    first = numeric.index(True)
    best, best_fit = None, (0, 0)
    for at in (at for at in range(1, len(rows)) if numeric[at] and not numeric[at - 1]):
        top = at - 1
        while top and not numeric[top - 1] and _stands_under(rows[top], rows[top - 1]):
            if head[top] > head[top - 1] + 1 and not _is_unit_row(rows[top]):
                break
            top -= 1
        names = filled(rows[top])
        # Further down, a row of text is more likely a sample with a bad height.
        earlier = max((len(filled(rows[i])) for i in range(top) if numeric[i]), default=0)
        telling = id_rank(names[0]) or any(map(names_length, names))
        if at > first and len(names) <= earlier and not telling:
            continue
        fit = len(names), max(map(id_rank, names))
        if fit > best_fit and (len(names) > 1 or len(filled(rows[at])) == 1):
            best, best_fit = top, fit
    if best is None:
        # Titles are passed over, but not the row just above: it may be a sample with no height.
        return Header(None, head[max(first - 1, 0)], [])
    if _lacks_only_a_height(rows[best], rows[best + 1 :]):
        return Header(None, head[best], [])
    return _header_at(grid, head[best], None, has_numbers=True)


def _mentions(row: Row, options: SheetOptions) -> dict[int, int]:
    """Return the columns in which a row names the heights, each with how surely it does."""
    if _is_hours_among_units(row):
        return {}
    found = {}
    for column, cell in enumerate(row):
        if rank := wanted_rank(cell, options):
            beside = filled(row[column + 1 :])[:1]
            # "Height | 300" and "Height: | as cast" are labels with values, "H-1 | 12" a sample.
            has_value = any(is_number(b) or _has_colon(cell) > _has_colon(b) for b in beside)
            is_value = any(_has_colon(b) > _has_colon(cell) for b in filled(row[:column])[-1:])
            if not (has_value or is_value) or any(map(id_rank, row[:column])):
                found[column] = rank
        if len(found) == _MOST_MENTIONS:
            break
    if found and any(map(is_number, row)) and not any(map(id_rank, row)):
        return {column: rank for column, rank in found.items() if rank == EXACT}
    return found


def _names_ids(row: Row, above: Row) -> bool:
    merged_down = (cell for column, cell in enumerate(above) if cell_at(row, column) == "")
    return any(map(id_rank, row)) or any(map(id_rank, merged_down))


def _has_colon(cell: Cell) -> bool:
    return text_of(cell).endswith(":")


def _is_hours_among_units(row: Row) -> bool:
    """The `h` of `h | mm` is hours. In `h | m` it is a height beside a mass."""
    others = [text_of(cell) for cell in filled(row) if cell != "h"]
    units = [text for text in others if is_unit(text) and (len(text) > 1 or text == "%")]
    return "h" in row and bool(units) and all(map(_is_unit_or_rule, others))


def _only_symbols(row: Row, found: dict[int, int]) -> bool:
    return all(is_symbol(row[column]) for column in found)


def _is_title(row: Row, column: int, below: list[Row]) -> bool:
    """Return True for a lone cell over the first column of a wider table."""
    sample = below[0] if below else []
    if len(filled(row)) > 1 or sum(not is_unit(cell) for cell in filled(sample)) < 2:
        return False
    return is_empty(sample[:column]) or not is_number(cell_at(sample, column))


def _stands_under(row: Row, above: Row) -> bool:
    """Return True if the row above is the header, and this one its units or a bad sample."""
    if _is_unit_row(row):
        return True
    if len(filled(row)) == 1:
        return any(map(id_rank, above)) or _lacks_only_a_height(row, [])
    as_wide = len(filled(above)) >= len(filled(row))
    is_field = any(map(_has_colon, above)) and not all(map(_has_colon, filled(above)))
    return as_wide and not is_field and not any(map(id_rank, row))


def _is_unit_row(row: Row) -> bool:
    return any(map(is_unit, row)) and not any(map(is_number, row))


def _lacks_only_a_height(row: Row, below: list[Row]) -> bool:
    """`A | n/a`, `about 12` or `l2.5` at the top of a list is no header."""
    over = [cell_at(row, c) for r in below for c, cell in enumerate(r) if is_number(cell)]
    text = text_of(next(iter(filled(over or row[:1])), ""))
    if any(map(id_rank, row)):
        return False
    return is_missing_mark(text) or _DAMAGED_NUMBER.search(text) is not None


def _header_at(grid: Grid, index: int, column: int | None, *, has_numbers: bool) -> Header:
    names = grid.rows[index][:MAX_COLUMNS]
    block, body = [names], index + 1
    for lower in range(index + 1, min(index + 2 + _LOWER_ROWS, len(grid.rows))):
        row = grid.rows[lower][:MAX_COLUMNS]
        if not is_empty(row):
            if not _continues(row, names, column):
                break
            block.append(row)
            body = lower + 1
    # Names that are merged down over several rows stand in the topmost one.
    upper = [row[:MAX_COLUMNS] for row in reversed(grid.rows[max(index - 2, 0) : index])]
    naming = [row for row in upper if len(filled(row)) > 1 and not any(map(is_number, row))]
    parts = []
    for at in range(max(map(len, block + naming if "" in names else block))):
        texts = [text_of(cell) for row in block if (cell := cell_at(row, at)) != ""]
        if cell_at(names, at) == "":
            above = (
                cell_at(row, at) for row in upper if row in naming or id_rank(cell_at(row, at))
            )
            texts = [text_of(cell) for cell in above if cell != ""] + texts
        parts.append(texts)
    return Header(index, body, parts, has_numbers)


def _continues(row: Row, names: Row, column: int | None) -> bool:
    """Return True if a row under the header is more of the header, and surely no sample."""
    cells = filled(row)
    ids = [at for at, name in enumerate(names) if id_rank(name)] or [0]
    unlabelled = column not in ids and all(cell_at(row, at) == "" for at in ids)
    if any(map(is_number, cells)):
        # Forms number their columns, or the readings under one name.
        counts = [text_of(cell) for cell in cells] == [str(n + 1) for n in range(len(cells))]
        return counts and len(cells) >= (2 if unlabelled else 4)
    own = cell_at(row, column)
    if is_unit(own) or is_symbol(own) or height_rank(own) == EXACT:
        return not any(re.search("[0-9]", text_of(cell_at(row, at))) for at in ids if at != column)
    if all(map(_is_unit_or_rule, cells)):
        # A lone dash or letter may be a sample with no height.
        return len(cells) > 1 or (unlabelled and len(names) > 1) or len(text_of(cells[0])) > 1
    if column is None:
        return _is_unit_row(row[1:])
    if own != "" and is_missing_mark(own):
        return False
    return len(cells) > 1 and (unlabelled or (id_rank(cells[0]) > 1 and own != ""))


def _is_unit_or_rule(cell: Cell) -> bool:
    return is_unit(cell) or not text_of(cell).strip("-–=_+:[]() ")
