"""What the text of a header cell says about its column."""

import re
from enum import Enum
from functools import lru_cache

from beltsort.formats.sheets import words
from beltsort.formats.sheets.grid import Cell, Row, filled, text_of
from beltsort.formats.sheets.numbers import UNITS, has_number
from beltsort.formats.sheets.words import fold

# How surely a cell names the heights: "Final height" or "h0", and "Height (mm)".
LOOSE, EXACT = 1, 2

WELL = re.compile("([A-Pa-p])[ :-]?0{0,2}([1-9]|1[0-9]|2[0-4])")

_VACANT = re.compile(
    r"\W*(?:(no.?(?:tube|trakmate|vial|sample)|empty(?: slot| well)?)"
    r"|no.?(?:read|scan|code|decode|barcode)|unread(?:able)?|(?-i:ERROR)|(?:read|decode).?(?:error|fail\w*))\W*",
    re.IGNORECASE,
)
_ID_WORDS = words.SAMPLE | words.ID | words.NAME | words.NUMBER
_MISSING = {"", "na", "nan", "nd", "ka", "none", "null", "x", "tbd", "missing", "error", "inf"}
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_SYMBOL = re.compile(r"h ?[0-9o]?|ht|haut")
_OTHER_UNITS = re.compile(
    r"[mk]?g|lbs?|k?n|[kmg]?pa|m?s|sec|min|°[cf]|%|ml|k?g/c?m3|n/mm2|c?m+[23]"
)


class Vacancy(Enum):
    """What a scanner says in place of a code. An unread position may well hold a sample."""

    EMPTY = "empty"
    UNREAD = "unread"


def vacancy_of(cell: Cell) -> Vacancy | None:
    found = _VACANT.fullmatch(cell[:40]) if isinstance(cell, str) else None
    return None if found is None else Vacancy.EMPTY if found[1] else Vacancy.UNREAD


def is_names_row(row: Row) -> bool:
    """Return True for several texts that are more than units, with no number among them."""
    cells = filled(row)
    return len(cells) > 1 and not has_number(cells) and not all(map(is_unit, cells))


def is_slot(cell: Cell) -> bool:
    return bool(WELL.fullmatch(text := text_of(cell))) or text.isdigit()


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    """The words and numbers outside brackets. A hyphen at a line's end joins its halves."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", re.sub(r"-\s*\n\s*|\xad", "", text[:120]))
    bare = _BRACKETS.sub(" ", fold(spaced.replace("°", " ")))
    return tuple(re.findall(r"[^\W\d_]+|\d+|[#⌀∑]", bare))


def height_rank(cell: Cell) -> int:
    if not isinstance(cell, str) or len(cell) > 80 or re.search(r"[:=]\s*[0-9]", cell):
        return 0
    parts = _without_units(cell)
    if words.NOT_HEIGHT.intersection(parts) or words.MISHAP.search(fold(cell)):
        return 0
    rest = [part for part in parts if not _is_height_word(part)]
    if len(rest) == len(parts):
        return LOOSE if is_symbol(cell) else 0
    if re.search(r"/\s*(?:d|w|diam\w*|width|durchmesser)\b", fold(cell)):
        return 0
    return EXACT if all(part in words.SAMPLE or part in ("h", "0") for part in rest) else LOOSE


def is_symbol(cell: Cell) -> bool:
    """Return True for `h`, `h0` or `H [mm]`, but not for the hours of `Age (h)`."""
    if not isinstance(cell, str) or has_other_unit(cell):
        return False
    parts = [part for part in _without_units(cell) if part not in words.SAMPLE]
    return bool(_SYMBOL.fullmatch(" ".join(parts))) and not re.search(r"/\s*[dDlL]\b", cell)


def id_rank(cell: Cell) -> int:
    """An id beats a name, which beats a number. `Batch id` and `Sample type` are none of them."""
    # A sample called C, and the units °C and N, would pass for č. and N°.
    if not isinstance(cell, str) or cell in ("C", "c") or is_unit(cell) or vacancy_of(cell):
        return 0
    for text in (cell, cell.replace("-", "")):
        parts = {piece for part in tokens(text) for piece in _split_compound(part)}
        parts -= words.FILLER | words.ID_QUALIFIERS
        if parts and parts <= _ID_WORDS:
            if parts & words.ID:
                return 4
            if parts & words.NAME or not parts & words.NUMBER:
                return 3
            return 2 if parts & words.SAMPLE else 1
    return 0


def names_positions(cell: Cell) -> bool:
    """Return True for `Slot` or `Belt position`, but not for `Position (mm)` or `Slot width`."""
    parts = set(tokens(text_of(cell)))
    measured = unit_in(cell) or parts & (words.LENGTHS | words.HEIGHT)
    compound = any(
        re.match("(?:belt|band|rack|tray|tube)?(?:position|slot|well|location)", part)
        for part in parts
    )
    return (compound or bool(parts & words.POSITION)) and not measured


def names_length(cell: Cell) -> bool:
    return bool(height_rank(cell) or words.LENGTHS.intersection(tokens(text_of(cell))))


def is_no_length(name: str) -> bool:
    other_quantity = not words.OTHER_QUANTITIES.isdisjoint(tokens(name))
    return not unit_in(name) and (other_quantity or has_other_unit(name) or is_unit(name))


def name_rank(cell: Cell, wanted: str) -> int:
    """How well a cell fits an option's name. The whole name beats the name without its unit."""
    if not isinstance(cell, str) or not cell:
        return 0
    if same_name(cell, wanted):
        return EXACT
    parts, asked = tokens(cell), tokens(wanted)
    only_unit_more = parts[: len(asked)] == asked and all(map(is_unit, parts[len(asked) :]))
    return int(bool(asked) and only_unit_more and "(" not in wanted and "[" not in wanted)


def unit_in(cell: Cell) -> str | None:
    """The unit of length in `Height (mm)`, `h/mm`, `height_mm` or `[mm]`."""
    if not isinstance(cell, str):
        return None
    for inside in _BRACKETS.findall(fold(cell)):
        if unit := UNITS.get(inside.strip().removeprefix("in ").rstrip(".")):
            return unit
    parts = tokens(cell)
    return UNITS.get(parts[-1]) if parts else None


def is_unit(cell: Cell) -> bool:
    """Return True if the cell holds a unit of any kind, and nothing else."""
    if not isinstance(cell, str):
        return False
    bare = fold(cell).strip("()[]{}/. ").removeprefix("in ")
    return bare in UNITS or bool(_OTHER_UNITS.fullmatch(bare))


def is_missing_mark(cell: Cell) -> bool:
    """Return True for what stands in for a missing value: a dash, `n/a` or `#DIV/0!`."""
    if not isinstance(cell, str) or cell == "#" or is_unit(cell):
        return False
    return bool(re.match("#[A-Z]|Err:", cell)) or "".join(tokens(cell)) in _MISSING


def has_other_unit(text: str) -> bool:
    return any(_OTHER_UNITS.fullmatch(inside.strip()) for inside in _BRACKETS.findall(fold(text)))


def same_name(first: str, second: str) -> bool:
    return fold(first).split() == fold(second).split()


def _without_units(text: str) -> list[str]:
    return [part for part in tokens(text) if part not in UNITS and part not in words.FILLER]


def _is_height_word(part: str) -> bool:
    bare = part.removesuffix("mm").removesuffix("cm")
    return bare in words.HEIGHT or bare.endswith(words.HEIGHT_ENDINGS)


def _split_compound(part: str) -> tuple[str, ...]:
    """`sampleid` and `Probennummer` are two words each."""
    if part not in _ID_WORDS:
        for cut in range(4, min(len(part), 13)):
            if part[:cut] in words.SAMPLE and part[cut:] in _ID_WORDS:
                return part[:cut], part[cut:]
    return (part,)
