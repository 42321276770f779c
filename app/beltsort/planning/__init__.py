"""Plans the moves that sort a belt, with no I/O. Positions and origins count from 1."""

from beltsort.planning.arrivals import arrival_order
from beltsort.planning.belt import Belt
from beltsort.planning.fewest import FEWEST_MOVES_LIMIT
from beltsort.planning.goal import Goal
from beltsort.planning.moves import Moves
from beltsort.planning.plans import (
    MOST_MOVES,
    OutOfReach,
    Plan,
    PlanTooLong,
    Strategy,
    is_quick,
    plan,
    plan_from,
)
from beltsort.planning.splay import COMPILED
from beltsort.planning.timing import Minimize, Timing

__all__ = [
    "COMPILED",
    "FEWEST_MOVES_LIMIT",
    "MOST_MOVES",
    "Belt",
    "Goal",
    "Minimize",
    "Moves",
    "OutOfReach",
    "Plan",
    "PlanTooLong",
    "Strategy",
    "Timing",
    "arrival_order",
    "is_quick",
    "plan",
    "plan_from",
]
