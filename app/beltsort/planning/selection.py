"""The robotic sort: bring the i-th smallest sample to position i, for each i in turn."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from beltsort.planning.arrays import zeros
from beltsort.planning.splay import SplayTree, window_for

if TYPE_CHECKING:
    import cython  # type: ignore[import-untyped]
else:
    from beltsort.planning import uncompiled as cython


def ranks_of(order: array[int]) -> array[int]:
    """Return each sample's final position in belt order, given the origins in final order."""
    count = len(order)
    ranks = rank_at = zeros(count)
    with cython.nogil:
        for index in range(count):
            rank_at[order[index] - 1] = index + 1
    return ranks


def selection_positions(order: array[int]) -> array[int]:
    """Return P1..PN for the belt whose origins are to end up in `order`."""
    count = len(order)
    window = window_for(count)
    tree = SplayTree(ranks_of(order), window)
    fork_of = zeros(window)
    positions = position_of = zeros(count)
    done = 0
    with cython.nogil:
        while done < count:
            steps = min(window, count - done)
            tree.fold(done + 1, steps, fork_of)
            for step in range(steps):
                position_of[done] = done + 1 + tree.take(fork_of[step])
                done += 1
            tree.unfold()
    return positions


def selection_moves(positions: array[int]) -> array[int]:
    """Return the steps that move something, as a0, b0, a1, b1…"""
    count = len(positions)
    flat = ends = zeros(2 * count)
    used = 0
    with cython.nogil:
        for index in range(count):
            if positions[index] != index + 1:
                ends[used] = index + 1
                ends[used + 1] = positions[index]
                used += 2
    return flat[:used]


def hop_moves(ranks: array[int], reach: int, most: int) -> array[int] | None:
    """Return the robotic sort for a short gripper, or None if it takes more than `most` moves.

    A sample that is too far from its place hops towards it, by the whole reach each time.
    """
    count = len(ranks)
    window = window_for(count)
    tree = SplayTree(array("i", ranks), 3 * window)
    fork_of = zeros(window)
    room = min(most, count * (count // (reach - 1) + 1))
    flat = ends = zeros(2 * room)
    done = made = 0
    with cython.nogil:
        while done < count and made <= room:
            steps = min(window, count - done)
            tree.fold(done + 1, steps, fork_of)
            step = 0
            while step < steps and made <= room:
                ahead = tree.drop(fork_of[step])
                step += 1
                done += 1
                while ahead:
                    left = max(0, ahead - reach + 1)
                    if made < room:
                        ends[2 * made] = done + left
                        ends[2 * made + 1] = done + ahead
                    made += 1
                    if tree.is_full():
                        # This loses the window's other forks, so the window ends here.
                        tree.unfold()
                        steps = step
                    if ahead - left > 1:
                        tree.reverse(left + 1, ahead)
                    ahead = left
            tree.unfold()
    return flat[: 2 * made] if made <= room else None
