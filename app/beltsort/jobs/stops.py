"""Every rule of stopping and resetting an arm.

A stop lives in two places. The arm's own host holds it in a `Latch`, which needs no store: `HOLDS`
says how that goes from state to state, and the runner sends a halt whenever the latch owes one.
The store holds it for all hosts. There a stop is a fact, but a reset is only a request that
expires: `RESETS` says which are taken, and the stop stays until its host has released the arm.
"""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from beltsort.errors import Refusal
from beltsort.jobs import deadlines
from beltsort.jobs.changes import Change, Entry, arm_change, entry
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import (
    SERVICE,
    Actor,
    Arm,
    Job,
    PendingReset,
    ReasonCode,
    Request,
    State,
    Stop,
    StopOrder,
)
from beltsort.jobs.reasons import locks_in_words

TOO_LATE = "The reset did not reach the arm in time, and was dropped."
OVERTAKEN = "Another stop came after the reset, which was dropped."
_MOST_ORDERS = 100
# For this long, the answer to a halt also confirms the stops that came while it was awaited.
_FRESH_SECONDS = 1


class Hold(Enum):
    """How the arm's own host holds it."""

    FREE = auto()
    # A stop holds, and the arm has yet to confirm a halt.
    HALTING = auto()
    HALTED = auto()
    # The arm had confirmed, but now says that it is free, as after a reboot.
    LAPSED = auto()
    # A reset is on its way to the arm, or its outcome to the store.
    RELEASING = auto()


class News(Enum):
    """What the arm's own host learns."""

    # From a request, from the store or from the service itself.
    STOP = auto()
    HALT_CONFIRMED = auto()
    ARM_SAYS_FREE = auto()
    RESET_BEGINS = auto()
    RESET_ENDS = auto()
    STORE_SHOWS_NO_STOP = auto()


# News that a row does not list changes nothing.
HOLDS: dict[Hold, dict[News, Hold]] = {
    Hold.FREE: {News.STOP: Hold.HALTING},
    Hold.HALTING: {
        News.HALT_CONFIRMED: Hold.HALTED,
        News.RESET_BEGINS: Hold.RELEASING,
        News.STORE_SHOWS_NO_STOP: Hold.FREE,
    },
    Hold.HALTED: {
        News.STOP: Hold.HALTING,
        News.ARM_SAYS_FREE: Hold.LAPSED,
        News.RESET_BEGINS: Hold.RELEASING,
        News.STORE_SHOWS_NO_STOP: Hold.FREE,
    },
    Hold.LAPSED: {
        News.STOP: Hold.HALTING,
        News.HALT_CONFIRMED: Hold.HALTED,
        News.RESET_BEGINS: Hold.RELEASING,
        News.STORE_SHOWS_NO_STOP: Hold.FREE,
    },
    Hold.RELEASING: {
        News.STOP: Hold.HALTING,
        # Unless the store shows the stop released, the arm must not stay released either.
        News.RESET_ENDS: Hold.HALTING,
        News.STORE_SHOWS_NO_STOP: Hold.FREE,
    },
}
# What the stored stop's `confirmed` must become. In the other states it stays as it is.
_CONFIRMED_IN = {Hold.HALTED: True, Hold.LAPSED: False}


class Names(Enum):
    """Which stop a reset names."""

    NO_STOP = auto()
    CURRENT_STOP = auto()
    ANOTHER_STOP = auto()


class Locks(Enum):
    """Whose lock-outs hold, as the sender of a reset sees it."""

    NONE = auto()
    ONLY_OWN = auto()
    OTHERS = auto()


class Answer(Enum):
    """What comes of a reset."""

    RELEASE = auto()
    # Without force, the sender's own lock is lifted and the reset is refused.
    RELEASE_IF_FORCED = auto()
    LOCKED_OUT = auto()
    STALE = auto()


RESETS: dict[Names, dict[Locks, Answer]] = {
    Names.NO_STOP: {
        Locks.NONE: Answer.RELEASE,
        Locks.ONLY_OWN: Answer.LOCKED_OUT,
        Locks.OTHERS: Answer.LOCKED_OUT,
    },
    Names.CURRENT_STOP: {
        Locks.NONE: Answer.RELEASE,
        Locks.ONLY_OWN: Answer.RELEASE,
        Locks.OTHERS: Answer.RELEASE_IF_FORCED,
    },
    Names.ANOTHER_STOP: {
        Locks.NONE: Answer.STALE,
        Locks.ONLY_OWN: Answer.STALE,
        Locks.OTHERS: Answer.STALE,
    },
}


@dataclass(frozen=True)
class Permit:
    """Permission to begin a motion or a reset. It dates from before the store was asked for it."""

    asked_at: float
    stops_heard: int


@dataclass(frozen=True)
class Unsaved:
    """A stop that the store does not have, and when it arrived on its host's `uptime` clock."""

    order: StopOrder
    uptime: float


class Latch:
    """Holds from the instant that a stop is heard of until the store shows it released."""

    def __init__(self) -> None:
        self.state = Hold.FREE
        self.stops_heard = 0
        # Oldest first.
        self.unsaved: list[Unsaved] = []
        # The stop, and the count of all stops, as the store last showed them.
        self.stored: Stop | None = None
        self.stored_count = 0
        # Stops whose request has arrived, while its note is still being read.
        self._arriving = 0

    @property
    def holds(self) -> bool:
        return self.state is not Hold.FREE

    @property
    def owes_halt(self) -> bool:
        return self.state in (Hold.HALTING, Hold.LAPSED)

    @property
    def confirmed(self) -> bool:
        return self.state is Hold.HALTED

    @property
    def all_stored(self) -> bool:
        return not (self._arriving or self.unsaved)

    @property
    def owes_confirmation(self) -> bool:
        """The stored stop says other than the arm has."""
        if self.stored is None or not self.all_stored:
            return False
        return _CONFIRMED_IN.get(self.state, self.stored.confirmed) != self.stored.confirmed

    @property
    def stop(self) -> Stop | None:
        """The stop as it will be once everything is stored."""
        stop = self.stored
        for unsaved in self.unsaved:
            stop = folded(stop, unsaved.order)
        return stop and replace(stop, confirmed=self.confirmed)

    def learn(self, news: News) -> None:
        self.stops_heard += news is News.STOP
        self.state = HOLDS[self.state].get(news, self.state)

    def trip(self) -> None:
        """A stop has arrived at this host. `describe` must follow."""
        self._arriving += 1
        self.learn(News.STOP)

    def describe(self, order: StopOrder, uptime: float) -> None:
        self._arriving -= 1
        self.unsaved.append(Unsaved(order, uptime))
        kept = _within_bounds(tuple(unsaved.order for unsaved in self.unsaved))
        self.unsaved = [unsaved for unsaved in self.unsaved if unsaved.order in kept]

    def saved(self, arm: Arm) -> None:
        """The oldest unsaved stop is in `arm`."""
        order = self.unsaved.pop(0).order
        self.stored_count += 1
        self.stored = folded(self.stored, order)
        self.read(arm)

    def read(self, arm: Arm) -> None:
        """Take in what the store says."""
        if self.is_ahead_of(arm):
            self.store_again(arm)
        if arm.stopped and (arm.stop_count != self.stored_count or not self.holds):
            self.learn(News.STOP)
        self.stored, self.stored_count = arm.stop, arm.stop_count
        if self.all_stored and not arm.stopped:
            self.learn(News.STORE_SHOWS_NO_STOP)

    def recall(self, stored: Stop | None, count: int, unsaved: Iterable[StopOrder]) -> None:
        """Take up the stops that this host knew of in its last life."""
        self.stored, self.stored_count = stored, count
        self._hold_again(unsaved)

    def is_ahead_of(self, arm: Arm) -> bool:
        """The store has fewer stops than it once showed, or others in their place."""
        others = arm.stop and self.stored and arm.stop.id != self.stored.id
        return arm.stop_count < self.stored_count + bool(others)

    def store_again(self, arm: Arm) -> None:
        """The store has gone back, so the stops that it has lost are unsaved once more."""
        kept = arm.stop.orders if arm.stop else ()
        lost = [order for order in self.stored.orders if order not in kept] if self.stored else []
        self.stored, self.stored_count = arm.stop, arm.stop_count
        self._hold_again(lost)

    def _hold_again(self, orders: Iterable[StopOrder]) -> None:
        for order in orders:
            self.trip()
            # It outranks every request that is under way.
            self.describe(order, math.inf)

    def halt_answered(self, sent: Permit, uptime: float) -> bool:
        """Return False if the answer is too old to speak for a stop that came since `sent`."""
        counts = sent.stops_heard == self.stops_heard or uptime - sent.asked_at < _FRESH_SECONDS
        if counts:
            self.learn(News.HALT_CONFIRMED)
        return counts

    def permit(self, uptime: float) -> Permit:
        """Take this before reading the store."""
        return Permit(uptime, self.stops_heard)

    def allows_motion(self, permit: Permit | None, uptime: float) -> bool:
        return permit is not None and not self.holds and self.still_valid(permit, uptime)

    def still_valid(self, permit: Permit, uptime: float) -> bool:
        """Any stop voids a permit for good, even if a reset has followed it."""
        unexpired = uptime - permit.asked_at < deadlines.PERMIT_SECONDS
        return unexpired and permit.stops_heard == self.stops_heard


def folded(stop: Stop | None, order: StopOrder) -> Stop:
    """Return the stop with one more order in it.

    Its id depends on every order in turn, so a host that has missed one shows another id.
    """
    id = hashlib.blake2b(f"{stop and stop.id} {order.id}".encode(), digest_size=8).hexdigest()
    return Stop(id=id, orders=_within_bounds((*(stop.orders if stop else ()), order)))


def stop_arm(
    arm: Arm, job: Job | None, order: StopOrder, arrived: float, clock: float, now: str
) -> Change:
    """`arrived` and `clock` are on the store's clock."""
    events, stop = _failed_reset(arm, job, OVERTAKEN), folded(arm.stop, order)
    if arm.stop and order in arm.stop.orders:
        # A commit that seemed to fail had taken effect.
        stop = replace(arm.stop, confirmed=False)
    elif not arm.stopped or order.actor != SERVICE.name:
        actor = Actor(name=order.actor, note=order.note)
        facts = {"cause": order.cause, "locked": order.locked}
        events += (entry("stop", arm.name, job, actor, order.detail, **facts),)
    arm = replace(
        _without_reset(arm),
        stop=stop,
        stop_arrived=arm.stop_arrived if stopped_after(arm, arrived, clock) else arrived,
        stop_count=arm.stop_count + 1,
    )
    return arm_change(arm, job, job and _stopped(job), now, *events)


def confirm_stop(arm: Arm, stop_count: int, confirmed: bool) -> Change:
    """The arm has said whether it is halted, after its host had heard of that many stops."""
    if arm.stop is None or arm.stop.confirmed == confirmed or arm.stop_count != stop_count:
        return Change()
    return Change(arm=replace(arm, stop=replace(arm.stop, confirmed=confirmed)))


def stopped_after(arm: Arm, arrived: float, clock: float) -> bool:
    """Return True if the latest stop came after that time on the store's clock.

    A stop from the future shows only that the clock was put back, and holds nothing up.
    """
    return arrived < arm.stop_arrived <= clock


def overtaken(arm: Arm, action: str) -> Refusal:
    """A stop outranks a start, resume or reset that reached the service before it."""
    return Refusal(
        "wrong_state",
        f"Arm {arm.name} was stopped after this {action} was sent, or at about the same time, so "
        f"nothing was done. Find out why, then send the {action} again.",
        params={"arm": arm.name, "action": action},
    )


@dataclass(frozen=True, kw_only=True)
class ResetOrder:
    """A reset as it was sent."""

    actor: Actor
    force: bool = False
    # The id of the stop that the sender has seen.
    stop: str | None = None


def ask_reset(
    arm: Arm, job: Job | None, order: ResetOrder, *, arrived: float, stop_came_since: bool
) -> tuple[Change, Refusal | None]:
    """Return what to store for a reset, and any refusal to answer."""
    actor, locks = order.actor, arm.stop.locks if arm.stop else ()
    others = tuple(lock for lock in locks if lock.holder != actor.holder)
    whose = Locks.OTHERS if others else Locks.ONLY_OWN if locks else Locks.NONE
    names = Names.NO_STOP
    if order.stop is not None:
        current = arm.stop and arm.stop.id == order.stop and not stop_came_since
        names = Names.CURRENT_STOP if current else Names.ANOTHER_STOP
    elif stop_came_since:
        return Change(), overtaken(arm, "reset")

    match RESETS[names][whose]:
        case Answer.STALE:
            return Change(), Refusal(
                "stale",
                f"Arm {arm.name} has been stopped or reset since. Read it again, then decide.",
                params={"arm": arm.name},
            )
        case Answer.LOCKED_OUT:
            remedy = "To lift a lock-out, read the arm, and send its stopped.id as stop."
            return Change(), _locked_out("Arm", arm, locks, remedy)
        case Answer.RELEASE_IF_FORCED if not order.force:
            return _lift_own_locks(arm, job, actor, others)
    if arm.stop is None and (arm.online or not arm.hosted):
        return Change(), None
    request = PendingReset(
        actor=actor.name,
        note=actor.note,
        overrides=tuple(dict.fromkeys(lock.actor for lock in others)),
        expires=arrived + deadlines.RESET_SECONDS,
    )
    arm = replace(arm, reset=request, reset_confirmed=False)
    # With no host, nothing is sent. An arm that is still halted is stopped anew when it is back.
    return (Change(arm=arm) if arm.hosted else release(arm, job, confirmed=False)), None


def release(arm: Arm, job: Job | None, *, confirmed: bool) -> Change:
    """The reset has been carried out, or has nobody to be carried to."""
    assert arm.reset is not None
    overrides = arm.reset.overrides
    detail = f"Forced past the lock-out of {' and '.join(overrides)}." if overrides else None
    facts = {"forced": bool(overrides), "overrides": list(overrides), "confirmed": confirmed}
    event = entry("reset", arm.name, job, _asker(arm.reset), detail, **facts)
    return Change(
        arm=replace(arm, stop=None, reset=None, reset_confirmed=confirmed), events=(event,)
    )


def drop_reset(arm: Arm, job: Job | None, why: str, *, unsent: bool = False) -> Change:
    """Unless the reset is known to be `unsent`, the arm may have been released all the same."""
    if arm.reset and arm.stop and not unsent:
        arm = replace(arm, stop=replace(arm.stop, confirmed=False))
    return Change(arm=_without_reset(arm), events=_failed_reset(arm, job, why))


def _within_bounds(orders: tuple[StopOrder, ...]) -> tuple[StopOrder, ...]:
    """Of too many orders, drop the oldest that is neither the first nor someone's latest lock."""
    if len(orders) <= _MOST_ORDERS:
        return orders
    latest_locks = {order.holder: order for order in orders if order.locked}.values()
    spare = next((order for order in orders[1:] if order not in latest_locks), None)
    return tuple(order for order in orders if order is not spare)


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


def _lift_own_locks(
    arm: Arm, job: Job | None, actor: Actor, others: tuple[StopOrder, ...]
) -> tuple[Change, Refusal]:
    """Where several have locked the arm out, each takes off their own lock."""
    assert arm.stop is not None
    remedy = (
        "Ask them to reset it. "
        "If you are sure that nobody is at the arm, reset it with force, which is logged."
    )
    if arm.stop.locks == others:
        return Change(), _locked_out("Arm", arm, others, remedy)
    left = tuple(order for order in arm.stop.orders if order in others or not order.locked)
    lifted = Change(
        arm=replace(arm, stop=replace(arm.stop, orders=left)),
        events=(entry("unlocked", arm.name, job, actor),),
    )
    return lifted, _locked_out("Your own lock is lifted, but arm", arm, others, remedy)


def _locked_out(opening: str, arm: Arm, locks: tuple[StopOrder, ...], remedy: str) -> Refusal:
    return Refusal(
        "locked_out",
        f"{opening} {arm.name} is locked out by {locks_in_words(locks)}. {remedy}",
        params={"arm": arm.name, "locked_by": [lock.actor for lock in locks]},
    )
