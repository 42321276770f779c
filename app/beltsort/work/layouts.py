"""Tasks that work out how a belt lies."""

from array import array

from beltsort.jobs.packed import unpack
from beltsort.planning import Belt, Moves


def after_moves(origins: "array[int]", packed_moves: bytes, undo: bool) -> "array[int]":
    """Make the moves, or `undo` them, which is to make them in the opposite order."""
    ends = unpack(packed_moves)
    if undo:
        ends[0::2], ends[1::2] = ends[-2::-2], ends[::-2]
    belt = Belt(origins)
    belt.apply(Moves(ends))
    return belt.origins()


def removed_origins(sample_count: int, packed_belt: bytes) -> "array[int]":
    return array("i", sorted(set(range(1, sample_count + 1)).difference(unpack(packed_belt))))
