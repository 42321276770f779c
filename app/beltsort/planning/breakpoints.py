"""The breakpoint graph of a belt whose samples each face one way.

Samples have no facing, but it pays to pretend: the fewest reversals that sort a belt *and* leave
every sample facing forward can be read off this graph (Hannenhalli and Pevzner), and the best
choice of facings gives the fewest for the real belt.

The sample of rank r has two *ends*, 2r - 1 and 2r; 0 and 2n + 1 are the ends of the belt itself.
An end *touches* the one across the gap beside it, and *belongs* with the one it touches once all is
sorted, which is `end ^ 1`. Following the two by turns gives cycles. A sorted belt has n + 1 of
them, and one reversal adds one at most.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING

from beltsort.planning.arrays import zeros

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython

# The annealing budget: so many sweeps over the lone samples, within so many turns considered.
_MOST_SWEEPS = 5000
_MOST_STEPS = 2_000_000


class BreakpointGraph:
    """Holds a belt with facings, and counts its cycles as samples are turned.

    It checks nothing, and compiled it has no bounds checks, so positions must lie in 1..n.
    """

    def __init__(self, ranks: Sequence[int]) -> None:
        """Each sample of a falling strip faces backward, and all the others forward."""
        self.count = len(ranks)
        framed = [0, *ranks, len(ranks) + 1]
        ends = [0]
        for before, rank, after in zip(framed, ranks, framed[2:], strict=False):
            backward = before == rank + 1 or after == rank - 1
            ends += (2 * rank, 2 * rank - 1) if backward else (2 * rank - 1, 2 * rank)
        ends.append(2 * len(ranks) + 1)
        # The ends in belt order: the sample at position p has places 2p - 1 and 2p.
        self.ends = array("i", ends)
        self.place = array("i", sorted(range(len(ends)), key=ends.__getitem__))
        self._best = array("i", ends)
        self._seen = zeros(len(ranks) + 1)

    def reverse(self, a: int, b: int) -> None:
        """Reverse positions a..b, which also turns each of those samples around."""
        low = 2 * a - 1
        high = 2 * b
        while low < high:
            self.ends[low], self.ends[high] = self.ends[high], self.ends[low]
            self.place[self.ends[low]] = low
            self.place[self.ends[high]] = high
            low += 1
            high -= 1

    def cycles(self) -> int:
        for gap in range(self.count + 1):
            self._seen[gap] = 0
        found = 0
        for gap in range(self.count + 1):
            found += not self._seen[gap]
            place = 2 * gap
            while not self._seen[place >> 1]:
                self._seen[place >> 1] = 1
                place = self._onward(place)
        return found

    def gain(self, position: int, longest_walk: int) -> int:
        """Return the cycles won by turning one sample: 1, 0 or -1. A walk too short gives 0."""
        # Walk away from both of its ends at once, and see which way the first walk comes back.
        left = 2 * position - 1
        right = 2 * position
        from_left = left
        from_right = right
        for _ in range(longest_walk):
            from_left = self._onward(from_left)
            from_right = self._onward(from_right)
            if from_left == left or from_right == right:
                return -1
            if from_left == right or from_right == left:
                return 1
            if from_left ^ 1 == right:
                break
        return 0

    def try_all_facings(self, lone: array[int]) -> array[int]:
        """Return the cycles won by each choice. Bit i of a choice says if `lone[i]` is turned."""
        gains = gain_of = zeros(1 << len(lone))
        choice = gained = 0
        with cython.nogil:
            self._remember()
            # A Gray code: each step turns one sample, and no choice comes twice.
            for step in range(1, len(gain_of)):
                index = 0
                while not (step >> index) & 1:
                    index += 1
                gained += self.gain(lone[index], self.count + 1)
                self.reverse(lone[index], lone[index])
                choice ^= 1 << index
                gain_of[choice] = gained
            self._recall()
        return gains

    def anneal_facings(self, lone: array[int]) -> None:
        """Turn the samples at these positions, one or more, so as to give many cycles."""
        sweeps = min(_MOST_SWEEPS, _MOST_STEPS // len(lone))
        # Short walks are quicker, and also find more: what pays is many short cycles.
        longest_walk = int.bit_length(self.count)
        # Chances are out of 1,024. That of giving up a cycle starts here and falls evenly to none.
        first_chance = 4 + 1024 // len(lone)
        with cython.nogil:
            self._remember()
            most = self.cycles()
            # Park and Miller's generator: integers alone, so every machine makes the same plan.
            dice = 1
            for sweep in range(sweeps):
                chance = first_chance * (sweeps - 1 - sweep) // sweeps
                for index in range(len(lone)):
                    dice = dice * 48271 % 2147483647
                    gain = self.gain(lone[index], longest_walk)
                    # Most turns that change nothing are made; all would be a mere oscillation.
                    if gain > 0 or dice & 1023 < (chance if gain else 900):
                        self.reverse(lone[index], lone[index])
                cycles = self.cycles()
                if cycles > most:
                    most = cycles
                    self._remember()
            self._recall()

    def _onward(self, place: int) -> int:
        """Step along a cycle: to the end that this one belongs with, and across the gap there."""
        return self.place[self.ends[place] ^ 1] ^ 1

    def _remember(self) -> None:
        for place in range(len(self.ends)):
            self._best[place] = self.ends[place]

    def _recall(self) -> None:
        for place in range(len(self.ends)):
            self.ends[place] = self._best[place]
            self.place[self._best[place]] = place
