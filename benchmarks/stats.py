"""Statistics over a year of jobs on both stores, and what removing those jobs costs a move."""

import asyncio
import secrets
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median, quantiles

from sqlalchemy import insert

from beltsort import clock
from beltsort.jobs.changes import entry
from beltsort.jobs.model import SERVICE, Phase, StopCause
from beltsort.store import Writer, open_store, tables, tallies
from beltsort.store.rows import job_row
from benchmarks.report import heading, run, show
from tests.support.belts import EXAMPLE, shuffled
from tests.support.postgres import Postgres
from tests.support.server import Server

JOBS = int(sys.argv[1]) if sys.argv[1:] else 100_000
ARMS = 10
CONFIG = "[arms.sim]\nmove_seconds = 0.01\n"
PATHS = ("/v1/stats", "/v1/stats?by=week", "/v1/stats?format=csv")


def add_jobs(writer: Writer, model_id: str, numbers: range) -> None:
    """Copy a finished job into the past year, and count it as the service does. Some had a stop."""
    model, now, jobs, events = writer.job(model_id), datetime.now(UTC), [], []
    for n in numbers:
        at = clock.text(now - timedelta(2 + 365 * (1 - n / JOBS)))
        job = replace(model, id=secrets.token_hex(8), arm=f"arm{n % ARMS}", finished_at=at)
        tallies.count_job(writer.connection, replace(job, phase=Phase.PARKING), job)
        told = [entry(event, job.arm, job, SERVICE) for event in ("queued", "running", "succeeded")]
        if n % 7 == 0:
            told.append(entry("stop", job.arm, job, SERVICE, cause=list(StopCause)[n % 3]))
            tallies.count_event(writer.connection, told[-1], at)
        jobs.append(job_row(job))
        events += [vars(event) | {"at": at} for event in told]
    writer.connection.execute(insert(tables.jobs), jobs)
    writer.connection.execute(insert(tables.events), events)


async def fill(database: str, model_id: str) -> None:
    with closing(open_store(database)) as store:
        for start in range(0, JOBS, 1000):
            numbers = range(start, min(JOBS, start + 1000))
            await store.write(lambda writer, some=numbers: add_jobs(writer, model_id, some))


def seconds(server: Server, path: str) -> float:
    started = time.perf_counter()
    server.http.get(path).raise_for_status()
    return time.perf_counter() - started


def slow_gap(server: Server) -> float:
    """The 99th percentile of the milliseconds between two moves of a job."""
    job = server.submit(shuffled(500))
    server.get(f"/v1/jobs/{job}", wait=120, until="final")
    moves = server.get(f"/v1/jobs/{job}/moves", limit=1000)["items"]
    times = [datetime.fromisoformat(move["finished_at"]).timestamp() for move in moves]
    return quantiles([1000 * (b - a) for a, b in pairwise(times)], n=100)[-1]


def measure(kind: str, database: str | None) -> None:
    heading(f"{kind}: a year of {JOBS:,} jobs on {ARMS} arms, median of 5")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, CONFIG, database=database) as server,
    ):
        model = server.until(server.submit(EXAMPLE), "succeeded")["id"]
        server.terminate()
        asyncio.run(fill(server.database, model))
        server.start()
        assert sum(item["jobs"] for item in server.get("/v1/stats")["items"]) == JOBS + 1
        for path in PATHS:
            taken = median(seconds(server, path) for _ in range(5))
            show(path, f"{taken:.3f} s", "", "<= 1 s", taken <= 1)
        quiet = slow_gap(server)
        server.terminate()
        server.config.write_text(f"retention_days = 1\n{CONFIG}")
        server.start()
        busy = slow_gap(server)
        left = sum(
            float(line.split()[-1])
            for line in server.http.get("/metrics").text.splitlines()
            if line.startswith('beltsort_jobs{arm="arm')
        )
        assert 0 < left < JOBS, "the removal must go on for the whole job"
        show("p99 between 10 ms moves, while jobs are removed", f"{busy:.1f} ms", f"{quiet:.1f} ms")


def main() -> None:
    measure("SQLite", None)
    with Postgres() as postgres:
        measure("PostgreSQL", postgres.new_database())


if __name__ == "__main__":
    run(main)
