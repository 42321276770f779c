"""One host's right to send to an endpoint."""

import asyncio
import math
import secrets
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from beltsort import clock
from beltsort.runner.supervision import end
from beltsort.store import Store, deliveries

T = TypeVar("T")

LEASE_SECONDS = 8.0
RENEW_SECONDS = 2.0


class HeldElsewhere(Exception):
    """Another host sends to the endpoint."""


class Lease:
    """Keeps an endpoint's row in the store. Every method may raise `HeldElsewhere`."""

    def __init__(self, store: Store, endpoint: str) -> None:
        self._store = store
        self._hold = partial(
            deliveries.hold, endpoint=endpoint, holder=secrets.token_hex(8), alone=not store.shared
        )
        # Where no other host could take it, an idle service need not keep writing.
        self._renew_seconds = RENEW_SECONDS if store.shared else None
        self._renewed = -math.inf
        # The last event that has been dealt with. Each renewal stores it.
        self.last_id = 0

    async def take(self, seconds: float = LEASE_SECONDS) -> None:
        asked = clock.uptime()
        last_id = await self._store.write(partial(self._hold, seconds=seconds, done=self.last_id))
        if last_id is None:
            raise HeldElsewhere
        self.last_id, self._renewed = last_id, asked

    async def renew(self) -> None:
        before = self.last_id
        await self.take()
        if self.last_id != before:
            # This host was frozen while another had the lease, so the events in hand are outdated.
            raise HeldElsewhere

    async def release(self) -> None:
        await self.take(0)

    async def during(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Keep the lease while `work` runs. It is cancelled, or never begun, without the lease."""
        if self._renew_seconds and clock.uptime() - self._renewed > self._renew_seconds:
            await self.renew()
        task = asyncio.create_task(work())
        try:
            while not (await asyncio.wait([task], timeout=self._renew_seconds))[0]:
                await self.renew()
            return task.result()
        finally:
            await end(task)
