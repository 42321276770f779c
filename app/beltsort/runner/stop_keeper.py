"""Carry an arm's stops and resets between the store and the link."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from beltsort import clock
from beltsort.drivers import ArmOffline, NotStarted
from beltsort.jobs import stops
from beltsort.jobs.changes import Change
from beltsort.jobs.latch import PERMIT_SECONDS
from beltsort.jobs.model import Arm, Job
from beltsort.jobs.reasons import sentence
from beltsort.runner.link import Link
from beltsort.store import Store, StoreUnavailable, Writer

_RETRY_SECONDS = 0.5
# A commit that was reported as failed may have taken effect, and then nobody announces it.
READ_AGAIN_SECONDS = 2


def store_stop(writer: Writer, name: str, order: stops.StopOrder) -> Arm:
    # The clock is read after the stop's age, so any error makes the stop seem later than it was.
    age = clock.uptime() - order.uptime
    arrived = writer.clock() - age
    change = stops.stop_arm(*writer.lock_belt(name), order, arrived, clock.now())
    writer.apply(change)
    assert change.arm is not None
    return change.arm


class StopKeeper:
    """Stores the stops that this host has latched, and obeys those that any host has stored.

    It does one thing at a time, so the latch takes in the store's words in their order.
    """

    def __init__(self, link: Link, store: Store) -> None:
        # This host's term on the arm, or None while it stands by.
        self.term: int | None = None
        self._link = link
        self._latch = link.latch
        self._store = store
        self._name = link.driver.name
        self._write = partial(store.write_urgently, self._name)
        self._stored_confirmed = False

    async def keep(self) -> None:
        """Run until cancelled."""
        while True:
            signal = self._store.changes.signal(self._name)
            try:
                await self._catch_up()
                await self._store.changes.wait(signal, READ_AGAIN_SECONDS)
            except (StoreUnavailable, TimeoutError):
                await asyncio.sleep(_RETRY_SECONDS)

    async def stored_within(self, seconds: float) -> bool:
        """Wait for the stops and their confirmation to be stored. Return True if the stops are."""
        changes = self._store.changes
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not self._latch.all_stored or self._owes_confirmation:
                    await changes.signal(self._name).wait()
        return self._latch.all_stored

    @property
    def _owes_confirmation(self) -> bool:
        return self._latch.holds and self._latch.confirmed and not self._stored_confirmed

    async def _catch_up(self) -> None:
        while self._latch.unsaved:
            saving = partial(store_stop, name=self._name, order=self._latch.unsaved[0])
            arm = await self._write(saving)
            self._take_in(arm, self._latch.saved)
        if self.term is None:
            return
        arm = await self._write(lambda writer: writer.arm(self._name))
        self._take_in(arm)
        if arm.reset and arm.term == self.term and self._latch.all_stored:
            await self._reset()
        elif self._owes_confirmation and self._latch.all_stored:
            count = self._latch.stored_count
            await self._change(lambda arm, job: stops.confirm_stop(arm, count))

    async def _reset(self) -> None:
        link, latch = self._link, self._latch
        link.make_way()
        async with asyncio.timeout(stops.RESET_SECONDS):
            await link.turn.acquire()
        try:
            # The turn may have been long in coming, and another stop may have been stored since.
            permit = latch.permit(clock.uptime())
            async with asyncio.timeout(PERMIT_SECONDS):
                arm, seconds = await self._write(
                    lambda writer: (writer.arm(self._name), writer.clock())
                )
            self._take_in(arm)
            if (request := arm.reset) is None or not latch.all_stored:
                return
            last_moment = permit.asked_at + min(PERMIT_SECONDS, request.expires - seconds)

            def still_allowed() -> bool:
                return latch.stops_heard == permit.stops_heard and clock.uptime() < last_moment

            try:
                outcome = partial(stops.release, confirmed=await link.reset(still_allowed))
            except (NotStarted, ArmOffline) as error:
                if isinstance(error, ArmOffline):
                    link.drop(error)
                outcome = partial(
                    stops.drop_reset, why=sentence(str(error)), unsent=latch.confirmed
                )
            if latch.stops_heard == permit.stops_heard:
                async with asyncio.timeout(PERMIT_SECONDS):
                    await self._change(
                        lambda arm, job: outcome(arm, job) if arm.reset == request else Change()
                    )
        finally:
            link.turn.release()
            # Unless the store shows the stop released, the arm must not stay released either.
            if latch.holds and not latch.confirmed:
                link.halt()

    async def _change(self, decide: Callable[[Arm, Job | None], Change]) -> None:
        def commit(writer: Writer) -> Arm:
            arm, job = writer.lock_belt(self._name)
            writer.apply(change := decide(arm, job))
            return change.arm or arm

        self._take_in(await self._write(commit))

    def _take_in(self, arm: Arm, hear: Callable[[Arm], bool] | None = None) -> None:
        before = self._latch.holds, self._latch.all_stored, self._stored_confirmed
        if (hear or self._latch.read)(arm):
            self._link.halt()
        self._stored_confirmed = arm.stop is not None and arm.stop.confirmed
        if hear or before != (self._latch.holds, self._latch.all_stored, self._stored_confirmed):
            self._store.changes.publish(self._name)
