"""A model of the belt, on which moves can be made to see where the samples end up."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from operator import index as whole
from threading import Lock
from typing import TYPE_CHECKING

from beltsort.planning.arrays import zeros
from beltsort.planning.moves import Moves
from beltsort.planning.splay import SplayTree, window_for

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython


class Belt:
    """Holds the samples' origins in belt order. A reversal takes O(log n), amortised."""

    def __init__(self, origins: Iterable[int]) -> None:
        # `array` would take `bytes` for packed memory.
        row = array("i", iter(origins) if isinstance(origins, bytes | bytearray) else origins)
        self._count = len(row)
        self._window = window_for(len(row))
        self._moves_folded = 0
        self._tree = SplayTree(row, 2 * self._window)
        # The tree is changed without the GIL, so the GIL does not keep two threads apart.
        self._lock = Lock()

    def __len__(self) -> int:
        return self._count

    def __reduce__(self) -> tuple[type[Belt], tuple[array[int]]]:
        return Belt, (self.origins(),)

    def reverse(self, a: int, b: int) -> None:
        """Turn positions a..b around."""
        # What is checked must be the very value that C gets.
        a, b = whole(a), whole(b)
        if not 1 <= a <= b <= self._count:
            raise ValueError(f"positions {a} to {b} are not on a belt of {self._count} samples")
        with self._lock:
            self._reverse(a, b)

    def apply(self, moves: Iterable[tuple[int, int]]) -> None:
        """Make all the moves, or none if one of them is out of range."""
        ends = (
            moves.flat[:]
            if isinstance(moves, Moves)
            else array("i", [end for a, b in moves for end in (a, b)])
        )
        count = len(ends) // 2
        with cython.nogil:
            fitting = self._count_fitting(ends, count)
        if fitting < count:
            raise ValueError(
                f"move {fitting + 1}, positions {ends[2 * fitting]} to {ends[2 * fitting + 1]}, "
                f"is not on a belt of {self._count} samples"
            )
        with self._lock:  # noqa: SIM117 (Cython wants `nogil` in a statement of its own)
            with cython.nogil:
                for index in range(count):
                    self._reverse(ends[2 * index], ends[2 * index + 1])

    def origins(self) -> array[int]:
        """Return the origins in their present order."""
        origins = origin_at = zeros(self._count)
        with self._lock:  # noqa: SIM117
            with cython.nogil:
                self._unfold()
                for index in range(self._count):
                    origin_at[index] = self._tree.row[index]
        return origins

    def _count_fitting(self, ends: array[int], count: int) -> int:
        for index in range(count):
            if not 1 <= ends[2 * index] <= ends[2 * index + 1] <= self._count:
                return index
        return count

    def _reverse(self, a: int, b: int) -> None:
        if self._moves_folded == self._window:
            self._unfold()
        self._tree.reverse(a, b)
        self._moves_folded += 1

    def _unfold(self) -> None:
        self._tree.unfold()
        self._moves_folded = 0
