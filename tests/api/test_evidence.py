"""No reading is lost, and no more is claimed than was seen. The judge is each emulator's belt."""

import pytest

from beltsort.drivers.tables import table_text
from tests.drivers.test_grbl_service import GantryBench
from tests.support.belts import refused, sorted_origins
from tests.support.emulator import Bench
from tests.support.server import Server

HEIGHTS = [302, 301, 303, 299, 304, 300]
IDS = ["A", "B", "C", "D", "E", "F"]
SORTED = sorted_origins(HEIGHTS)
OTHER_TRAY = [f"other-{id}" for id in IDS]


class Lab:
    """A server with one arm that has `require_check`, and that arm's emulator."""

    def __init__(self, server, bench):
        self.server, self.bench = server, bench

    def submit(self, count=6):
        samples = [{"id": id, "height": h} for id, h in zip(IDS, HEIGHTS, strict=True)][:count]
        return self.server.post("/v1/jobs", 202, samples=samples)["id"]

    def send(self, job, action, **body):
        return self.server.http.post(f"/v1/jobs/{job}/{action}", json=body)

    def scan(self, count=6):
        return [IDS[origin - 1] for origin in self.bench.samples(count)]

    def swap(self, a, b):
        def swap():
            belt = self.bench.arm.belt.samples
            belt[a - 1], belt[b - 1] = belt[b - 1], belt[a - 1]

        self.bench.do(swap)

    def sorted_job(self, count=6):
        self.server.act(job := self.submit(count), "start", ids=self.scan(count))
        assert self.server.until(job, "succeeded")["verified"] == "start"
        assert self.bench.samples(count) == sorted_origins(HEIGHTS[:count])
        return job

    def held_job(self):
        self.bench.hold()
        self.server.act(job := self.submit(), "start", ids=self.scan())
        return job

    def readings(self, job):
        found = self.server.get(f"/v1/jobs/{job}/readings")["items"]
        return [(each["action"], each["result"]["matches"]) for each in found]


@pytest.fixture(scope="module", params=["serial", pytest.param("grbl", marks=pytest.mark.slow)])
def rig(request, tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("evidence")
    with Bench() if request.param == "serial" else GantryBench(folder) as bench:
        if request.param == "serial":
            config = bench.config(require_check=True)
        else:
            table = {"driver": "grbl", "port": bench.endpoint.address, "require_check": True}
            config = table_text("bench", table | bench.arm.table)
        with Server(folder, config, database=new_database()) as server:
            yield Lab(server, bench)


@pytest.fixture
def lab(rig):
    rig.server.until_arm("bench", "idle")
    rig.bench.do(rig.bench.arm.belt.load)
    yield rig
    rig.bench.release()
    for job in rig.server.get("/v1/jobs", state=["queued", "running", "paused"])["items"]:
        rig.server.act(job["id"], "cancel")


def test_a_failed_final_check_shows_everywhere_and_the_tray_is_sorted_again(lab):
    server, job = lab.server, lab.sorted_job()
    server.act(job, "check", ids=lab.scan())
    assert server.status(job)["verified"] == "end"
    refused(server.http.post("/v1/jobs", json={"from_job": job}), 409, "wrong_state", "succeeded")

    lab.swap(2, 5)
    server.act(job, "check", ids=lab.scan())
    status = server.status(job)
    assert (status["verified"], status["reason"]["code"]) == ("failed", "check_failed")
    assert status["reason"]["params"]["failed_positions"] == [[2, 2], [5, 5]]
    assert job in [each["id"] for each in server.get("/v1/jobs", verified="failed")["items"]]
    assert job not in [each["id"] for each in server.get("/v1/jobs", verified="end")["items"]]
    header, row = server.http.get(f"/v1/jobs?format=csv&search={job}").text.split()
    assert (header.split(",")[-1], row.split(",")[-1]) == ("verified", "failed")
    assert server.http.get(f"/v1/jobs/{job}/belt?format=csv").headers["belt-verified"] == "failed"
    events = server.get(f"/v1/jobs/{job}/events")["items"]
    assert [event["data"]["verified"] for event in events[-3:]] == ["start", "end", "failed"]

    assert status["reason"]["remedies"] == ["continue"]
    again = server.post("/v1/jobs", 202, from_job=job)["id"]
    assert server.status(job)["continued_by"] == again
    refused(lab.send(again, "start"), 409, "wrong_state", "failed a check")
    server.act(again, "start", ids=lab.scan(), replan=True)
    assert server.until(again, "succeeded")["verified"] == "start"
    assert lab.bench.samples(6) == SORTED


@pytest.mark.parametrize("action", ["start", "resume", "check"])
def test_a_reading_that_contradicts_a_running_job_pauses_it(lab, action):
    server, job = lab.server, lab.held_job()
    assert server.act(job, "start", ids=IDS)["requested"] is None
    refused(lab.send(job, action, ids=OTHER_TRAY), 409, "belt_mismatch", "another tray", "pauses")
    lab.bench.release()
    status = server.until(job, "paused")
    assert (status["verified"], status["failed_positions"]) == ("failed", [[1, 6]])
    assert lab.bench.samples(6) != SORTED
    assert lab.readings(job) == [("start", True), ("start", True), (action, False)]
    server.act(job, "resume", ids=lab.scan())
    server.until(job, "succeeded")
    assert lab.bench.samples(6) == SORTED


def test_a_late_start_counts_against_a_finished_job_unless_it_is_a_repeat(lab):
    job = lab.sorted_job()
    refused(lab.send(job, "start", ids=IDS), 409, "wrong_state", "succeeded")
    assert lab.server.status(job)["verified"] == "start"
    refused(lab.send(job, "start", ids=OTHER_TRAY), 409, "belt_mismatch")
    assert lab.server.status(job)["verified"] == "failed"


def test_a_reading_counts_although_the_arm_is_stopped(lab):
    server, job = lab.server, lab.submit()
    server.post("/v1/arms/bench/stop")
    lab.swap(1, 2)
    refusal = lab.send(job, "start", ids=lab.scan(), replan=True)
    refused(refusal, 409, "wrong_state", "stopped")
    assert (refusal.json()["params"]["reason"], refusal.json()["remedies"]) == (
        "arm_stopped",
        ["reset"],
    )
    server.post("/v1/arms/bench/reset")
    assert server.status(job)["failed_positions"] == [[1, 2]]


def test_a_tolerance_that_passes_any_order_is_refused(lab):
    server, job = lab.server, lab.submit()
    lab.swap(1, 6)
    lying = lab.bench.samples(6)
    gauged = [HEIGHTS[origin - 1] for origin in lying]
    for action in ("start", "check"):
        refused(lab.send(job, action, heights=gauged, tolerance=10), 422, "invalid_input", "most")
    refused(lab.send(job, "start", heights=gauged, tolerance=0.4), 409, "belt_mismatch")
    assert (server.status(job)["state"], lab.bench.samples(6)) == ("queued", lying)


def test_close_heights_verify_the_end_only_if_they_were_measured_in_order(lab):
    server, heights = lab.server, [305, 300.1, 310, 300]
    server.act(job := server.submit(heights), "start", heights=heights)
    server.until(job, "succeeded")
    for verified in ("start", "end"):
        lab.swap(1, 2)
        gauged = [heights[origin - 1] for origin in lab.bench.samples(4)]
        assert server.act(job, "check", heights=gauged, tolerance=0.2)["matches"]
        assert server.status(job)["verified"] == verified


def test_a_tray_that_is_swapped_during_a_pause_is_not_sorted_on(lab):
    server, job = lab.server, lab.held_job()
    server.act(job, "pause")
    lab.bench.release()
    assert server.until(job, "paused")["reason"]["params"]["needs_reading"]
    for body in ({}, {"ids": lab.scan(2)}, {"ids": lab.scan(2), "empty": [7, 8]}):
        refused(lab.send(job, "resume", **body), 409, "check_required", "3 positions")
    lying = lab.bench.samples(6)
    refused(lab.send(job, "resume", ids=OTHER_TRAY[:3]), 409, "belt_mismatch")
    assert (server.status(job)["state"], lab.bench.samples(6)) == ("paused", lying)
    server.act(job, "resume", ids=lab.scan(3))
    server.until(job, "succeeded")
    assert lab.bench.samples(6) == SORTED


def test_a_stray_stands_until_its_own_slot_is_seen_empty(lab):
    server, job = lab.server, lab.sorted_job(3)
    server.act(job, "check", ids=lab.scan(4))
    for reading in ({"ids": lab.scan(3)[2:], "from": 3}, {"ids": lab.scan(3)}, {"unread": [4]}):
        assert server.act(job, "check", **reading)["matches"]
        assert server.status(job)["reason"]["params"]["strays"] == [[4, 4]]
    server.act(job, "check", empty=[4])
    assert server.status(job)["verified"] == "end"


def test_an_unread_position_is_checked_alone(lab):
    server, job = lab.server, lab.sorted_job()
    ids = lab.scan()
    found = server.act(job, "check", ids=[*ids[:3], None, *ids[4:]], unread=[4])
    assert [(each["position"], each["kind"]) for each in found["mismatches"]] == [(4, "unread")]
    assert server.status(job)["verified"] == "failed"
    server.act(job, "check", ids=[ids[3]], **{"from": 4})
    assert server.status(job)["verified"] == "end"


def test_readings_are_kept_as_given_but_for_a_dry_run(lab):
    server, job = lab.server, lab.submit()
    before = server.status(job)
    assert not server.act(job, "check", ids=OTHER_TRAY, dry_run=True)["matches"]
    assert (server.status(job), lab.readings(job)) == (before, [])
    given = {"ids": ["B\r\n", "C"], "heights": [301.1, None], "from": 2, "tolerance": 0.2}
    answer = server.act(job, "check", **given)
    server.act(job, "check", ids=["X"])
    first = server.get(f"/v1/jobs/{job}/readings", limit=1)
    [stored] = first["items"]
    assert stored["reading"] == answer.pop("reading") == given
    assert (stored["actor"], stored["moves_done"], stored["result"]) == ("local", 0, answer)
    last = server.get(f"/v1/jobs/{job}/readings", cursor=first["next_cursor"])
    assert ([each["reading"]["ids"] for each in last["items"]], last["next_cursor"]) == (
        [["X"]],
        None,
    )
    server.act(job, "cancel")
    assert server.http.delete(f"/v1/jobs/{job}").status_code == 204
    assert server.http.get(f"/v1/jobs/{job}/readings").status_code == 404
