"""What pages and exports have in common."""

import json
import re
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence

from beltsort.errors import invalid
from beltsort.formats.export import csv_text

Rows = AsyncIterator[Sequence[Sequence[object]]]

# An export is made in pieces of this many plain rows, which take about a millisecond.
PIECE = 500
# How much of a file is looked at to tell whether it is plain ASCII.
_FIRST_LINES = 1000
_FIRST_CHARACTERS = 1_000_000


def cursor_numbers(cursor: str, count: int) -> list[int]:
    parts = cursor.split(".")
    if len(parts) != count or not all(re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
        raise invalid("cursor is not one that this list gave. Pass next_cursor as it came.")
    return [int(part) for part in parts]


def parts_of(whole: range, size: int) -> Iterator[range]:
    return (whole[start : start + size] for start in range(0, len(whole), size))


def page_json(items: Iterable[str], next_cursor: str | None) -> str:
    """A `schemas.Page` of items that are JSON already."""
    return f'{{"items":[{",".join(items)}],"next_cursor":{json.dumps(next_cursor)}}}'


async def csv_file(rows: Rows, *, escape: bool) -> AsyncIterator[str]:
    first = ""
    async for piece in rows:
        first += csv_text(piece, escape=escape)
        if first.count("\n") > _FIRST_LINES or len(first) > _FIRST_CHARACTERS:
            break
    # Without the mark Excel misreads UTF-8. Plain ASCII needs none, which spares scripts.
    yield "\ufeff" * (escape and not first.isascii()) + first
    async for piece in rows:
        yield csv_text(piece, escape=escape)
