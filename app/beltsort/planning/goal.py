"""What "sorted" means for a batch: the orders in which its belt may end."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import MAX_EMAX, MIN_EMIN, ROUND_UP, Context, Decimal
from functools import cached_property
from itertools import accumulate, compress, pairwise
from numbers import Integral
from operator import eq, ge, le
from typing import Any

from beltsort.planning.ranking import Height, as_written, checked_number, comparable, final_order
from beltsort.planning.selection import ranks_of
from beltsort.planning.target import Target


@dataclass(frozen=True)
class Goal:
    """A batch's heights and the lab's rules for their order.

    A *belt* is a row of origins: any of the batch's, in any order. An origin whose height is None
    is an empty slot, and so is one past the last height, which is a gap that was left later.
    """

    heights: Sequence[Height | None]
    # Tallest first.
    descending: bool = False
    # No sample may lie before one that it should follow and that differs by more than this. With
    # None, even equal heights keep their first order.
    tie_within: Height | None = None
    # The positions whose samples end where they began. The others are sorted around them.
    keep: Iterable[int] = ()
    # The origins as they lay at first, if not 1..n. It decides ties and who belongs at `keep`.
    first_order: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.descending, bool):
            raise ValueError(f"descending must be True or False, not {self.descending!r}")
        if self.tie_within is not None and checked_number("tie_within", self.tie_within) < 0:
            raise ValueError("tie_within must be zero or more")
        keep, count = tuple(self.keep), len(self.heights)
        for at in keep:
            if not isinstance(at, Integral) or isinstance(at, bool) or not 1 <= int(at) <= count:
                raise ValueError(f"keep must list positions from 1 to {count:,}, not {at!r}")
        object.__setattr__(self, "keep", tuple(sorted(set(map(int, keep)))))

    def kept_on(self, belt: Sequence[int]) -> dict[int, int]:
        """Return the origin that must end at each kept position.

        A sample that was taken off frees its position. If the belt has become too short for some
        positions, their samples end in their order at its far end.
        """
        lying, first = set(belt if self.keep else ()), self._first_order
        kept = [(at, first[at - 1]) for at in self.keep if first[at - 1] in lying]
        spare = len(belt) - len(kept)
        return {min(at, spare + number): origin for number, (at, origin) in enumerate(kept, 1)}

    def heights_of(self, origins: Sequence[int]) -> list[Any]:
        """Return their heights, in kinds that compare with each other."""
        gaps = max(origins, default=0) - len(self.heights)
        return list(map([None, *self._values, *[None] * gaps].__getitem__, origins))

    def is_met(self, belt: Sequence[int]) -> bool:
        """Check a belt against the rules as they are worded, and not by any order or rank."""
        kept = self.kept_on(belt)
        if any(belt[at - 1] != origin for at, origin in kept.items()):
            return False
        row = [origin for at, origin in enumerate(belt, 1) if at not in kept] if kept else belt
        heights = self.heights_of(row)
        while heights and heights[-1] is None:
            heights.pop()
        if not all(heights):
            return False
        if self.tie_within is not None:
            # Read from the short end, no sample may be too far below the tallest so far.
            heights = heights[::-1] if self.descending else heights
            return all(map(self._within, accumulate(heights, max), heights))
        began = ranks_of(array("i", self._first_order))
        ties = compress(pairwise(row), map(eq, heights, heights[1:]))
        return all(map(ge if self.descending else le, heights, heights[1:])) and all(
            began[one - 1] < began[other - 1] for one, other in ties
        )

    def strict_order(self, belt: Sequence[int] | None = None) -> array[int]:
        """Return the order that meets the goal with no use of `tie_within`.

        Empty slots stay in the order in which they lie. With no belt, it is the batch as submitted.
        """
        if belt is None and not self.keep and len(self._by_height) == len(self.heights):
            return self._by_height
        belt = range(1, len(self.heights) + 1) if belt is None else belt
        kept, free = self.kept_on(belt), set(belt)
        if len(free) < len(belt) or min(free, default=1) < 1:
            raise ValueError("a belt lists origins from 1 up, each at most once")
        free.difference_update(kept.values())
        samples = [origin for origin in self._by_height if origin in free]
        empty = free.difference(samples)
        rest = iter(samples + [origin for origin in belt if origin in empty])
        return array("i", (kept.get(at) or next(rest) for at in range(1, len(belt) + 1)))

    def targets(self, belt: Sequence[int] | None = None) -> list[Target]:
        """Put the goal for one belt in terms of ranks: with `tie_within` if given, and without."""
        order = self.strict_order(belt)
        if belt is None:
            ranks = ranks_of(order)
        else:
            rank_of = {origin: rank for rank, origin in enumerate(order, 1)}
            ranks = array("i", map(rank_of.__getitem__, belt))
        kept = frozenset(self.kept_on(order))
        own = array("i", range(len(order) + 2))
        strict = Target(ranks, own, own, kept, len(order))
        no_gaps = len(self._by_height) == len(self.heights) >= max(order, default=0)
        if self.tie_within is None and no_gaps:
            return [strict]

        heights: list[Any] = [None, *self.heights_of(order)]
        free = [rank for rank in range(1, len(order) + 1) if rank not in kept]
        samples = [rank for rank in free if heights[rank]]
        untied = replace(
            strict.loosened(free[len(samples) :], lambda *_: True),
            last_needed=max([*kept, *samples], default=0),
        )
        if self.tie_within is None:
            return [untied]
        tied = untied.loosened(
            samples, lambda one, other: self._within(heights[one], heights[other])
        )
        return [tied, untied]

    def _within(self, one: Decimal, other: Decimal) -> bool:
        tolerance, decimals = self._tolerance
        return decimals.subtract(one, other).copy_abs() <= tolerance

    @cached_property
    def _tolerance(self) -> tuple[Decimal, Context]:
        """A difference that is rounded up to the tolerance's digits compares with it exactly."""
        tolerance = as_written(checked_number("tie_within", self.tie_within))
        digits = len(tolerance.as_tuple().digits)
        return tolerance, Context(digits, ROUND_UP, MIN_EMIN, MAX_EMAX, traps=[])

    @property
    def _first_order(self) -> Sequence[int]:
        return self.first_order or range(1, len(self.heights) + 1)

    @cached_property
    def _values(self) -> Sequence[Any]:
        """The heights as they are compared: exactly, or as written where differences count."""
        return comparable(self.heights, written=self.tie_within is not None)

    @cached_property
    def _by_height(self) -> array[int]:
        """The origins of all the samples, in strict order."""
        values = self._values
        if self.first_order is None and not self.descending and all(values):
            return final_order(values)
        samples = [origin for origin in self._first_order if values[origin - 1]]
        # A sort that is reversed twice leaves equal heights in their order.
        turn = -1 if self.descending else 1
        samples = samples[::turn]
        order = final_order([values[origin - 1] for origin in samples])
        return array("i", (samples[number - 1] for number in order[::turn]))
