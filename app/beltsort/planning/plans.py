"""A plan, and the choice of strategy that makes it."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from beltsort.planning.arrays import in_order
from beltsort.planning.belt import Belt
from beltsort.planning.fewest import FEWEST_MOVES_LIMIT, search_moves
from beltsort.planning.moves import Moves
from beltsort.planning.ranking import Height, final_order
from beltsort.planning.reach import Search, reach_bound
from beltsort.planning.selection import hop_moves, ranks_of, selection_moves, selection_positions
from beltsort.planning.splay import COMPILED
from beltsort.planning.timing import Minimize, Timing

Strategy = Literal["selection", "fewest_moves"]

# The most moves in a plan that a reach has made longer than `selection`.
MOST_MOVES = 2_000_000

# The longest belts that are planned within a few milliseconds.
_QUICK_SELECTION = 10_000 if COMPILED else 100
_QUICK_SEARCH = 8 if COMPILED else 4


class OutOfReach(ValueError):
    """The plan that was asked for can't be made within the reach."""


class PlanTooLong(OutOfReach):
    """Sorting the belt within the reach would take more than `MOST_MOVES` moves."""


@dataclass(frozen=True)
class Plan:
    """The moves that sort one belt, and how they were chosen."""

    # The strategy that was used, which is not always the one asked for.
    strategy: Strategy
    # P1..PN of the robotic sort; None for a searched plan.
    positions: array[int] | None
    moves: Moves
    # The origins in final order.
    order: array[int]
    # No plan within the reach has fewer moves than this; None for `selection`.
    lower_bound: int | None
    # No move turns more samples than this; None if there was no limit.
    reach: int | None = None
    # What the search kept low; None for `selection`.
    minimize: Minimize | None = None


def plan(
    heights: Iterable[Height],
    strategy: Strategy | None = None,
    *,
    reach: int | None = None,
    minimize: Minimize | None = None,
    timing: Timing | Mapping[str, float] | None = None,
) -> Plan:
    """Plan the moves that sort a belt by height, with equal heights kept in their first order.

    No move turns more than `reach` samples. With neither `strategy` nor `minimize`, the plan is
    `selection` if that fits the reach, and is otherwise searched for the fewest moves. To minimize
    seconds takes a `timing`; without one, moves are minimized.
    """
    _check_choice(strategy, minimize)
    reach = _checked_reach(reach)
    timing = _checked_timing(timing)
    order = final_order(in_order(heights))
    count = len(order)
    span = max(2, min(count, reach or count))

    positions = selection_positions(order)
    selection = Moves(selection_moves(positions))
    fits = selection.longest <= span
    wants_search = strategy == "fewest_moves" or minimize is not None
    if fits and (not wants_search or count > FEWEST_MOVES_LIMIT):
        return Plan("selection", positions, selection, order, None, reach)
    if strategy == "selection":
        raise OutOfReach(
            f"The selection plan turns {selection.longest:,} samples in one move, but the reach is "
            f"{span:,}. Leave the strategy out, or use fewest_moves, for a plan within the reach."
        )

    timing = timing if minimize == "seconds" else None
    moves, lower_bound = _search(ranks_of(order), span, selection, timing)
    _replay(moves, order, span)
    used: Minimize = "seconds" if timing else "moves"
    return Plan("fewest_moves", None, moves, order, lower_bound, reach, used)


def is_quick(
    sample_count: int,
    strategy: Strategy | None = None,
    reach: int | None = None,
    minimize: Minimize | None = None,
) -> bool:
    """Return True if `plan` is sure to take no more than a few milliseconds in this build."""
    may_not_fit = strategy is None and reach is not None and reach < sample_count
    may_search = may_not_fit or strategy == "fewest_moves" or minimize is not None
    return sample_count <= (_QUICK_SEARCH if may_search else _QUICK_SELECTION)


def _check_choice(strategy: Strategy | None, minimize: Minimize | None) -> None:
    if strategy not in (None, *get_args(Strategy)):
        raise ValueError(f"unknown strategy {strategy!r}: use {' or '.join(get_args(Strategy))}")
    if minimize not in (None, *get_args(Minimize)):
        raise ValueError(f"can't minimize {minimize!r}: use {' or '.join(get_args(Minimize))}")
    if strategy == "selection" and minimize:
        raise ValueError(
            f"strategy 'selection' and minimize {minimize!r} conflict, because selection is one "
            "fixed plan: leave out one of them"
        )


def _checked_reach(reach: int | None) -> int | None:
    if reach is None:
        return None
    if not isinstance(reach, Integral) or reach < 2:
        raise ValueError(f"reach must be a whole number of samples from 2 up, not {reach!r}")
    return int(reach)


def _checked_timing(timing: Timing | Mapping[str, float] | None) -> Timing | None:
    if timing is None or isinstance(timing, Timing):
        return timing
    try:
        return Timing(**timing)
    except TypeError:
        raise ValueError(
            "timing must give numbers for fixed_seconds and, optionally, travel_seconds and "
            f"span_seconds, not {timing!r}"
        ) from None


def _search(
    ranks: array[int], reach: int, selection: Moves, timing: Timing | None
) -> tuple[Moves, int]:
    """Return the best of several plans within the reach, and a lower bound on their moves."""
    count = len(ranks)
    lower_bound = reach_bound(ranks, reach)
    flat = hop_moves(ranks, reach, MOST_MOVES) if lower_bound <= MOST_MOVES else None
    if flat is None:
        raise PlanTooLong(
            f"A plan for these {count:,} samples with a reach of {reach:,} would have more than "
            f"{MOST_MOVES:,} moves, which is the most allowed. Use a longer reach or fewer samples."
        )
    # Where the selection plan fits, the hops are that very plan.
    hops = Moves(flat)
    plans = [hops]
    if count > FEWEST_MOVES_LIMIT:
        return hops, lower_bound

    # The plan for an unlimited reach is no longer than `selection`, so past that it can't fit.
    if lower_bound <= len(selection):
        unlimited, unlimited_bound = search_moves(ranks)
        lower_bound = max(lower_bound, unlimited_bound)
        if unlimited.longest <= reach:
            plans.insert(0, unlimited)
    if reach < count and min(map(len, plans)) > lower_bound:
        plans.append(Search(ranks, reach).run(len(hops)))
    if timing is None or not hops:
        return min(plans, key=len), lower_bound

    plans.append(Search(ranks, reach, timing).run(2 * len(hops)))
    if reach < count:
        # The quickest plan for an unlimited reach may happen to fit, too.
        unlimited = Search(ranks, count, timing, useful_reach=reach).run(2 * len(selection))
        if unlimited.longest <= reach:
            plans.append(unlimited)
    return min(plans, key=lambda moves: (timing.seconds(moves), len(moves))), lower_bound


def _replay(moves: Moves, order: array[int], reach: int) -> None:
    """Check a searched plan, because an arm would carry out a wrong one faithfully."""
    belt = Belt(range(1, len(order) + 1))
    belt.apply(moves)
    if belt.origins() != order:
        raise RuntimeError("the planner's moves do not sort this belt: plan it with `selection`")
    if moves.longest > reach:
        raise RuntimeError(f"the planner's moves are not within the reach of {reach}")
