"""What polling gets, and what it costs a running job. Needs wrk."""

import re
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from statistics import median

from fastapi import FastAPI

from benchmarks.load import Target, dashboards, under
from benchmarks.processes import service
from benchmarks.report import heading, run, show
from tests.support.belts import shuffled
from tests.support.server import Server

ROUNDS = 3

bare = FastAPI()


@bare.get("/")
async def constant() -> dict[str, bool]:
    return {"ok": True}


@contextmanager
def bare_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", "benchmarks.polling:bare", "--port", str(port)]
    flags = ["--no-access-log", "--no-proxy-headers", "--no-server-header", "--http=h11"]
    with subprocess.Popen([*command, *flags], stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stderr or () if b"running on" in line)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.kill()


def requests_a_second(url: str) -> float:
    report = subprocess.check_output(["wrk", "-t1", "-c32", "-d3s", url], text=True)
    assert "Non-2xx" not in report, report
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def race_a_bare_route() -> None:
    with service() as server, bare_server() as bare_url:
        job = server.submit(shuffled(10_000))
        server.until(job, moves=1)
        urls = f"{server.url}/v1/jobs/{job}", bare_url
        rounds = [[requests_a_second(url) for url in urls] for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    measured, baseline = f"{ours:,.0f}/s, {ours / theirs:.0%}", f"bare route {theirs:,.0f}/s"
    show("status of a running job", measured, baseline, ">= 70%", ours >= 0.7 * theirs)


def seconds_for_a_job(server: Server) -> float:
    status = server.get(f"/v1/jobs/{server.submit(shuffled(60))}", wait=80)
    began, ended = (datetime.fromisoformat(status[key]) for key in ("started_at", "finished_at"))
    return (ended - began).total_seconds()


def watch_a_job() -> None:
    alone, watched = [], []
    with service() as server:
        # A full page of history.
        for _ in range(20):
            server.submit([1])
        for _ in range(ROUNDS):
            alone.append(seconds_for_a_job(server))
            with under([dashboards], Target(server.port)):
                watched.append(seconds_for_a_job(server))
    slower = median(watched) / median(alone) - 1
    measured, baseline = f"{median(watched):.2f} s, {slower:+.1%}", f"alone {median(alone):.2f} s"
    show("50 ms moves under 100 dashboards", measured, baseline, "<= +5%", slower <= 0.05)


def main() -> None:
    if not shutil.which("wrk"):
        sys.exit("The polling benchmark needs wrk. Install it with your package manager.")
    heading(f"Polling, median of {ROUNDS}")
    race_a_bare_route()
    watch_a_job()


if __name__ == "__main__":
    run(main)
