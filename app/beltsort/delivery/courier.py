"""Carry the stored events to one endpoint."""

import asyncio
import logging
import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from beltsort import clock
from beltsort.delivery.endpoint import Endpoint, NotDelivered
from beltsort.delivery.lease import RENEW_SECONDS, HeldElsewhere, Lease
from beltsort.delivery.retries import Retries
from beltsort.errors import Refusal
from beltsort.runner.supervision import end, set_within, supervise
from beltsort.schemas import Event
from beltsort.store import EventFilter, Reader, Store, deliveries
from beltsort.store.changes import ANY_ARM

log = logging.getLogger(__name__)

# After a 410 the rest has no end, but a timer needs one.
_LONGEST_SLEEP = 3600
_SLOW_SECONDS = 5
_PARTING_SECONDS = 3
_PAGE = 100

# Takes the endpoint's name, whether the try succeeded, and the seconds that it took.
TryCounter = Callable[[str, bool, float], None]


class Courier:
    """Sends an endpoint its events one at a time, while this host holds the endpoint's lease.

    An event counts as delivered only once that is stored, so a crash repeats it and never skips it.
    One that the receiver keeps refusing is set aside, and tried again when no newer one waits.
    """

    def __init__(self, endpoint: Endpoint, store: Store, count_try: TryCounter) -> None:
        self.name = endpoint.name
        self._endpoint = endpoint
        self._store = store
        self._count_try = count_try
        self._lease = Lease(store, endpoint.name)
        # The event in hand, its retries, and the last id that has been seen waiting behind it.
        self._in_hand: int | None = None
        self._retries = Retries(endpoint.rests)
        self._noticed = 0
        self._set_aside: dict[int, Retries] = {}
        self._resting = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._store.write(partial(deliveries.add_endpoint, endpoint=self.name))
        self._task = supervise(f"delivering to {self.name}", self._run)

    async def close(self) -> None:
        """Give the last events, such as a job's pause, a moment to leave. Then free the lease."""
        await set_within(self._resting, _PARTING_SECONDS)
        await end(self._task)
        with suppress(Refusal, HeldElsewhere, TimeoutError):
            async with asyncio.timeout(1):
                await self._lease.release()

    async def _run(self) -> None:
        while True:
            with suppress(Refusal, HeldElsewhere):
                await self._lease.take()
                ids = await self._store.read(partial(deliveries.refused_ids, endpoint=self.name))
                self._set_aside = {
                    id: self._set_aside.get(id) or Retries(self._endpoint.rests, set_aside=True)
                    for id in ids
                }
                while True:
                    await self._deliver_page()
            await self._rest(RENEW_SECONDS)

    async def _deliver_page(self) -> None:
        lease, after = self._lease, self._lease.last_id
        dues = ((retries.due, id) for id, retries in self._set_aside.items())
        due, refused_id = min(dues, default=(math.inf, 0))
        events = await lease.during(partial(self._events_after, after, until=due))
        if not events:
            await self._retry_refused(refused_id)
        for event in events:
            wanted = self._endpoint.wants(event)
            if wanted:
                await self._deliver(event)
            lease.last_id = event.id or 0
            if wanted or event is events[-1]:
                await lease.renew()

    async def _retry_refused(self, id: int) -> None:
        found = [event for event in await self._read_events(id - 1, 1) if event.id == id]
        if not found or await self._lease.during(partial(self._try, found[0], self._set_aside[id])):
            await self._store.write(partial(deliveries.forget_refused, endpoint=self.name, id=id))
            del self._set_aside[id]

    async def _events_after(self, after: int, until: float = math.inf) -> list[Event]:
        """Wait for events, but no longer than `until`."""
        changes = self._store.changes
        while True:
            signal = changes.signal(ANY_ARM)
            events = await self._read_events(after, _PAGE)
            left = until - clock.uptime()
            if events or left <= 0:
                return events
            self._resting.set()
            await changes.wait(signal, min(left, _LONGEST_SLEEP))
            self._resting.clear()

    async def _read_events(self, after: int, limit: int) -> list[Event]:
        rows = await self._store.read(
            lambda reader: reader.events(EventFilter(), after=after, limit=limit)
        )
        return [Event.model_validate(row) for row in rows]

    async def _deliver(self, event: Event) -> None:
        id = event.id or 0
        if id != self._in_hand:
            self._in_hand = self._noticed = id
            self._retries = Retries(self._endpoint.rests)
        while not self._retries.set_aside:
            if self._retries.failures:
                await self._lease.during(self._wait_for_next_try)
            if await self._lease.during(partial(self._try, event, self._retries)):
                return
        await self._store.write(partial(deliveries.keep_refused, endpoint=self.name, id=id))
        self._set_aside[id] = self._retries
        log.error("%s keeps refusing event %s, so later events go ahead of it", self.name, id)

    async def _wait_for_next_try(self) -> None:
        retries = self._retries
        while (left := retries.soonest - clock.uptime()) > 0:
            await self._rest(min(left, _LONGEST_SLEEP))
        if (left := retries.due - clock.uptime()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._wait_for_a_new_event()
                retries.start_afresh()
        self._resting.clear()

    async def _wait_for_a_new_event(self) -> None:
        while True:
            events = await self._events_after(self._noticed)
            if any(map(self._endpoint.wants, events)):
                # One try answers for all that are there by now.
                self._noticed = await self._store.read(Reader.last_event_id)
                return
            self._noticed = events[-1].id or 0

    async def _try(self, event: Event, retries: Retries) -> bool:
        began = clock.uptime()
        try:
            await self._send_on_a_thread(event)
        except NotDelivered as failure:
            self._count_try(self.name, False, clock.uptime() - began)
            self._log_failure(event, failure, retries.put_off(failure, clock.uptime()))
            return False
        seconds = clock.uptime() - began
        self._count_try(self.name, True, seconds)
        if seconds > _SLOW_SECONDS:
            log.warning("%s is slow: event %s took %.0f s", self.name, event.id, seconds)
        if failures := retries.failures:
            log.info("%s takes events again, after %d failed tries", self.name, failures)
        return True

    def _log_failure(self, event: Event, failure: NotDelivered, seconds: float) -> None:
        for_good = math.isinf(seconds)
        log.log(
            logging.ERROR if for_good else logging.WARNING,
            "%s did not take event %s: %s; %s",
            self.name,
            event.id,
            failure,
            "it is sent no more until a restart" if for_good else f"next try in {seconds:.0f} s",
        )

    async def _send_on_a_thread(self, event: Event) -> None:
        """A pool's thread would be one less for the drivers, and would hold up the exit."""
        sent: Future[None] = Future()
        sent.set_running_or_notify_cancel()

        def send() -> None:
            try:
                sent.set_result(self._endpoint.send(event))
            except NotDelivered as failure:
                sent.set_exception(failure)
            except Exception as error:
                # Its text or its traceback could show the URL.
                sent.set_exception(NotDelivered(f"sending raised {type(error).__name__}"))

        threading.Thread(target=send, name=self.name, daemon=True).start()
        await asyncio.wrap_future(sent)

    async def _rest(self, seconds: float) -> None:
        self._resting.set()
        await asyncio.sleep(seconds)
        self._resting.clear()
