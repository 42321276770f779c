"""Chooses the sheet of a workbook that holds the batch."""

from beltsort.errors import Choice, Refusal, invalid, quoted
from beltsort.formats.batch import SheetOptions
from beltsort.formats.sheets.grid import Grid
from beltsort.formats.sheets.header import find_header
from beltsort.formats.sheets.layout import rows_of_heights, without_letters
from beltsort.formats.sheets.names import same_name
from beltsort.formats.sheets.numbers import has_number, is_number
from beltsort.formats.sheets.options import ordinal
from beltsort.formats.sheets.workbooks import Sheet

_NAMED_WITH_NUMBERS = 2


def choose_sheet(sheets: list[Sheet], options: SheetOptions) -> Sheet:
    """Take the one visible sheet that names its heights, or else the only one with numbers."""
    if (wanted := options.sheet) is not None:
        # A name comes before a number, since sheets are often called 1 and 2.
        found = (
            [sheet for sheet in sheets if sheet.name == wanted]
            or [sheet for sheet in sheets if same_name(sheet.name, wanted)]
            or [sheet for sheet in sheets if sheet.index == ordinal(wanted.strip())]
        )
        if not found:
            raise _question("invalid_input", f"sheet={quoted(wanted)} is none of {{}}", sheets)
        return found[0]
    ranked = [((_promise(sheet.grid, options), not sheet.hidden), sheet) for sheet in sheets]
    promise, visible = max((rank for rank, _ in ranked), default=(0, True))
    best = [sheet for rank, sheet in ranked if rank == (promise, visible)]
    if not promise:
        raise invalid("no sheet of the workbook holds any heights")
    if not visible:
        raise _question("ambiguous_sheet", "the heights seem to be on a hidden sheet: {}", best)
    if len(best) > 1:
        raise _question("ambiguous_sheet", "the sheets {} may each hold the heights", best)
    return best[0]


def _promise(grid: Grid, options: SheetOptions) -> int:
    """A blank form ranks with unnamed numbers: neither is surely the batch."""
    options = without_letters(grid, options)
    header = find_header(grid, options)
    sideways = (sum(map(is_number, grid.rows[i])) > 1 for i in rows_of_heights(grid, options))
    if header.heads_heights or any(sideways):
        return _NAMED_WITH_NUMBERS
    return int(header.row is not None or any(map(has_number, grid.head().values())))


def _question(code: str, doubt: str, sheets: list[Sheet]) -> Refusal:
    before, _, after = doubt.rpartition("{}")
    names = ", ".join(f"{sheet.index + 1} {quoted(sheet.name)}" for sheet in sheets[:20])
    example = "".join(f", as sheet={sheet.name!r}" for sheet in sheets[:1])
    choices = tuple(Choice("sheet", sheet.name, sheet.name) for sheet in sheets)
    return Refusal(code, f"{before}{names}{after}; choose by name or number{example}", choices)
