"""Packed integers: the one container that compiled loops can use without the GIL.

Compiled functions bind a result twice, as in `ranks = rank_at = zeros(n)`: the first name stays an
array, to be returned, and the .pxd makes the second a typed view of it, for the loop.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Set
from typing import TypeVar

T = TypeVar("T")

_ZERO = array("i", [0])
_WIDE_ZERO = array("q", [0])


def zeros(count: int) -> array[int]:
    return _ZERO * count


def wide_zeros(count: int) -> array[int]:
    return _WIDE_ZERO * count


def in_order(values: Iterable[T]) -> list[T]:
    """Copy a caller's values to a list, and refuse a collection that has no order."""
    if isinstance(values, Mapping | Set):
        raise TypeError(f"a {type(values).__name__} has no belt order: pass a list")
    return list(values)
