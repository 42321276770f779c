"""A plan's moves, packed: a million of them take 8 MB."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython


class Moves(Sequence[tuple[int, int]]):
    """A sequence of reversals (a, b) with a < b, stored in one array as a0, b0, a1, b1…

    The array is shared with the caller, who must leave it unchanged.
    """

    def __init__(self, flat: array[int]) -> None:
        if flat.typecode != "i" or len(flat) % 2:
            raise ValueError('moves are pairs of positions in an array of typecode "i"')
        self._flat = flat

    @property
    def flat(self) -> array[int]:
        return self._flat

    @property
    def longest(self) -> int:
        """The most samples that one move lifts."""
        return _extent(self._flat)[0]

    @property
    def furthest(self) -> int:
        """The highest position that a move touches."""
        return _extent(self._flat)[1]

    def __len__(self) -> int:
        return len(self._flat) // 2

    @overload
    def __getitem__(self, index: int) -> tuple[int, int]: ...

    @overload
    def __getitem__(self, index: slice) -> Moves: ...

    def __getitem__(self, index: int | slice) -> tuple[int, int] | Moves:
        if isinstance(index, slice):
            chosen = range(len(self))[index]
            if chosen.step == 1:
                return Moves(self._flat[2 * chosen.start : 2 * chosen.stop])
            return Moves(array("i", (end for each in chosen for end in self[each])))
        return self._flat[2 * index], self._flat[2 * index + 1]

    def __iter__(self) -> Iterator[tuple[int, int]]:
        ends = iter(self._flat)
        return zip(ends, ends, strict=True)

    def __eq__(self, other: object) -> bool:
        return self._flat == other._flat if isinstance(other, Moves) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._flat.tobytes())

    def __repr__(self) -> str:
        rest = f" and {len(self) - 8} more" if len(self) > 8 else ""
        return f"<Moves {list(self[:8])}{rest}>"


def _extent(ends: array[int]) -> tuple[int, int]:
    longest = furthest = 0
    with cython.nogil:
        for index in range(0, len(ends), 2):
            longest = max(longest, ends[index + 1] - ends[index] + 1)
            furthest = max(furthest, ends[index + 1])
    return longest, furthest
