"""Chooses the sheet of a workbook that holds the batch."""

from collections.abc import Callable

from beltsort.errors import Choice, invalid, quoted
from beltsort.formats.sheets.grid import Grid
from beltsort.formats.sheets.names import same_name
from beltsort.formats.sheets.options import ordinal
from beltsort.formats.sheets.questions import question
from beltsort.formats.sheets.workbooks.cells import Sheet


def choose_sheet(sheets: list[Sheet], wanted: str | None, promise: Callable[[Grid], int]) -> Sheet:
    """Take the sheet that is asked for, or else the one visible sheet of the greatest promise."""
    if wanted is not None:
        # A name comes before a number, since sheets are often called 1 and 2.
        found = (
            [sheet for sheet in sheets if sheet.name == wanted]
            or [sheet for sheet in sheets if same_name(sheet.name, wanted)]
            or [sheet for sheet in sheets if sheet.index == ordinal(wanted.strip())]
        )
        if not found:
            doubt = f"sheet={quoted(wanted)} is none of the sheets"
            raise question(doubt, _choices(sheets), "invalid_input")
        return found[0]
    ranked = [((promise(sheet.grid), not sheet.hidden), sheet) for sheet in sheets]
    greatest, visible = max((rank for rank, _ in ranked), default=(0, True))
    best = [sheet for rank, sheet in ranked if rank == (greatest, visible)]
    if not greatest:
        raise invalid("no sheet of the workbook holds any samples")
    if not visible:
        raise question("the samples seem to be on a hidden sheet", _choices(best))
    if len(best) > 1:
        raise question("several sheets may hold the samples", _choices(best))
    return best[0]


def _choices(sheets: list[Sheet]) -> list[Choice]:
    return [Choice("sheet", s.name, f"sheet {s.index + 1} {quoted(s.name)}") for s in sheets]
