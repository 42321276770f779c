"""Goes through the XML of an .xlsx or .ods, to measure it and find what calamine would lose."""

from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from beltsort.formats.sheets.options import letter_index
from beltsort.formats.sheets.workbooks.cells import UNCALCULATED, Extent, Survey, is_long_integer

_CHUNK = 1 << 16


def survey_xlsx(parts: dict[str, bytes]) -> dict[str, Survey]:
    """Return a survey for each sheet's name."""
    files = {name.lower(): xml for name, xml in parts.items()}

    def part(ending: str) -> bytes:
        return next(xml for name, xml in files.items() if name.endswith(ending.lower()))

    links = _elements(part("workbook.xml.rels"), "Relationship")
    targets = {link.get("Id"): link.get("Target", "").lstrip("./") for link in links}
    tables = (xml for name, xml in files.items() if name.endswith("sharedstrings.xml"))
    lengths = [len("".join(text.itertext())) for xml in tables for text in _elements(xml, "si")]
    extent, surveys = Extent(), {}
    for sheet in (tab.attrib for tab in _elements(part("workbook.xml"), "sheet")):
        extent.start_sheet(sheet["name"])
        surveys[sheet["name"]] = _survey_xlsx_sheet(part(targets[sheet["id"]]), lengths, extent)
    return surveys


def _survey_xlsx_sheet(xml: bytes, string_lengths: list[int], extent: Extent) -> Survey:
    survey, row = Survey(), -1
    for element in _elements(xml, "row"):
        # A row or cell with no reference follows the one before it.
        row, column = int(element.get("r", row + 2)) - 1, -1
        if element.get("hidden") in ("1", "true"):
            survey.hidden_rows.append(range(row, row + 1))
        for cell in element:
            reference = cell.get("r", "").replace("$", "")
            name = reference.rstrip("0123456789")
            column = letter_index(name) if name else column + 1
            place = int(reference[len(name) :] or row + 1) - 1, column
            inner = {child.tag: child.text or "" for child in cell}
            kind, value = cell.get("t", "n"), inner.get("v", "")
            if inner:
                extent.add(*place, string_lengths[int(value)] if kind == "s" and value else 0)
            if kind == "e" or (kind == "n" and is_long_integer(value)):
                survey.texts[place] = value
            elif kind == "n" and "f" in inner and not value:
                survey.texts[place] = UNCALCULATED
    return survey


def survey_ods(xml: bytes) -> dict[str, Survey]:
    """Return a survey for each sheet's name. Rows, cells and spaces may stand for many."""
    extent, surveys = Extent(), {}
    for table in _elements(xml, "table"):
        extent.start_sheet(table.get("name", ""))
        survey = surveys[table.get("name", "")] = Survey()
        row = 0
        for element in table.iter("table-row"):
            rows = range(row, row := row + int(element.get("number-rows-repeated", 1)))
            if element.get("visibility") in ("collapse", "filter"):
                survey.hidden_rows.append(rows)
            _survey_ods_row(element, rows, survey, extent)
    return surveys


def _survey_ods_row(element: Element, rows: range, survey: Survey, extent: Extent) -> None:
    column = 0
    for cell in element:
        about = cell.attrib
        columns = range(column, column := column + int(about.get("number-columns-repeated", 1)))
        # Every sheet ends in empty cells repeated to its edge, and those take no room.
        if not any("value" in name or name == "formula" for name in about):
            continue
        text = "".join(cell.itertext())
        spaces = sum(int(run.get("c", 1)) for run in cell.iter("s"))
        length = len(text) + spaces + len(about.get("string-value", ""))
        extent.add(rows[-1], columns[-1], length * len(rows) * len(columns))
        if about.get("value-type") == "error":
            kept = text.strip()
        elif is_long_integer(about.get("value", "")):
            kept = about["value"]
        elif not any("value" in name for name in about):
            kept = UNCALCULATED
        else:
            continue
        survey.texts.update(((r, c), kept) for r in rows for c in columns)


def _elements(xml: bytes, tag: str) -> Iterator[Element]:
    """Yield the elements of this name, and free each one afterwards. Names lose their prefixes."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    ended: list[Element] = []
    local = lru_cache(maxsize=1024)(lambda name: name.rpartition(":")[2])
    parser.StartElementHandler = lambda name, attributes: builder.start(
        local(name), {local(key): value for key, value in attributes.items()}
    )
    parser.EndElementHandler = lambda name: ended.append(builder.end(local(name)))
    parser.CharacterDataHandler = builder.data
    for start in range(0, len(xml), _CHUNK):
        parser.Parse(xml[start : start + _CHUNK], start + _CHUNK >= len(xml))
        for element in ended:
            if element.tag == tag:
                yield element
                element.clear()
        ended.clear()
