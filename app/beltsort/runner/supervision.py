"""Background tasks that can't die unseen."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

log = logging.getLogger(__name__)

_RESTART_SECONDS = 1


def supervise(what: str, work: Callable[[], Awaitable[None]]) -> "asyncio.Task[None]":
    """Run `work` until it returns or is cancelled. If it fails, log that and run it again."""

    async def keep_going() -> None:
        while True:
            try:
                return await work()
            except Exception:
                log.exception("%s failed, and starts afresh", what)
            await asyncio.sleep(_RESTART_SECONDS)

    return asyncio.create_task(keep_going(), name=what)


async def end(*tasks: "asyncio.Task[Any] | None") -> None:
    """Cancel the tasks, and wait until they have cleaned up."""
    running = [task for task in tasks if task is not None]
    for task in running:
        task.cancel()
    if running:
        await asyncio.wait(running)


async def set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
