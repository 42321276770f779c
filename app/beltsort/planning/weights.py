"""What the beam search takes for progress. The numbers were fitted on random belts of 12 to 384.

With a short reach the work is to carry samples home. With a long one it is to join neighbours,
however far apart. Leeway makes each wrong pair count for more, and each join a matter of degree.

Powers and logarithms are worked out in integers, which unlike `math` agree on every platform.
"""

from __future__ import annotations

from array import array
from dataclasses import astuple, dataclass
from fractions import Fraction
from functools import lru_cache
from math import isqrt

from beltsort.planning.timing import Timing

# The unit of scores and prices, of which a broken gap costs about three.
_ONE = 1 << 16
# The unit of disorder.
_PAIR = 8


@dataclass(frozen=True)
class Weights:
    """The terms of a belt's score.

    The *excess* of two ranks is by how much they are too far apart to swap, or 0 if they may.
    """

    # By excess: what a pair in the wrong order adds to the disorder.
    disorder: array[int]
    # The first score of a unit of disorder, and the percent that it grows as the disorder halves.
    pull: int
    growth: int
    # In 256ths of the pull: a lean towards strict order, which leads on where no move mends a pair.
    lean: int
    # A twelfth of the score of two neighbours, by excess and by the distance of their places.
    gap_by_excess: array[int]
    gap_by_distance: array[int]
    # The twelfths of such a score that are taken off for two that lie next but one.
    rebate: int
    # For a move, for half a slot of travel, and for a slot's change of span.
    prices: tuple[int, int, int]


@lru_cache(maxsize=16)
def weights_for(
    count: int, reach: int, leeway: int, timing: Timing | None, linear: bool, wide: bool
) -> Weights:
    """`leeway` is how far a typical sample may end from its strict place, to either side.

    With `linear`, a pair's disorder is exactly its excess.
    """
    sizes, leeway = range(count + 2), min(leeway, 64)
    pull = 37 * _ONE // isqrt(isqrt(reach**12 * count))  # 37 / (reach^3 * count^0.25)
    # Even with no limit on the reach, a slight pull shortens the gripper's later travel.
    pull = max(pull, _ONE // count**2 + 2)
    # A wrong pair counts 20 (excess / 20)^0.75, and with leeway a constant more.
    constant = _PAIR * (8 + 2 * leeway) if leeway else 0
    curve = [0, *(isqrt(isqrt(20 * excess**3 * _PAIR**4)) + constant for excess in sizes[1:])]
    # A gap is 0 for consecutive ranks and otherwise about 3 + ln, where leeway makes the step a
    # slope. Beyond a reach of 16 the logarithm counts for less.
    slope = 1 + leeway * min(reach, 64) // 48
    gaps = [
        3 * _ONE * min(beyond, slope) // slope
        + (_ln(slope + beyond) - _ln(slope)) * 14 // max(reach, 16)
        for beyond in (0, *sizes)
    ]
    closeness = [5 * _ONE * min(distance, leeway) // (2 * leeway + 8) for distance in sizes]
    # Only the count of moves matters, but a wide beam sees further if it keeps to one stretch.
    travel = _ONE // (2 * reach * (1 + leeway // 4)) if wide and count > 32 else 0
    return Weights(
        disorder=array("i", sizes if linear else curve),
        pull=pull if linear else pull * (18 + leeway) // (18 * _PAIR) + 1,
        growth=0 if linear else 6 + min(leeway, 16) * min(reach, 64) // 12,
        lean=24 * _PAIR * leeway // (leeway + 4),
        gap_by_excess=array("i", [gap // 12 for gap in gaps]),
        gap_by_distance=array("i", [gap // 12 for gap in closeness]),
        rebate=0 if leeway else 2 if linear else 4,
        prices=_prices(timing) if timing else (256 * _ONE, travel, 0),
    )


def _ln(number: int) -> int:
    """The bits in its 64th power are 92 times its logarithm."""
    return (number**64).bit_length() * _ONE // 92


def _prices(timing: Timing) -> tuple[int, int, int]:
    # Scale the timing so that a typical move, with 8 slots of each, is worth nearly three gaps.
    fixed, travel, span = map(Fraction, astuple(timing))
    typical = fixed + 8 * (travel + span)
    scale = 8 * _ONE / typical if typical else 0
    return max(1, round(fixed * scale)), round(travel * scale / 2), round(span * scale)
