"""Sorting a belt whose samples have a facing, by Bergeron's rule.

A *pair* is two ends that belong together. If both are left ends, or both right ends, the pair is
*oriented*: one reversal joins it and wins a cycle. That reversal also switches the orientation of
every pair that crosses it. Always joining the pair that leaves the most oriented ones wastes no
move. What is left when none is oriented is a *hurdle*, which takes a step that wins no cycle.
Hurdles are cut one by one and never merged, which can cost a move where they are nested.
"""

from collections.abc import Iterator
from itertools import pairwise

from beltsort.planning.breakpoints import BreakpointGraph


def sorting_moves(graph: BreakpointGraph) -> Iterator[tuple[int, int]]:
    """Sort the graph's belt. Turning a single sample is no move, and is left out."""
    ends, place = memoryview(graph.ends), memoryview(graph.place)
    apart = list(range(graph.count + 1))
    while apart := [pair for pair in apart if place[2 * pair] ^ place[2 * pair + 1] != 1]:
        pair = _best_oriented(ends, place, apart)
        if pair is None:
            if _turn_past_hurdle(graph, ends):
                apart = list(range(graph.count + 1))
                continue
            # Reversing between the ends of any pair orients its hurdle and loses no cycle.
            pair = min(apart, key=lambda each: abs(place[2 * each] - place[2 * each + 1]))
        low, high = sorted(place[2 * pair : 2 * pair + 2])
        a, b = low // 2 + 1, high // 2
        graph.reverse(a, b)
        if a < b:
            yield a, b


def _best_oriented(ends: memoryview, place: memoryview, apart: list[int]) -> int | None:
    """Return the oriented pair whose move leaves the most oriented pairs, or None if there is none.

    Sets of pairs are bit masks here, which makes a step O(n) operations on long integers.
    """
    oriented = [pair for pair in apart if not (place[2 * pair] ^ place[2 * pair + 1]) & 1]
    if len(oriented) < 2:
        return oriented[0] if oriented else None
    oriented_mask = sum([1 << pair for pair in oriented])

    # The pairs with one end, but not both, ahead of each place.
    open_at = [0]
    for end in ends:
        open_at.append(open_at[-1] ^ (1 << (end >> 1)))

    def oriented_after(pair: int) -> int:
        crossing = open_at[place[2 * pair]] ^ open_at[place[2 * pair + 1]]
        return (oriented_mask ^ crossing).bit_count()

    return max(oriented, key=oriented_after)


def _turn_past_hurdle(graph: BreakpointGraph, ends: memoryview) -> bool:
    """Try to orient a hurdle with no move, and return True if that worked.

    Changing the facing of a lone sample, or of both in a strip of two, costs nothing.
    """
    broken = [gap for gap in range(graph.count + 1) if ends[2 * gap] ^ ends[2 * gap + 1] != 1]
    for start, stop in pairwise(broken):
        if stop - start > 2:
            continue
        strip = range(start + 1, stop + 1)
        gained = 0
        for position in strip:
            gained += graph.gain(position, graph.count + 1)
            graph.reverse(position, position)
        if gained >= 0:
            return True
        for position in strip:
            graph.reverse(position, position)
    return False
