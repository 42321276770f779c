"""A real server on the emulated gantry, whose belt is the judge."""

import pytest

from beltsort.drivers.tables import table_text
from beltsort.emulator.endpoint import PtyEndpoint
from tests.drivers.grbl_bench import hold_when, quick_arm
from tests.support.emulator import Bench
from tests.support.tools import eventually

HEIGHTS = [3, 4, 5, 1, 6, 2]
MOVES = [(1, 4), (2, 6), (3, 4), (4, 5), (5, 6)]
SORTED = [4, 6, 1, 2, 3, 5]


class GantryBench(Bench):
    def __init__(self):
        super().__init__()
        self.arm = quick_arm()
        self.endpoint = PtyEndpoint(self.arm)

    def config(self):
        table = {"driver": "grbl", "port": self.endpoint.address} | self.arm.table
        return table_text("gantry", table)

    def start_into_turn(self, server, number):
        """A job that stands in its `number`-th move, with the samples in the air."""

        def lifted():
            return len(self.arm.belt.moves) == number - 1 and self.arm.gantry.carrying

        self.do(hold_when, self.endpoint, lifted)
        job = start(server)
        eventually(lambda: self.do(lambda: lifted() and self.arm.moving), 60)
        return job


@pytest.fixture
def gantry():
    with GantryBench() as bench:
        yield bench


@pytest.fixture
def server(serve, gantry):
    server = serve(gantry.config())
    server.until_arm("gantry", "idle")
    return server


def start(server):
    job = server.submit(HEIGHTS)
    server.act(job, "start")
    return job


def recover(server, gantry, job, move, outcome):
    server.until_arm("gantry", "stopped")
    assert b"\x18" not in gantry.arm.heard
    server.post("/v1/arms/gantry/reset")
    eventually(lambda: b"\x18" in gantry.arm.heard)
    server.until_arm("gantry", "busy")
    gantry.release()
    server.act(job, "resolve", move=move, outcome=outcome)
    server.act(job, "resume")
    server.until(job, "succeeded")
    assert (gantry.arm.belt.moves, gantry.samples(6)) == (MOVES, SORTED)


def test_a_job_sorts_the_belt_and_nothing_moves_before_its_start(server, gantry):
    job = server.submit(HEIGHTS)
    server.until(job, "queued", reason="awaiting_start")
    assert gantry.arm.interpreter.homings == 0
    server.act(job, "start")
    server.until(job, "succeeded")
    assert (gantry.arm.belt.moves, gantry.samples(6)) == (MOVES, SORTED)

    # Five moves have left the wrist turned, and the next job's first must turn it back.
    gantry.do(gantry.arm.belt.load)
    server.until(start(server), "succeeded")
    assert (gantry.samples(6), gantry.arm.interpreter.homings) == (SORTED, 1)


def test_stop_reset_resolve_resume(server, gantry):
    job = gantry.start_into_turn(server, 2)
    server.post("/v1/arms/gantry/stop")
    server.until(job, "needs_attention", moves=1)
    assert (gantry.arm.state, gantry.arm.gantry.carrying) == ("Hold:0", True)
    recover(server, gantry, job, 2, "not_done")


def test_an_alarm(server, gantry):
    job = gantry.start_into_turn(server, 3)
    gantry.befall("jam")
    reason = server.until(job, "needs_attention", moves=2)["reason"]
    assert "ALARM:1 (a limit switch was hit)" in reason["message"]
    recover(server, gantry, job, 3, "not_done")


def test_an_error(server, gantry):
    gantry.arm.inbound = lambda data: data.replace(b"M8", b"M88")
    job = start(server)
    assert "error:20 (" in server.until(job, "needs_attention")["reason"]["message"]
    gantry.arm.inbound = lambda data: data
    recover(server, gantry, job, 1, "not_done")


def test_kill_in_mid_move(server, gantry):
    job = gantry.start_into_turn(server, 2)
    server.kill()
    # The turn that was queued ends by itself. The reset will let the samples down, reversed.
    gantry.release()
    eventually(lambda: gantry.do(lambda: not gantry.arm.moving))
    gantry.do(gantry.endpoint.act, lambda now: gantry.arm.receive(b"G0 X-1", now))
    server.start()
    server.until(job, "needs_attention", reason="move_in_doubt", moves=1)
    server.until_arm("gantry", "stopped")
    eventually(lambda: gantry.arm.state == "Hold:0")
    assert (gantry.arm.gantry.carrying, gantry.arm.interpreter.homings) == (True, 1)
    recover(server, gantry, job, 2, "done")
