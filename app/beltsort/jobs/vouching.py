"""A person's reading stands in for the positions that the arm can't read, and for no others."""

import json
from collections.abc import Sequence
from decimal import Decimal

from beltsort.jobs.changes import Evidence
from beltsort.jobs.model import ARM, Job
from beltsort.jobs.passes import UNREAD, Pass, joined
from beltsort.jobs.readings import Reading, Slot


def vouched_for(job: Job, readings: list[Evidence]) -> list[str]:
    """Return what people have read since the arm last did, oldest first, as JSON.

    A reading from before the job was started, or before it was resolved, may be of another belt.
    """
    outdated = (job.checked and job.checked.resolved_after) or ""
    given: list[str] = []
    for reading in readings:
        if reading.actor == ARM.name or reading.action != "check":
            given = []
        current = reading.at > outdated and reading.at >= (job.started_at or "")
        if current and reading.actor != ARM.name:
            given.append(reading.reading)
    return given


def with_peoples_word(
    job: Job, has_ids: bool, read: Pass, vouched: Sequence[str]
) -> dict[int, Slot]:
    """Return each position as it counts: read by the arm, told by a person, or unread.

    One that is unread keeps what a single sensor saw there, which shows that it is not empty.
    """
    said: dict[int, Slot] = {}
    for text in vouched:
        given = json.loads(text, parse_float=Decimal)
        for at, slot in Reading.of(first=given.pop("from"), **given).slots().items():
            said[at] = joined(slot, said.get(at, UNREAD))

    def counted(at: int, seen: Slot) -> Slot:
        word = UNREAD if read.is_whole(seen) else said.get(at, UNREAD)
        # Only what the arm's sensors or the batch can be compared with.
        slot = joined(
            seen._replace(id=seen.id if read.needs_ids else None),
            word._replace(
                id=word.id if has_ids or job.unmeasured else None,
                height=None if read.tolerance is None else word.height,
            ),
        )
        # A person's scan names a sample, whatever the gauge does. One to measure has no name.
        named = has_ids and word.id
        known = named or read.is_whole(slot) or at > job.sample_count
        return slot if known else slot._replace(holds="unread")

    return {at: counted(at, seen) for at, seen in read.slots.items()}
