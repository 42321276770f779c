"""Tasks that compare a job's belt with what was seen, and plan the rest of it anew."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from beltsort.errors import Refusal, invalid
from beltsort.formats.json_readings import Resolution
from beltsort.jobs.checks import Comparison
from beltsort.jobs.comparing import compare
from beltsort.jobs.corrections import Correction, correction, require_each_once
from beltsort.jobs.identifying import identify, with_empty_slots
from beltsort.jobs.model import Job, Stretch
from beltsort.jobs.packed import PackedBatch, PackedPlan, Texts
from beltsort.jobs.progress import NewPlan, PlanRequest
from beltsort.jobs.readings import Reading, Samples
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


@dataclass(frozen=True)
class RefusedScan:
    """A scan of the whole belt that gives no order to plan from. It still counts as a check."""

    refusal: Refusal

    def counted_against(self, job: Job, found: Comparison) -> Comparison:
        """The samples may lie in any order, so no position is known to be right."""
        if found.matches and found.complete:
            return found
        return replace(found.failing_everywhere(job), summary=self.refusal.detail)


def check(
    reading: Reading, belt: StoredBelt, in_doubt: Stretch | None, any_order: bool = False
) -> Comparison:
    return compare(reading, Samples(belt.batch), belt.origins(), in_doubt, any_order=any_order)


def check_late(reading: Reading, belt: StoredBelt, checked_at: int) -> Comparison:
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


def check_unplaced(reading: Reading, belt: StoredBelt, measuring: bool) -> Comparison:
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
) -> tuple[Comparison, NewPlan] | RefusedScan:
    samples = Samples(belt.batch)
    origins = _identified(samples, belt.origins(), reading, None)
    if isinstance(origins, RefusedScan):
        return origins
    if not (found := compare(reading, samples, origins)).matches:
        return RefusedScan(Refusal("belt_mismatch", f"{found.summary} Nothing was moved."))
    return found, plan_rest(belt, request, origins)


def resolve(seen: Resolution, belt: StoredBelt, request: PlanRequest) -> Resolved | RefusedScan:
    samples, expected = Samples(belt.batch), belt.origins()
    if seen.reading is not None:
        origins = _identified(samples, expected, seen.reading, seen.removed_ids)
        if isinstance(origins, RefusedScan):
            return origins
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


def _identified(
    samples: Samples, expected: Sequence[int], reading: Reading, removed_ids: bytes | None
) -> "array[int] | RefusedScan":
    samples.require_ids("Give their origins, or their heights, instead.")
    try:
        return identify(samples, expected, reading, removed_ids)
    except Refusal as refusal:
        return RefusedScan(refusal.with_traceback(None))
