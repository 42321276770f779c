"""`POST /v1/plans` for large batches: time from the first byte sent to the last received."""

import json
import time
from statistics import median

from beltsort import planning
from benchmarks.load import batch_of
from benchmarks.processes import peak_megabytes, service
from benchmarks.report import heading, run, show
from tests.support.belts import sorted_origins
from tests.support.server import Server

ROUNDS = 9


def seconds_for(server: Server, body: bytes) -> float:
    started = time.perf_counter()
    answer = server.http.post("/v1/plans", content=body)
    seconds = time.perf_counter() - started
    answer.raise_for_status()
    return seconds


def seconds_as_a_library(body: bytes) -> float:
    started = time.perf_counter()
    planning.plan(json.loads(body)["heights"])
    return time.perf_counter() - started


def main() -> None:
    heading("POST /v1/plans, random heights")
    small_body, large_body = batch_of(100_000), batch_of(1_000_000)
    with service() as server:
        first = seconds_for(server, small_body)
        rounds = [
            (seconds_for(server, small_body), seconds_as_a_library(small_body))
            for _ in range(ROUNDS)
        ]
        large = median(seconds_for(server, large_body) for _ in range(3))
        with peak_megabytes(server.process.pid) as peak:
            answer = server.http.post("/v1/plans", content=large_body)
    assert answer.json()["order"] == sorted_origins(json.loads(large_body)["heights"])
    small, library = map(median, zip(*rounds, strict=True))
    measured, baseline = f"{small:.3f} s, {small / library:.1f}x", f"library: {library:.3f} s"
    show("100,000 heights", measured, baseline, "<= 2.5x", small <= 2.5 * library)
    show("the first, which starts the worker", f"{first:.3f} s")
    measured, baseline = f"{large:.2f} s, {large / small:.1f}x", f"100,000: {small:.3f} s"
    show("1,000,000 heights", measured, baseline, "<= 15x", large <= 15 * small)
    show("peak memory, service and worker", f"{peak():.0f} MB", "", "< 600 MB", peak() < 600)


if __name__ == "__main__":
    run(main)
