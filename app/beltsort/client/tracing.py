"""Work out what became of a sample in one job, from the job's belt and its events."""

from beltsort.schemas import BeltPage, Event, JobStatus, Model


class TracedSample(Model):
    """One sample of a job."""

    origin: int
    height: int | float
    position: int | None
    """Where it lies after the moves that are done. Null if it was removed."""
    removed: bool
    removals: list[Event]
    """The event that removed it. If the log does not tell which one did, all that may have."""


class Trace(Model):
    """What one job did with the samples that have one id."""

    job: JobStatus
    certain: bool
    """False if the belt may lie otherwise than the positions say."""
    samples: list[TracedSample]
    """There are several where the id repeats in the batch."""
    events: list[Event]


def trace_of(id: str, job: JobStatus, belt: BeltPage, events: list[Event]) -> Trace:
    samples = [
        TracedSample(
            origin=s.origin, height=s.height, position=s.position, removed=False, removals=[]
        )
        for s in belt.samples
        if s.id == id and s.height is not None
    ]
    for s in belt.removed or ():
        if s.id == id:
            removals = _removals(s.origin, events)
            samples.append(
                TracedSample(
                    origin=s.origin, height=s.height, position=None, removed=True, removals=removals
                )
            )
    samples.sort(key=lambda sample: sample.origin)
    return Trace(job=job, certain=belt.certain, samples=samples, events=events)


def _removals(origin: int, events: list[Event]) -> list[Event]:
    """Go back from the last event, since a sample can be put back and removed again."""
    possible: list[Event] = []
    for event in reversed(events):
        if _names(event, "removed", origin):
            return [event]
        if _names(event, "put_back", origin):
            break
        if event.data.get("removed_count", 0) > len(event.data.get("removed", ())):
            possible.insert(0, event)
    return possible


def _names(event: Event, key: str, origin: int) -> bool:
    return any(sample["origin"] == origin for sample in event.data.get(key, ()))
