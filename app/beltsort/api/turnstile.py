"""Keep each turn of the event loop short, however many clients come or go at once."""

import asyncio
from collections import deque
from collections.abc import Callable

_IN_A_TURN = 8
# Behind a crowd the loop also rests, so that the store's threads get the GIL and moves go on.
_CROWD = 64
_REST_SECONDS = 0.001


class Turnstile:
    """Lets a few pieces of work through in each turn, and queues the rest in their order.

    A stop needs several turns to get from its socket to the arm, and never queues here.
    """

    def __init__(self) -> None:
        self._room = _IN_A_TURN
        self._queue: deque[Callable[[], object]] = deque()

    def lets_through(self) -> bool:
        """Return True if a piece of work may be done at once. Otherwise it must be `queue`d."""
        if self._room == _IN_A_TURN:
            asyncio.get_running_loop().call_soon(self._next_turn)
        if self._room:
            self._room -= 1
            return True
        return False

    def queue(self, work: Callable[[], object]) -> None:
        self._queue.append(work)

    def _next_turn(self) -> None:
        if not self._queue:
            self._room = _IN_A_TURN
            return
        self._room, loop = 0, asyncio.get_running_loop()
        for _ in range(min(_IN_A_TURN, len(self._queue))):
            loop.call_soon(self._queue.popleft())
        if len(self._queue) > _CROWD:
            loop.call_later(_REST_SECONDS, self._next_turn)
        else:
            loop.call_soon(self._next_turn)
