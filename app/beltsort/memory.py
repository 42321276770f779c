"""Keep the collector from pausing a busy service, and give memory back once it is quiet."""

import ctypes
import gc
import platform
import sys

_M_MMAP_THRESHOLD = -3


def tune() -> None:
    # Collecting older objects halts the loop to look at every open request. So that is left to
    # `give_back`, unless the service is never quiet.
    gc.set_threshold(gc.get_threshold()[0], 20_000)
    if glibc := _glibc():
        # Left to itself, glibc raises this threshold, and then keeps freed blobs of up to 32 MB.
        glibc.mallopt(_M_MMAP_THRESHOLD, 128 * 1024)


def collect_young() -> None:
    """Python waits while as many objects go as come, and then has a long backlog to look at."""
    gc.collect(0)


def give_back() -> None:
    """It halts the loop for some milliseconds, or for far longer if many requests are open."""
    gc.collect()
    if glibc := _glibc():
        glibc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    in_use = sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
    return ctypes.CDLL(None) if in_use else None
