"""A stable sort of 64-bit keys that needs no GIL."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from beltsort.planning.arrays import zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython


def order_by_keys(keys: array[int]) -> array[int]:
    """Sort non-negative keys and return their indices from 1. Equal keys keep their order."""
    count = len(keys)
    # Wide digits save passes, but a short belt should not pay for clearing many buckets.
    width = 11 if count > 512 else 4
    mask = (1 << width) - 1
    buckets = zeros(mask + 1)
    order = source = zeros(count)
    spare = target = zeros(count)

    varying = 0
    with cython.nogil:
        for index in range(count):
            source[index] = index + 1
            varying |= keys[index] ^ keys[0]

    for shift in range(0, 63, width):
        if (varying >> shift) & mask:
            with cython.nogil:
                _sort_by_digit(keys, shift, mask, buckets, source, target)
            order, spare = spare, order
            source, target = target, source
    return order


def _sort_by_digit(
    keys: array[int],
    shift: int,
    mask: int,
    buckets: array[int],
    source: array[int],
    target: array[int],
) -> None:
    for digit in range(mask + 1):
        buckets[digit] = 0
    for index in range(len(keys)):
        buckets[(keys[index] >> shift) & mask] += 1
    ahead = 0
    for digit in range(mask + 1):
        ahead += buckets[digit]
        buckets[digit] = ahead - buckets[digit]
    for index in range(len(keys)):
        digit = (keys[source[index] - 1] >> shift) & mask
        target[buckets[digit]] = source[index]
        buckets[digit] += 1
