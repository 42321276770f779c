"""Samples for the arms that exist only in software."""

import random
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from beltsort.drivers.abilities import Seen


def made_up_tray(count: int, seed: int | str = 0, prefix: str = "S") -> list[Seen]:
    """Return samples with ids such as S001, and heights from 250 to 350."""
    chance = random.Random(seed)
    return [
        Seen(f"{prefix}{origin:03}", Decimal(chance.randint(25_000, 35_000)).scaleb(-2))
        for origin in range(1, count + 1)
    ]


def another_tray(count: int, seed: int | str = 0) -> list[Seen]:
    """Return samples that belong to some other batch."""
    return made_up_tray(count, f"other {seed}", "OTHER")


def tray_rows(tray: Iterable[Seen]) -> list[list[Any]]:
    """Return a tray in a form that JSON keeps exactly."""
    return [[s.id, None if s.height is None else str(s.height), s.empty] for s in tray]


def tray_from(rows: Iterable[list[Any]]) -> list[Seen]:
    return [Seen(code, height and Decimal(height), empty) for code, height, empty in rows]
