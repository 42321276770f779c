"""Splits text into rows of cells, once the delimiter is known."""

import csv
import io
import re

from beltsort.errors import invalid
from beltsort.formats.batch import MAX_SAMPLES
from beltsort.formats.sheets.grid import Row, too_large
from beltsort.formats.sheets.names import is_unit
from beltsort.formats.sheets.numbers import is_number
from beltsort.formats.sheets.options import NO_DELIMITER

# Room for an empty line after each sample, and for a wide table.
_MAX_LINES = 2 * MAX_SAMPLES + 1000
_MAX_CELLS = 16 * MAX_SAMPLES
# Follows the text. If it doesn't come back as a row of its own, a quote was left open.
_END = "\x1e"
_WORD = re.compile(r'"([^"]*+)"(?![^ \t])|([^ \t]++)')


def split(text: str, delimiter: str, *, strict: bool = True) -> list[Row]:
    """Without `strict`, for a trial with a delimiter that may be wrong, quotes are not checked."""
    if text.count("\n") > _MAX_LINES:
        raise too_large(f"the sheet has too many rows; a batch holds {MAX_SAMPLES:,} samples")
    if text.count(delimiter) > _MAX_CELLS:
        raise too_large(f"the sheet has over {_MAX_CELLS:,} cells; keep only the ids and heights")
    if delimiter == " ":
        return _split_at_spaces(text.split("\n"))
    if '"' in text:
        return _split_quoted(text, "\x1f" if delimiter == NO_DELIMITER else delimiter, strict)
    return [[*map(str.strip, line.split(delimiter))] for line in text.split("\n")]


def _split_quoted(text: str, delimiter: str, strict: bool) -> list[Row]:
    lines = io.StringIO(f"{text}\n{_END}", newline="\n")
    rows: list[Row] = []
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    lines_read = 0
    try:
        for cells in reader:
            if strict and reader.line_num > lines_read + 1:
                _check_quotes(cells, delimiter, len(rows) + 1)
            lines_read = reader.line_num
            rows.append([*map(str.strip, cells)])
    except csv.Error:
        if not strict:
            return rows
        raise invalid(
            f"row {len(rows) + 1}: a cell is too long, or its quote is never closed"
        ) from None
    return rows[:-1]


def _check_quotes(cells: list[str], delimiter: str, number: int) -> None:
    """A stray quote, such as a ditto mark, takes the rows after it into its cell."""
    if cells[-1].endswith(_END):
        raise invalid(f"row {number}: a quote is never closed; remove it, or close it")
    for cell in cells:
        for line in cell.split("\n")[1:]:
            parts = line.split(delimiter)
            if len(parts) >= len(cells) and any(is_number(part.strip()) for part in parts):
                raise invalid(
                    f"row {number}: a quoted cell runs on over lines that look like samples; "
                    "remove the stray quote, or the line break in the cell"
                )


def _split_at_spaces(lines: list[str]) -> list[Row]:
    """Columns that are lined up with runs of spaces may have single spaces in their cells."""
    rows = [_words(line) for line in lines]
    if len({len(row) for row in rows if row}) > 1:
        wide: list[Row] = [[*re.split("[ \t]{2,}+|\t", line.strip())] for line in lines]
        if len({len(row) for row in wide if row != [""]}) == 1 and max(map(len, wide)) > 1:
            return wide
    return rows


def _words(line: str) -> Row:
    row: Row = []
    takes_unit = False
    for inside, word in _WORD.findall(line):
        if takes_unit and word and not word[0].isdigit() and is_unit(word):
            row[-1] = f"{row[-1]} {word}"
            takes_unit = False
        else:
            row.append((word or inside).strip())
            takes_unit = word[:1] not in "[("
    return row
