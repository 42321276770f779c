"""Start a real service, and read what Linux says of it."""

import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tests.support.server import Server


@contextmanager
def service(config: str = "", **options: Any) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder, Server(folder, config, **options) as server:
        yield server


def megabytes(pid: int, figure: str = "VmRSS") -> float:
    """Zero once the process has ended."""
    with suppress(OSError):
        if found := re.search(rf"{figure}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return 0


def children(pid: int) -> list[int]:
    found: list[int] = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += map(int, listing.read_text().split())
    return found


def total_megabytes(pid: int) -> float:
    """The service and its workers. Pages that they share count for each."""
    return megabytes(pid) + sum(map(megabytes, _workers(pid)))


@contextmanager
def peak_megabytes(pid: int) -> Iterator[Callable[[], float]]:
    """Gives the highest total that was seen during the block, looking 50 times a second."""
    seen, over = [total_megabytes(pid)], threading.Event()

    def watch() -> None:
        while not over.wait(0.02):
            seen.append(total_megabytes(pid))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield lambda: max(seen)
    finally:
        over.set()
        watcher.join()


def _workers(pid: int) -> Iterator[int]:
    # For a moment, a new child is a second view of its parent's memory.
    own = Path(f"/proc/{pid}/cmdline").read_bytes()
    for child in children(pid):
        with suppress(OSError):
            if Path(f"/proc/{child}/cmdline").read_bytes() != own:
                yield child


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
