"""What an arm's two readings add to a sort: `python -m benchmarks.seeing`.

It is worked out from the reference arm's timing, and so is the same on every machine.
"""

from statistics import fmean

from beltsort.jobs.passes import MOST_TRIES
from beltsort.jobs.pointing import pointing_seconds
from beltsort.planning import Moves, plan
from benchmarks.reach import REFERENCE_ARM, random_belts
from benchmarks.report import heading, run, show

SAMPLES, REACH, READ_SECONDS, MOST_ADDED = 96, 8, 0.1, 0.15


def seconds_with_readings(moves: Moves) -> float:
    """Each pass also looks at the next slot, which is empty and so gets all of its tries."""
    *_, last_move = moves
    positions, stray = range(1, SAMPLES + 2), SAMPLES + 1
    pointing = sum(
        pointing_seconds(REFERENCE_ARM, positions, place) for place in (0, sum(last_move) / 2)
    )
    reading = 2 * (SAMPLES + MOST_TRIES) * READ_SECONDS
    return pointing + reading + REFERENCE_ARM.seconds(moves, (stray, stray))


def main() -> None:
    heading(f"reading {SAMPLES} samples before and after a sort at reach {REACH}")
    plans = [
        plan(heights, reach=REACH, minimize="seconds", timing=REFERENCE_ARM).moves
        for heights in random_belts(SAMPLES, 5)
    ]
    blind = fmean(map(REFERENCE_ARM.seconds, plans))
    added = fmean(map(seconds_with_readings, plans)) - blind
    measured = f"+{added:.0f} s, {added / blind:.1%}"
    goal = f"<= {MOST_ADDED:.0%}"
    show("mean of 5", measured, f"no sensors {blind:.0f} s", goal, added / blind <= MOST_ADDED)


if __name__ == "__main__":
    run(main)
