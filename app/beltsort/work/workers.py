"""Run tasks off the event loop, so that they hold up neither a status nor a stop."""

import asyncio
import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar, TypeVarTuple

from beltsort.errors import Refusal, invalid
from beltsort.work import worker_process

log = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# A body up to this size is read within milliseconds, unless it is a workbook.
QUICK_BYTES = 16 * 1024

_MOST_QUICK = 200
_MOST_IN_PROCESS = 16
_TASK_SECONDS = 60


class Lane:
    """One queue of tasks, with a thread for the quick ones and a process for the rest."""

    def __init__(self, name: str) -> None:
        # Not the loop's own threads, which drivers use to open their ports.
        self._thread = ThreadPoolExecutor(1, name)
        self._pool: ProcessPoolExecutor | None = None
        self._pid: int | None = None
        self._turn = asyncio.Lock()
        self._taken = {True: 0, False: 0}

    async def run(
        self, task: Callable[[*Arguments], T], *arguments: *Arguments, quick: bool,
        workbook: bool = False,
    ) -> T:  # fmt: skip
        """With `workbook`, a task that hangs or crashes is blamed on the file."""
        if self._taken[quick] >= (_MOST_QUICK if quick else _MOST_IN_PROCESS):
            raise Refusal("busy", "Too many batches are in work. Try again shortly.")
        self._taken[quick] += 1
        try:
            if quick:
                return await asyncio.wrap_future(self._thread.submit(task, *arguments))
            async with self._turn:
                return await self._in_process(task, arguments, workbook)
        finally:
            self._taken[quick] -= 1

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._end_process()

    async def _in_process(
        self, task: Callable[..., T], arguments: tuple[object, ...], workbook: bool
    ) -> T:
        try:
            if self._pool is None:
                spawning = multiprocessing.get_context("spawn")
                self._pool = ProcessPoolExecutor(1, spawning, worker_process.set_up)
                self._pid = await asyncio.wrap_future(self._pool.submit(os.getpid))
            async with asyncio.timeout(_TASK_SECONDS):
                running = self._pool.submit(worker_process.run, task, *arguments)
                return await asyncio.wrap_future(running)
        except asyncio.CancelledError:
            self._end_process()
            raise
        except (BrokenExecutor, TimeoutError):
            self._end_process()
        log.error("a worker process died, or took too long")
        if workbook:
            raise invalid("The workbook could not be read. Save its table as CSV and send that.")
        raise Refusal("busy", "The worker process died, and nothing was stored. Try again.")

    def _end_process(self) -> None:
        pool, pid, self._pool, self._pid = self._pool, self._pid, None, None
        if pid is not None:
            with suppress(OSError):
                os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        if pool is not None:
            pool.shutdown(wait=False, cancel_futures=True)


class Workers:
    """The lanes. Recovery and small jobs never wait behind previews, exports and large jobs."""

    def __init__(self) -> None:
        self.recovery = Lane("recovery")
        self.small_jobs = Lane("small-jobs")
        self.bulk = Lane("bulk")

    def close(self) -> None:
        for lane in (self.recovery, self.small_jobs, self.bulk):
            lane.close()
