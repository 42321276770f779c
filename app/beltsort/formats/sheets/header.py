"""Finds where a sheet's table starts, under whatever letterhead it has.

Every row of names is a candidate, and the best one wins. A wrong choice loses no sample, because
the ledger wants a proof for the header and for each row above it.
"""

from dataclasses import dataclass
from itertools import islice, pairwise, starmap

from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets import names
from beltsort.formats.sheets.grid import Cell, Grid, Row, cell_at, filled, text_of
from beltsort.formats.sheets.labels import has_digit, is_comment, is_field
from beltsort.formats.sheets.names import EXACT, LOOSE, id_rank, is_unit
from beltsort.formats.sheets.numbers import has_number, is_number, is_running
from beltsort.formats.sheets.options import ordinal

# The rows under a column's name that may still belong to it: a symbol, a remark, a unit.
_LOWER_ROWS = 3
_MOST_MENTIONS = 8


@dataclass(frozen=True)
class Header:
    """Where a table's header lies, and what it says over each column."""

    # The row that names the columns, if there is one.
    row: int | None
    # The first row that may be a sample.
    body: int
    # For each column, the texts that stand over it, the header row's own first.
    parts: list[list[str]]
    # Whether it names the heights, and has numbers under that name.
    heads_heights: bool = False

    def over(self, column: int) -> list[str]:
        return self.parts[column] if column < len(self.parts) else []

    def name(self, column: int) -> str:
        return next(iter(self.over(column)), "")


def wanted_rank(cell: Cell, options: SheetOptions) -> int:
    """Rate how surely a cell names the heights. A name in `height_column` replaces our words."""
    wanted = options.height_column
    if wanted is None or ordinal(wanted) is not None:
        return names.height_rank(cell)
    return names.name_rank(cell, wanted)


def find_header(grid: Grid, options: SheetOptions) -> Header:
    """Prefer a row that names the heights, and then the row of names that best fits its numbers."""
    head = grid.head()
    numeric = [index for index, row in head.items() if has_number(row)]
    best: tuple[int, ...] = ()
    # Titles are passed over, but not the row just above the numbers: it may lack only its height.
    header = Header(None, max((i for i in head if numeric and i < numeric[0]), default=0), [])
    for index, row in head.items():
        found, below = _mentions(row, options), [i for i in numeric if i > index]
        sample = head[below[0]] if below else []
        if (index in numeric and not found) or _is_title(row, min(found, default=0), sample):
            continue
        heads = [c for c in found if any(is_number(cell_at(head[i], c)) for i in below)]
        # A name for the ids counts most, since a letterhead may spell out "Height" too.
        ids, exact = any(map(id_rank, row)), EXACT in found.values()
        between = (head[i] for i in head if below and index < i < below[0])
        on_top = not any(id_rank(cell) for other in between for cell in other)
        if (found and ids) or exact or (heads and on_top):
            rank: tuple[int, ...] = (1, bool(heads), ids, exact, on_top)
        elif below and (ids or _may_head(row, [head[i] for i in numeric if i < index])):
            # The numbers of a letterhead have no header.
            fit = 0 if is_field(filled(sample)[0]) else min(len(filled(row)), len(filled(sample)))
            rank = (0, fit > 1, ids, any(map(names.names_length, row)), fit, -below[0], index)
        else:
            continue
        if rank > best:
            column = next(iter(heads or found), None)
            best, header = rank, _header_at(head, index, column, bool(heads))
    return header


def _mentions(row: Row, options: SheetOptions) -> dict[int, int]:
    """Return the columns in which a row names the heights, each with how surely it does."""
    # Among numbers, "H-1" is a sample and "Final height" is a field.
    least = EXACT if has_number(row) and not any(map(id_rank, row)) else LOOSE
    ranks = enumerate(wanted_rank(cell, options) for cell in row)
    found = dict(islice(((c, rank) for c, rank in ranks if rank >= least), _MOST_MENTIONS))
    # "Height | 300" and "Material: | high cubes" are fields with their values.
    for left, right in pairwise(column for column, cell in enumerate(row) if cell != ""):
        field = found.keys() & {left, right} and _is_name_and_value(row[left], row[right])
        if field and not any(map(id_rank, row[:left])):
            found = {column: rank for column, rank in found.items() if column not in (left, right)}
    # The `h` of `h | mm` is hours. In `h | m` it is a height beside a mass.
    others = [text_of(cell) for cell in filled(row) if cell != "h"]
    units = any(is_unit(text) and (len(text) > 1 or text == "%") for text in others)
    return {} if "h" in row and units and all(map(_is_unit_or_rule, others)) else found


def _is_name_and_value(name: Cell, value: Cell) -> bool:
    return is_number(value) or (text_of(name).endswith(":") and not text_of(value).endswith(":"))


def _is_title(row: Row, column: int, sample: Row) -> bool:
    """Return True for a lone cell over a wider table, unless it heads one of the later numbers."""
    heads = bool(filled(sample[:column])) and is_number(cell_at(sample, column))
    return len(filled(row)) == 1 < sum(not is_unit(cell) for cell in filled(sample)) and not heads


def _may_head(row: Row, above: list[Row]) -> bool:
    """Return False for units or a field. Under samples as wide, unknown words are one of them."""
    texts = filled(row)
    wider = all(len(filled(earlier)) < len(texts) for earlier in above)
    other = all(map(_is_unit_or_rule, texts)) and len(texts) > 1
    other = other or is_comment(text_of(texts[0])) or any(map(names.is_missing_mark, texts[1:]))
    other = other or any(starmap(_is_name_and_value, pairwise(texts)))
    return (wider or any(map(names.names_length, texts))) and not other


def _header_at(head: dict[int, Row], index: int, column: int | None, heads_heights: bool) -> Header:
    """Gather the rows above and under the row of names that belong to it."""
    top, block, body = head[index], [head[index]], index + 1
    # Ids that have no name stand in the table's first column, which need not be the sheet's.
    first = min(row.index(filled(row)[0]) for i, row in head.items() if i >= index)
    ids = [at for at, name in enumerate(top) if id_rank(name)] or [first]
    for lower in (i for i in range(index + 1, index + 2 + _LOWER_ROWS) if i in head):
        if not _continues(head[lower], top, column, ids):
            break
        block, body = [*block, head[lower]], lower + 1
    # Names that are merged down over several rows stand in the topmost one.
    above = [head[i] for i in (index - 1, index - 2) if i in head]
    naming = [row for row in above if len(filled(row)) > 1 and not has_number(row)]
    parts = []
    for at in range(max(map(len, block + naming if "" in top else block))):
        upper = [row for row in above if row in naming or id_rank(cell_at(row, at))]
        rows = upper + block if cell_at(top, at) == "" else block
        parts.append([text_of(cell) for row in rows if (cell := cell_at(row, at)) != ""])
    return Header(index, body, parts, heads_heights)


def _continues(row: Row, top: Row, column: int | None, ids: list[int]) -> bool:
    """Return True if a row under the header is more of the header, and surely no sample."""
    cells, own = filled(row), cell_at(row, column)
    unlabelled = column not in ids and all(cell_at(row, at) == "" for at in ids)
    if has_number(cells):
        # Forms number their columns, or the readings under one name.
        counts = text_of(cells[0]) == "1" and is_running(cells)
        return counts and len(cells) >= (2 if unlabelled else 4)
    if is_unit(own) or names.is_symbol(own) or names.height_rank(own) == EXACT:
        return not any(has_digit(text_of(cell_at(row, at))) for at in ids if at != column)
    if all(map(_is_unit_or_rule, cells)):
        # A lone dash or letter may be a sample with no height.
        return len(cells) > 1 or (unlabelled and len(top) > 1) or len(text_of(cells[0])) > 1
    if column is None:
        return any(map(is_unit, row[1:]))
    if own != "" and names.is_missing_mark(own):
        return False
    return len(cells) > 1 and (unlabelled or (id_rank(cells[0]) > 1 and own != ""))


def _is_unit_or_rule(cell: Cell) -> bool:
    return is_unit(cell) or not text_of(cell).strip("-–=_+:[]() ")
