"""What pages and exports have in common."""

import re
from collections.abc import AsyncIterator, Sequence

from beltsort.errors import invalid

Rows = AsyncIterator[Sequence[Sequence[object]]]

# An export is made in pieces, and other requests get their turn in between.
PIECE = 1000


def cursor_numbers(cursor: str, count: int) -> list[int]:
    parts = cursor.split(".")
    if len(parts) != count or not all(re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
        raise invalid("cursor is not one that this list gave. Pass next_cursor as it came.")
    return [int(part) for part in parts]
