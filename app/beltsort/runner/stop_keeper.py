"""Carry an arm's stops and resets between the store and the link."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from beltsort import clock
from beltsort.drivers import ArmOffline, NotStarted
from beltsort.jobs import deadlines, stops
from beltsort.jobs.changes import Change
from beltsort.jobs.model import Arm, Job, PendingReset
from beltsort.jobs.reasons import sentence
from beltsort.jobs.stops import News, Unsaved
from beltsort.runner.link import Link
from beltsort.store import Store, StoreUnavailable, Writer

_RETRY_SECONDS = 0.5
# A commit that was reported as failed may have taken effect, and then nobody announces it.
READ_AGAIN_SECONDS = 2


def store_stop(writer: Writer, name: str, stop: Unsaved) -> Arm:
    arm, job = writer.lock_belt(name)
    # The clock is read after the stop's age, so any error makes the stop seem later than it was.
    age = max(0, clock.uptime() - stop.uptime)
    seconds = writer.clock()
    change = stops.stop_arm(arm, job, stop.order, seconds - age, seconds, clock.now())
    writer.apply(change)
    return change.arm or arm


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
        # The last reset whose outcome was stored. A store that has gone back may ask for it again.
        self._settled: PendingReset | None = None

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
                while not self._latch.all_stored or self._latch.owes_confirmation:
                    await changes.signal(self._name).wait()
        return self._latch.all_stored

    async def _catch_up(self) -> None:
        latch = self._latch
        while latch.unsaved:
            arm = await self._write(partial(store_stop, name=self._name, stop=latch.unsaved[0]))
            self.tell_latch(latch.saved, arm)
        if self.term is None:
            return
        arm = await self._write(lambda writer: writer.arm(self._name))
        self.tell_latch(latch.read, arm)
        if arm.reset and arm.term == self.term and latch.all_stored:
            await self._carry_out_reset()
        elif latch.owes_confirmation:
            count, confirmed = latch.stored_count, latch.confirmed
            await self._change(lambda arm, job: stops.confirm_stop(arm, count, confirmed))

    async def _carry_out_reset(self) -> None:
        link, latch = self._link, self._latch
        link.make_way()
        async with asyncio.timeout(deadlines.RESET_SECONDS):
            await link.turn.acquire()
        try:
            # The turn may have been long in coming, and another stop may have been stored since.
            permit = latch.permit(clock.uptime())
            async with asyncio.timeout(deadlines.PERMIT_SECONDS):
                arm, seconds = await self._write(
                    lambda writer: (writer.arm(self._name), writer.clock())
                )
            self.tell_latch(latch.read, arm)
            if (request := arm.reset) is None or not latch.all_stored:
                return
            expires = permit.asked_at + request.expires - seconds

            def still_allowed() -> bool:
                in_time = clock.uptime() < expires and request != self._settled
                return in_time and latch.still_valid(permit, clock.uptime())

            try:
                outcome = partial(stops.release, confirmed=await link.reset(still_allowed))
            except (NotStarted, ArmOffline) as error:
                if isinstance(error, ArmOffline):
                    link.drop(error)
                outcome = partial(
                    stops.drop_reset, why=sentence(str(error)), unsent=latch.confirmed
                )
            if latch.stops_heard == permit.stops_heard:
                async with asyncio.timeout(deadlines.PERMIT_SECONDS):
                    await self._change(
                        lambda arm, job: outcome(arm, job) if arm.reset == request else Change()
                    )
                self._settled = request
        finally:
            link.turn.release()
            latch.learn(News.RESET_ENDS)
            link.halt_if_owed()

    async def _change(self, decide: Callable[[Arm, Job | None], Change]) -> None:
        def commit(writer: Writer) -> Arm:
            arm, job = writer.lock_belt(self._name)
            writer.apply(change := decide(arm, job))
            return change.arm or arm

        self.tell_latch(self._latch.read, await self._write(commit))

    def tell_latch(self, take_in: Callable[[Arm], None], arm: Arm) -> None:
        latch = self._latch
        before, heard = (latch.stored, latch.all_stored), latch.stops_heard
        take_in(arm)
        if latch.stops_heard != heard:
            self._link.halt_if_owed()
        if before != (latch.stored, latch.all_stored):
            self._store.changes.publish(self._name)
