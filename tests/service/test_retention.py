import sqlite3
import time
from contextlib import closing

import pytest

from beltsort.config import load_settings
from beltsort.errors import SetupError
from tests.delivery.conftest import receiver  # noqa: F401
from tests.support.belts import EXAMPLE, refused, shuffled, simulator
from tests.support.tools import eventually

# About a second.
BRIEFLY = "retention_days = 0.00001\n"
SECRET = {"patient": "Jane Example"}


def is_gone(server, job):
    return server.http.get(f"/v1/jobs/{job}/events").status_code == 404


def feed(server, **query):
    return server.get("/v1/events", **query)["items"]


def restart_with(server, config):
    server.terminate()
    server.config.write_text(config)
    server.start()


def test_old_jobs_go_whole_and_the_totals_stay(serve, new_database):
    arms = simulator() + simulator("jams", jam_at_move=1)
    server = serve(arms, database=new_database())
    waiting = server.submit(EXAMPLE, arm="jams")
    server.until(waiting, "needs_attention")
    server.post("/v1/arms/sim/stop")
    server.post("/v1/arms/sim/reset")
    keyed = {"json": {"heights": EXAMPLE, "arm": "sim", "metadata": SECRET}}
    keyed["headers"] = {"Idempotency-Key": "order 17"}
    deleted = server.http.post("/v1/jobs", **keyed).json()["id"]
    last = server.submit(EXAMPLE, arm="sim", metadata=SECRET)
    server.until(last, "succeeded")
    server.http.delete(f"/v1/jobs/{deleted}")
    events, stats = feed(server), server.get("/v1/stats")

    restart_with(server, BRIEFLY + arms)
    eventually(lambda: is_gone(server, deleted) and is_gone(server, last))
    assert [job["id"] for job in server.get("/v1/jobs")["items"]] == [waiting]
    refused(server.http.get(f"/v1/jobs/{last}"), 404, "not_found")
    assert server.get("/v1/arms/sim")["last_job"] is None
    assert server.get("/v1/stats") == stats
    *kept, mark = feed(server)
    assert kept == [event for event in events if event["job"] not in (deleted, last)]
    assert (mark["id"], mark["event"], mark["data"]) == (events[-1]["id"], "expired", {})

    # A reader is told if it has missed something, and only then.
    for path in ("/v1/events", "/v1/events/stream"):
        refused(server.http.get(path, params={"after": events[-2]["id"]}), 412, "stale")
    assert feed(server, after=kept[-1]["id"]) == [mark]
    assert feed(server, after=mark["id"]) == []

    if server.database.startswith("sqlite"):
        server.terminate()
        with open(server.database.removeprefix("sqlite:///"), "rb") as file:
            assert b"Jane Example" not in file.read()
        server.start()
    again = server.http.post("/v1/jobs", **keyed)
    assert again.status_code == 202
    assert feed(server, after=mark["id"])[0]["job"] == again.json()["id"] != deleted


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["outage", "refusal"])
def test_a_job_stays_until_its_events_are_delivered(serve, new_database, receiver, trouble):  # noqa: F811
    receiver.refuses = b"Jane" if trouble == "refusal" else None
    receiver.answers = {"lims": "503 Later"} if trouble == "outage" else {}
    config = BRIEFLY + simulator() + receiver.webhook("lims", ["job.succeeded"])
    server = serve(config, database=new_database())
    earlier = server.submit(EXAMPLE, metadata=SECRET)
    later = server.submit(EXAMPLE)
    server.until(later, "succeeded")
    if trouble == "refusal":
        eventually(lambda: is_gone(server, later))
    else:
        time.sleep(3)
    event = feed(server, job=earlier)[-1]
    receiver.refuses, receiver.answers = None, {}
    restart_with(server, config)
    receiver.until_told("lims", event)
    eventually(lambda: is_gone(server, earlier) and is_gone(server, later))


@pytest.mark.slow
def test_a_long_job_goes_in_steps_and_leaves_no_row(serve):
    server = serve(BRIEFLY + "[arms.sim]\nmove_seconds = 0\n")
    job = server.submit(shuffled(2500))
    eventually(lambda: is_gone(server, job), 120)
    assert sum(item["moves"] for item in server.get("/v1/stats")["items"]) > 2000
    with closing(sqlite3.connect(server.store)) as store:
        for table in ("jobs", "batches", "plans", "finished_moves"):
            assert store.execute(f"SELECT count(*) FROM {table}").fetchone() == (0,)


@pytest.mark.parametrize("days", [0, -1, True, "nan", 1e9])
def test_only_a_number_of_days_will_do(days):
    with pytest.raises(SetupError, match="retention_days"):
        load_settings(retention_days=days)
