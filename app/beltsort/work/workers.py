"""Run tasks off the event loop, so that they hold up neither a status nor a stop.

A task is `quick` if it is sure to end within milliseconds, and then runs in a thread. Any other
runs in a process, since a long task in a thread would keep the GIL from the loop.
"""

import asyncio
import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar, TypeVarTuple

from pebble import ProcessExpired, ProcessPool

from beltsort.errors import Refusal, invalid

log = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# A body up to this size is read within milliseconds, unless it is a workbook.
QUICK_BYTES = 16 * 1024
MOST_TASKS = 256
TASK_SECONDS = 60.0

_MEMORY_BYTES = 2 * 1024**3
_PR_SET_PDEATHSIG = 1


class Pool:
    """One bounded queue of tasks, with a thread for the quick ones and a process for the rest."""

    def __init__(self, name: str, niceness: int = 0) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._niceness = niceness
        self._process: ProcessPool | None = None
        self._ending: asyncio.Task[None] | None = None
        # Tasks wait here and not in Pebble, which would begin one whose client has left.
        self._turn = asyncio.Lock()
        self._tasks = 0

    async def run(
        self, task: Callable[[*Arguments], T], *arguments: *Arguments, quick: bool,
        workbook: bool = False,
    ) -> T:  # fmt: skip
        """Cancelling this ends the task. With `workbook`, a crash or a hang is the file's fault."""
        if self._tasks >= MOST_TASKS:
            raise Refusal("busy", "Too many batches are in work. Try again shortly.")
        self._tasks += 1
        try:
            if quick:
                return await asyncio.wrap_future(self._thread.submit(task, *arguments))
            async with self._turn:
                return await self._run_in_process(partial(task, *arguments), workbook)
        finally:
            self._tasks -= 1

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._end_process()
        if self._ending:
            await self._ending

    async def _run_in_process(self, task: Callable[[], T], workbook: bool) -> T:
        try:
            process = await self._working_process()
            return await asyncio.wrap_future(process.schedule(task, timeout=TASK_SECONDS))
        except MemoryError:
            raise Refusal(
                "too_large", "The batch needs too much memory to read. Split it."
            ) from None
        except (BrokenExecutor, OSError) as error:
            self._end_process()
            log.error("a worker process died, did not start or took too long: %r", error)
            if workbook and isinstance(error, ProcessExpired | TimeoutError):
                raise invalid(
                    "The workbook could not be read. Save its table as CSV and send that."
                ) from None
            raise Refusal(
                "busy", "The worker process died, and nothing was stored. Try again."
            ) from None
        except asyncio.CancelledError:
            self._end_process()
            raise

    async def _working_process(self) -> ProcessPool:
        if self._process and not self._process.active:
            self._end_process()
        if self._ending:
            await asyncio.wait([self._ending])
        self._process = self._process or ProcessPool(
            max_workers=1,
            initializer=_limit_this_process,
            initargs=[self._niceness],
            context=multiprocessing.get_context("spawn"),
        )
        return self._process

    def _end_process(self) -> None:
        """The next task gets new pipes, since a process that was killed may have jammed these."""
        if self._process:
            self._ending = asyncio.create_task(asyncio.to_thread(_end, self._process))
            self._process = None


class Workers:
    """The two pools. Recovering a job never waits behind previews, submissions or exports."""

    def __init__(self) -> None:
        self.recovery = Pool("recovery")
        self.general = Pool("general", niceness=10)

    async def close(self) -> None:
        await asyncio.gather(self.recovery.close(), self.general.close())


def _end(process: ProcessPool) -> None:
    process.close()  # type: ignore[no-untyped-call]
    try:
        process.join(timeout=1)
    except TimeoutError:
        process.stop()  # type: ignore[no-untyped-call]
        process.join()


def _limit_this_process(niceness: int) -> None:
    # Pebble's own handler would wait for compiled code to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # This fails if the limit is lower already.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    if sys.platform != "win32":
        os.nice(niceness)
