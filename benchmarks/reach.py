"""How good the plans for a real arm are, and how long they take to make.

Run `python -m benchmarks.reach`. The moves and the arm's seconds are the same on every machine.
"""

import random
import time
from array import array
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from beltsort.planning import COMPILED, MOST_MOVES, Minimize, Plan, PlanTooLong, Timing, plan
from beltsort.planning.selection import hop_moves
from benchmarks.fewest_moves import shuffled, three_put_back
from benchmarks.report import heading, run, show

REFERENCE_ARM = Timing(fixed_seconds=2.2, travel_seconds=0.057, span_seconds=0.057)
SECONDS_TO_PLAN = {24: 0.1, 96: 1.5, 384: 5}


def random_belts(count: int, belts: int) -> list[list[int]]:
    dice = random.Random(f"{count} random")
    return [shuffled(dice, count) for _ in range(belts)]


def trays(belts: int) -> list[list[float]]:
    """96 cylinders near 300 mm, gauged to 0.01 mm."""
    dice = random.Random("trays")
    return [[round(dice.gauss(300, 1), 2) for _ in range(96)] for _ in range(belts)]


def timed_plans(
    batches: Sequence[Sequence[float]],
    reach: int | None,
    minimize: Minimize,
    tie_within: float | None = None,
) -> list[Plan]:
    """Plan each batch, and show the longest that one of them took."""
    plans, slowest = [], 0.0
    for heights in batches:
        started = time.perf_counter()
        plans.append(
            plan(
                heights, reach=reach, minimize=minimize, timing=REFERENCE_ARM, tie_within=tie_within
            )
        )
        slowest = max(slowest, time.perf_counter() - started)
    count = len(batches[0])
    goal = SECONDS_TO_PLAN[count]
    what = f"{count} random, reach {reach or 'any'}, slowest of {len(batches)}"
    show(what, f"{slowest:.2f} s to plan", "", f"<= {goal} s", slowest <= goal)
    return plans


def count_moves(count: int, reach: int, belts: int, goal: float) -> None:
    batches = random_belts(count, belts)
    plans = timed_plans(batches, reach, "moves")
    moves = fmean(len(each.moves) for each in plans)
    bound = fmean(each.lower_bound or 0 for each in plans)
    hops = fmean(len(hop_moves(array("i", each), reach, MOST_MOVES) or ()) / 2 for each in batches)
    measured = f"{moves:.1f} moves, bound {bound:.1f}"
    show("  mean", measured, f"hops {hops:.1f}", f"<= {goal}", moves <= goal)


def count_tray_moves(reach: int | None, belts: int, goal: float, strict_goal: float) -> None:
    """A plan with a tolerance comes with the strict one, and its time includes both."""
    plans = timed_plans(trays(belts), reach, "moves", tie_within=0.5)
    moves = fmean(len(each.moves) for each in plans)
    strict = fmean(len(each.strict_moves or ()) for each in plans)
    show("  mean, strict", f"{strict:.1f} moves", "", f"<= {strict_goal}", strict <= strict_goal)
    show("  mean, within 0.5", f"{moves:.1f} moves", "", f"<= {goal}", moves <= goal)


def count_tray_seconds(reach: int, belts: int, strict_goal: float) -> None:
    plans = timed_plans(trays(belts), reach, "seconds", tie_within=0.5)
    strict = fmean(REFERENCE_ARM.seconds(each.strict_moves or ()) for each in plans)
    met = strict <= strict_goal
    show("  mean, strict", f"{strict:.0f} s on the arm", "", f"<= {strict_goal} s", met)
    show("  mean, within 0.5", f"{arm_seconds(plans):.0f} s on the arm")


def count_seconds_at_any_reach(belts: int, goal: float) -> None:
    batches = random_belts(96, belts)
    ours = arm_seconds(timed_plans(batches, None, "seconds"))
    fewest = arm_seconds([plan(each, minimize="moves") for each in batches])
    show("  mean", f"{ours:.0f} s on the arm", f"fewest moves {fewest:.0f} s")
    selection = arm_seconds([plan(each) for each in batches])
    share = ours / selection
    show("", f"{share:.3f}x", f"selection {selection:.0f} s", f"<= {goal}x", share <= goal)


def arm_seconds(plans: list[Plan]) -> float:
    return fmean(REFERENCE_ARM.seconds(each.moves) for each in plans)


def time_long_belt(name: str, heights: list[int], reach: int) -> None:
    started, outcome = time.perf_counter(), "refused"
    with suppress(PlanTooLong):
        outcome = f"{len(plan(heights, reach=reach).moves):,} moves"
    seconds = time.perf_counter() - started
    show(f"{len(heights):,} {name}, reach {reach:,}", f"{outcome} in {seconds:.2f} s")


def main() -> None:
    heading(f"fewest moves within a reach, {'compiled' if COMPILED else 'interpreted'}")
    count_moves(24, 6, belts=200, goal=21.5)
    count_moves(96, 24, belts=10, goal=85)
    count_moves(384, 12, belts=4, goal=1250)
    heading("trays of heights from N(300, 1)")
    count_tray_moves(8, belts=20, goal=130, strict_goal=173)
    count_tray_moves(12, belts=20, goal=72, strict_goal=110)
    count_tray_moves(None, belts=10, goal=44, strict_goal=76)
    heading("least time on the reference arm")
    count_tray_seconds(8, belts=20, strict_goal=465)
    count_seconds_at_any_reach(belts=40, goal=0.68)
    heading("long belts")
    dice = random.Random(0)
    time_long_belt("random", shuffled(dice, 1536), 12)
    time_long_belt("random", shuffled(dice, 10_000), 8)
    time_long_belt("random", shuffled(dice, 1_000_000), 8)
    time_long_belt("random", shuffled(dice, 1_000_000), 500_000)
    time_long_belt("sorted, 3 put back", three_put_back(dice, 1_000_000), 8)


if __name__ == "__main__":
    run(main)
