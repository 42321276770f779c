"""The worker's side: its limits, and running the tasks that arrive as pickles on standard input."""

import importlib
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO

from beltsort.errors import Refusal

Task = Callable[[], object]

# Sent before a task is begun. A process that dies without sending it did not die of the task.
BEGUN = b"!"

_MEMORY_BYTES = 2 * 1024**3
_PR_SET_PDEATHSIG = 1


def main(niceness: int) -> None:
    _limit_this_process(niceness)
    # Whatever a library prints must not end up among the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    importlib.import_module("beltsort.work.batches")
    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_receive, args=(tasks,), daemon=True).start()
    while True:
        _run(tasks.get(), results)


def _limit_this_process(niceness: int) -> None:
    # Ctrl-C in the service's terminal is for the service, which lets its requests finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > _MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform != "win32":
        os.nice(niceness)


def _receive(tasks: "SimpleQueue[Task]") -> None:
    """End the process, even in mid-task, once the service's end of the pipe has closed."""
    try:
        with open(0, "rb", closefd=False) as pipe:
            while True:
                tasks.put(pickle.load(pipe))
    finally:
        os._exit(1)


def _run(task: Task, results: BinaryIO) -> None:
    results.write(BEGUN)
    results.flush()
    try:
        outcome = task()
    except Refusal as refusal:
        # Its traceback would keep the task's data alive.
        outcome = refusal.with_traceback(None)
    except MemoryError:
        outcome = Refusal("too_large", "The batch needs too much memory to read. Split it.")
    except Exception:
        outcome = RuntimeError(f"a task failed in its worker:\n{traceback.format_exc()}")
    pickle.dump(outcome, results)
    results.flush()
