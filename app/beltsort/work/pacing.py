"""Keep the work that stays on the event loop small: few requests at once, and a piece at a time."""

import asyncio
import random
from typing import Any

from beltsort.errors import Refusal

# A job whose stored batch takes more than this is large, and so is an answer.
LARGE_BYTES = 512 * 1024
# Clients that ask again at once must not keep the loop busy with refusals, nor come all together.
_REFUSAL_SECONDS = (0.2, 0.8)


class RequestLimit:
    """Bounds how many requests of one kind are in work. Past the bound, the answer is `busy`."""

    def __init__(self, most: int, what: str) -> None:
        self._most = most
        self._what = what
        self._holders: set[asyncio.Task[Any]] = set()

    async def take(self) -> None:
        """Hold a place until this request's task ends, which is after its last byte is written."""
        task = asyncio.current_task()
        assert task is not None
        if task in self._holders:
            return
        if len(self._holders) >= self._most:
            await asyncio.sleep(random.uniform(*_REFUSAL_SECONDS))
        if len(self._holders) >= self._most:
            raise Refusal("busy", f"Too many {self._what} are in work. Try again shortly.")
        self._holders.add(task)
        task.add_done_callback(self._holders.discard)


class Pacer:
    """Lets its callers do one piece of work at a time, and rests the loop after each piece.

    However many they are, a stop then waits for one piece, and the store's threads get the GIL.
    """

    def __init__(self, *, bulk: bool = False) -> None:
        """Work in `bulk` rests for longer, so that it takes less than half of the loop's time."""
        self._rest_seconds = 0.004 if bulk else 0.001
        self._taken = asyncio.Lock()

    async def turn(self) -> None:
        """Wait for a turn, which lasts until the caller next waits for anything."""
        await self._taken.acquire()
        loop = asyncio.get_running_loop()
        # The rest is timed from the piece's end.
        loop.call_soon(loop.call_later, self._rest_seconds, self._taken.release)
