"""Keep a job's counts and estimates in step with its plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from beltsort.jobs.model import Arm, Job, Phase
from beltsort.jobs.packed import PackedBatch, PackedPlan, unpack
from beltsort.jobs.pointing import pointing_seconds
from beltsort.planning import Goal, Minimize, Moves, Strategy, Timing, is_quick
from beltsort.planning.timing import START

# A guess at how long a sensor takes over one position.
_READ_SECONDS = 0.1


@dataclass(frozen=True, kw_only=True)
class PlanRequest:
    """What the planner is asked. A batch's option fills the field that has its name."""

    strategy: Strategy | None = None
    reach: int | None = None
    minimize: Minimize | None = None
    descending: bool = False
    tie_within: float | None = None
    keep: Sequence[int] = ()
    timing: Timing | None = None
    turns_gaps: bool = True

    def goal(self, heights: Sequence[Any], first_order: Sequence[int] | None = None) -> Goal:
        # A measured belt may turn out to end before a kept position.
        keep = [position for position in self.keep if position <= len(heights)]
        return Goal(heights, self.descending, self.tie_within, keep, first_order)

    def is_quick(self, count: int) -> bool:
        return is_quick(count, self.strategy, self.reach, self.minimize, self.tie_within)

    def goal_of(self, batch: PackedBatch) -> Goal:
        return self.goal(batch.height_values(), unpack(batch.final_order))


@dataclass(frozen=True, kw_only=True)
class NewPlan:
    """A plan for a job's belt, with what the job's row says of it."""

    packed: PackedPlan
    strategy: Strategy
    reach: int | None
    minimize: Minimize | None
    seconds: float | None


def shorter(*reaches: int | None) -> int | None:
    return min((reach for reach in reaches if reach is not None), default=None)


def plan_request(options: Mapping[str, Any], arm: Arm | None) -> PlanRequest:
    """Turn a batch's options, as plain JSON, into what the planner is asked for this arm."""
    request = PlanRequest(
        **{each.name: options[each.name] for each in fields(PlanRequest) if each.name in options}
    )
    if arm is None:
        return request
    return replace(
        request,
        reach=shorter(request.reach, arm.reach),
        minimize=request.minimize or (None if request.strategy else arm.setup.minimize),
        timing=arm.setup.timing,
        turns_gaps=arm.setup.turns_gaps,
    )


def request_for_the_rest(job: Job, arm: Arm) -> PlanRequest:
    """It names no strategy, so that a belt that `selection` can't sort still gets a plan."""
    if job.unmeasured:
        return plan_request(job.options, arm)
    request = plan_request(job.options | {"reach": job.reach}, arm)
    return replace(request, strategy=None, minimize=job.minimize)


def with_plan(job: Job, plan: NewPlan) -> Job:
    a, b = plan.packed.move(job.moves_done) or (None, None)
    return replace(
        job,
        strategy=plan.strategy,
        reach=plan.reach,
        minimize=plan.minimize,
        seconds_left=plan.seconds,
        sample_count=plan.packed.sample_count,
        moves_total=plan.packed.move_count,
        next_a=a,
        next_b=b,
    )


def planned_anew(job: Job, plan: NewPlan) -> Job:
    return replace(with_plan(job, plan), plan_revision=job.plan_revision + 1)


def after_move(job: Job, arm: Arm, plan: PackedPlan, seconds: float | None = None) -> Job:
    """Return the job with one more move done, which took `seconds` if that was measured."""
    done, timing = job.moves_done + 1, arm.setup.timing
    a, b = plan.move(done) or (None, None)
    left = None
    if timing and job.seconds_left is not None and (made := job.next_move):
        before = plan.move(done - 2) if done - 1 > plan.base else None
        left = max(0, job.seconds_left - timing.seconds([made], before or START))
    moving = job.moving_seconds
    return replace(
        job,
        moves_done=done,
        next_a=a,
        next_b=b,
        seconds_left=left,
        moving_seconds=moving if seconds is None or moving is None else moving + seconds,
    )


def with_pace(job: Job, arm: Arm, seconds: float) -> Job:
    """Return the job with `seconds` taken into the moving average of its moves."""
    known = job.move_seconds or arm.move_seconds
    return replace(job, move_seconds=seconds if known is None else known + (seconds - known) / 8)


def estimate(moves: Moves, timing: Timing | None, pace: float | None = None) -> float | None:
    if timing:
        return round(timing.seconds(moves), 3)
    return None if pace is None else round(pace * len(moves), 3)


def reading_seconds(timing: Timing | None, positions: float) -> float:
    """The time that an arm's sensors take over that many neighbouring positions."""
    return positions * (_READ_SECONDS + (pointing_seconds(timing, [2]) if timing else 0))


def eta_seconds(job: Job, arm: Arm) -> float | None:
    if job.state.final or job.phase is Phase.PARKING:
        return None if job.moves_left else 0.0
    if job.unmeasured:
        return None
    # One pass follows the last move, and another comes first unless the moves are under way.
    before = job.moves_left and job.phase not in (Phase.BEGINNING, Phase.MOVING)
    positions = (2 if before else 1) * job.sample_count - job.positions_read
    reading = reading_seconds(arm.setup.timing, positions) if arm.sees else 0.0
    if not job.moves_left:
        return round(reading, 3)
    if job.seconds_left is not None and arm.setup.timing:
        return round(job.seconds_left + reading, 3)
    pace = job.move_seconds or arm.move_seconds
    return None if pace is None else round(pace * job.moves_left + reading, 3)
