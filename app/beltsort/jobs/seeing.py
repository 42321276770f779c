"""What a job does on an arm that sees.

Such an arm reads its whole belt whenever the job is set going, and again after the last move. So
the job's moves, and its success, rest on a reading and never on an older belief.
"""

import json
from dataclasses import dataclass, field, replace
from decimal import Decimal

from beltsort.jobs import checks
from beltsort.jobs.changes import Change, Evidence, NewBatch, entry, job_change
from beltsort.jobs.checks import Comparison
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import ARM, Arm, Job, ReasonCode
from beltsort.jobs.progress import NewPlan, planned_anew
from beltsort.jobs.readings import Reading, Slot

MOST_TRIES = 3
MOST_SLIPS = 2
UNREAD = Slot("unread")


@dataclass(kw_only=True)
class Pass:
    """One reading of the belt by the arm, from position 1 on, as far as it has come."""

    # The job's positions, and one more if the belt has a slot there, to look for a stray.
    last: int
    has_scanner: bool
    # A scanner is of no use to a batch with no ids.
    needs_ids: bool
    # None if the arm has no gauge.
    tolerance: Decimal | None
    slots: dict[int, Slot] = field(default_factory=dict)
    position: int = 1
    tries: int = 0

    @property
    def over(self) -> bool:
        return self.position > self.last

    def add_look(self, slot: Slot) -> None:
        """Take in one try at `position`, and go on once it is read or has had its tries."""
        self.slots[self.position] = slot = joined(self.slots.get(self.position, UNREAD), slot)
        self.tries += 1
        if self.is_whole(slot) or self.tries == MOST_TRIES:
            self.position, self.tries = self.position + 1, 0

    def is_whole(self, slot: Slot) -> bool:
        """Whether each sensor that matters has read it."""
        lacks = (self.needs_ids and not slot.id) or (self.tolerance is not None and not slot.height)
        return slot.holds == "empty" or (slot.holds == "sample" and not lacks)

    def as_reading(self, sample_count: int) -> Reading:
        slots = self.slots
        ids = [json.loads(slot.id or "null") for slot in slots.values()]
        heights = [Decimal(slot.height) if slot.height else None for slot in slots.values()]
        return Reading.of(
            ids=ids if self.has_scanner else None,
            heights=None if self.tolerance is None else heights,
            tolerance=self.tolerance or 0,
            empty=[at for at, slot in slots.items() if slot.holds == "empty"],
            unread=[
                at
                for at, slot in slots.items()
                if slot == UNREAD or (at <= sample_count and not self.is_whole(slot))
            ],
        )


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """What a pass has shown of a job's belt."""

    # Against the belt as it was found to lie.
    found: Comparison
    # Why the job can't go on, if it can't. The summary of `found` then has the words.
    fault: ReasonCode | None = None
    # The samples lie in another order than the job had. With no fault, this is planned from there.
    reordered: bool = False
    plan: NewPlan | None = None
    # The samples of a job that measures them.
    batch: NewBatch | None = None
    # The last move left the samples in another order. This compares them with the right one.
    slip: Comparison | None = None


def joined(slot: Slot, other: Slot) -> Slot:
    """Return what two looks at one position show together. The first outranks the second."""
    if slot.holds == other.holds == "sample":
        return Slot("sample", slot.id or other.id, slot.height or other.height)
    return other if slot.holds == "unread" else slot


def vouched_for(readings: list[Evidence]) -> list[str]:
    """Return what people have read since the arm last did, oldest first, as JSON.

    It stands in for the positions that the arm can't read. A check from before the job was started,
    or before its belt was resolved, may be of a belt that has changed.
    """
    given: list[str] = []
    asked = False
    for reading in readings:
        if reading.actor == ARM.name or reading.action != "check":
            given, asked = [], True
        if asked and reading.actor != ARM.name:
            given.append(reading.reading)
    return given


def evidence(job: Job, sighting: Sighting, now: str) -> Evidence:
    action = "end" if job.reading_stage == "after" else "resume" if job.moves_done else "start"
    return checks.evidence(job, sighting.slip or sighting.found, ARM, now, action)


def conclude(job: Job, arm: Arm, sighting: Sighting, now: str) -> Change:
    """Return what becomes of a job that is reading, once its pass has been judged."""
    found, fault = sighting.slip or sighting.found, sighting.fault
    if sighting.slip and job.slips == MOST_SLIPS:
        again = f"The belt is still out of order after it was sorted {MOST_SLIPS + 1} times."
        found, fault = replace(found, summary=f"{again} {found.summary}"), ReasonCode.BELT_MISMATCH
    kept = evidence(job, sighting, now)

    # A reading of the whole belt outdates what earlier ones proved or failed.
    checked = job.checked and replace(job.checked, proven=(), outcome=None)
    after = replace(job, failed_positions=(), checked=checked)
    if fault:
        return replace(_held_up(job, after, arm, found, fault, sighting, now), reading=kept)

    if sighting.plan:
        after = replace(planned_anew(after, sighting.plan), run=None)
    after = replace(after, doubted=None, slips=job.slips + bool(sighting.slip))
    after, told = checks.checked(after, arm, sighting.found, ARM, now)
    events = [told]
    if slip := sighting.slip:
        why = f"{slip.summary} The samples are sorted again."
        events = [entry("slipped", arm.name, after, ARM, why, failed_positions=slip.differing)]
    elif sighting.reordered:
        why = "The samples were planned from the order in which the arm read them."
        events.append(entry("replanned", arm.name, after, ARM, why))
    after = follow(after, Trigger.PROCEED if after.moves_left else Trigger.VERIFY)
    return replace(
        job_change(arm, job, after, now, ARM, *events),
        plan=sighting.plan.packed if sighting.plan else None,
        batch=sighting.batch,
        reading=kept,
    )


def _held_up(
    job: Job, after: Job, arm: Arm, found: Comparison, fault: ReasonCode, seen: Sighting, now: str
) -> Change:
    if seen.reordered and fault is not ReasonCode.BELT_MISMATCH:
        after = replace(after, doubted=(1, job.sample_count))
    after, told = checks.checked(replace(after, slips=0), arm, found, ARM, now)
    trigger = Trigger.FAIL if fault is ReasonCode.OUT_OF_REACH else Trigger.MISREAD
    # The job's own event tells a person what to do, so this one raises no second alarm.
    told = replace(told, data=told.data | {"message": None})
    return job_change(arm, job, follow(after, trigger, fault, found.summary), now, ARM, told)
