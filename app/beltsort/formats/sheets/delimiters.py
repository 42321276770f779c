"""Finds what separates the cells of a text sheet.

A header with heights beneath it decides. Without one, tabs, semicolons and bars come before
commas and spaces, because those two also stand inside numbers.
"""

import re
from itertools import islice

from beltsort.errors import Choice
from beltsort.formats.batch import MAX_SAMPLES, SheetOptions
from beltsort.formats.sheets.grid import HEAD_ROWS, Grid, Row, cell_at, shown, too_large
from beltsort.formats.sheets.header import find_header
from beltsort.formats.sheets.names import EXACT, height_rank, is_unit, unit_in
from beltsort.formats.sheets.numbers import is_number, is_running
from beltsort.formats.sheets.options import NO_DELIMITER
from beltsort.formats.sheets.questions import DECIMAL_COMMA, question
from beltsort.formats.sheets.records import split

_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*+(?:\n|$)', re.IGNORECASE)
_BRACKETED = re.compile(r"\[(.*)\]")
_STRONG = "\t;|"
_LINE_CHARS = 5000
_COMMAS = Choice("delimiter", "comma", "commas separate the cells")
_SPACES = Choice("delimiter", "space", "spaces separate the cells")
_LINES = Choice("delimiter", "none", "each line is one height")


def text_grid(text: str, options: SheetOptions) -> Grid:
    delimiter = options.delimiter
    # Excel obeys this line and hides it, so it has no row number.
    if declared := _SEP_LINE.match(text):
        text = text[declared.end() :]
        delimiter = delimiter or (declared[1] if declared[1] != '"' else None)
    text = text.rstrip()
    if "\n" not in text.lstrip():
        if bracketed := _BRACKETED.fullmatch(text):
            text = bracketed[1]
        delimiter = delimiter or _list_delimiter(text.strip(), options)
        if text.count(delimiter) > 2 * MAX_SAMPLES:
            raise too_large(f"the list has over {MAX_SAMPLES:,} samples; split the batch")
    delimiter = delimiter or _table_delimiter(_head(text), options)
    return Grid(split(text, delimiter), None if delimiter == NO_DELIMITER else delimiter[0])


def _head(text: str) -> str:
    lines = islice(re.finditer("[^\n]+", text), HEAD_ROWS)
    return "\n".join(line[0][:_LINE_CHARS] for line in lines)


def _list_delimiter(line: str, options: SheetOptions) -> str:
    for delimiter in _STRONG:
        if delimiter in line:
            return delimiter
    if '"' not in line and ", " in line and re.search("[0-9],[0-9]", line):
        if options.decimal is None and re.search("[0-9],[0-9]++,[0-9]|[.]", line):
            return ","
        if options.decimal is None:
            doubt = "row 1 has commas both with and without a space after them"
            raise question(doubt, [DECIMAL_COMMA, _COMMAS])
        return ", "
    if "," not in line:
        return " " if " " in line else NO_DELIMITER
    if " " in line and all(map(is_number, split(line[:_LINE_CHARS], " ")[0][:100])):
        words = line[:_LINE_CHARS].split()
        if not any(word[0] == "," or word[-1] == "," for word in words[:100]):
            return " "
    if line.count(",") == 1 and "." not in line and is_number(line.rstrip(",")):
        return _comma_in_numbers([line], options)
    return ","


def _table_delimiter(head: str, options: SheetOptions) -> str:
    trials = {mark: split(head, mark, strict=False) for mark in _STRONG + ", " if mark in head}
    # Tabs that only pad the cells of a CSV file.
    if "\t" in trials and not re.search("(?<![,;\t])\t++(?![,;])", head):
        del trials["\t"]
    lines = [str(row[0]) for row in split(head, NO_DELIMITER, strict=False) if row and row[0]]
    for mark, rows in trials.items():
        if _has_header(rows, mark, options) and not (mark == "," and _comma_in_title(lines)):
            return mark
    scores = {mark: sum(map(_is_split_sample, rows)) for mark, rows in trials.items()}
    whole = sum(map(is_number, lines))
    for mark in _STRONG:
        if scores.get(mark) and 2 * scores[mark] >= max(scores.get(",", 0), whole):
            return mark
    commas, spaces = scores.get(",", 0), scores.get(" ", 0)
    if whole and whole >= max(commas, spaces):
        if spaces == whole:
            return _space_in_numbers(lines, options)
        return _comma_in_numbers(lines, options) if commas else NO_DELIMITER
    if commas and spaces >= commas:
        return _comma_or_space(lines, options)
    if commas or spaces:
        return "," if commas else " "
    # No numbers at all: the likeliest split gives the clearest refusal.
    return next((mark for mark in trials if mark != " "), NO_DELIMITER)


def _is_split_sample(row: Row) -> bool:
    return len(row) > 1 and any(map(is_number, row))


def _has_header(rows: list[Row], mark: str, options: SheetOptions) -> bool:
    headers = (find_header(Grid(rows), asked) for asked in (options, SheetOptions()))
    header = next((header for header in headers if header.heads_heights), None)
    if header is None or header.row is None:
        return False
    names = rows[header.row]
    if mark == " ":
        return len(names) > 1 and any(len(row) == len(names) for row in rows[header.body :])
    # The comma of "Height, mm" separates nothing, unless the units have a column of their own.
    if mark == "," and len(names) == 2 and is_unit(names[1]):
        return any(is_unit(cell_at(row, 1)) for row in rows[header.body :])
    return len(names) > 1


def _comma_in_title(lines: list[str]) -> bool:
    """Return True for a title such as `Heights, tray 4` over lines such as `12,5`."""
    start = next((i for i, line in enumerate(lines) if is_number(line)), 0)
    return start > 0 and ", " in lines[start - 1] and all(map(is_number, lines[start:]))


def _comma_in_numbers(lines: list[str], options: SheetOptions) -> str:
    """Decide for lines such as `12,5`, which read as one number and also as two."""
    numbers = [line for line in lines if is_number(line)]
    with_comma = [line for line in numbers if "," in line]
    if with_comma and all(line.endswith(",") for line in with_comma):
        return ","
    title = "".join(lines[: lines.index(numbers[0])][-1:]) if numbers else ""
    named = height_rank(title) == EXACT or (height_rank(title) and "," not in title)
    if options.decimal == "," or named or unit_in(title) or not with_comma:
        return NO_DELIMITER
    if options.height_column in ("2", "B", "b") or re.search(r"\w,\w", title):
        return ","
    if len(with_comma) < len(numbers) and not is_running([n.partition(",")[0] for n in numbers]):
        return NO_DELIMITER
    if options.decimal == ".":
        return ","
    doubt = f"{shown(with_comma[0])} may be one height with a decimal comma, or two cells"
    raise question(doubt, [DECIMAL_COMMA, _COMMAS])


def _space_in_numbers(lines: list[str], options: SheetOptions) -> str:
    """Decide for lines such as `1 200`."""
    if height_rank(lines[0]):
        return NO_DELIMITER
    if options.height_column in ("2", "B", "b"):
        return " "
    doubt = f"{shown(next(filter(is_number, lines)))} may be one height or several cells"
    raise question(doubt, [_LINES, _SPACES])


def _comma_or_space(lines: list[str], options: SheetOptions) -> str:
    """`Core 1,12` is an id and a height, but so is `A 12,5`."""
    found = [match for line in lines if (match := re.fullmatch("[^,]* ([0-9]+),[0-9]+", line))]
    if not found or options.decimal == "." or any(re.fullmatch(r"\D+,\D+", line) for line in lines):
        return ","
    if options.decimal == ",":
        return " "
    stems = {match[0][: match.start(1)] for match in found}
    if (len(stems) == 1 and len(found) > 1) or any(re.search(r",.*[.,]|, ", t) for t in lines):
        return ","
    doubt = f"{shown(found[0][0])} may be split at its comma or at its space"
    raise question(doubt, [_COMMAS, _SPACES])
