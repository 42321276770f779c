"""Run the store's blocking work off the event loop, within limits of time and number."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import exc

from beltsort.errors import Refusal
from beltsort.store.failures import StoreUnavailable, cause_of

T = TypeVar("T")

# Work that has queued this long is dropped, so that a stuck store builds up no backlog.
_QUEUE_SECONDS = 10
_ANSWER_SECONDS = 30


class Threads:
    """One queue of work for the store. Past `most` pieces of work, it answers `busy`."""

    def __init__(self, count: int, name: str, most: int | None = None) -> None:
        self._executor = ThreadPoolExecutor(count, name)
        self._most = most
        self._taken = 0
        self._closed = False

    async def run(self, work: Callable[[], T], then: Callable[[T], None] | None = None) -> T:
        """`then` gets the result on the loop, even if the caller has given up waiting."""
        if self._closed:
            raise StoreUnavailable("it is closed")
        if self._taken == self._most:
            raise Refusal("busy", "Too many requests wait for the store. Try again shortly.")
        loop, deadline = asyncio.get_running_loop(), time.monotonic() + _QUEUE_SECONDS

        def attempt() -> T:
            if time.monotonic() > deadline:
                raise StoreUnavailable("it is too slow")
            try:
                result = work()
            except (exc.DBAPIError, exc.TimeoutError, exc.PendingRollbackError) as error:
                raise StoreUnavailable(cause_of(error)) from None
            if then:
                # The loop may have closed.
                with suppress(RuntimeError):
                    loop.call_soon_threadsafe(then, result)
            return result

        self._taken += 1
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return await loop.run_in_executor(self._executor, attempt)
        except TimeoutError:
            raise StoreUnavailable("it does not answer") from None
        finally:
            self._taken -= 1

    def close(self, *, wait: bool = True, last: Callable[[], None] | None = None) -> None:
        """End the threads after the queued work and `last`."""
        if last and not self._closed:
            self._executor.submit(last)
        self._closed = True
        self._executor.shutdown(wait=wait)
