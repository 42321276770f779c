"""Durable moves a second with an instant arm, beside raw SQLite commits on the same disk."""

import sqlite3
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path
from statistics import median

from benchmarks.load import batch_of
from benchmarks.processes import service
from benchmarks.report import heading, run, show
from tests.support.server import Server

ROUNDS = 5
MOVES = 900


def raw_store(folder: Path) -> sqlite3.Connection:
    raw = sqlite3.connect(folder / "raw.db", isolation_level=None)
    raw.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE counter AS SELECT 0 AS n"
    )
    # Commits are slower until the write-ahead log has its full size.
    for _ in range(2):
        raw_rate(raw)
    return raw


def raw_rate(raw: sqlite3.Connection) -> float:
    started = time.perf_counter()
    for _ in range(MOVES):
        raw.execute("UPDATE counter SET n = n + 1")
    return MOVES / (time.perf_counter() - started)


def our_rate(server: Server, body: bytes) -> float:
    """By the times that the store has for the job's first moves."""
    job = server.http.post("/v1/jobs", content=body).json()["id"]
    while server.get(f"/v1/jobs/{job}", wait=0.5)["progress"]["moves_done"] <= MOVES:
        pass
    server.http.post(f"/v1/jobs/{job}/cancel")
    moves = server.get(f"/v1/jobs/{job}/moves", limit=MOVES + 1)["items"]
    first, last = (datetime.fromisoformat(moves[at]["finished_at"]) for at in (0, MOVES))
    return MOVES / (last - first).total_seconds()


def main() -> None:
    heading(f"Durable moves with an instant arm, median of {ROUNDS}")
    short, long = batch_of(1_000), batch_of(1_000_000)
    with (
        service("[arms.sim]\nmove_seconds = 0") as server,
        closing(raw_store(server.folder)) as store,
    ):
        rounds = [
            (our_rate(server, short), our_rate(server, long), raw_rate(store))
            for _ in range(ROUNDS)
        ]
    few, many, raw = map(median, zip(*rounds, strict=True))
    for what, ours in (("1,000 samples", few), ("1,000,000 samples", many)):
        measured, baseline = f"{ours:,.0f}/s, {ours / raw:.0%}", f"raw SQLite {raw:,.0f}/s"
        show(what, measured, baseline, ">= 15%", ours >= 0.15 * raw)
    # Rounds differ by a tenth. A cost that grew with the belt would differ by far more.
    show("the long belt beside the short", f"{many / few:.2f}x", "", ">= 0.8x", many >= 0.8 * few)


if __name__ == "__main__":
    run(main)
