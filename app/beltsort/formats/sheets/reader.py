"""Takes a file through the stages that the package's docstring lists."""

import heapq
import re
from dataclasses import replace
from typing import Any

from beltsort.errors import Refusal, invalid, quoted
from beltsort.formats.batch import MAX_BYTES, MAX_SAMPLES, MAX_TEXT, Batch, SheetOptions
from beltsort.formats.sheets import layout
from beltsort.formats.sheets.columns import choose_columns
from beltsort.formats.sheets.decoding import decode
from beltsort.formats.sheets.delimiters import text_grid
from beltsort.formats.sheets.grid import Grid, Skip, cell_at, filled, short, text_of, too_large
from beltsort.formats.sheets.header import Header, find_header
from beltsort.formats.sheets.heights import read_heights
from beltsort.formats.sheets.numbers import unwrapped
from beltsort.formats.sheets.options import checked
from beltsort.formats.sheets.positions import belt_order
from beltsort.formats.sheets.rows import Body
from beltsort.formats.sheets.widths import check_widths
from beltsort.formats.sheets.workbooks import is_workbook, open_workbook
from beltsort.formats.sheets.workbooks.choosing import choose_sheet

_MAX_SKIPPED_ROWS = 50
_MAX_WARNINGS = 10
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def read_sheet(data: bytes, options: SheetOptions) -> Batch:
    """Raises only `Refusal`. Read workbooks in a process that may die: calamine is native code."""
    options = checked(options)
    if len(data) > MAX_BYTES:
        raise too_large(f"the file is over {MAX_BYTES >> 20} MiB")
    if not is_workbook(data):
        warnings: list[str] = []
        text, encoding = decode(data, options.encoding, warnings)
        grid = replace(text_grid(text, options), warnings=warnings)
        return _read_grid(grid, options, {"format": "text", "sheet": None, "encoding": encoding})
    kind, sheets = open_workbook(data)
    sheet = choose_sheet(sheets, options)
    file = {"format": kind, "sheet": short(sheet.name), "encoding": None}
    try:
        return _read_grid(sheet.grid, options, file)
    except Refusal as refusal:
        detail = f"sheet {quoted(sheet.name)}: {refusal.detail}"
        raise Refusal(refusal.code, detail, refusal.choices) from None


def _read_grid(grid: Grid, options: SheetOptions, file: dict[str, Any]) -> Batch:
    grid, header, options = _find_table(grid, options)
    body = Body(grid, header, choose_columns(grid, header, options), options)
    body.settle()
    _check_samples(body)
    heights, ids = read_heights(body), _read_ids(body)
    order, position_column = belt_order(body)

    def name(column: int | None) -> str | None:
        return None if column is None else short(header.name(column)) or str(column + 1)

    source = file | {
        "delimiter": grid.delimiter,
        "decimal": heights.decimal,
        "height_column": name(body.columns.height),
        "id_column": name(body.columns.id),
        "unit": heights.unit,
        **_skipped_rows(body, used={body.columns.height, body.columns.id, position_column}),
        "position_column": name(position_column),
        "warnings": grid.warnings[:_MAX_WARNINGS],
    }
    if order is None:
        return Batch(heights.values, ids, source)
    return Batch([heights.values[at] for at in order], ids and [ids[at] for at in order], source)


def _find_table(grid: Grid, options: SheetOptions) -> tuple[Grid, Header, SheetOptions]:
    while grid.rows and not filled(grid.rows[-1]):
        grid.rows.pop()
    grid = layout.within_rows(grid, options)
    if not grid.head():
        raise invalid(f"rows={options.rows} is empty" if options.rows else "the sheet is empty")
    options = layout.without_letters(grid, options)
    header = find_header(grid, options)
    if not header.heads_heights and (upright := layout.stand_upright(grid, options)):
        grid, options = upright
        header = find_header(grid, options)
        # A list has no header but a name for its heights, so any other word is a bad height.
        header = header if header.heads_heights or len(header.parts) > 1 else Header(None, 0, [])
    return grid, header, options


def _check_samples(body: Body) -> None:
    grid, samples = body.grid, body.samples
    if not samples:
        raise invalid("the sheet has no samples under its header")
    if len(samples) > MAX_SAMPLES:
        raise too_large(f"the sheet has {len(samples):,} samples; a batch holds {MAX_SAMPLES:,}")
    layout.check_shown(grid, samples)
    check_widths(grid, body.header, body.columns.height, samples)


def _read_ids(body: Body) -> list[str | None] | None:
    grid, column = body.grid, body.columns.id
    if column is None:
        return None
    ids = [unwrapped(text_of(cell_at(grid.rows[index], column))) for index in body.samples]
    if len(longest := max(ids, key=len)) > MAX_TEXT:
        what = f"the id is over {MAX_TEXT} characters; shorten it"
        raise grid.fault(body.samples[ids.index(longest)], what)
    if broken := next(filter(_UNSTORABLE.search, ids), None):
        what = "the id holds a NUL or a broken character; retype it"
        raise grid.fault(body.samples[ids.index(broken)], what)
    return [text or None for text in ids]


def _skipped_rows(body: Body, used: set[int | None]) -> dict[str, Any]:
    """Where cells were stood upright, a skipped cell is listed under the row that it came from."""
    grid = body.grid
    rows = grid.left_out if grid.turned_from else body.skipped | grid.left_out
    entries = [
        (i + 1, r.value) for i, r in rows.items() if r != Skip.OTHER_MEASURE or i not in used
    ]
    for index, reason in body.skipped.items():
        if grid.turned_from and reason is not Skip.EMPTY:
            row, column = grid.turned_from(index)
            entries.append((row + 1, f"column {column + 1}: {reason}"))
    kept = heapq.nsmallest(_MAX_SKIPPED_ROWS, entries, key=lambda e: (e[1] == Skip.EMPTY, e[0]))
    return {
        "skipped_count": len(entries),
        "skipped_rows": [{"row": row, "reason": reason} for row, reason in sorted(kept)],
    }
