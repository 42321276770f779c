"""Stop and reset arms, whichever host runs them."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

from beltsort import clock
from beltsort.errors import Refusal
from beltsort.jobs import stops
from beltsort.jobs.actions import require_standing
from beltsort.jobs.latch import PERMIT_SECONDS
from beltsort.jobs.model import Actor, Arm, StopCause
from beltsort.runner.arm_runner import ArmRunner
from beltsort.runner.stop_keeper import READ_AGAIN_SECONDS, store_stop
from beltsort.schemas import ArmAnswer
from beltsort.service.arms import Arms
from beltsort.store import Store, StoreUnavailable, Writer
from beltsort.store.reading import no_arm

# Gives, within that many seconds, who stops the arm and whether they lock it out. It never fails.
StopDetails = Callable[[float], Awaitable[tuple[Actor, bool]]]

_STOPPED = "The arm was stopped."
# How long the caller of a stop waits to hear from the arm and the store.
_STOP_SECONDS = 3
# Longer than a reset is valid, so that none is carried out after it was answered as unconfirmed.
_RESET_ANSWER_SECONDS = 2 * stops.RESET_SECONDS
# A stop for one of this host's arms is on its way while its note is read. Any other waits for it.
_OWN_NOTE_SECONDS = 1
_OTHER_NOTE_SECONDS = 0.05


class Stops:
    """A stop for this host's own arm halts first and is stored second. The rest use the store."""

    def __init__(self, store: Store, arms: Arms, runners: Mapping[str, ArmRunner]) -> None:
        self._store = store
        self._arms = arms
        self._runners = runners
        # When each arm's latest stop arrived here, which may be long before it is stored.
        self._arrivals: dict[str, float] = {}

    async def stop(self, name: str, details: StopDetails) -> ArmAnswer:
        arrived, runner = clock.uptime(), self._runners.get(name)
        if runner and runner.leading:
            self._arrivals[name] = arrived
            return await self._stop_own(runner, details, arrived)
        if self._arms.last_read(name) is None:
            await self._arms.one(name)
        self._arrivals[name] = arrived
        actor, lock = await details(_OTHER_NOTE_SECONDS)
        order = stops.StopOrder(
            cause=StopCause.BY_REQUEST, detail=_STOPPED, actor=actor, lock=lock, at=clock.now(),
            uptime=arrived,
        )  # fmt: skip
        try:
            arm = await self._store.write(partial(store_stop, name=name, order=order), urgent=True)
        except StoreUnavailable:
            raise _undelivered(name, "Another host runs it, and the store is down.") from None
        arm = await self._until(
            arm, lambda arm: not (arm.stop and arm.hosted) or arm.stop.confirmed, _STOP_SECONDS
        )
        return await self._answer(name, bool(arm.stop and arm.stop.confirmed), stored=True)

    async def reset(self, name: str, details: Awaitable[tuple[Actor, bool]]) -> ArmAnswer:
        """Release the stops that came before this call. `details` gives the actor and `force`."""
        arrived, known, runner = clock.uptime(), self._arms.last_read(name), self._runners.get(name)
        actor, force = await details
        if known is None and not self._store.shared:
            raise no_arm(name)
        # A stop that is not yet stored must go in first, or it would outlast this reset.
        if runner and not await runner.stops.stored_within(_STOP_SECONDS):
            raise StoreUnavailable("the arm stays stopped until its stop is stored")

        def ask(writer: Writer) -> tuple[Arm, Refusal | None]:
            arm, job = writer.lock_belt(name)
            require_standing(actor, arm)
            if self._arrivals.get(name, -math.inf) > arrived:
                raise stops.stopped_since(name)
            # The clock is read before the reset's age, so any error makes the reset seem earlier.
            earliest = max(writer.clock() - (clock.uptime() - arrived) for _ in range(3))
            heard_of = known is not None and known.stop_count == arm.stop_count
            change, refusal = stops.ask_reset(
                arm, job, actor, force=force, heard_of=heard_of, arrived=earliest
            )
            writer.apply(change)
            return change.arm or arm, refusal

        arm, refusal = await self._store.write(ask, urgent=True)
        if refusal:
            # From here on, this host has heard of the stop.
            await self._arms.known()
            raise refusal
        if arm.reset is None:
            return await self._answer(name, arm.online, stored=True)
        arm = await self._until(arm, lambda arm: arm.reset is None, _RESET_ANSWER_SECONDS)
        if self._store.shared and not arm.reset_confirmed:
            # Another host may have dropped the reset just after the arm's own host had read it.
            await asyncio.sleep(min(PERMIT_SECONDS, arrived + stops.RESET_SECONDS - clock.uptime()))
        return await self._answer(name, arm.reset_confirmed, stored=True)

    async def _stop_own(self, runner: ArmRunner, details: StopDetails, arrived: float) -> ArmAnswer:
        link, actor, lock = runner.link, Actor(name="unknown"), False
        link.trip()
        confirming = asyncio.ensure_future(link.halt_confirmed(_STOP_SECONDS))
        try:
            actor, lock = await details(_OWN_NOTE_SECONDS)
        finally:
            link.describe(StopCause.BY_REQUEST, _STOPPED, actor, lock=lock, arrived=arrived)
        confirmed = await confirming
        stored = await runner.stops.stored_within(arrived + _STOP_SECONDS - clock.uptime())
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
                    with suppress(StoreUnavailable):
                        arm = await self._store.write(lambda writer: writer.arm(name), urgent=True)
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
