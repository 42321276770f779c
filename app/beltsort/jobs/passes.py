"""An arm's way along its belt, with further tries at a position where it reads nothing."""

import json
from dataclasses import dataclass, field
from decimal import Decimal

from beltsort.jobs.model import Job
from beltsort.jobs.readings import Reading, Slot

MOST_TRIES = 3
UNREAD = Slot("unread")


@dataclass(kw_only=True)
class Pass:
    """One reading of the belt by the arm, from position 1 on, as far as it has come."""

    # The job's positions, and one more if the belt has a slot there, to look for a stray.
    last: int
    has_scanner: bool
    # A scanner is of no use to a batch with no ids.
    needs_ids: bool
    # How far a height may lie from the job's. None if the arm has no gauge.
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


def begin_pass(
    job: Job, has_ids: bool, slots: int | None, has_scanner: bool, tolerance: Decimal | None
) -> Pass:
    """`has_ids` is said of the job's batch, and the rest of its arm."""
    if tolerance is not None and "measure" in job.options and not job.unmeasured:
        # The job's heights are readings too, and may be off in the other direction.
        tolerance *= 2
    return Pass(
        last=min(job.sample_count + 1, slots or job.sample_count + 1),
        has_scanner=has_scanner,
        needs_ids=has_scanner and (has_ids or job.unmeasured or tolerance is None),
        tolerance=tolerance,
    )


def joined(slot: Slot, other: Slot) -> Slot:
    """Return what two looks at one position show together. The first outranks the second."""
    if slot.holds == other.holds == "sample":
        return Slot("sample", slot.id or other.id, slot.height or other.height)
    return other if slot.holds == "unread" else slot
