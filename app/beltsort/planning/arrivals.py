"""The arrival order: a row of ranks, recovered from its inversion table."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from numbers import Integral
from typing import TYPE_CHECKING

from beltsort.planning.arrays import in_order, wide_zeros, zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython


def arrival_order(inversions: Iterable[int]) -> list[int]:
    """Return the ranks 1..n as they lie, where a_i counts the higher ranks ahead of rank i."""
    inversions = in_order(inversions)
    count = len(inversions)
    table = wide_zeros(count)
    for index, ahead in enumerate(inversions):
        most = count - 1 - index
        if type(ahead) is not int and isinstance(ahead, Integral) and not isinstance(ahead, bool):
            ahead = int(ahead)
        if type(ahead) is not int or not 0 <= ahead <= most:
            raise ValueError(
                f"a_{index + 1} must be a whole number from 0 to {most}: "
                f"of {count} ranks, that is how many are higher than rank {index + 1}"
            )
        table[index] = ahead
    return _place_ranks(table).tolist()


def _place_ranks(table: array[int]) -> array[int]:
    """Place the ranks from the lowest up. Each leaves a_i places free for the higher ones."""
    count = len(table)
    top = 1
    while top < count:
        top *= 2
    ranks = rank_at = zeros(count)
    # A Fenwick tree of the free places, padded to a power of two.
    free = zeros(top)
    with cython.nogil:
        for node in range(1, top):
            free[node] = node & -node
        for index in range(count):
            skip = table[index]
            place = 0
            step = top >> 1
            while step:
                if free[place + step] <= skip:
                    place += step
                    skip -= free[place]
                else:
                    free[place + step] -= 1
                step >>= 1
            rank_at[place] = index + 1
    return ranks


def count_inversions(ranks: array[int]) -> int:
    """Count the pairs in a row of the ranks 1..n whose higher rank is ahead."""
    count = len(ranks)
    # A Fenwick tree of the ranks passed so far.
    passed = zeros(count + 1)
    inversions = 0
    with cython.nogil:
        for index in range(count):
            inversions += index
            node = ranks[index]
            while node:
                inversions -= passed[node]
                node &= node - 1
            node = ranks[index]
            while node <= count:
                passed[node] += 1
                node += node & -node
    return inversions
