"""What each load does to a stop, to a running job, to small requests and to the memory.

`python -m benchmarks.stop polls` measures only the loads that it names.
"""

import random
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from benchmarks import load
from benchmarks.load import Load, Target, batch_of, under
from benchmarks.processes import peak_megabytes, service
from benchmarks.report import heading, run, show
from tests.support.belts import shuffled
from tests.support.emulator import Bench
from tests.support.server import Server
from tests.support.tools import eventually

STOPS = 100
ARMS = """
[arms.large]
driver = "simulated"
move_seconds = 0.05
[arms.small]
driver = "simulated"
move_seconds = 0
[arms.flooded]
driver = "serial"
port = "socket://127.0.0.1:{device_port}"
"""
WITH_FEW_FILES = """
import resource
from beltsort.cli import main
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
main()
"""
LOADS: dict[str, tuple[str, *tuple[Load, ...]]] = {
    "downloads": ("40 download the CSV belt", load.downloads),
    "pages": ("40 poll a page of the belt", load.pages),
    "stalled": ("40 readers stall", load.stalled_readers),
    "device": ("a device floods", load.flooding_device),
    "previews": ("16 abandoned previews", load.abandoned_previews),
    "sheets": ("100 abandoned sheets", load.abandoned_sheets),
    "polls": ("4,000 abandoned long polls", load.abandoned_polls),
    "uploads": ("100 dashboards, and uploads of 1,000,000", load.dashboards, load.uploads),
    "silent": ("1,100 silent connections, with 1,024 files", load.silent_connections),
}


@dataclass(frozen=True)
class Figures:
    """What was measured under one load. The lists are in milliseconds."""

    stops: list[float]
    move_milliseconds: float
    megabytes: float
    small_requests: dict[str, list[float]]


class Lab:
    """A service with a running job of 1,000,000 samples, and an arm on a pty to be stopped."""

    def __init__(self, server: Server, bench: Bench, device_port: int) -> None:
        self.server, self._bench = server, bench
        self._heard: list[float] = []
        self._dice = random.Random(0)
        self._listen_for_stops()
        # A stop is slowest on a new connection.
        server.http.headers["Connection"] = "close"
        large = server.http.post("/v1/jobs?arm=large", content=batch_of(1_000_000)).json()["id"]
        self._target = Target(server.port, large, device_port)
        server.until_arm("bench", "idle")
        self._job = server.submit(shuffled(12), arm="bench")
        server.act(self._job, "start")
        server.until(large, moves=1)

    def measure(self, loads: Sequence[Load]) -> Figures:
        stops: list[float] = []
        small: dict[str, list[float]] = {}
        with peak_megabytes(self.server.process.pid) as peak, under(loads, self._target):
            moves_before, began = self._moves_done(), time.perf_counter()
            while len(stops) < STOPS:
                stops.append(self._stop_in_mid_move())
                self._recover(small if len(stops) % 10 == 0 else None)
            moves, seconds = self._moves_done() - moves_before, time.perf_counter() - began
        return Figures(stops, 1000 * seconds / moves, peak(), small)

    def _listen_for_stops(self) -> None:
        receive = self._bench.link.receive

        def noting(data: bytes, now: float) -> bytes:
            if b"STOP" in data:
                self._heard.append(time.perf_counter())
            return receive(data, now)

        self._bench.link.receive = noting

    def _moves_done(self) -> int:
        return int(self.server.status(self._target.job)["progress"]["moves_done"])

    def _stop_in_mid_move(self) -> float:
        eventually(lambda: self._bench.arm.moving)
        time.sleep(self._dice.uniform(0, 0.03))
        self._heard.clear()
        sent = time.perf_counter()
        assert self.server.post("/v1/arms/bench/stop")["confirmed"]
        return (self._heard[0] - sent) * 1000

    def _recover(self, times: dict[str, list[float]] | None) -> None:
        """With `times`, resolve with a whole belt, make some small requests, and time them."""
        server, job = self.server, self._job
        assert server.post("/v1/arms/bench/reset")["confirmed"]
        if times is None:
            server.act(job, "resolve", move=1, outcome="not_done")
        else:
            with _timed(times, "resolve"):
                server.act(job, "resolve", move=1, belt=list(range(1, 13)))
            with _timed(times, "status"):
                self._moves_done()
            with _timed(times, "submit"):
                small = server.submit(shuffled(12), arm="small", strategy="fewest_moves")
            with _timed(times, "long poll"):
                assert server.get(f"/v1/jobs/{small}", wait=60)["state"] == "succeeded"
        server.act(job, "resume")


@contextmanager
def _timed(times: dict[str, list[float]], name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    times.setdefault(name, []).append((time.perf_counter() - began) * 1000)


@contextmanager
def open_lab(**options: object) -> Iterator[Lab]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        device_port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, Bench(Path(folder) / "arm") as bench:
        bench.arm.move_seconds = 3000
        config = bench.config(reply_seconds=1, move_timeout_seconds=6000)
        config += ARMS.format(device_port=device_port)
        with service(config, **options) as server:
            yield Lab(server, bench, device_port)


def report(name: str, ours: Figures, quiet: Figures) -> None:
    heading(name)
    stop = p99(ours.stops)
    measured = f"{stop:.1f} ms, median {median(ours.stops):.1f}"
    show("stop to the wire, p99", measured, f"{p99(quiet.stops):.1f} ms", "<= 50 ms", stop <= 50)
    slower = ours.move_milliseconds / quiet.move_milliseconds - 1
    measured = f"{ours.move_milliseconds:.1f} ms, {slower:+.1%}"
    show("a 50 ms move", measured, f"{quiet.move_milliseconds:.1f} ms", "<= +25%", slower <= 0.25)
    measured, baseline = f"{ours.megabytes:.0f} MB", f"{quiet.megabytes:.0f} MB"
    show("peak memory with workers", measured, baseline, "<= 600 MB", ours.megabytes <= 600)
    measured, baseline = (
        ", ".join(f"{max(times):.0f}" for times in figures.small_requests.values()) + " ms"
        for figures in (ours, quiet)
    )
    show(f"slowest {', '.join(ours.small_requests)}", measured, baseline)


def p99(delays: list[float]) -> float:
    return quantiles(delays, n=100, method="inclusive")[98]


def main() -> None:
    names = sys.argv[1:] or LOADS
    if unknown := set(names).difference(LOADS):
        sys.exit(f"There is no load {unknown.pop()}. Choose from {', '.join(LOADS)}.")
    print(f"\nEach load lasts for {STOPS} stops in mid-move. The baseline has no load.")
    with open_lab() as lab:
        quiet = lab.measure([])
    for name in names:
        title, *loads = LOADS[name]
        few_files = {"command": [sys.executable, "-c", WITH_FEW_FILES]} if name == "silent" else {}
        # A service each, so that no load is charged with the memory that another has left.
        with open_lab(**few_files) as lab:
            report(title, lab.measure(loads), quiet)


if __name__ == "__main__":
    run(main)
