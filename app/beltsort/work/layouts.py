"""Tasks that work out how a belt lies."""

from array import array

from beltsort.jobs.packed import PackedPlan, unpack
from beltsort.planning import Belt, Moves


def moves_between(plan: PackedPlan, start: int, end: int) -> Moves:
    """The moves that lead from the belt after `start` moves to the belt after `end`."""
    ends = unpack(plan.moves[8 * min(start, end) : 8 * max(start, end)])
    # Each move undoes itself, so the way back is the same moves in the opposite order.
    if end < start:
        ends[0::2], ends[1::2] = ends[-2::-2], ends[::-2]
    return Moves(ends)


def after_moves(origins: "array[int]", plan: PackedPlan, start: int, end: int) -> "array[int]":
    belt = Belt(origins)
    belt.apply(moves_between(plan, start, end))
    return belt.origins()


def removed_origins(sample_count: int, packed_belt: bytes) -> "array[int]":
    return array("i", sorted(set(range(1, sample_count + 1)).difference(unpack(packed_belt))))
