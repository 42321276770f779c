"""Checks a person's options and gives each one spelling."""

import codecs
import re
import sys

from beltsort.errors import invalid, quoted
from beltsort.formats.batch import SheetOptions

# The delimiter of a list with one height a line.
NO_DELIMITER = "\n"

_MARKS = {"comma": ",", "point": ".", "dot": ".", "period": "."}
_DELIMITERS = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "space": " ",
    "pipe": "|",
    "colon": ":",
    "none": NO_DELIMITER,
}
# Python's codecs that are no file's encoding. Some of them take quadratic time.
_NOT_ENCODINGS = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}


def checked(options: SheetOptions) -> SheetOptions:
    """An empty option, as a form sends it, counts as not given."""
    given = {name: (value or "").strip() or None for name, value in vars(options).items()}
    # A space may be a delimiter, or part of a sheet's name.
    given["sheet"] = options.sheet or None
    given["delimiter"] = _delimiter(options.delimiter) if options.delimiter else None
    given["decimal"] = given["decimal"] and _decimal(given["decimal"])
    given["encoding"] = given["encoding"] and _encoding(given["encoding"])
    given["table"] = given["table"] and given["table"].lower()
    given["well_order"] = order = given["well_order"] and given["well_order"].lower()
    if order not in (None, "rows", "columns"):
        raise invalid(f"well_order={quoted(order or '')} is not known; use rows or columns")
    return SheetOptions(**given)


def ordinal(option: str) -> int | None:
    """The index that a 1-based number stands for."""
    return int(option) - 1 if re.fullmatch("[1-9][0-9]{0,6}", option) else None


def letter_index(letters: str) -> int:
    """The index of the column that a spreadsheet heads with these letters."""
    number = 0
    for letter in letters[:8].upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def is_none(option: str | None) -> bool:
    return option is not None and option.lower() == "none"


def row_range(option: str | None, name: str = "rows") -> range:
    """The indexes of the rows that the option `rows` asks for."""
    found = re.fullmatch("([1-9][0-9]{0,8}) ?[-–] ?([1-9][0-9]{0,8})?", option or "1-")
    if not found or not (rows := range(int(found[1]) - 1, int(found[2] or sys.maxsize))):
        raise invalid(f"{name}={quoted(option or '')} is not a range; write it as 5-28 or 5-")
    return rows


def _decimal(option: str) -> str:
    mark = _MARKS.get(option.lower(), option)
    if mark not in (",", "."):
        raise invalid(f"decimal={quoted(option)} is not known; use decimal=comma or decimal=point")
    return mark


def _delimiter(option: str) -> str:
    mark = _DELIMITERS.get(option.strip().lower(), option)
    if mark not in _DELIMITERS.values() and (
        len(mark) != 1 or mark.isalnum() or mark in '".' or not mark.isprintable()
    ):
        raise invalid(
            f"delimiter={quoted(option)} is not known; "
            "use comma, semicolon, tab, space, pipe, none or one punctuation character"
        )
    return mark


def _encoding(option: str) -> str:
    try:
        name = codecs.lookup(option).name
        if name not in _NOT_ENCODINGS:
            "".encode(name)  # fails for codecs such as zlib, which give no text
            return name
    except (LookupError, ValueError):
        pass
    raise invalid(f"encoding={quoted(option)} is not known; try utf-8, utf-16 or windows-1252")
