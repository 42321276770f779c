"""The task that judges an arm's reading of its belt, and plans from what it shows."""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from beltsort.errors import Refusal
from beltsort.jobs.changes import NewBatch
from beltsort.jobs.comparing import compare
from beltsort.jobs.identifying import with_empty_slots
from beltsort.jobs.judgments import Fault, failed, fault_in, passed
from beltsort.jobs.model import Job, ReasonCode
from beltsort.jobs.packed import PackedBatch, PackedPlan, Texts, pack
from beltsort.jobs.passes import Pass
from beltsort.jobs.progress import NewPlan, PlanRequest
from beltsort.jobs.readings import Reading, Samples, Slot
from beltsort.jobs.recognizing import Recognition, recognize
from beltsort.jobs.sample_index import buckets_of
from beltsort.jobs.seeing import Sighting
from beltsort.jobs.vouching import with_peoples_word
from beltsort.planning import Moves
from beltsort.work.batches import new_plan, plan_for
from beltsort.work.belts import StoredBelt, as_final, plan_rest


def judge(
    job: Job, belt: StoredBelt, read: Pass, vouched: Sequence[str], request: PlanRequest
) -> Sighting:
    """`vouched` are people's readings, which stand in where the arm could read nothing."""
    slots = with_peoples_word(job, belt.batch.ids is not None, read, vouched)
    belt = _as_measured(slots, job.sample_count) if job.unmeasured else belt
    samples, expected = Samples(belt.batch), belt.origins()
    reading = read.as_reading(job.sample_count)
    if not samples.has_ids and read.tolerance is None:
        # The arm has lost its gauge since the job was submitted.
        reading = Reading.of(heights=[None] * len(slots), unread=list(slots))

    seen = _recognized(job, read, slots, samples, expected)
    as_expected, reordered = compare(reading, samples, expected), bool(seen.differing)
    if fault := fault_in(seen, slots, samples):
        found = failed(as_expected, fault, seen, samples)
        return Sighting(found=found, fault=fault.code, reordered=reordered)

    lying = [seen.origins[at] for at in range(1, len(expected) + 1)]
    origins = with_empty_slots(samples, expected, lying)
    found = passed(compare(reading, samples, origins), len(origins), helped=bool(vouched))
    plan = batch = None
    try:
        if job.unmeasured:
            batch, plan = _plan_measured(samples, request)
        elif reordered:
            plan = plan_rest(belt, request, origins)
    except Refusal as refusal:
        fault = _unplannable(refusal, len(origins))
        return Sighting(found=failed(found, fault, seen, samples), fault=fault.code)

    ends = (plan.packed.move_count if plan else job.moves_total) == job.moves_done
    if ends:
        found = as_final(found, slots, belt.batch, origins, request)
    slip = as_expected if job.reading_stage == "after" and not ends else None
    return Sighting(found=found, reordered=reordered, plan=plan, batch=batch, slip=slip)


def _recognized(
    job: Job, read: Pass, slots: Mapping[int, Slot], samples: Samples, expected: Sequence[int]
) -> Recognition:
    tolerance = read.tolerance or Decimal(0)
    if job.unmeasured:
        # The samples are whatever was seen, so only these can be wrong: a stray, or no sample.
        seen = recognize(slots, samples, expected, tolerance, None)
        if all(slots[at].holds == "empty" for at in expected):
            return replace(seen, wrong=list(expected))
        unread = [at for at in expected if slots[at].holds == "unread"]
        return replace(seen, wrong=[at for at in seen.wrong if at not in unread], unread=unread)
    doubted = (1, len(expected)) if job.restored else job.doubted
    seen = recognize(slots, samples, expected, tolerance, doubted)
    if seen.differing and not (read.needs_ids or job.moves_done or doubted):
        # Heights alone can't show that this is the job's tray in another order.
        return replace(seen, wrong=seen.differing, missing=[])
    return seen


def _unplannable(refusal: Refusal, count: int) -> Fault:
    """A person can close a gap that the arm can't turn, so that need not end the job."""
    if isinstance(gap := refusal.params.get("position"), int):
        words = f"Position {gap} is empty, and this arm can't turn a stretch with an empty slot."
        return Fault(ReasonCode.BELT_MISMATCH, [gap], words)
    return Fault(ReasonCode.OUT_OF_REACH, range(1, count + 1), refusal.detail)


def _as_measured(slots: Mapping[int, Slot], count: int) -> StoredBelt:
    while count > 1 and slots[count].holds == "empty":
        count -= 1
    origins, seen = array("i", range(1, count + 1)), [slots[at] for at in range(1, count + 1)]
    seen = [slot if slot.holds == "sample" else Slot("empty") for slot in seen]
    heights = Texts.pack(slot.height or "null" for slot in seen)
    batch = PackedBatch(pack(origins), heights, Texts.pack(slot.id or "null" for slot in seen))
    return StoredBelt(batch, PackedPlan.of(origins, Moves(array("i"))), 0)


def _plan_measured(samples: Samples, request: PlanRequest) -> tuple[NewBatch, NewPlan]:
    origins = range(1, samples.count + 1)
    heights = [json.loads(samples.heights.of(origin), parse_float=Decimal) for origin in origins]
    ids = [json.loads(samples.id_text(origin)) for origin in origins]
    plan = plan_for(request.goal(heights), request)
    packed = PackedBatch.of(plan.order, heights, ids if any(ids) else None)
    return NewBatch(packed, buckets_of(ids)), new_plan(origins, plan, request)
