"""A real server on the emulated gantry, whose belt is the judge."""

import pytest

from beltsort.drivers.tables import table_text
from beltsort.emulator.endpoint import PtyEndpoint
from tests.drivers.grbl_bench import example, hold_when, quick_arm
from tests.support.emulator import Bench
from tests.support.tools import eventually

HEIGHTS = [3, 4, 5, 1, 6, 2]
MOVES = [(1, 4), (2, 6), (3, 4), (4, 5), (5, 6)]
SORTED = [4, 6, 1, 2, 3, 5]


class GantryBench(Bench):
    def __init__(self, folder):
        super().__init__()
        self.arm = quick_arm(example("grbl.toml"))
        self.endpoint = PtyEndpoint(self.arm, folder / "arm")

    def renew(self):
        """Put a new gantry on the port, as if it had just been switched on."""
        self.arm = self.endpoint.arm = quick_arm(self.arm.table)
        self.endpoint.on_change = lambda: None
        self.endpoint.act(self.arm.reboot)

    def config(self):
        table = {"driver": "grbl", "port": self.endpoint.address} | self.arm.table
        return table_text("gantry", table)

    def start_into_turn(self, server, number):
        """A job that stands in its `number`-th move, with the samples in the air."""

        def lifted():
            return len(self.arm.belt.moves) == number - 1 and self.arm.gantry.carrying

        self.do(hold_when, self.endpoint, lambda: lifted() and self.arm.moving)
        job = start(server)
        eventually(lambda: self.do(lambda: lifted() and self.arm.moving), 60)
        return job


@pytest.fixture
def lab(shared_lab):
    with shared_lab.lend(GantryBench, "gantry") as (gantry, server):
        gantry.do(gantry.renew)
        yield gantry, server


@pytest.fixture
def gantry(lab):
    return lab[0]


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
    gantry.do(gantry.arm.gantry.clear)
    server.act(job, "resolve", move=move, outcome=outcome)
    server.act(job, "resume")
    server.until(job, "succeeded")
    assert (gantry.arm.belt.moves, gantry.samples(6)) == (MOVES, SORTED)
    assert gantry.arm.gantry.mishaps == []


def test_a_job_sorts_the_belt_and_nothing_moves_before_its_start(server, gantry):
    job = server.submit(HEIGHTS)
    server.until(job, "queued", reason="awaiting_start")
    assert gantry.arm.interpreter.homings == 0
    server.act(job, "start")
    server.until(job, "succeeded")
    assert (gantry.arm.gantry.pose.center, gantry.arm.moving) == (0, False), "it is not parked"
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
    gantry.arm.inbound = lambda data: data.replace(b"M9", b"M99")
    job = start(server)
    assert "error:20 (" in server.until(job, "needs_attention")["reason"]["message"]
    gantry.arm.inbound = lambda data: data
    recover(server, gantry, job, 1, "not_done")


def test_kill_in_mid_move(server, gantry):
    job = gantry.start_into_turn(server, 2)
    server.kill()
    # The turn that was queued ends by itself, and the operator puts the samples back as they were.
    gantry.release()
    eventually(lambda: gantry.do(lambda: not gantry.arm.moving))
    gantry.do(gantry.endpoint.act, lambda now: gantry.arm.receive(b"G0 X-1", now))
    server.start()
    server.until(job, "needs_attention", reason="move_in_doubt", moves=1)
    server.until_arm("gantry", "stopped")
    eventually(lambda: gantry.arm.state == "Hold:0")
    assert (gantry.arm.gantry.carrying, gantry.arm.interpreter.homings) == (True, 1)
    recover(server, gantry, job, 2, "not_done")


@pytest.mark.slow
def test_after_a_lost_link_the_reason_promises_no_record(server, gantry):
    job = gantry.start_into_turn(server, 2)
    gantry.do(gantry.endpoint.unplug)
    message = server.until(job, "needs_attention", reason="arm_offline")["reason"]["message"]
    assert "keeps no record of move 2" in message
    assert "is asked" not in message
    gantry.release()
    gantry.do(gantry.endpoint.plug_in)
    server.until(job, "needs_attention", reason="move_in_doubt")
    recover(server, gantry, job, 2, "not_done")


@pytest.mark.slow
def test_a_reset_reaches_a_controller_that_an_alarm_left_silent(server, gantry):
    job = gantry.start_into_turn(server, 2)
    gantry.befall("jam")
    server.until(job, "needs_attention", moves=1)
    server.kill()
    gantry.arm.heard = b""
    server.start()
    eventually(lambda: "reset the arm" in str(server.get("/v1/arms/gantry")["reason"]), 60)
    assert set(gantry.arm.heard) == set(b"!?")
    server.post("/v1/arms/gantry/reset")
    gantry.release()
    gantry.do(gantry.arm.gantry.clear)
    eventually(lambda: "resolve" in server.status(job)["actions"], 60)
    server.act(job, "resolve", move=2, outcome="not_done")
    server.act(job, "resume")
    server.until(job, "succeeded")
    assert (gantry.samples(6), gantry.arm.gantry.mishaps) == (SORTED, [])
