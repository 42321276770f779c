"""A lab with several hosts goes from release 1.0 to today's."""

import signal

import pytest

from beltsort.errors import SetupError
from beltsort.store import open_store
from tests.support.belts import assert_sorted_once, shuffled, simulator
from tests.support.releases import unpack_release
from tests.support.tools import eventually

pytestmark = pytest.mark.slow

HEIGHTS = shuffled(60)


def test_no_host_of_release_1_0_drives_an_arm_from_the_upgraded_store(postgres, serve, tmp_path):
    database, old_release = postgres.new_database(), unpack_release(tmp_path)
    config = simulator(move_seconds=0.02, auto_resume=False)
    host = serve(config, database=database, env=old_release)
    assert host.get("/health")["version"] == "1.0.0"
    job = host.submit(HEIGHTS)
    host.until(job, moves=3)
    host.act(job, "pause")
    host.until(job, "paused")
    with pytest.raises(SetupError, match="older release still runs arm sim"):
        open_store(database)
    assert host.http.get("/ready").status_code == 200

    # A host that stands by holds no arm, so it can't keep the store from being upgraded.
    standby = serve(config, database=database, env=old_release)
    eventually(lambda: "standing by" in standby.log.read_text())
    standby.process.send_signal(signal.SIGSTOP)
    host.terminate()
    open_store(database).close()
    standby.process.send_signal(signal.SIGCONT)
    eventually(lambda: "the store can't be used" in standby.log.read_text())
    assert standby.http.post(f"/v1/jobs/{job}/resume").status_code == 503
    assert not (standby.folder / "sim.journal").exists()
    with pytest.raises(AssertionError, match="newer release"):
        host.start()

    host.env = {}
    host.start().until_arm("sim", "busy")
    host.act(job, "resume")
    assert_sorted_once(host, job, HEIGHTS)
