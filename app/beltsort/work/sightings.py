"""The task that judges an arm's reading of its belt, and plans from what it shows."""

import json
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from beltsort.errors import Refusal, quoted
from beltsort.jobs.changes import NewBatch
from beltsort.jobs.checks import Comparison, stretches_of
from beltsort.jobs.comparing import compare
from beltsort.jobs.identifying import with_empty_slots
from beltsort.jobs.model import Job, ReasonCode
from beltsort.jobs.packed import PackedBatch, PackedPlan, Texts, pack
from beltsort.jobs.progress import NewPlan, PlanRequest
from beltsort.jobs.readings import Reading, Samples, Slot
from beltsort.jobs.reasons import positions_in_words
from beltsort.jobs.recognizing import Recognition, recognize
from beltsort.jobs.sample_index import buckets_of
from beltsort.jobs.seeing import UNREAD, Pass, Sighting, joined
from beltsort.planning import Moves
from beltsort.work.batches import new_plan, plan_for
from beltsort.work.belts import StoredBelt, plan_rest

_NAMED = 5
_IN_DATA = 100


def judge(
    job: Job, belt: StoredBelt, read: Pass, vouched: Sequence[str], request: PlanRequest
) -> Sighting:
    """`vouched` are people's readings, which stand in where the arm could read nothing."""
    slots, reading = _with_peoples_word(job, read, vouched), read.as_reading(job.sample_count)
    if job.unmeasured:
        # The samples are whatever was seen, so only unread positions and a stray can be wrong.
        belt = _as_measured(slots, job.sample_count)
    samples, expected = Samples(belt.batch), belt.origins()
    if not (samples.has_ids or read.tolerance is not None):
        reading = Reading.of(heights=[None] * len(slots), unread=list(slots))
    doubted = None if job.unmeasured else (1, len(expected)) if job.restored else job.doubted
    seen = recognize(slots, samples, expected, read.tolerance or Decimal(0), doubted)
    if job.unmeasured:
        seen = replace(seen, unread=[at for at in expected if slots[at] == UNREAD])
    elif seen.differing and not (read.needs_ids or job.moves_done or doubted):
        # Heights alone can't show that this is the job's tray in another order.
        seen = replace(seen, wrong=seen.differing, missing=[])

    as_expected = compare(reading, samples, expected)
    if fault := _fault(seen, slots, samples):
        code, positions, words = fault
        found = _failed(as_expected, positions, words, seen, samples)
        return Sighting(found=found, fault=code, reordered=bool(seen.differing))

    lying = [seen.origins[at] for at in range(1, len(expected) + 1)]
    origins = with_empty_slots(samples, expected, lying)
    reordered = bool(seen.differing)
    found = _passed(compare(reading, samples, origins), len(origins))
    plan = batch = None
    try:
        if job.unmeasured:
            batch, plan = _plan_measured(samples, request)
        elif reordered:
            plan = plan_rest(belt, request, origins)
    except Refusal as refusal:
        found = _failed(found, range(1, len(origins) + 1), refusal.detail, seen, samples)
        return Sighting(found=found, fault=ReasonCode.OUT_OF_REACH)
    ends = plan.packed.move_count == job.moves_done if plan else not job.moves_left
    if (
        ends
        and found.blind
        and found.by_height
        and not _meets_goal(slots, belt.batch, origins, request)
    ):
        # Two samples that the gauge can hardly tell apart may have changed places.
        found = replace(found, proven=())
    slipped = reordered and job.reading_stage == "after"
    return Sighting(
        found=found,
        reordered=reordered,
        plan=plan,
        batch=batch,
        slip=as_expected if slipped else None,
    )


def _with_peoples_word(job: Job, read: Pass, vouched: Sequence[str]) -> dict[int, Slot]:
    """Return each position as it counts: read by the arm, told by a person, or unread."""
    said: dict[int, Slot] = {}
    for text in vouched:
        given = json.loads(text, parse_float=Decimal)
        for at, slot in Reading.of(first=given.pop("from"), **given).slots().items():
            said[at] = joined(slot, said.get(at, UNREAD))

    def counted(at: int, slot: Slot) -> Slot:
        if not read.is_whole(slot):
            word = said.get(at, UNREAD)
            if read.tolerance is None and not job.unmeasured:
                word = word._replace(height=None)
            slot = joined(slot, word)
            # A person's scan names a sample, whatever the gauge does. One to measure has no name.
            named = word.id and not job.unmeasured
            if at <= job.sample_count and not (named or read.is_whole(slot)):
                return UNREAD
            if word.id:
                return slot
        return slot if read.needs_ids else slot._replace(id=None)

    return {at: counted(at, slot) for at, slot in read.slots.items()}


def _as_measured(slots: Mapping[int, Slot], count: int) -> StoredBelt:
    while count > 1 and slots[count].holds == "empty":
        count -= 1
    origins, seen = array("i", range(1, count + 1)), [slots[at] for at in range(1, count + 1)]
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


def _meets_goal(
    slots: Mapping[int, Slot], batch: PackedBatch, origins: Sequence[int], request: PlanRequest
) -> bool:
    """Whether the belt is in order by the heights that were measured just now."""
    goal = request.goal_of(batch)
    heights = list(goal.heights)
    for at, origin in enumerate(origins, 1):
        if measured := slots[at].height:
            heights[origin - 1] = Decimal(measured)
    # A gauge can't show the order of equal heights.
    return replace(goal, heights=heights, tie_within=goal.tie_within or 0).is_met(origins)


def _fault(
    seen: Recognition, slots: Mapping[int, Slot], samples: Samples
) -> tuple[ReasonCode, list[int], str] | None:
    more = f" and {len(seen.missing) - _NAMED:,} more" if len(seen.missing) > _NAMED else ""
    names = ", ".join(map(samples.name, seen.missing[:_NAMED]))
    missing = f" It did not find {names}{more}." if names else ""
    if seen.wrong:
        said = " ".join(f"Position {at} has {_shown(slots[at])}." for at in seen.wrong[:_NAMED])
        words = f"What the arm read at {_places(seen.wrong)} does not fit the job. {said}{missing}"
        return ReasonCode.BELT_MISMATCH, seen.wrong, words
    if seen.unread:
        words = f"The arm could not read {_places(seen.unread)}.{missing}"
        return ReasonCode.UNREADABLE, seen.unread, words
    if seen.alike:
        words = f"The arm can't tell the samples at {_places(seen.alike)} from others like them."
        return ReasonCode.AMBIGUOUS_READING, seen.alike, words + missing
    return None


def _failed(
    found: Comparison, positions: Sequence[int], words: str, seen: Recognition, samples: Samples
) -> Comparison:
    """A sample that merely lies elsewhere is no fault, so only these positions count."""
    failed = set(positions)
    mismatches = [each for each in found.details["mismatches"] if each["position"] in failed]
    details = {
        "mismatch_count": len(failed),
        "mismatches": mismatches,
        "missing_ids": [samples.facts(origin)["id"] for origin in seen.missing[:_IN_DATA]],
    }
    hints = [each["note"] for each in mismatches[:1] if each["note"]]
    return replace(
        found,
        differing=stretches_of((at, at) for at in sorted(failed)),
        proven=(),
        wrong_id=found.wrong_id and bool(seen.wrong),
        summary=" ".join([words, *hints]),
        details=found.details | details,
    )


def _passed(found: Comparison, count: int) -> Comparison:
    """What the arm could not read, a person has."""
    proves = not found.too_wide and (found.by_height or not found.blind)
    helped = "The reading matches, with a person's word on the positions that would not read."
    return replace(
        found,
        differing=(),
        proven=((1, count),) if proves else (),
        summary=found.summary if found.matches else helped,
        details=found.details | {"mismatch_count": 0, "mismatches": [], "missing_ids": []},
    )


def _places(positions: Sequence[int]) -> str:
    return positions_in_words(stretches_of((at, at) for at in sorted(positions)))


def _shown(slot: Slot) -> str:
    id = json.loads(slot.id or "null")
    what = "nothing" if slot.holds == "empty" else "a sample" if id is None else quoted(id)
    return f"{what} of height {slot.height}" if slot.height else what
