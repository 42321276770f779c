"""Plans for a real arm: within its reach, and for the fewest moves or the least time.

This module sets the beam search's weights and its budget. The budget is counted in steps and never
in time, so a plan does not depend on the machine or its load.
"""

from __future__ import annotations

from array import array
from dataclasses import astuple, dataclass
from fractions import Fraction
from itertools import pairwise
from math import isqrt

from beltsort.planning.arrivals import count_inversions
from beltsort.planning.beam import MOST_WIDTH, Beam
from beltsort.planning.moves import Moves
from beltsort.planning.selection import hop_moves
from beltsort.planning.splay import COMPILED
from beltsort.planning.timing import Timing

# The unit of the search's scores.
_ONE = 1 << 16
# A step is the trial of one move on one belt. The budget grows with the belt, up to a limit.
_STEPS_PER_SAMPLE_SQUARED = 11_000 if COMPILED else 400
_MOST_STEPS = 800_000_000 if COMPILED else 5_000_000
# The samples on all the belts of one level, which bounds the search's memory.
_MOST_SAMPLES_KEPT = 1_000_000


def reach_bound(ranks: array[int], reach: int) -> int:
    """Return a number of moves that no plan within this reach can go below.

    Each term is something that a sorted belt has none of, over the most that one move removes.
    """
    distances = array("i", (abs(rank - position) for position, rank in enumerate(ranks, 1)))
    breakpoints = sum(abs(a - b) != 1 for a, b in pairwise([0, *ranks, len(ranks) + 1]))
    terms = [
        (count_inversions(ranks), reach * (reach - 1) // 2),
        (sum(distances), reach * reach // 2),
        (max(distances, default=0), reach - 1),
        (breakpoints, 2),
    ]
    return max(-(-amount // per_move) for amount, per_move in terms)


@dataclass(frozen=True)
class Search:
    """Looks for a plan within `reach` that is quick by `timing`, or without one is short.

    The belt must be unsorted, and the reach no more than its length.
    """

    ranks: array[int]
    reach: int
    timing: Timing | None = None
    # If set, only a plan within this shorter reach is of use, which lets the search give up early.
    useful_reach: int | None = None

    def run(self, levels: int) -> Moves:
        """Search up to `levels` moves deep, and as widely as the budget allows."""
        per_belt = self._steps_per_belt()
        # A search of width 1 shows how deep a wider one must go, and so how wide it can be.
        narrow = self.run_beam(1, min(levels, _MOST_STEPS // per_belt), self.reach)
        levels = len(narrow) + 4
        width = min(
            self._budget() // (per_belt * levels * 7 // 8),
            _MOST_SAMPLES_KEPT // len(self.ranks),
            MOST_WIDTH,
        )
        if width < 2:
            return narrow
        wide = self.run_beam(width, levels, self.useful_reach or self.reach)
        return min(wide, narrow, key=self.timing.seconds if self.timing else len)

    def run_beam(self, width: int, levels: int, useful_reach: int) -> Moves:
        """Run one beam search, and finish in hops if it leaves the belt unsorted."""
        weights = self._pull(), self._gap_scores(), self._prices()
        beam = Beam(self.ranks, self.reach, width, levels, *weights, self._joins_first())
        flat = beam.search(useful_reach)
        belt = self.ranks[:]
        for a, b in Moves(flat):
            belt[a - 1 : b] = belt[a - 1 : b][::-1]
        rest = hop_moves(belt, self.reach, len(belt) ** 2)
        assert rest is not None  # A sample takes fewer than n hops.
        return Moves(flat + rest)

    def _joins_first(self) -> bool:
        """With no limit on the reach, good plans join consecutive ranks at nearly every move."""
        return self.reach == len(self.ranks) > 16

    def _budget(self) -> int:
        count = len(self.ranks)
        steps = min(_MOST_STEPS, _STEPS_PER_SAMPLE_SQUARED * count * count)
        if self.reach == count:
            # A long belt has already spent time on the search over facings.
            return min(steps, _MOST_STEPS // 2)
        # Width pays most at a short reach. A search for seconds comes on top of one for moves.
        return steps * 8 // min(max(self.reach, 8), 24) // (2 if self.timing else 1)

    def _steps_per_belt(self) -> int:
        """Estimate the work of keeping one belt and trying its moves."""
        count, reach = len(self.ranks), self.reach
        if self._joins_first():
            return 6 * count + 400
        moves = (reach - 1) * (2 * count - reach) // 2
        # For moves, only those near the last are tried again. For seconds, most are, and priced.
        trials = 2 * moves if self.timing else min(moves, 2 * reach * (reach - 1))
        return trials + 2 * count + 400

    # The weights below were fitted on random belts of 24 to 384 samples. With a short reach the
    # work is to carry samples home. With a long one it is to join neighbours, however far apart.

    def _pull(self) -> int:
        """Return about 8.4 / (reach^2.5 * n^0.25), and less beyond a reach of 16."""
        count = len(self.ranks)
        divisor = isqrt(isqrt(self.reach**10 * count * 10**4))
        pull = 84 * _ONE * 16 // (divisor * max(self.reach, 16))
        # Even with no limit on the reach, a slight pull shortens the gripper's later travel.
        return max(pull, _ONE // count**2 + 1)

    def _gap_scores(self) -> array[int]:
        """Score neighbours whose ranks differ by d: 0 if d is 1, and otherwise 3 + ln d.

        Beyond a reach of 16 the logarithm counts for less.
        """
        # The bits in d**64 are 92 ln d, and unlike `math.log` are the same on every platform.
        weight = _ONE * 16 // max(self.reach, 16) // 92
        rising = [0, 0]
        rising += (3 * _ONE + (d**64).bit_length() * weight for d in range(2, len(self.ranks) + 2))
        return array("i", rising[:0:-1] + rising)

    def _prices(self) -> tuple[int, int, int]:
        """Price a move, half a slot of travel and a slot's change of span, in the scores' unit."""
        timing = self.timing or Timing(0)
        # Scale the timing so that a typical move, with 8 slots of each, is worth two broken gaps.
        fixed, travel, span = map(Fraction, astuple(timing))
        typical = fixed + 8 * (travel + span)
        scale = 6 * _ONE / typical if typical else 0
        return max(1, round(fixed * scale)), round(travel * scale / 2), round(span * scale)
