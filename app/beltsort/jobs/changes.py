"""What a decision asks the store to keep: the new arm and job, and the events that tell of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from beltsort import __version__
from beltsort.jobs.model import HOLDING, SERVICE, Actor, Arm, Job, JobView, Phase, Request, State
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.reasons import job_wait


@dataclass(frozen=True, kw_only=True)
class Entry:
    """An event, before the store has given it an id and a time."""

    event: str
    arm: str
    job: str | None
    label: str | None
    actor: str
    note: str | None
    detail: str | None
    data: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A reading as it is stored, in the shape of `schemas.StoredReading`."""

    job_seq: int
    at: str
    actor: str
    action: str
    moves_done: int
    # JSON text, since it may be long.
    reading: str
    result: dict[str, Any]


@dataclass(frozen=True)
class NewBatch:
    """The samples that an arm has measured, with their index. See `jobs.sample_index`."""

    packed: PackedBatch
    id_buckets: Mapping[int, str]


@dataclass(frozen=True, kw_only=True)
class Change:
    """One transaction's worth of news. What is None stays as it is."""

    arm: Arm | None = None
    job: Job | None = None
    plan: PackedPlan | None = None
    batch: NewBatch | None = None
    # The job's `moves_done` has grown by one.
    finishes_move: bool = False
    events: tuple[Entry, ...] = ()
    reading: Evidence | None = None


def entry(
    event: str, arm: str, job: Job | None, actor: Actor, detail: str | None = None, **data: object
) -> Entry:
    if job:
        data["verified"] = job.verified
    if job and job.metadata is not None:
        data["metadata"] = job.metadata
    return Entry(
        event=event,
        arm=arm,
        job=job.id if job else None,
        label=job.label if job else None,
        actor=actor.name,
        note=actor.note,
        detail=detail,
        data=data,
    )


def job_change(
    arm: Arm, old: Job, new: Job, now: str, actor: Actor = SERVICE, *first: Entry
) -> Change:
    """Return the change from `old` to `new` with its times and events, after the events `first`."""
    changed_arm = arm
    if new.state is not old.state:
        new = replace(
            new,
            driver=arm.setup.driver if new.state is State.RUNNING else new.driver,
            started_at=new.started_at or (now if new.state is State.RUNNING else None),
            finished_at=now if new.state.final else None,
        )
        if old.state is State.RUNNING and new.move_seconds is not None:
            changed_arm = replace(changed_arm, move_seconds=new.move_seconds)
        if old.state in HOLDING and new.state.final:
            changed_arm = replace(changed_arm, last_job=new.id)
    # A note is logged once.
    noted = any(event.note for event in first)
    told = _event_for(arm, old, new, replace(actor, note=None) if noted else actor)
    return Change(
        arm=None if changed_arm == arm else changed_arm,
        job=None if new == old else new,
        finishes_move=new.moves_done > old.moves_done,
        events=(*first, told) if told else first,
    )


def arm_change(
    arm: Arm, old: Job | None, new: Job | None, now: str, *first: Entry, actor: Actor = SERVICE
) -> Change:
    """Return the change that stores `arm`, and with it what became of the job on its belt."""
    if old is None or new is None:
        return Change(arm=arm, events=first)
    change = job_change(arm, old, new, now, actor, *first)
    return replace(change, arm=change.arm or arm)


def _event_for(arm: Arm, old: Job, new: Job, actor: Actor) -> Entry | None:
    gives_up = arm.resumes(old) and new.phase is Phase.PAUSED
    if new.state is not old.state or (new.in_doubt and new.phase is not old.phase) or gives_up:
        wait = job_wait(JobView(job=new, arm=arm))
        return entry(
            new.state.value,
            arm.name,
            new,
            actor,
            ": ".join(filter(None, (new.cause, new.detail))) or None,
            cause=new.cause,
            needs_person=bool(wait and wait.needs_person),
            begun=new.started_at is not None,
            message=wait and wait.message,
            **({"start": _facts_at_start(arm)} if new.started_at and not old.started_at else {}),
        )
    if new.requested is not old.requested and new.requested not in (None, Request.STOP):
        return entry(f"{new.requested}_requested", arm.name, new, actor)
    return entry("note", arm.name, new, actor) if actor.note else None


def _facts_at_start(arm: Arm) -> dict[str, object]:
    """Return what the job's report needs, and what may have changed by the time that it is made."""
    setup = {"driver": arm.setup.driver, "hardware": arm.setup.hardware}
    link = {"description": arm.description, "slots": arm.slots, "reach": arm.reach}
    return {"version": __version__} | setup | link
