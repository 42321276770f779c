"""Opens a workbook and hands over its sheets as grids.

The modules that need calamine and xlrd are imported only once a workbook comes.
"""

from dataclasses import dataclass

from beltsort.errors import Refusal, invalid
from beltsort.formats.sheets.grid import Grid

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
PASSWORD = "the workbook has a password; save a copy without one"


@dataclass(frozen=True)
class Sheet:
    # Its place among the workbook's tabs, from 0.
    index: int
    name: str
    hidden: bool
    grid: Grid


def is_workbook(data: bytes) -> bool:
    """Return True for a zip archive or a compound file, as every workbook is one of them."""
    return data.startswith((_ZIP, _COMPOUND_FILE))


def open_workbook(data: bytes) -> tuple[str, list[Sheet]]:
    """Return the name of the format, and the sheets."""
    from beltsort.formats.sheets.workbooks import xls, zipped

    try:
        return zipped.read(data) if data.startswith(_ZIP) else ("xls", xls.read(data))
    except (Refusal, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    # A panic in calamine is no `Exception`, and its class can't be imported.
    except BaseException:
        raise invalid("the workbook is damaged; save it again as .xlsx or CSV") from None
