"""From a file's bytes to a batch: which kind of file, and which of its sheets."""

from beltsort.errors import Refusal, invalid, quoted
from beltsort.formats.batch import MAX_BYTES, Batch, SheetOptions
from beltsort.formats.sheets.delimiters import text_grid
from beltsort.formats.sheets.encodings import decode
from beltsort.formats.sheets.grid import Grid, ambiguous, listed, short, too_large
from beltsort.formats.sheets.header import find_named_header
from beltsort.formats.sheets.names import same_name
from beltsort.formats.sheets.numbers import is_number
from beltsort.formats.sheets.options import checked, ordinal
from beltsort.formats.sheets.sideways import has_row_of_heights
from beltsort.formats.sheets.table import Table, read_table
from beltsort.formats.sheets.workbooks.workbook import Sheet, Workbook, is_workbook

_NAMED_WITH_NUMBERS = 2


def read_sheet(data: bytes, options: SheetOptions) -> Batch:
    """Raises only `Refusal`. Read workbooks in a process that may die: calamine is native code."""
    options = checked(options)
    if len(data) > MAX_BYTES:
        raise too_large(f"the file is over {MAX_BYTES >> 20} MiB")
    if not is_workbook(data):
        text, encoding = decode(data, options.encoding)
        grid = text_grid(text, options)
        return _batch(read_table(grid, options), "text", None, encoding, grid.delimiter)
    workbook = Workbook(data)
    if options.sheet is None:
        sheet, grid = _sheet_with_heights(workbook, options)
    else:
        sheet = _sheet_asked_for(workbook, options.sheet)
        grid = workbook.grid(sheet)
    try:
        table = read_table(grid, options)
    except Refusal as refusal:
        raise Refusal(refusal.code, f"sheet {quoted(sheet.name)}: {refusal.detail}") from None
    return _batch(table, workbook.format, short(sheet.name), None, None)


def _batch(
    table: Table, kind: str, sheet: str | None, encoding: str | None, delimiter: str | None
) -> Batch:
    file = {"format": kind, "sheet": sheet, "encoding": encoding, "delimiter": delimiter}
    return Batch(
        table.heights, table.ids, file | table.source | {"position_column": None, "warnings": []}
    )


def _sheet_asked_for(workbook: Workbook, wanted: str) -> Sheet:
    """A name comes before a number, since sheets are often called 1 and 2."""
    sheets = workbook.sheets
    found = (
        [sheet for sheet in sheets if sheet.name == wanted]
        or [sheet for sheet in sheets if same_name(sheet.name, wanted)]
        or [sheet for sheet in sheets if sheet.index == ordinal(wanted.strip())]
    )
    if not found:
        raise invalid(f"sheet={quoted(wanted)} is none of the sheets {_names(sheets)}")
    return found[0]


def _sheet_with_heights(workbook: Workbook, options: SheetOptions) -> tuple[Sheet, Grid]:
    """The one visible sheet that names its heights, or else the only one with numbers."""
    best: list[Sheet] = []
    best_promise, best_grid = 0, Grid([])
    for sheet in workbook.sheets:
        if not sheet.hidden:
            grid = workbook.grid(sheet)
            promise = _promise(grid, options)
            if promise > best_promise:
                best, best_promise, best_grid = [sheet], promise, grid
            elif promise == best_promise > 0:
                best.append(sheet)
    if best_promise < _NAMED_WITH_NUMBERS:
        hidden = (sheet for sheet in workbook.sheets if sheet.hidden)
        for sheet in hidden:
            promise = _promise(workbook.grid(sheet), options)
            if promise == _NAMED_WITH_NUMBERS or (promise and not best):
                raise ambiguous(
                    f"the heights seem to be on the hidden sheet {quoted(sheet.name)}; "
                    f"choose a sheet by name or number, as sheet={sheet.index + 1}"
                )
    if len(best) > 1:
        raise ambiguous(
            f"the sheets {_names(best)} may each hold the heights; "
            f"choose one by name or number, as sheet={best[0].index + 1}"
        )
    if not best:
        raise invalid("no sheet of the workbook holds any heights")
    return best[0], best_grid


def _promise(grid: Grid, options: SheetOptions) -> int:
    """A blank form ranks with unnamed numbers: neither is surely the batch."""
    header = find_named_header(grid, options)
    if (header is not None and header.has_numbers) or has_row_of_heights(grid, options):
        return _NAMED_WITH_NUMBERS
    if header is not None:
        return 1
    return int(any(is_number(cell) for index in grid.head() for cell in grid.rows[index]))


def _names(sheets: list[Sheet]) -> str:
    return listed(f"{sheet.index + 1} {quoted(sheet.name)}" for sheet in sheets)
