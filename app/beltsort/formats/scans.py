"""Read what a scanner or a gauge typed into a file, one scan a line."""

import re
from decimal import Decimal
from itertools import pairwise

from beltsort.errors import invalid, quoted
from beltsort.formats.batch import MAX_SAMPLES, MAX_TEXT
from beltsort.jobs.readings import SCAN_ENDS

_HEIGHT = re.compile(r"\+?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,2})?")
_MAY_BE_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2},[0-9]{3}")


def read_ids(data: bytes) -> list[str]:
    return [scan for _, scan in _scans(data)]


def read_heights(data: bytes) -> list[Decimal]:
    return [read_height(scan, f"Line {number} of the scan") for number, scan in _scans(data)]


def read_height(text: str, place: str) -> Decimal:
    """Read one height, with a decimal point or comma. `place` begins the message for a bad one."""
    text = text.strip()
    if _MAY_BE_THOUSANDS.fullmatch(text):
        either = f"{text.replace(',', '.')} or {text.replace(',', '')}"
        raise invalid(f"{place} is {quoted(text)}, which is ambiguous. Write {either}.")
    if not _HEIGHT.fullmatch(text) or not (height := Decimal(text.replace(",", "."))):
        raise invalid(f"{place} is {quoted(text)}. A height is a positive number, with no unit.")
    return height


def stray_blank_line(data: bytes) -> int | None:
    """Return the number of a blank line between two scans, which may stand for an empty slot.

    Some scanners leave a blank line after every scan, and those don't count.
    """
    steps = [(above, below - above) for (above, _), (below, _) in pairwise(_scans(data))]
    usual = min((step for _, step in steps), default=1)
    return next((above + usual for above, step in steps if step > usual), None)


def _scans(data: bytes) -> list[tuple[int, str]]:
    """Return each scan with the number of its line. Blank lines hold no scan."""
    from bs4.dammit import UnicodeDammit

    # Latin-1 fits any bytes, which keeps the library from asking a statistical guesser.
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise invalid("The scan is not plain text. Save it as UTF-8 text, with one scan a line.")
    # Files that were joined carry a BOM in the middle, and DOS ends a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    # `splitlines` would also split at the GS1 separator inside a barcode.
    lines = enumerate(re.split(r"\r\r\n|\r\n?|\n", text), 1)
    scans = [(number, line.rstrip(SCAN_ENDS)) for number, line in lines if line.strip()]
    if not 0 < len(scans) <= MAX_SAMPLES:
        raise invalid(f"There are {len(scans):,} scans. Give 1 to {MAX_SAMPLES:,}, one a line.")
    for number, scan in scans:
        if len(scan) > MAX_TEXT:
            raise invalid(
                f"Line {number} of the scan has over {MAX_TEXT} characters. Give one scan a line."
            )
    return scans
