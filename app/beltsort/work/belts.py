"""Tasks that compare a job's belt with what was seen, and plan the rest of it anew."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

from beltsort.errors import Refusal, invalid
from beltsort.formats.json_readings import Resolution
from beltsort.jobs.checks import Comparison
from beltsort.jobs.comparing import compare
from beltsort.jobs.corrections import Correction, correction, require_each_once
from beltsort.jobs.identifying import identify, with_empty_slots
from beltsort.jobs.model import JobView, Phase
from beltsort.jobs.packed import PackedBatch, PackedPlan, Texts
from beltsort.jobs.progress import NewPlan, PlanRequest, request_for_the_rest
from beltsort.jobs.readings import Reading, Samples, Slot
from beltsort.planning import Moves
from beltsort.work.batches import new_plan, plan_for, require_turnable

QUICK_SAMPLES = 2000


@dataclass(frozen=True)
class StoredBelt:
    """A job's samples and plan, and how far it has come."""

    batch: PackedBatch
    plan: PackedPlan
    moves_done: int

    def origins(self) -> "array[int]":
        return self.plan.belt_after(self.moves_done)


@dataclass(frozen=True)
class Resolved:
    """The plan for the belt that a person saw."""

    plan: NewPlan
    correction: Correction
    # Why that belt can't be sorted. The plan then only records how it lies.
    hopeless: str | None = None


def check(
    reading: Reading, belt: StoredBelt, view: JobView, late: bool, any_order: bool
) -> Comparison:
    """Compare a person's reading with the job's belt. If it is `late`, that may have moved on."""
    job, samples = view.job, Samples(belt.batch)
    if job.unmeasured or (job.doubted and job.phase is Phase.MISREAD):
        return _check_unplaced(reading, belt, job.unmeasured)
    if late:
        return _check_late(reading, belt, job.checked.moves_done if job.checked else 0)
    in_doubt, origins = job.next_move if job.phase is Phase.IN_DOUBT else None, belt.origins()
    found = compare(reading, samples, origins, in_doubt, any_order=any_order)
    if job.moves_left:
        return found
    return as_final(
        found, reading.slots(), belt.batch, origins, request_for_the_rest(job, view.arm)
    )


def as_final(
    found: Comparison, slots: Mapping[int, Slot], batch: PackedBatch, origins: Sequence[int],
    request: PlanRequest,
) -> Comparison:  # fmt: skip
    """Close heights may have changed places, so they verify the end only if measured in order."""
    if not (found.blind and found.by_height):
        return found
    goal = request.goal_of(batch)
    heights = list(goal.heights)
    for at, origin in enumerate(origins, 1):
        if at in slots and (measured := slots[at].height) and heights[origin - 1] is not None:
            heights[origin - 1] = Decimal(measured)
    # A gauge can't show the order of equal heights.
    in_order = replace(goal, heights=heights, tie_within=goal.tie_within or 0).is_met(origins)
    return found if in_order else replace(found, proven=())


def _check_late(reading: Reading, belt: StoredBelt, checked_at: int) -> Comparison:
    """Compare a reading that may be a repeat with each order that it could fairly be of.

    Those are the belt at the start, at the last check, now, and after the move in flight.
    """
    samples, plan = Samples(belt.batch), belt.plan
    at_start = range(1, samples.count + 1) if plan.base else plan.belt_after(0)
    first = compare(reading, samples, at_start)
    moments = {checked_at, belt.moves_done, belt.moves_done + 1}
    later = (
        compare(reading, samples, plan.belt_after(moves))
        for moves in sorted(moments)
        if plan.base <= moves <= plan.move_count
    )
    return next((found for found in chain([first], later) if found.matches), first)


def _check_unplaced(reading: Reading, belt: StoredBelt, measuring: bool) -> Comparison:
    """For a belt whose order the arm is still to read, so that any of its samples may lie there.

    While the samples are still to be measured, whatever was seen is right.
    """
    samples = Samples(belt.batch)
    if measuring:
        seen = [slot.id or "null" for slot in reading.slots().values()]
        nothing = Texts.pack(["null"] * len(seen))
        samples = Samples(PackedBatch(bytes(4 * len(seen)), nothing, Texts.pack(seen)))
    found = compare(reading, samples, [] if measuring else belt.origins(), any_order=True)
    return replace(found, proven=(), complete=False)


def plans_quickly(belt: StoredBelt, request: PlanRequest) -> bool:
    count = belt.batch.sample_count
    return count <= QUICK_SAMPLES and request.is_quick(count)


def plan_rest(
    belt: StoredBelt, request: PlanRequest, origins: Sequence[int] | None = None
) -> NewPlan:
    """Plan from the order `origins`, or else from the belt as it lies. Ties stay as submitted."""
    origins = belt.origins() if origins is None else origins
    plan = plan_for(request.goal_of(belt.batch), request, origins)
    return new_plan(origins, plan, request, belt.plan.moves[: 8 * belt.moves_done])


def plan_as_scanned(
    reading: Reading, belt: StoredBelt, request: PlanRequest
) -> tuple[Comparison, NewPlan]:
    samples = Samples(belt.batch)
    origins = identify(samples, belt.origins(), reading)
    if not (found := compare(reading, samples, origins)).matches:
        raise Refusal("belt_mismatch", f"{found.summary} Nothing was moved.")
    return found, plan_rest(belt, request, origins)


def resolve(seen: Resolution, belt: StoredBelt, request: PlanRequest) -> Resolved:
    samples, expected = Samples(belt.batch), belt.origins()
    if seen.reading is not None:
        origins = identify(samples, expected, seen.reading, seen.removed_ids)
    else:
        assert seen.belt is not None
        require_each_once(samples, expected, seen.belt, seen.removed or ())
        origins = with_empty_slots(samples, expected, seen.belt)
    lying = [None if samples.is_empty_slot(origin) else origin for origin in origins]
    if not any(lying):
        raise invalid("The belt has only empty slots. If every sample is off it, cancel the job.")
    require_turnable(request, lying)
    corrected = correction(samples, expected, origins, seen.move)
    try:
        return Resolved(plan_rest(belt, request, origins), corrected)
    except Refusal as refusal:
        packed = PackedPlan.of(origins, Moves(array("i")), belt.plan.moves[: 8 * belt.moves_done])
        plan = NewPlan(
            packed=packed, strategy="fewest_moves", reach=request.reach, minimize=None, seconds=None
        )
        return Resolved(plan, corrected, refusal.detail)
