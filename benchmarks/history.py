"""Lists, searches and status with 100,000 stored jobs, and what the sample index costs."""

import json
import random
import secrets
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from statistics import median

from beltsort.jobs.sample_index import buckets_of
from benchmarks.processes import service
from benchmarks.report import heading, run, show
from tests.support.belts import EXAMPLE
from tests.support.server import Server

PATHS = (
    "/v1/jobs/{id}",
    "/v1/jobs",
    "/v1/jobs?state=succeeded&arm=sim",
    "/v1/jobs?state=failed",
    "/v1/jobs?state=succeeded&label={id}",
    "/v1/jobs/{id}/events",
    "/v1/arms",
)
SEARCHES = ("/v1/jobs?sample={id}-3", "/v1/jobs?q={id}")
SAMPLES_A_JOB = 6
# The index is made in the worker, which imports the service's main script when it starts.
WITHOUT_THE_INDEX = """
from beltsort.cli import main
from beltsort.work import batches

batches.buckets_of = lambda ids: {}
if __name__ == "__main__":
    main()
"""


def fill(server: Server, count: int) -> list[str]:
    """Copy one finished job, each time with another label and samples. Return 100 of the ids."""
    server.until(server.submit(EXAMPLE), "succeeded")
    server.terminate()
    ids = [secrets.token_hex(8) for _ in range(count)]
    with closing(sqlite3.connect(server.store)) as store, store:
        store.row_factory = sqlite3.Row
        for table, keys in (("jobs", ("id", "label", "folded_label")), ("events", ("job",))):
            models = [dict(row) for row in store.execute(f"SELECT * FROM {table}")]
            insert = f"INSERT INTO {table} VALUES ({', '.join(f':{name}' for name in models[0])})"
            rows = (m | dict.fromkeys(keys, id) | {"seq": None} for id in ids for m in models)
            store.executemany(insert, rows)
        index = [
            (bucket, seq, text)
            for seq, id in store.execute("SELECT seq, id FROM jobs")
            for bucket, text in buckets_of(f"{id}-{n}" for n in range(SAMPLES_A_JOB)).items()
        ]
        store.executemany(
            "INSERT INTO sample_ids (bucket, job_seq, ids) VALUES (?, ?, ?)", sorted(index)
        )
    server.start()
    return random.Random(0).sample(ids, 100)


def milliseconds(server: Server, path: str) -> float:
    started = time.perf_counter()
    server.http.get(path).raise_for_status()
    return (time.perf_counter() - started) * 1000


def compare_histories() -> None:
    heading("100,000 stored jobs, median of 100 requests, each job asked for once")
    with service() as few, service() as many:
        pairs = list(zip(fill(few, 100), fill(many, 100_000), strict=True))
        for path in (*PATHS, *SEARCHES):
            rounds = [
                (milliseconds(few, path.format(id=a)), milliseconds(many, path.format(id=b)))
                for a, b in pairs
            ]
            small, large = map(median, zip(*rounds, strict=True))
            measured, baseline = (
                f"{large:.2f} ms, {large / small:.2f}x",
                f"100 jobs: {small:.2f} ms",
            )
            if path in PATHS:
                show(path, measured, baseline, "<= 2x", large <= 2 * small)
            else:
                wanted = pairs[0][1]
                assert [job["id"] for job in many.get(path.format(id=wanted))["items"]] == [wanted]
                show(path, measured, baseline)


def seconds_to_submit(server: Server, body: bytes, *, indexed: bool) -> float:
    started = time.perf_counter()
    server.http.post("/v1/jobs", content=body).raise_for_status()
    seconds = time.perf_counter() - started
    assert bool(server.get("/v1/jobs", sample="S-0000007")["items"]) == indexed
    return seconds


def compare_submits() -> None:
    heading("A submit of 100,000 samples with ids, median of 5")
    heights = random.Random(0).choices(range(1, 10**9), k=100_000)
    samples = [{"id": f"S-{n:07}", "height": height} for n, height in enumerate(heights)]
    body = json.dumps({"samples": samples}).encode()
    with (
        tempfile.NamedTemporaryFile("w", suffix=".py") as script,
        ExitStack() as services,
    ):
        print(WITHOUT_THE_INDEX, file=script, flush=True)
        ours = services.enter_context(service())
        bare = services.enter_context(service(command=[sys.executable, script.name]))
        rounds = [
            (
                seconds_to_submit(ours, body, indexed=True),
                seconds_to_submit(bare, body, indexed=False),
            )
            for _ in range(6)
        ]
    # The first round starts the workers.
    indexed, plain = map(median, zip(*rounds[1:], strict=True))
    measured, baseline = f"{indexed:.2f} s, {indexed / plain:.2f}x", f"without: {plain:.2f} s"
    show("with the sample index", measured, baseline, "<= 1.5x", indexed <= 1.5 * plain)


def main() -> None:
    compare_histories()
    compare_submits()


if __name__ == "__main__":
    run(main)
