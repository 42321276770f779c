"""Stop and reset arms, whichever host runs them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from beltsort import clock
from beltsort.errors import Refusal
from beltsort.jobs import deadlines, stops
from beltsort.jobs.actions import may, permit
from beltsort.jobs.model import Actor, Arm, StopCause
from beltsort.runner.arm_runner import ArmRunner
from beltsort.runner.link import stop_order
from beltsort.runner.ordering import Arrival
from beltsort.runner.stop_keeper import READ_AGAIN_SECONDS, store_stop
from beltsort.schemas import ArmAnswer
from beltsort.service.arms import Arms
from beltsort.store import Store, StoreUnavailable, Writer
from beltsort.work.pacing import RequestLimit

# Gives, within that many seconds, who stops the arm and whether they lock it out. It never fails.
StopDetails = Callable[[float], Awaitable[tuple[Actor, bool]]]

_STOPPED = "The arm was stopped."
# Longer than a reset is valid, so that none is carried out after it was answered as unconfirmed.
_RESET_ANSWER_SECONDS = 2 * deadlines.RESET_SECONDS
# A stop for one of this host's arms is on its way while its note is read. Any other waits for it.
_OWN_NOTE_SECONDS = 1
_OTHER_NOTE_SECONDS = 0.05
# Resets share a queue with their arm's stops.
_MOST_RESETS = 32


class Stops:
    """A stop for this host's own arm halts first and is stored second. The rest use the store."""

    def __init__(self, store: Store, arms: Arms, runners: Mapping[str, ArmRunner]) -> None:
        self._store = store
        self._arms = arms
        self._runners = runners
        # When each arm's latest stop arrived here, which may be long before it is stored.
        self._latest_stops: dict[str, float] = {}
        self._resets = RequestLimit(_MOST_RESETS, "resets")

    def arrival(self, uptime: float) -> Arrival:
        """Describe a request that reached this host at that time."""
        return Arrival(uptime=uptime, latest_stops_here=self._latest_stops)

    async def stop(self, name: str, actor: Actor, body: Awaitable[tuple[Actor, bool]]) -> ArmAnswer:
        """`body` gives the actor with their note, and whether they lock the arm out.

        The stop does not wait for a body that is late. That is added as a second stop.
        """
        permit(actor, "stop")
        reading, late = asyncio.ensure_future(body), False

        async def details(seconds: float) -> tuple[Actor, bool]:
            nonlocal late
            late = not (await asyncio.wait([reading], timeout=seconds))[0]
            sender, lock = (actor, False) if late else reading.result()
            # A lock-out by a token that can't reset could only ever be forced.
            return sender, lock and may(actor, "lock")

        try:
            answer = await self._stop(name, details)
            if late:
                await reading
                answer = await self._stop(name, details)
            return answer
        finally:
            reading.cancel()

    async def reset(self, name: str, arrival: Arrival, order: stops.ResetOrder) -> ArmAnswer:
        """Release the stop that the order names, or else the plain stops from before `arrival`."""
        if self._arms.last_read(name) is None:
            await self._arms.one(name)
        await self._resets.take()
        # A stop that is not yet stored must go in first, or it would outlast this reset.
        runner = self._runners.get(name)
        if runner and not await runner.stops.stored_within(deadlines.STOP_WAIT_SECONDS):
            raise StoreUnavailable("the arm stays stopped until its stop is stored")

        def ask(writer: Writer) -> tuple[Arm, Refusal | None]:
            arm, job = writer.lock_belt(name)
            permit(order.actor, "reset", arm)
            change, refusal = stops.ask_reset(
                arm,
                job,
                order,
                arrived=arrival.on_store_clock(writer),
                stop_came_since=arrival.stop_came_since(writer, arm),
            )
            writer.apply(change)
            # A host that is out of touch with the store may hold a stop that nobody else can see.
            in_touch = not self._store.shared or writer.is_claimed(arm)
            return replace(change.arm or arm, online=arm.online and in_touch), refusal

        arm, refusal = await self._store.write_urgently(name, ask)
        if refusal:
            raise refusal
        if arm.reset is None:
            return await self._answer(name, arm.online, stored=True)
        arm = await self._until(arm, lambda arm: arm.reset is None, _RESET_ANSWER_SECONDS)
        if self._store.shared and not arm.reset_confirmed:
            # Another host may have dropped the reset just after the arm's own host had read it.
            left = arrival.uptime + deadlines.RESET_SECONDS - clock.uptime()
            await asyncio.sleep(min(deadlines.PERMIT_SECONDS, left))
        return await self._answer(name, arm.reset_confirmed, stored=True)

    async def _stop(self, name: str, details: StopDetails) -> ArmAnswer:
        arrived, runner = clock.uptime(), self._runners.get(name)
        if runner and runner.leading:
            self._latest_stops[name] = arrived
            return await self._stop_own(runner, details, arrived)
        if self._arms.last_read(name) is None:
            await self._arms.one(name)
        self._latest_stops[name] = arrived
        actor, lock = await details(_OTHER_NOTE_SECONDS)
        stop = stops.Unsaved(stop_order(StopCause.BY_REQUEST, _STOPPED, actor, lock=lock), arrived)
        try:
            arm = await self._store.write_urgently(name, partial(store_stop, name=name, stop=stop))
        except StoreUnavailable:
            raise _undelivered(name, "Another host runs it, and the store is down.") from None
        arm = await self._until(
            arm,
            lambda arm: not (arm.stop and arm.hosted) or arm.stop.confirmed,
            deadlines.STOP_WAIT_SECONDS,
        )
        return await self._answer(name, bool(arm.stop and arm.stop.confirmed), stored=True)

    async def _stop_own(self, runner: ArmRunner, details: StopDetails, arrived: float) -> ArmAnswer:
        link, actor, lock = runner.link, Actor(name="unknown"), False
        link.trip()
        confirming = asyncio.ensure_future(link.halt_confirmed(deadlines.STOP_WAIT_SECONDS))
        try:
            actor, lock = await details(_OWN_NOTE_SECONDS)
        finally:
            link.describe(stop_order(StopCause.BY_REQUEST, _STOPPED, actor, lock=lock), arrived)
        confirmed = await confirming
        stored = await runner.stops.stored_within(
            arrived + deadlines.STOP_WAIT_SECONDS - clock.uptime()
        )
        if not stored:
            link.log.warning("stop by %s, not stored yet", actor.name)
        if not confirmed and not stored:
            raise _undelivered(runner.name, "Neither the arm nor the store answers.")
        return await self._answer(runner.name, confirmed, stored)

    async def _until(self, arm: Arm, holds: Callable[[Arm], bool], seconds: float) -> Arm:
        """Return the arm once it is as wanted, or after `seconds` as it was last seen."""
        changes, name = self._store.changes, arm.name
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not holds(arm):
                    signal = changes.signal(name)
                    arm = await self._arms.read_now(name) or arm
                    if not holds(arm):
                        await changes.wait(signal, READ_AGAIN_SECONDS)
        return arm

    async def _answer(self, name: str, confirmed: bool, stored: bool) -> ArmAnswer:
        return ArmAnswer(**dict(await self._arms.one(name)), confirmed=confirmed, stored=stored)


def _undelivered(name: str, why: str) -> Refusal:
    return Refusal(
        "store_unavailable",
        f"Could not deliver the stop to arm {name}, so it may still be moving. {why} "
        "Use the wired emergency stop, or send the stop to the arm's own host.",
    )
