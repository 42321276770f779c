"""Plans for a real arm: within its reach, and for the fewest moves or the least time.

This module sets the beam search's weights and its budget. The budget is counted in steps and never
in time, so a plan does not depend on the machine or its load.
"""

from __future__ import annotations

from array import array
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
# A step is the trial of one move on one belt.
_MOST_STEPS = 800_000_000 if COMPILED else 6_000_000
_STEPS_PER_SAMPLE_SQUARED = 14_000 if COMPILED else 150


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


def beam_moves(ranks: array[int], reach: int, levels: int, timing: Timing | None = None) -> Moves:
    """Search up to `levels` moves deep for a plan that is quick by `timing`, or else short.

    The belt must be unsorted, and the reach no more than its length.
    """
    count = len(ranks)
    # Keeping a belt costs about as much as a few more trials for each sample, and some bookkeeping.
    steps_per_belt = (reach - 1) * (2 * count - reach) // 2 + 3 * count + 200
    # A search of width 1 shows how deep a wider one must go, and so how wide it can be.
    narrow = beam_of_width(ranks, reach, 1, min(levels, _MOST_STEPS // steps_per_belt), timing)
    levels = len(narrow) + 4
    steps = min(_MOST_STEPS, _STEPS_PER_SAMPLE_SQUARED * count * count)
    width = min(MOST_WIDTH, steps // (steps_per_belt * levels))
    if width < 2:
        return narrow
    wide = beam_of_width(ranks, reach, width, levels, timing)
    return min(wide, narrow, key=timing.seconds if timing else len)


def beam_of_width(
    ranks: array[int], reach: int, width: int, levels: int, timing: Timing | None
) -> Moves:
    """Run one beam search, and finish in hops if it leaves the belt unsorted."""
    count = len(ranks)
    pull = _ONE * 5 // (2 * reach * reach * isqrt(isqrt(reach * 10000)) // 10 + 80)
    beam = Beam(ranks, reach, width, levels, pull, _gap_scores(count), _prices(timing, reach))
    flat = beam.search()
    belt = array("i", ranks)
    for a, b in Moves(flat):
        belt[a - 1 : b] = belt[a - 1 : b][::-1]
    rest = hop_moves(belt, reach, count * count)
    assert rest is not None  # Hops take fewer than n moves for each sample.
    return Moves(flat + rest)


def _gap_scores(count: int) -> array[int]:
    """Score neighbours whose ranks differ by d: 0 if d is 1, and otherwise 1 + ln d."""
    # The length of a power is a logarithm that is the same on every platform.
    rising = [0, 0, *(_ONE + (d**64).bit_length() * 710 for d in range(2, count + 2))]
    return array("i", rising[:0:-1] + rising)


def _prices(timing: Timing | None, reach: int) -> tuple[int, int, int]:
    """Convert a timing to the search's prices for a move, its travel and its change of span."""
    if timing is None:
        return 1, 0, 0
    typical = timing.fixed_seconds + (timing.travel_seconds + timing.span_seconds) * 8
    if not typical:
        return 1, 0, 0
    fixed, travel, span = (
        round(seconds / typical * 3 * _ONE)
        for seconds in (timing.fixed_seconds, timing.travel_seconds / 2, timing.span_seconds)
    )
    return max(1, fixed), travel, span
