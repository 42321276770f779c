"""Keep an arm's driver connected, and halt the arm while the latch holds."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from beltsort import clock
from beltsort.drivers import ArmInfo, ArmOffline, Condition, Driver, NotStarted
from beltsort.drivers.sensors.sight import sensors_of
from beltsort.jobs.hosting import LinkState
from beltsort.jobs.model import SERVICE, Actor, StopCause, StopOrder
from beltsort.jobs.reasons import sentence
from beltsort.jobs.stops import Latch, News
from beltsort.runner.sensor_watch import SensorWatch
from beltsort.runner.supervision import end, set_within

T = TypeVar("T")

_ANSWER_SECONDS = 30
_POLL_SECONDS = 1.0
_BACK_OFF = (0.1, 0.25, 0.5, 1.0, 2.0, 3.0)
_BACK_OFF_FOR_A_STOP = (0.1, 0.25, 0.5)
# How long a try at connecting may go on once a reset waits for the link.
_GRACE_SECONDS = 1


def stop_order(
    cause: StopCause, detail: str, actor: Actor = SERVICE, *, lock: bool = False
) -> StopOrder:
    return StopOrder(
        id=secrets.token_hex(8),
        at=clock.now(),
        actor=actor.name,
        holder=actor.holder,
        note=actor.note,
        locked=lock,
        cause=cause,
        detail=detail,
    )


class Link:
    """The way to one arm. It knows nothing of the store or of jobs, so a stop needs neither."""

    def __init__(self, driver: Driver[Any], on_change: Callable[[], None]) -> None:
        self.driver = driver
        self.latch = Latch()
        self.log = logging.LoggerAdapter(logging.getLogger("beltsort.runner"), {"arm": driver.name})
        self.state = LinkState()
        sensors = sensors_of(driver)
        self.sensors = SensorWatch(sensors, on_change) if sensors else None
        # Counts the connections that were made.
        self.session = 0
        # Held for every call but a halt, since a driver takes one call at a time.
        self.turn = asyncio.Lock()
        self._on_change = on_change
        self._heard_at = 0.0
        # Set while a try at connecting is under way.
        self._connecting: asyncio.Timeout | None = None
        self._halting: asyncio.Task[None] | None = None
        # Set when the try to halt the arm that is under way has ended, well or not.
        self._halt_tried = asyncio.Event()
        self._wake = asyncio.Event()

    @property
    def state_with_sensors(self) -> LinkState:
        return replace(self.state, sensor_fault=self.sensors.fault) if self.sensors else self.state

    async def keep(self) -> None:
        """Connect, watch and reconnect, until cancelled."""
        failures = 0
        try:
            while True:
                async with self.turn:
                    await self._connect()
                if self.state.online:
                    failures = 0
                    await self._watch()
                    async with self.turn:
                        await self._close()
                back_off = _BACK_OFF_FOR_A_STOP if self.latch.owes_halt else _BACK_OFF
                await self._rest(back_off[min(failures, len(back_off) - 1)])
                failures += 1
        finally:
            self.state = LinkState()
            await self._close()

    def trip(self) -> None:
        """Latch and halt at once. `describe` must follow."""
        self.latch.trip()
        self.halt_if_owed()

    def describe(self, order: StopOrder, arrived: float) -> None:
        self.latch.describe(order, arrived)
        self._on_change()

    def stop(self, cause: StopCause, detail: str) -> None:
        """Stop the arm on the service's own account, unless it is stopped already."""
        if not self.latch.holds:
            self.trip()
            self.describe(stop_order(cause, detail), clock.uptime())

    def halt_if_owed(self) -> None:
        """Send the halt now if the port may be open, and otherwise open it for that."""
        if not self.latch.owes_halt:
            return
        if not self.state.online:
            self._wake.set()
        if (self.state.online or self._connecting) and (not self._halting or self._halting.done()):
            self._halting = asyncio.create_task(self._halt())

    async def halt_confirmed(self, seconds: float) -> bool:
        if not self.latch.confirmed:
            tried = self._halt_tried
            self.halt_if_owed()
            await set_within(tried, seconds)
        return self.latch.confirmed

    async def poll(self) -> Condition:
        """Ask how the arm stands, and latch if it has halted. The caller holds the turn."""
        # An answer that crosses a halt says nothing of that halt.
        was_confirmed = self.latch.confirmed
        condition = await self._ask(self.driver.poll())
        self.heard()
        if condition.halted is not None:
            self.stop(StopCause.ARM_HALTED, sentence(condition.halted))
        elif was_confirmed:
            self.latch.learn(News.ARM_SAYS_FREE)
            self.halt_if_owed()
            self._on_change()
        return condition

    def make_way(self) -> None:
        """Have a try at reconnecting give up the turn soon."""
        if self._connecting and self.state.offline_cause and not self._connecting.expired():
            soon = asyncio.get_running_loop().time() + _GRACE_SECONDS
            self._connecting.reschedule(min(soon, self._connecting.when() or soon))

    async def reset(self, still_allowed: Callable[[], bool]) -> bool:
        """Return True if the arm confirmed it, and False if it is out of reach.

        The caller holds the turn. If the arm may still be halted, it raises `NotStarted` or
        `ArmOffline`.
        """
        await self._end_halting()
        if not still_allowed():
            raise NotStarted("the reset came too late, and was dropped")
        self.driver.still_allowed = still_allowed
        self.latch.learn(News.RESET_BEGINS)
        if self.state.online:
            await self._ask(self.driver.reset(), may_refuse=True)
            self.heard()
            return True
        await self._close()
        with suppress(ArmOffline, NotStarted):
            await self._ask(self.driver.reset_unreachable(), may_refuse=True)
        await self._close()
        self._wake.set()
        return False

    def heard(self) -> None:
        self._heard_at = clock.uptime()
        self.state = replace(self.state, last_seen_at=clock.now())

    def drop(self, error: ArmOffline) -> None:
        """A call has found the arm out of reach. The link is closed and opened anew."""
        cause = sentence(str(error))
        if self.state.online:
            self._wake.set()
        if cause != self.state.offline_cause:
            self.log.warning("offline: %s", cause)
            self.state = replace(self.state, online=False, offline_cause=cause)
            self._on_change()

    def blame_driver(self, error: Exception) -> str:
        self.log.error("the driver failed", exc_info=error)
        return f"the driver failed: {error!r}"

    async def _connect(self) -> None:
        stops_heard = self.latch.stops_heard
        self._wake.clear()
        self._connecting = asyncio.timeout(None)
        try:
            info = await self._ask(self._open(), limit=self._connecting)
        except ArmOffline as error:
            self._connecting = None
            self.drop(error)
            await self._close()
            if self.latch.stops_heard == stops_heard:
                self._end_try_to_halt()
            return
        finally:
            self._connecting = None
        self.session += 1
        self.state = LinkState(
            online=True,
            description=info.description or None,
            slots=info.slots,
            reach=info.reach,
            move_seconds=info.move_seconds,
            last_seen_at=clock.now(),
        )
        self.log.info("online: %s", info.description or type(self.driver).__name__)
        self._on_change()

    async def _open(self) -> ArmInfo:
        info = await self._ask(
            self.driver.open_halted() if self.latch.holds else self.driver.open()
        )
        if self.latch.holds:
            # A halt that came while the port was opening may have found it closed.
            await self._end_halting()
            await self._halt()
        await self.poll()
        return info

    async def _watch(self) -> None:
        """Return once the arm is out of reach."""
        while self.state.online:
            await self._rest(_POLL_SECONDS)
            # An arm that is at work is heard from anyway.
            if self.turn.locked() or clock.uptime() - self._heard_at < _POLL_SECONDS / 2:
                continue
            async with self.turn:
                try:
                    if self.state.online:
                        self.halt_if_owed()
                        await self.poll()
                except ArmOffline as error:
                    self.drop(error)

    async def _halt(self) -> None:
        try:
            while True:
                sent = self.latch.permit(clock.uptime())
                await self._ask(self.driver.halt())
                if self.latch.halt_answered(sent, clock.uptime()):
                    break
        except ArmOffline as error:
            self.log.warning("the stop is unconfirmed: %s", error)
        else:
            self.heard()
            self._on_change()
        self._end_try_to_halt()

    def _end_try_to_halt(self) -> None:
        self._halt_tried.set()
        self._halt_tried = asyncio.Event()

    async def _end_halting(self) -> None:
        while self._halting and not self._halting.done():
            # Its command must still go out, if it has yet to.
            await asyncio.sleep(0)
            await end(self._halting)

    async def _close(self) -> None:
        await self._end_halting()
        try:
            await self._ask(self.driver.close())
        except ArmOffline as error:
            self.log.warning("closing the link failed: %s", error)

    async def _rest(self, seconds: float) -> None:
        await set_within(self._wake, seconds)
        self._wake.clear()

    async def _ask(
        self, call: Awaitable[T], *, may_refuse: bool = False, limit: asyncio.Timeout | None = None
    ) -> T:
        """Await a call that causes no motion. However it fails, the arm counts as offline."""
        try:
            async with limit or asyncio.timeout(_ANSWER_SECONDS):
                return await call
        except ArmOffline:
            raise
        except TimeoutError as error:
            raise ArmOffline(str(error) or "it does not answer") from None
        except Exception as error:
            if may_refuse and isinstance(error, NotStarted):
                raise
            raise ArmOffline(self.blame_driver(error)) from error
