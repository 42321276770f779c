"""An arm's stop as it is stored.

A stop is stored as a fact. A reset is stored only as a request, which expires: the stop stays
until the arm's host has released the arm and said so. Requests reach the store in any order, so
each brings the time at which it arrived at its host, on the store's own clock.
"""

from dataclasses import dataclass, replace

from beltsort.errors import Refusal
from beltsort.jobs.changes import Change, Entry, arm_change, entry
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import (
    SERVICE,
    Actor,
    Arm,
    Job,
    ReasonCode,
    Request,
    ResetRequest,
    State,
    Stop,
    StopCause,
)

# A reset that has not reached the arm by then could open a gripper when nobody expects it.
RESET_SECONDS = 5
TOO_LATE = "The reset did not reach the arm in time, and was dropped."
OVERTAKEN = "Another stop came after the reset, which was dropped."


@dataclass(frozen=True, kw_only=True)
class StopOrder:
    """One stop, from a person or from the service itself."""

    cause: StopCause
    detail: str
    actor: Actor = SERVICE
    lock: bool = False
    # When it arrived, as a time of day and on its host's `uptime` clock.
    at: str
    uptime: float


def folded(stop: Stop | None, order: StopOrder) -> Stop:
    """Return the stop with one more in it. It shows the first, unless a later one says more."""
    locked_by = stop.locked_by if stop else ()
    actor = order.actor
    if stop is None or order.lock or (actor.note and not (stop.note or locked_by)):
        stop = Stop(
            at=order.at,
            actor=actor.name,
            note=actor.note or (stop.note if stop and stop.actor == actor.name else None),
            # What stopped the arm first is still what is wrong with it.
            cause=stop.cause if stop else order.cause,
            detail=stop.detail if stop else order.detail,
            arrived=stop.arrived if stop else 0,
        )
    if order.lock and actor.name not in locked_by:
        locked_by += (actor.name,)
    return replace(stop, locked_by=locked_by, confirmed=False)


def stop_arm(arm: Arm, job: Job | None, order: StopOrder, arrived: float, now: str) -> Change:
    stop = folded(arm.stop, order)
    events = _failed_reset(arm, job, OVERTAKEN)
    if not arm.stopped or order.actor is not SERVICE:
        facts = {"cause": order.cause, "locked": order.lock}
        events += (entry("stop", arm.name, job, order.actor, order.detail, **facts),)
    arm = replace(
        _without_reset(arm),
        stop=replace(stop, arrived=max(stop.arrived, arrived)),
        stop_count=arm.stop_count + 1,
    )
    return arm_change(arm, job, job and _stopped(job), now, *events)


def confirm_stop(arm: Arm, stop_count: int) -> Change:
    """The arm has said that it is halted, after its host had heard of that many stops."""
    if arm.stop is None or arm.stop.confirmed or arm.stop_count != stop_count:
        return Change()
    return Change(arm=replace(arm, stop=replace(arm.stop, confirmed=True)))


def ask_reset(
    arm: Arm, job: Job | None, actor: Actor, *, force: bool, heard_of: bool, arrived: float
) -> tuple[Change, Refusal | None]:
    """Return what to store for a reset, and the refusal to answer with if there is one.

    With `heard_of`, the reset's host had read of the latest stop when the reset arrived. That
    proves their order without a clock, so a clock that was put back can't keep an arm stopped.
    """
    if arm.stop is None and (arm.online or not arm.hosted):
        return Change(), None
    if arm.stop and not heard_of and arrived < arm.stop.arrived:
        return Change(), stopped_since(arm.name)
    locked_by = arm.stop.locked_by if arm.stop else ()
    others = tuple(name for name in locked_by if name != actor.name)
    if others and not force:
        return _lift_own_lock(arm, job, actor, others), _locked_out(arm, others)
    request = ResetRequest(
        actor=actor.name, note=actor.note, overrides=others, expires=arrived + RESET_SECONDS
    )
    arm = replace(arm, reset=request, reset_confirmed=False)
    # With no host, nothing is sent. An arm that is still halted is stopped anew when it is back.
    return (Change(arm=arm) if arm.hosted else release(arm, job, confirmed=False)), None


def release(arm: Arm, job: Job | None, *, confirmed: bool) -> Change:
    """The reset has been carried out, or has nobody to be carried to."""
    assert arm.reset is not None
    overrides = arm.reset.overrides
    detail = f"Forced past the lock-out of {' and '.join(overrides)}." if overrides else None
    event = entry(
        "reset", arm.name, job, _asker(arm.reset), detail,
        forced=bool(overrides), confirmed=confirmed,
    )  # fmt: skip
    return Change(
        arm=replace(arm, stop=None, reset=None, reset_confirmed=confirmed), events=(event,)
    )


def drop_reset(arm: Arm, job: Job | None, why: str) -> Change:
    return Change(arm=_without_reset(arm), events=_failed_reset(arm, job, why))


def stopped_since(name: str) -> Refusal:
    return Refusal(
        "wrong_state",
        f"Arm {name} was stopped again after this reset was sent, so it stays stopped. "
        "Find out why, then reset it again.",
    )


def _stopped(job: Job) -> Job:
    if job.state is not State.PAUSED:
        return replace(job, requested=job.requested or Request.STOP)
    if job.cause in (ReasonCode.BY_REQUEST, ReasonCode.RESOLVED):
        return job
    return follow(job, Trigger.PAUSE, ReasonCode.ARM_STOPPED)


def _without_reset(arm: Arm) -> Arm:
    return replace(arm, reset=None, reset_confirmed=False)


def _failed_reset(arm: Arm, job: Job | None, why: str) -> tuple[Entry, ...]:
    return (entry("reset_failed", arm.name, job, _asker(arm.reset), why),) if arm.reset else ()


def _asker(reset: ResetRequest) -> Actor:
    return Actor(name=reset.actor, note=reset.note)


def _lift_own_lock(arm: Arm, job: Job | None, actor: Actor, others: tuple[str, ...]) -> Change:
    """Where several have locked the arm out, each takes off their own lock."""
    if arm.stop is None or arm.stop.locked_by == others:
        return Change()
    return Change(
        arm=replace(arm, stop=replace(arm.stop, locked_by=others)),
        events=(entry("unlocked", arm.name, job, actor),),
    )


def _locked_out(arm: Arm, others: tuple[str, ...]) -> Refusal:
    note = f" The note says: {arm.stop.note!r}." if arm.stop and arm.stop.note else ""
    return Refusal(
        "locked_out",
        f"Arm {arm.name} is locked out by {' and '.join(others)}.{note} Ask them to reset it. "
        "If you are sure that nobody is at the arm, reset it with force, which is logged.",
    )
