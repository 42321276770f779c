"""Rows as CSV, for spreadsheets and for scripts."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Where a spreadsheet would see a formula. One that splits at semicolons or tabs also finds a cell's
# start after those. Text that only looks escaped is escaped too, so that it can be undone exactly.
_FORMULA = re.compile(r"(^|[;\t\r\n])('?)(?=[\s\"']*[=+\-@＝＋－＠])|^('?)(?='*[\t\r])")


def csv_text(rows: Iterable[Sequence[object]], *, escape: bool) -> str:
    if escape:
        rows = ([_as_text(cell) for cell in row] for row in rows)
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def unescaped(cell: str) -> str:
    """Return the text that `csv_text` wrote as this cell."""
    return _FORMULA.sub(r"\1", cell)


def _as_text(cell: object) -> object:
    return _FORMULA.sub(r"\1'\2\3", cell) if isinstance(cell, str) else cell
