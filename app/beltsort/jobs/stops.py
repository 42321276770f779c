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
    Lock,
    PendingReset,
    ReasonCode,
    Request,
    State,
    Stop,
    StopCause,
)
from beltsort.jobs.reasons import locks_in_words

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


class Overtaken(Refusal):
    """A stop came after a request that would have set the arm going."""

    def __init__(self, arm: str, action: str) -> None:
        super().__init__(
            "wrong_state",
            f"Arm {arm} was stopped after this {action} was sent, or at about the same time, so "
            f"nothing was done. Find out why, then send the {action} again.",
        )


def folded(stop: Stop | None, order: StopOrder) -> Stop:
    """Return the stop with one more in it. It shows the first, unless a later one says more."""
    name, note = order.actor.name, order.actor.note
    if stop is None:
        stop = Stop(at=order.at, actor=name, note=note, cause=order.cause, detail=order.detail)
    if order.lock:
        earlier_notes = {stop.actor: stop.note} | {lock.actor: lock.note for lock in stop.locks}
        lock = Lock(at=order.at, actor=name, note=note or earlier_notes.get(name))
        stop = _with_locks(stop, (*_locks_of_others(stop, name), lock))
    elif note and not (stop.note or stop.locks):
        # The cause stays, since what stopped the arm first is still what is wrong with it.
        stop = replace(stop, at=order.at, actor=name, note=note)
    return replace(stop, confirmed=False)


def stop_arm(arm: Arm, job: Job | None, order: StopOrder, arrived: float, now: str) -> Change:
    stop = folded(arm.stop, order)
    events = _failed_reset(arm, job, OVERTAKEN)
    if not arm.stopped or order.actor is not SERVICE:
        facts = {"cause": order.cause, "locked": order.lock}
        events += (entry("stop", arm.name, job, order.actor, order.detail, **facts),)
    arm = replace(
        _without_reset(arm),
        stop=stop,
        stop_arrived=max(arm.stop_arrived, arrived),
        stop_count=arm.stop_count + 1,
    )
    return arm_change(arm, job, job and _stopped(job), now, *events)


def confirm_stop(arm: Arm, stop_count: int) -> Change:
    """The arm has said that it is halted, after its host had heard of that many stops."""
    if arm.stop is None or arm.stop.confirmed or arm.stop_count != stop_count:
        return Change()
    return Change(arm=replace(arm, stop=replace(arm.stop, confirmed=True)))


def stopped_after(arm: Arm, arrived: float, known_count: int | None) -> bool:
    """Return True if a stop came after a request, whose host then knew of that many stops.

    If it knew of them all, that proves the order without a clock. So a clock that was put back
    can't keep an arm from moving.
    """
    return known_count != arm.stop_count and arrived < arm.stop_arrived


def ask_reset(
    arm: Arm, job: Job | None, actor: Actor, *, force: bool, arrived: float
) -> tuple[Change, Refusal | None]:
    """Return what to store for a reset that no stop has overtaken, and any refusal to answer."""
    if arm.stop is None and (arm.online or not arm.hosted):
        return Change(), None
    others = _locks_of_others(arm.stop, actor.name) if arm.stop else ()
    if others and not force:
        lifted = _lift_own_lock(arm, job, actor, others)
        return lifted, _locked_out(arm, others, own_lifted=lifted.arm is not None)
    request = PendingReset(
        actor=actor.name,
        note=actor.note,
        overrides=tuple(lock.actor for lock in others),
        expires=arrived + RESET_SECONDS,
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


def drop_reset(arm: Arm, job: Job | None, why: str, *, unsent: bool = False) -> Change:
    """Unless the reset is known to be `unsent`, the arm may have been released all the same."""
    if arm.reset and arm.stop and not unsent:
        arm = replace(arm, stop=replace(arm.stop, confirmed=False))
    return Change(arm=_without_reset(arm), events=_failed_reset(arm, job, why))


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


def _asker(reset: PendingReset) -> Actor:
    return Actor(name=reset.actor, note=reset.note)


def _locks_of_others(stop: Stop, name: str) -> tuple[Lock, ...]:
    return tuple(lock for lock in stop.locks if lock.actor != name)


def _with_locks(stop: Stop, locks: tuple[Lock, ...]) -> Stop:
    """A stop that is locked out shows its latest lock."""
    return replace(stop, locks=locks, **vars(locks[-1]))


def _lift_own_lock(arm: Arm, job: Job | None, actor: Actor, others: tuple[Lock, ...]) -> Change:
    """Where several have locked the arm out, each takes off their own lock."""
    if arm.stop is None or arm.stop.locks == others:
        return Change()
    return Change(
        arm=replace(arm, stop=_with_locks(arm.stop, others)),
        events=(entry("unlocked", arm.name, job, actor),),
    )


def _locked_out(arm: Arm, others: tuple[Lock, ...], *, own_lifted: bool) -> Refusal:
    still = "Your own lock is lifted, but arm" if own_lifted else "Arm"
    return Refusal(
        "locked_out",
        f"{still} {arm.name} is locked out by {locks_in_words(others)}. Ask them to reset it. "
        "If you are sure that nobody is at the arm, reset it with force, which is logged.",
    )
