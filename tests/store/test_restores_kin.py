"""Upgrades, standbys and replicas, where a restore is hard to tell. The judge is the arm's belt."""

import subprocess

import pytest

from tests.drivers.test_grbl_service import GantryBench
from tests.store.test_restores import HEIGHTS, Lab
from tests.support.belts import refused, shuffled, simulator
from tests.support.emulator import Bench
from tests.support.postgres import Postgres
from tests.support.releases import RELEASE_1_1, unpack_release
from tests.support.tools import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(params=["serial", "grbl"])
def bench(request, tmp_path):
    with Bench() if request.param == "serial" else GantryBench(tmp_path) as bench:
        yield bench


@pytest.fixture
def serial():
    with Bench() as bench:
        yield bench


def events(server, **filters):
    return [event["event"] for event in server.get("/v1/events", **filters)["items"]]


def goes_on_only_from_the_whole_belt(lab, job):
    moves = len(lab.bench.arm.belt.moves)
    assert not lab.server.until(job, "needs_attention")["certain"]
    eventually(lambda: "resolve" in lab.server.status(job)["actions"], 60)
    lab.server.act(job, "resume", 409)
    lab.server.act(job, "resolve", move=3, belt=lab.lying())
    lab.finish(job, "resume")
    assert len(lab.bench.arm.belt.moves) == moves


def start_standby(lab, serve, folder):
    config = f"state_dir = '{folder}'\n{lab.bench.config()}"
    standby = serve(config, database=lab.server.database)
    eventually(lambda: "standing by" in standby.log.read_text())
    return standby


def test_a_job_that_release_1_0_cancelled_on_a_simulator_does_not_go_on_on_hardware(
    serve, serial, new_database, tmp_path
):
    simulated = "[arms.bench]\ndriver = 'simulated'\nmove_seconds = 0.2\n"
    server = serve(simulated, database=new_database(), env=unpack_release(tmp_path))
    heights = shuffled(12)
    server.until(job := server.submit(heights), moves=1)
    server.act(job, "cancel")
    server.until(job, "cancelled")
    server.config.write_text(serial.config())
    for release in (server.env, {}):
        server.terminate()
        server.env = release
        server.start().until_arm("bench", "idle")

    status = server.status(job)
    assert (status["certain"], "continue" in status["actions"]) == (False, False)
    refused(server.http.post("/v1/jobs", json={"from_job": job}), 409, "wrong_state")
    assert not server.act(job, "check", heights=heights)["matches"]
    assert (server.status(job)["certain"], serial.moves()) == (False, [])


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_a_job_outlasts_the_upgrade_but_not_a_copy_from_before_it(
    request, serve, serial, store, tmp_path
):
    def serve_1_1(config, **options):
        return serve(serial.config(), env=unpack_release(tmp_path, RELEASE_1_1), **options)

    postgres = request.getfixturevalue("postgres") if store == "postgresql" else None
    lab = Lab(serve_1_1, serial, tmp_path, postgres)
    server, job = lab.server, lab.pause_after_two_moves()
    # This drops the run, so not even the arm's own record would tell.
    server.act(job, "resolve", move=3, belt=lab.lying())
    lab.take_copy()
    server.env = {}
    lab.restart()
    lab.finish(job, "resume")
    assert "restored" not in events(server)

    for _ in range(2):
        if postgres:
            server.kill()
            wipe = "DROP SCHEMA public CASCADE; CREATE SCHEMA public"
            psql = [postgres.bin / "psql", "-q", "-c", wipe, "-f", lab.copy, server.database]
            subprocess.run(psql, check=True, capture_output=True)
            lab.restart()
        else:
            lab.put_back()
        goes_on_only_from_the_whole_belt(lab, job)


def test_a_standby_with_a_record_of_its_own_goes_on_at_the_exact_move(
    serve, serial, postgres, tmp_path
):
    lab = Lab(serve, serial, tmp_path, postgres)
    standby = start_standby(lab, serve, tmp_path / "standby")
    job = serial.start_into_move(lab.server, HEIGHTS, 3)
    lab.server.kill()
    serial.release()
    lab.server = standby
    status = standby.until(job, "paused")
    assert (status["certain"], status["progress"]["moves_done"]) == (True, 3)
    lab.finish(job, "resume")
    assert (len(serial.moves()), "restored" in events(standby)) == (5, False)


def test_a_standby_that_is_first_to_meet_a_restored_store_notices(
    serve, serial, postgres, tmp_path
):
    lab = Lab(serve, serial, tmp_path, postgres)
    standby = start_standby(lab, serve, records := tmp_path / "standby")
    job = lab.pause_after_two_moves()
    lab.server.act(job, "resolve", move=3, belt=lab.lying())
    lab.take_copy()
    lab.finish(job, "resume")
    lab.server.post("/v1/arms/bench/stop", lock=True, note="hands in")
    eventually(lambda: b"hands in" in next(records.rglob("*.json")).read_bytes())
    standby.kill()
    lab.server.kill()
    lab.server = standby
    lab.put_back()

    stopped = standby.until_arm("bench", "stopped")["stopped"]
    assert (stopped["locked"], stopped["note"]) == (True, "hands in")
    eventually(lambda: standby.get("/v1/arms/bench")["stopped"]["confirmed"])
    standby.post("/v1/arms/bench/reset", stop=standby.get("/v1/arms/bench")["stopped"]["id"])
    goes_on_only_from_the_whole_belt(lab, job)


def test_a_replica_that_lags_is_noticed_by_a_service_that_never_ended(serve, bench, tmp_path):
    with Postgres() as postgres:
        lab = Lab(serve, bench, tmp_path, postgres)
        server, job = lab.server, lab.pause_after_two_moves()
        server.act(job, "resolve", move=3, belt=lab.lying())
        copy = [postgres.bin / "pg_basebackup", "-Nc", "fast", "-D", "replica", "-d"]
        subprocess.run([*copy, server.database], check=True, cwd=postgres.folder, **postgres.run_as)
        lab.finish(job, "resume")
        read_up_to = server.get("/v1/events")["items"][-1]["id"]
        postgres.kill()
        (postgres.folder / "data").rename(postgres.folder / "lost")
        (postgres.folder / "replica").rename(postgres.folder / "data")
        postgres.start()

        eventually(lambda: server.http.get(f"/v1/jobs/{job}").json().get("restored"), 60)
        assert events(server, after=read_up_to)[0] == "restored"
        goes_on_only_from_the_whole_belt(lab, job)


def test_a_dump_of_a_simulators_store_is_noticed_as_it_is(serve, postgres, tmp_path):
    server = serve(simulator(jam_at_move=2), database=postgres.new_database())
    server.until(job := server.submit(HEIGHTS), "needs_attention")
    server.post("/v1/arms/sim/reset")
    server.act(job, "resolve", move=2, outcome="not_done")
    subprocess.run([postgres.bin / "pg_dump", "-f", tmp_path / "copy", server.database], check=True)
    server.act(job, "resume")
    server.until(job, "succeeded")
    read_up_to = server.get("/v1/events")["items"][-1]["id"]
    server.terminate()
    server.database = postgres.new_database()
    psql = [postgres.bin / "psql", "-q", "-f", tmp_path / "copy", server.database]
    subprocess.run(psql, check=True, capture_output=True)

    assert server.start().until(job, "needs_attention")["restored"]
    assert events(server, after=read_up_to) == ["restored", "needs_attention"]


def test_a_job_that_went_on_on_another_arm_is_not_continued_again(serve, serial, tmp_path):
    lab = Lab(serve, serial, tmp_path, None)
    server, job = lab.server, lab.pause_after_two_moves()
    server.act(job, "cancel")
    server.config.write_text(server.config.read_text().replace("arms.bench", "arms.spare"))
    lab.arm = "spare"
    lab.restart()
    lab.take_copy()
    lab.finish(server.post("/v1/jobs", 202, from_job=job, arm="spare")["id"], "start")
    lab.put_back()
    assert not server.status(job)["certain"]
    refused(
        server.http.post("/v1/jobs", json={"from_job": job, "arm": "spare"}), 409, "wrong_state"
    )


def test_ids_that_show_no_order_do_not_start_a_job_that_may_have_run(serve, serial, tmp_path):
    lab = Lab(serve, serial, tmp_path, None)
    server, ids = lab.server, ["lot 7"] * len(HEIGHTS)
    samples = [{"id": "lot 7", "height": height} for height in HEIGHTS]
    job = server.post("/v1/jobs", 202, samples=samples)["id"]
    lab.take_copy()
    lab.finish(job, "start")
    lab.put_back()
    server.act(job, "start", 409, ids=ids)
    server.act(job, "start", 409, ids=ids, heights=[None] * len(ids))
    assert len(serial.moves()) == 5
