"""The worker's side: its limits, and running one task."""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from beltsort.errors import Refusal

T = TypeVar("T")

_MEMORY_BYTES = 2 * 1024**3
_PR_SET_PDEATHSIG = 1


def set_up() -> None:
    # Ctrl-C in the service's terminal is for the service, which lets its requests finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > _MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform != "win32":
        os.nice(10)
    threading.Thread(target=_end_with_service, daemon=True).start()


def run(task: Callable[..., T], *arguments: object) -> T:
    try:
        return task(*arguments)
    except MemoryError:
        raise Refusal("too_large", "The batch needs too much memory to read. Split it.") from None


def _end_with_service() -> None:
    if service := multiprocessing.parent_process():
        service.join()
        os._exit(1)
