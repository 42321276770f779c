"""Run tasks off the event loop, so that they hold up neither a status nor a stop."""

import asyncio
import logging
import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, TypeVarTuple, cast

from beltsort.errors import Refusal, invalid
from beltsort.work.worker_process import BEGUN, Task

log = logging.getLogger(__name__)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# A body up to this size is read within milliseconds, unless it is a workbook.
QUICK_BYTES = 16 * 1024
IDLE_SECONDS = 5.0
TASK_SECONDS = 60.0

_MOST_QUICK = 200
_MOST_IN_PROCESS = 16
_START_WORKER = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from beltsort.work.worker_process import main; main(int(sys.argv[1]))"
)


class _WorkerDied(Exception):
    """The process ended before it gave the task's result."""


class _Worker:
    """A process that runs one task at a time, and the thread that talks to it.

    `ProcessPoolExecutor` does not fit. It keeps a further process of 13 MB, can't kill a task, and
    copies a batch while it holds the GIL. Pickling straight into a pipe makes no copy.
    """

    def __init__(self, niceness: int) -> None:
        self.has_begun_task = False
        self._thread = ThreadPoolExecutor(1, "worker-pipe")
        self._started: Future[subprocess.Popen[bytes]] = self._thread.submit(
            subprocess.Popen,
            [sys.executable, "-c", _START_WORKER, str(niceness), *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # This keeps Ctrl-C from it while it starts.
            process_group=0,
        )

    async def outcome_of(self, task: Task) -> Any:
        """Return the task's result, or the exception that it raised."""
        self.has_begun_task = False
        return await asyncio.wrap_future(self._thread.submit(self._exchange, task))

    def kill(self) -> None:
        def kill_once_started(started: "Future[subprocess.Popen[bytes]]") -> None:
            with suppress(OSError):
                started.result().kill()

        self._started.add_done_callback(kill_once_started)
        self._thread.submit(self._clean_up)
        self._thread.shutdown(wait=False)

    def _exchange(self, task: Task) -> Any:
        tasks, results = self._started.result().stdin, self._started.result().stdout
        assert tasks is not None
        assert results is not None
        try:
            pickle.dump(task, tasks)
            tasks.flush()
            self.has_begun_task = results.read(1) == BEGUN
            return pickle.load(results)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _WorkerDied from None

    def _clean_up(self) -> None:
        # Leaving this block closes the pipes, which fails if a task was only partly sent.
        with suppress(OSError), self._started.result():
            pass


class Lane:
    """One queue of tasks, with a thread for the quick ones and a process for the rest.

    A process that has had no task for a while is ended, which gives all its memory back. The `bulk`
    lane then starts a fresh one, which its next task need not wait for.
    """

    def __init__(self, name: str, *, bulk: bool = False) -> None:
        # Not the loop's own threads, which drivers use to open their ports.
        self._thread = ThreadPoolExecutor(1, name)
        self._keeps_warm = bulk
        self._niceness = 10 if bulk else 0
        self._worker: _Worker | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._turn = asyncio.Lock()
        self._tasks_by_quickness = Counter[bool]()

    async def run(
        self, task: Callable[[*Arguments], T], *arguments: *Arguments, quick: bool,
        workbook: bool = False,
    ) -> T:  # fmt: skip
        """With `workbook`, a task that hangs or crashes is blamed on the file."""
        if self._tasks_by_quickness[quick] >= (_MOST_QUICK if quick else _MOST_IN_PROCESS):
            raise Refusal("busy", "Too many batches are in work. Try again shortly.")
        self._tasks_by_quickness[quick] += 1
        try:
            if quick:
                return await asyncio.wrap_future(self._thread.submit(task, *arguments))
            async with self._turn:
                return cast(T, await self._in_process(partial(task, *arguments), workbook))
        finally:
            self._tasks_by_quickness[quick] -= 1

    def close(self) -> None:
        self._keeps_warm = False
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._end_worker()

    async def _in_process(self, task: Task, workbook: bool) -> object:
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            async with asyncio.timeout(TASK_SECONDS):
                outcome = await self._outcome_of(task)
        except (_WorkerDied, TimeoutError, OSError) as error:
            blamed = workbook and self._worker is not None and self._worker.has_begun_task
            self._end_worker()
            log.error("a worker process died, did not start or took too long: %r", error)
            if blamed:
                raise invalid(
                    "The workbook could not be read. Save its table as CSV and send that."
                ) from None
            raise Refusal(
                "busy", "The worker process died, and nothing was stored. Try again."
            ) from None
        except BaseException:
            self._end_worker()
            raise
        finally:
            self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._rest)
        if not isinstance(outcome, Exception):
            return outcome
        try:
            raise outcome
        finally:
            # The exception and this frame would otherwise keep each other, and the batch, alive.
            del outcome

    async def _outcome_of(self, task: Task) -> object:
        if kept := self._worker:
            try:
                return await kept.outcome_of(task)
            except (_WorkerDied, OSError):
                if kept.has_begun_task:
                    raise
            # It died while it was idle.
            self._end_worker()
        self._worker = _Worker(self._niceness)
        return await self._worker.outcome_of(task)

    def _rest(self) -> None:
        self._end_worker()
        if self._keeps_warm:
            self._worker = _Worker(self._niceness)

    def _end_worker(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker = None


class Workers:
    """The lanes. Recovery and small jobs never wait behind previews, exports and large jobs."""

    def __init__(self) -> None:
        self.recovery = Lane("recovery")
        self.long_recovery = Lane("long-recovery")
        self.small_jobs = Lane("small-jobs")
        self.bulk = Lane("bulk", bulk=True)

    def close(self) -> None:
        for lane in (self.recovery, self.long_recovery, self.small_jobs, self.bulk):
            lane.close()
