"""Write this release's stores, with a job in every state: `python -m tests.store.release`."""

import json
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from beltsort.store.schema import REVISIONS
from tests.support.belts import loads, simulator
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.tools import eventually

RELEASED = Path(__file__).with_name("released")
ARMS = ("quick", "slow", "jams", "corrected", "short")
HEIGHTS = [3, 4.5, 10**30, 1, 4.5, 2]


def contents(server):
    """All that the API tells of what is stored."""
    jobs = server.get("/v1/jobs")["items"]
    return {
        "events": server.get("/v1/events")["items"],
        "jobs": {
            job["label"]: {
                "status": job,
                "belt": server.get(f"/v1/jobs/{job['id']}/belt")["samples"],
                "moves": server.get(f"/v1/jobs/{job['id']}/moves")["items"],
                "readings": server.get(f"/v1/jobs/{job['id']}/readings")["items"],
            }
            for job in jobs
        },
    }


def submit(server, label, arm, **options):
    samples = [{"id": f"Ž-{number}", "height": height} for number, height in enumerate(HEIGHTS)]
    body = {"samples": samples, "label": label, "arm": arm} | options
    return server.http.post("/v1/jobs", json=body, headers={"Idempotency-Key": label})


def _fill(folder, database):
    def config(slots):
        slow = simulator("slow", move_seconds=3000, move_timeout_seconds=6000)
        jamming = simulator("jams", jam_at_move=3) + simulator("corrected", jam_at_move=2)
        seeing = simulator("sees", scanner={}, load="shuffled")
        return simulator("quick") + slow + jamming + simulator("short", slots=slots) + seeing

    def job(label, arm, **options):
        return submit(server, label, arm, **options).json()["id"]

    with Server(folder, config(slots=9), database=database) as server:
        server.post("/v1/arms/short/stop")
        failing = job("failed", "short")
        server.terminate()
        server.config.write_text(config(slots=2))
        server.start().post("/v1/arms/short/reset")
        server.until(failing, "failed")

        sheet = "Probe;Höhe (mm)\nA;12,5\nB;9,75\n".encode()
        read = server.http.post("/v1/jobs?arm=quick&label=succeeded", content=sheet)
        server.until(read.json()["id"], "succeeded")
        server.until(deleted := job("deleted", "quick"), "succeeded")
        server.http.delete(f"/v1/jobs/{deleted}")
        server.until(job("needs_attention", "jams"), "needs_attention")
        server.until(paused := job("paused", "corrected"), "needs_attention")
        server.act(paused, "resolve", move=2, belt=[6, 3, 2, 5, 1], removed=[4], note="dropped")
        server.until(job("running", "slow"), "running")
        eventually(lambda: loads(server, "slow"))
        job("queued", "slow")
        server.act(cancelled := job("cancelled", "slow"), "cancel")

        more = {"arm": "quick", "reach": 3, "minimize": "moves", "metadata": {"order": [7, "Ž"]}}
        continued = server.post("/v1/jobs", 202, from_job=cancelled, label="continued", **more)
        server.until(continued["id"], "succeeded")
        server.act(continued["id"], "check", ids=["Ž-3", "foreign"])
        server.until(job("verified", "sees", descending=True, tie_within=1, keep=[1]), "succeeded")
        server.post("/v1/arms/quick/stop", note="Looks loose")
        server.post("/v1/arms/quick/stop", lock=True, note="Hands in the gripper")
        stops = {arm: server.get(f"/v1/arms/{arm}")["stopped"] for arm in ("quick", "jams")}
        return contents(server) | {"stops": stops}


def _keep(kind, database, store):
    target = RELEASED / REVISIONS[-1] / kind
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        told = _fill(folder, database)
        (target / "contents.json").write_text(json.dumps(told) + "\n")
        for journal in Path(folder).glob("*.journal"):
            if journal.stat().st_size:
                shutil.copy(journal, target)
        store(Path(folder), target)


def _keep_file(folder, target):
    # Closing folds the write-ahead log into the file.
    with closing(sqlite3.connect(folder / "beltsort.db")) as store:
        store.execute("PRAGMA wal_checkpoint")
    shutil.copy(folder / "beltsort.db", target / "store.sqlite3")


if __name__ == "__main__":
    _keep("sqlite", None, _keep_file)
    with Postgres() as postgres:
        url = postgres.new_database()

        def dump(_, target):
            sql = subprocess.check_output([postgres.bin / "pg_dump", "-O", "--inserts", url])
            lines = [line for line in sql.splitlines(True) if line[:1] not in b"-\\\n"]
            (target / "store.sql").write_bytes(b"".join(lines))

        _keep("postgresql", url, dump)
