"""Reads .xlsx and .ods with calamine, once their XML is unpacked and surveyed within limits."""

import io
import zipfile

import python_calamine as calamine

from beltsort.errors import invalid
from beltsort.formats.batch import MAX_BYTES
from beltsort.formats.sheets.grid import Grid, too_large
from beltsort.formats.sheets.workbooks import PASSWORD, Sheet
from beltsort.formats.sheets.workbooks.cells import Survey, row_of
from beltsort.formats.sheets.workbooks.surveys import survey_ods, survey_xlsx

_MAX_PARTS = 10_000
# More than MAX_BYTES of real sheets have. It bounds the tree that a survey builds.
_MAX_TAGS = 8_000_000
_TOO_LARGE = f"the workbook is over {MAX_BYTES >> 20} MiB unpacked; keep only the ids and heights"


def read(data: bytes) -> tuple[str, list[Sheet]]:
    parts = _unpack(data)
    if sum(xml.count(b"<") for xml in parts.values()) > _MAX_TAGS:
        raise too_large("the workbook has too many cells; keep only the ids and heights")
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise invalid(PASSWORD)
    if "content.xml" in parts and b"spreadsheet" in parts.get("mimetype", b""):
        kind, surveys = "ods", survey_ods(parts["content.xml"])
    elif any(name.lower().endswith("workbook.xml") for name in parts):
        kind, surveys = "xlsx", survey_xlsx(parts)
    else:
        raise invalid("the file is a zip archive, but no .xlsx or .ods workbook; save it as one")
    book = calamine.CalamineWorkbook.from_filelike(_pack(parts))
    return kind, [
        Sheet(
            index,
            tab.name,
            hidden=tab.visible != calamine.SheetVisibleEnum.Visible,
            grid=_grid(book.get_sheet_by_index(index), surveys[tab.name]),
        )
        for index, tab in enumerate(book.sheets_metadata)
        if tab.typ == calamine.SheetTypeEnum.WorkSheet
    ]


def _grid(sheet: calamine.CalamineSheet, survey: Survey) -> Grid:
    stored = sheet.to_python(skip_empty_area=False)
    rows = [row_of(values) if values.count("") < len(values) else [] for values in stored]
    for (row, column), text in survey.texts.items():
        rows.extend([] for _ in range(len(rows), row + 1))
        rows[row].extend([""] * (column + 1 - len(rows[row])))
        rows[row][column] = text
    return Grid(rows, hidden_rows=survey.hidden_rows)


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


def _pack(parts: dict[str, bytes]) -> io.BytesIO:
    """Calamine gets only what was surveyed, and no count of strings to set memory aside for."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(b" uniqueCount=", b" claimed=", 1))
    buffer.seek(0)
    return buffer
