"""The search for the fewest moves when there is no limit on the reach.

It gives each sample a facing so that the breakpoint graph has many cycles (see `breakpoints`), and
then sorts by those facings (see `signed`). Finding the very fewest moves is NP-hard, so the search
has a budget, counted in steps and never in time.

A *breakpoint* is a pair of neighbours whose ranks are not consecutive. Samples in a run of
consecutive ranks face the way it runs. The others are *lone*, and their facings are searched for.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import chain, islice, pairwise

from beltsort.planning.breakpoints import BreakpointGraph
from beltsort.planning.moves import Moves
from beltsort.planning.signed import sorting_moves

# The largest common plate. The search is worse than quadratic, so longer belts are not searched.
FEWEST_MOVES_LIMIT = 1536
# With this few lone samples, trying every choice of facings is no dearer than annealing.
_FEW_ENOUGH_TO_TRY_ALL = 15
# Facings with equally many cycles may differ in hurdles, so several are tried, up to this many.
_MOST_TIES = 16
_SHORT_PLAN = 50

# Cycles are told apart up to this length, and the common multiple keeps their shares whole.
_LONG_CYCLE = 6
_WHOLE = 60


def search_moves(ranks: Sequence[int]) -> tuple[Moves, int]:
    """Return a short plan for a belt of the ranks 1..n, and a lower bound on any plan's moves."""
    framed = [0, *ranks, len(ranks) + 1]
    broken = [abs(left - right) != 1 for left, right in pairwise(framed)]
    # Facing a strip the way it runs never costs a cycle, so only lone samples are in question.
    lone = array("i", [at for at in range(1, len(broken)) if broken[at - 1] and broken[at]])

    if len(lone) <= _FEW_ENOUGH_TO_TRY_ALL:
        return _search_all_facings(ranks, lone)
    graph = BreakpointGraph(ranks)
    graph.anneal_facings(lone)
    return _sort(graph), short_cycle_bound(ranks)


def _search_all_facings(ranks: Sequence[int], lone: array[int]) -> tuple[Moves, int]:
    graph = BreakpointGraph(ranks)
    gains = graph.try_all_facings(lone)
    most = max(gains)
    lower_bound = len(ranks) + 1 - graph.cycles() - most

    found = []
    for choice in islice((each for each, gain in enumerate(gains) if gain == most), _MOST_TIES):
        graph = BreakpointGraph(ranks)
        for index, position in enumerate(lone):
            if choice >> index & 1:
                graph.reverse(position, position)
        found.append(_sort(graph))
        # A hurdle costs a move or two, which is worth a second try only on a short plan.
        if len(found[-1]) == lower_bound or lower_bound > _SHORT_PLAN:
            break
    return min(found, key=len), lower_bound


def _sort(graph: BreakpointGraph) -> Moves:
    return Moves(array("i", chain.from_iterable(sorting_moves(graph))))


def short_cycle_bound(ranks: Sequence[int]) -> int:
    """Return a lower bound on the moves: the breakpoints less the most cycles there can be.

    The bound is Bafna and Pevzner's. The cycles are estimated from above, as follows.
    A breakpoint in a cycle of k is worth 1/k of a cycle, and whatever the facings, k is at least
    the length of the shortest cycle that it could be in.
    """
    framed = [0, *ranks, len(ranks) + 1]
    breakpoints = [(left, right) for left, right in pairwise(framed) if abs(left - right) != 1]
    position = sorted(range(len(framed)), key=framed.__getitem__)
    touching: list[list[int]] = [[] for _ in framed]
    for left, right in breakpoints:
        touching[left].append(right)
        touching[right].append(left)
    # For each rank, the ranks next to it in value but not on the belt.
    parted: list[list[int]] = [[] for _ in framed]
    for rank in range(len(framed) - 1):
        if abs(position[rank] - position[rank + 1]) != 1:
            parted[rank].append(rank + 1)
            parted[rank + 1].append(rank)
    # One step along a cycle: to such a rank, and on across a breakpoint beside it.
    onward = [{across for rank in each for across in touching[rank]} for each in parted]

    shares = 0
    for left, right in breakpoints:
        reached, length = onward[right], 2
        while length < _LONG_CYCLE and reached.isdisjoint(parted[left]):
            reached = set().union(*(onward[rank] for rank in reached))
            length += 1
        shares += _WHOLE // length
    return len(breakpoints) - shares // _WHOLE
