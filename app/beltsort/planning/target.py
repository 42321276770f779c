"""A goal for one belt, in terms of ranks, which is all that the searches know."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import accumulate

from beltsort.planning.moves import Moves
from beltsort.planning.selection import hop_moves, ranks_of


@dataclass(frozen=True)
class Target:
    """Says which orders of the ranks 1..n will do. The order 1..n always does.

    A kept rank must end at the position of that number. Of the others, a rank may lie before any
    from its `earliest` up. So it can end anywhere from `earliest` to `latest`.
    """

    # The belt as it lies.
    ranks: array[int]
    # By rank, and with 0 and n + 1 for the belt's own ends.
    earliest: array[int]
    latest: array[int]
    kept: frozenset[int]
    # The ranks above this are empty slots, which are left as they fall.
    last_needed: int

    @property
    def is_strict(self) -> bool:
        return self.earliest == self.latest

    def loosened(self, rising: Sequence[int], may_swap: Callable[[int, int], bool]) -> Target:
        """Free the order of some ranks. If two may swap, so may any that lie between them."""
        earliest, latest = self.earliest[:], self.latest[:]
        first = 0
        for index, rank in enumerate(rising):
            while first < index and not may_swap(rising[first], rank):
                latest[rising[first]] = rising[index - 1]
                first += 1
            earliest[rank] = rising[first]
        for rank in rising[first:]:
            latest[rank] = rising[-1]
        return replace(self, earliest=earliest, latest=latest)

    def leeway(self) -> int:
        """Return how far a typical sample may end from its own rank, to either side."""
        samples = slice(1, self.last_needed + 1)
        widths = sum(self.latest[samples]) - sum(self.earliest[samples])
        return -(-widths // (2 * self.last_needed))

    def window(self) -> tuple[int, int]:
        """Return the first and last position that a move may touch: not what is kept at an end."""
        first, last = 1, len(self.ranks)
        while last > self.last_needed and self.ranks[last - 1] > self.last_needed:
            last -= 1
        while last in self.kept and self.ranks[last - 1] == last:
            last -= 1
        while first in self.kept and self.ranks[first - 1] == first:
            first += 1
        return first, last

    def pinned(self) -> list[int]:
        """Return the kept ranks that some other rank may end on either side of."""
        furthest = list(accumulate(self.latest, max))
        return [rank for rank in sorted(self.kept) if furthest[rank - 1] > rank]

    def nearest(self) -> array[int]:
        """Return the belt ranked by one order that will do, chosen to be close to how it lies.

        Each position in turn goes to the foremost sample that may come next.
        """
        if self.is_strict:
            return self.ranks
        position_of = ranks_of(self.ranks)
        chosen = array("i", (rank if rank in self.kept else 0 for rank in self.ranks))
        free = [rank for rank in range(1, len(chosen) + 1) if rank not in self.kept]
        ready: list[int] = []
        lowest = waiting = 0
        for place in free:
            while chosen[position_of[free[lowest] - 1] - 1]:
                lowest += 1
            while waiting < len(free) and free[waiting] <= self.latest[free[lowest]]:
                heappush(ready, position_of[free[waiting] - 1])
                waiting += 1
            chosen[heappop(ready) - 1] = place
        return chosen

    def hops(self, reach: int, most: int) -> Moves | None:
        """Return selection in hops to the nearest order, or None if it takes over `most` moves."""
        flat = hop_moves(self.nearest(), reach, most)
        if flat is None:
            return None
        # The last moves may only put empty slots in order.
        while flat and flat[-2] > self.last_needed:
            del flat[-2:]
        return Moves(flat)
