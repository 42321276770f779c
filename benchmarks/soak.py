"""10,000 jobs through one process. Exits 1 if memory, tasks, threads or open files grow."""

import os
import re
import signal
import sys

from benchmarks.processes import megabytes, service
from benchmarks.report import heading, run, show
from tests.support.belts import shuffled
from tests.support.server import Server
from tests.support.tools import eventually

JOBS = 10_000
# By then the status cache and SQLite's page caches are full.
WARM = 4_000
# A leak of 500 bytes a job exceeds the allocator's slack. A pool starts a further thread only when
# two calls first meet, which may be at any time.
SLACK = {"MB": 3, "tasks": 0, "threads": 2, "open files": 0}

TELLING_ITS_TASKS = """
import asyncio, signal, sys
from beltsort.cli import main
signal.signal(signal.SIGUSR1, lambda *_: print("tasks:", len(asyncio.all_tasks()), file=sys.stderr))
main()
"""


def one_job(server: Server, number: int) -> None:
    body, key = {"heights": shuffled(12, number)}, {"Idempotency-Key": str(number)}
    job = server.http.post("/v1/jobs", json=body, headers=key).json()["id"]
    assert server.get(f"/v1/jobs/{job}", wait=60)["state"] == "succeeded"
    if number % 10 == 0:
        for path in ("belt", "moves?format=csv", "events"):
            server.http.get(f"/v1/jobs/{job}/{path}").raise_for_status()
        for command in ("stop", "reset"):
            server.post(f"/v1/arms/sim/{command}")
        assert server.http.delete(f"/v1/jobs/{job}").status_code == 204
        assert server.http.get(f"/v1/jobs/{job}").status_code == 404
    if number % 250 == 0:
        server.post("/v1/plans", heights=shuffled(20_000))
        server.http.get("/metrics").raise_for_status()


def gauge(server: Server) -> dict[str, float]:
    pid, offset = server.process.pid, server.log.stat().st_size
    server.process.send_signal(signal.SIGUSR1)
    tasks = eventually(lambda: re.search(rb"tasks: (\d+)\n", server.log.read_bytes()[offset:]))
    return {
        "MB": megabytes(pid),
        "tasks": int(tasks[1]),
        "threads": len(os.listdir(f"/proc/{pid}/task")),
        "open files": len(os.listdir(f"/proc/{pid}/fd")),
    }


def main() -> None:
    heading(f"After {JOBS:,} jobs")
    command = [sys.executable, "-c", TELLING_ITS_TASKS]
    with service("[arms.sim]\nmove_seconds = 0", command=command) as server:
        gauges = []
        for number in range(JOBS):
            one_job(server, number)
            if number + 1 in (WARM, JOBS):
                gauges.append(gauge(server))
    warm, end = gauges
    for name, slack in SLACK.items():
        met = end[name] <= warm[name] + slack
        show(name, f"{end[name]:.4g}", f"after {WARM:,}: {warm[name]:.4g}", "no growth", met)


if __name__ == "__main__":
    run(main)
