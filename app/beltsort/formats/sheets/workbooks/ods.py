"""Reads an .ods, which saves each cell's text as it is shown. No library streams its styles."""

import io
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import Element, iterparse

from beltsort.formats.sheets.grid import Cell
from beltsort.formats.sheets.workbooks.cells import HIDDEN, STRUCK, UNCALCULATED, Book, as_seen


def read(parts: dict[str, bytes], book: Book) -> None:
    # The names of the styles that strike text out or hide a sheet.
    struck: set[str | None] = set()
    unseen: set[str | None] = set()
    row = 0
    for event, tag, element in _events(parts.get("styles.xml"), parts["content.xml"]):
        about = _attributes(element)
        if event == "start":
            if tag == "table":
                book.start_sheet(about.get("name", ""), about.get("style-name") in unseen)
                row = 0
        elif tag == "style":
            looks = {key: value for part in element for key, value in _attributes(part).items()}
            inherited = "solid" if about.get("parent-style-name") in struck else "none"
            if looks.get("text-line-through-style", inherited) != "none":
                struck.add(about.get("name"))
            if looks.get("display") == "false":
                unseen.add(about.get("name"))
        elif tag == "table-row":
            rows = range(row, row := row + int(about.get("number-rows-repeated", 1)))
            hidden = about.get("visibility") in ("collapse", "filter")
            _read_row(element, rows, HIDDEN if hidden else "", struck, book)
            element.clear()


def _read_row(row: Element, rows: range, mark: str, struck: set[str | None], book: Book) -> None:
    column = 0
    for element in row:
        about = _attributes(element)
        columns = range(column, column := column + int(about.get("number-columns-repeated", 1)))
        for space in element.iterfind(".//{*}s"):
            book.count(0, 0, length := int(_attributes(space).get("c", 1)))
            space.text = " " * length
        styles = (_attributes(part).get("style-name") for part in element.iter())
        cell = _cell(element, about, mark or ("" if struck.isdisjoint(styles) else STRUCK))
        # Every sheet ends in empty cells repeated to its edge, and those take no room.
        if cell != "":
            book.count(rows[-1], columns[-1], 0)
            for place in product(rows, columns):
                book.put(*place, cell)


def _cell(element: Element, about: dict[str, str], mark: str) -> Cell:
    text = "\n".join("".join(line.itertext()) for line in element.iterfind("{*}p"))
    if about.get("value-type") == "float":
        value = about["value"]
        return as_seen(int(value) if value.isdigit() else float(value), mark, text.strip("#"))
    saved = text or about.get("date-value") or about.get("boolean-value", "").upper()
    return as_seen(saved or UNCALCULATED * ("formula" in about and "value-type" not in about), mark)


def _events(*parts: bytes | None) -> Iterator[tuple[str, str, Element]]:
    for xml in filter(None, parts):
        for event, element in iterparse(io.BytesIO(xml), ("start", "end")):
            tag = element.tag.rpartition("}")[2]
            if tag in ("style", "table", "table-row"):
                yield event, tag, element


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}
