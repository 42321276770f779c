"""A job on an arm that sees, at the command line."""

import shlex

from tests.support.emulator import Bench
from tests.support.server import Server
from tests.support.tools import eventually


def test_a_measured_job_shows_its_reading_and_the_commands_that_get_it_going(beltsort, tmp_path):
    with Bench(sensors=["gauge"]) as bench, Server(tmp_path, bench.config()) as server:

        def run(*words, **expected):
            return beltsort(*words, "--url", server.url, **expected)

        server.until_arm("bench", "idle")
        bench.load([30, 10, 20])
        submitted = run("submit", "--measure", 4)
        job = submitted.out.strip()
        assert submitted.err.splitlines()[0] == "Submitted to arm bench: 4 positions to measure."
        assert run("jobs", "belt", job) == ("", "The arm has not measured the samples yet.\n")

        def is_reading():
            if server.status(job)["progress"]["reading"]:
                return True
            bench.do(bench.endpoint.step)
            return False

        bench.hold()
        server.act(job, "start")
        eventually(is_reading, 60)
        shown = run("jobs", "show", job).out
        assert "running (reading the belt)" in shown
        assert "of 4 positions" in shown
        bench.release()

        offered = run("jobs", "watch", job, status=1).err.splitlines()
        for words in ("--empty 4", "jobs resume"):
            [command] = [line for line in offered if words in line]
            beltsort(*shlex.split(command)[1:])
        assert "is right" in run("jobs", "watch", job).err
        assert bench.samples(3) == [2, 3, 1]
