"""Opens a workbook and hands over its sheets as grids.

The modules that need openpyxl and xlrd are imported only once a workbook comes.
"""

import io
import zipfile

from beltsort.errors import Refusal, invalid
from beltsort.formats.batch import MAX_BYTES
from beltsort.formats.sheets.grid import too_large
from beltsort.formats.sheets.workbooks.cells import PASSWORD, Book, Sheet

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAX_PARTS = 10_000
# More than MAX_BYTES of real sheets have. It bounds the tree that a parser builds.
_MAX_TAGS = 8_000_000
_TOO_LARGE = f"the workbook is over {MAX_BYTES >> 20} MiB unpacked; keep only the ids and heights"


def is_workbook(data: bytes) -> bool:
    """Return True for a zip archive or a compound file, as every workbook is one of them."""
    return data.startswith((_ZIP, _COMPOUND_FILE))


def open_workbook(data: bytes) -> tuple[str, list[Sheet]]:
    """Return the name of the format, and the sheets."""
    book = Book()
    try:
        return _read(data, book), book.sheets
    except (Refusal, MemoryError):
        raise
    except Exception:
        raise invalid("the workbook is damaged; save it again as .xlsx or CSV") from None


def _read(data: bytes, book: Book) -> str:
    from beltsort.formats.sheets.workbooks import ods, xls, xlsx

    if not data.startswith(_ZIP):
        xls.read(data, book)
        return "xls"
    parts = _unpack(data)
    if sum(xml.count(b"<") for xml in parts.values()) > _MAX_TAGS:
        raise too_large("the workbook has too many cells; keep only the ids and heights")
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise invalid(PASSWORD)
    if "content.xml" in parts and b"spreadsheet" in parts.get("mimetype", b""):
        ods.read(parts, book)
        return "ods"
    if not any(name.lower().endswith("workbook.xml") for name in parts):
        raise invalid("the file is a zip archive, but no .xlsx or .ods workbook; save it as one")
    xlsx.read(parts, book)
    return "xlsx"


def _unpack(data: bytes) -> dict[str, bytes]:
    """Unpack the XML parts within a limit, whatever sizes the archive declares."""
    if data.count(b"PK\x01\x02") > _MAX_PARTS:
        raise too_large(f"the workbook has over {_MAX_PARTS:,} parts; keep only the heights")
    parts, room = {}, MAX_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for entry in archive.infolist():
            if not entry.filename.lower().endswith((".xml", ".rels", "mimetype")):
                continue
            # `zipfile` can't bound what other methods unpack to, and no spreadsheet uses them.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise invalid("the workbook is packed in an unusual way; save it again as .xlsx")
            # Past a size that lies, `zipfile` would stop and report only a bad checksum.
            entry.file_size = 2 * MAX_BYTES
            with archive.open(entry) as packed:
                content = packed.read(room + 1) if entry.compress_size else b""
            room -= len(content)
            if room < 0:
                raise too_large(_TOO_LARGE)
            parts[entry.filename.replace("\\", "/")] = content
    return parts
