import resource
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from beltsort.planning import COMPILED
from tests.support.belts import EXAMPLE, refused, simulator
from tests.support.tools import eventually

MIB = 1024 * 1024
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it caps memory with prlimit")


@pytest.fixture
def capped(serve):
    """A server that has 768 MiB, as each of its workers has."""
    server = serve(simulator(move_seconds=3000, move_timeout_seconds=6000))
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (768 * MIB, 768 * MIB))
    return server


def begin_request(server, sockets, line, length=0, body=b""):
    connection = sockets.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def wait_until_read(server):
    """A probe that comes earlier could crowd out an upload's last bytes, and so end it."""

    def drained():
        rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        ours = [row for row in rows if f"0100007F:{server.port:04X}" in row[1:3]]
        return all(row[4] == "00000000:00000000" for row in ours)

    eventually(drained)
    server.get("/health")


@pytest.mark.slow
def test_just_past_each_limit(capped):
    def post(content, route="/v1/jobs"):
        return capped.http.post(route, content=content)

    ones = b"1," * 999_999 + b"1"
    # Interpreted, a plan at the limit takes minutes.
    if COMPILED:
        assert post(b'{"heights":[%b]}' % ones, "/v1/plans").json()["sample_count"] == 1_000_000
    refused(post(b'{"heights":[1,%b]}' % ones), 413, "too_large", "1,000,000")
    refused(post(b"1\n" * 1_000_001), 413, "too_large")
    refused(post(b'{"inversions":[%b0]}' % (b"0," * 1_000_000), "/v1/arrivals"), 413, "too_large")
    for filler in (b"[],", b"1.5,", b'"",'):
        crowded = b'{"heights":[%b1]}' % (filler * (63 * MIB // len(filler)))
        refused(post(crowded), 413, "too_large", "1,000,000")
    refused(post(b" " * MIB for _ in range(65)), 413, "too_large", "64 MiB")
    with ExitStack() as sockets:
        unsent = begin_request(capped, sockets, "POST /v1/jobs", 64 * MIB + 1)
        assert unsent.recv(12) == b"HTTP/1.1 413"
    assert capped.get("/v1/jobs")["items"] == []


def test_a_full_queue_refuses_new_jobs_but_not_a_stop(capped):
    capped.until(capped.submit(EXAMPLE), "running")
    model = capped.submit(EXAMPLE)
    with closing(sqlite3.connect(capped.store)) as store, store:
        store.row_factory = sqlite3.Row
        row = dict(store.execute("SELECT * FROM jobs WHERE id = ?", [model]).fetchone())
        insert = f"INSERT INTO jobs VALUES ({', '.join(f':{name}' for name in row)})"
        store.executemany(insert, (row | {"seq": None, "id": str(n)} for n in range(9_997)))
    assert capped.status(capped.submit(EXAMPLE))["queue_position"] == 9_999
    refused(capped.http.post("/v1/jobs", json={"heights": [1]}), 429, "queue_full")
    assert capped.post("/v1/arms/sim/stop")["confirmed"]


@pytest.mark.slow
def test_stalled_uploads_and_a_thousand_polls_do_not_block_stop(capped):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
    job = capped.submit(EXAMPLE)
    capped.until(job, "running")
    with ExitStack() as sockets:
        polls = [
            begin_request(capped, sockets, f"GET /v1/jobs/{job}?wait=300") for _ in range(1000)
        ]
        with ExitStack() as uploads:
            for _ in range(50):
                begin_request(capped, uploads, "POST /v1/jobs", 100, b"{")

            def large_plan():
                return capped.http.post("/v1/plans", content=b"1\n" * 40_000)

            def one_more_stalls():
                begin_request(capped, uploads, "POST /v1/jobs", 64 * MIB, b" " * (64 * MIB - 1))
                wait_until_read(capped)
                answer = large_plan()
                return answer.is_error and answer

            refused(busy := eventually(one_more_stalls), 503, "busy")
            assert busy.headers["retry-after"]
            capped.post("/v1/plans", heights=EXAMPLE)

            # Its own body never comes either.
            stop = begin_request(capped, sockets, "POST /v1/arms/sim/stop", 10)
            assert stop.recv(12) == b"HTTP/1.1 200"
            assert all(poll.recv(12) == b"HTTP/1.1 200" for poll in polls)
        eventually(lambda: large_plan().status_code == 200)
    assert len(capped.get("/v1/jobs")["items"]) == 1
    assert len(capped.log.read_text().splitlines()) < 20
