"""Release 1.0's own client and command line, against today's service."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.belts import arms_belt
from tests.support.releases import unpack_release
from tests.support.server import clean_environment

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
ARMS = """
[arms.jamming]
driver = "simulated"
move_seconds = 0.01
jam_at_move = 2
journal = "jamming.journal"

[arms.slow]
driver = "simulated"
move_seconds = 30
"""


@pytest.fixture(scope="module")
def old_python(tmp_path_factory):
    """Runs Python with release 1.0 in place of today's package, and gives what it printed."""
    folder = tmp_path_factory.mktemp("release")
    environment = clean_environment(**unpack_release(folder))

    def run(*words, status=0, stdin=""):
        done = subprocess.run(
            [sys.executable, *words], env=environment, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout

    assert run("-c", "import beltsort; print(beltsort.__file__)").startswith(str(folder))
    return run


def test_the_old_client(old_python, serve):
    server = serve(ARMS)
    job = old_python(HERE / "old_program.py", server.url).strip()
    assert server.status(job)["state"] == "succeeded"
    assert arms_belt(server, "jamming") == [4, 6, 1, 2, 3, 5]


def test_the_old_command_line(old_python, serve):
    server = serve(ARMS)

    def beltsort(line, **options):
        words = ["-m", "beltsort", *line.split(), "--url", server.url, "--json"]
        return json.loads(old_python(*words, **options))

    batch = '{"heights": [3, 4, 5, 1, 6, 2]}'
    job = beltsort("submit - --arm jamming", stdin=batch)["id"]
    assert beltsort(f"jobs watch {job}", status=1)["state"] == "needs_attention"
    assert beltsort("arms reset jamming")["confirmed"]
    assert beltsort(f"jobs resolve {job} --move 2 --outcome not_done")["state"] == "paused"
    assert beltsort(f"jobs resume {job} --watch")["state"] == "succeeded"
    assert arms_belt(server, "jamming") == [4, 6, 1, 2, 3, 5]
    assert [s["origin"] for s in beltsort(f"jobs belt {job}")["samples"]] == [4, 6, 1, 2, 3, 5]
    assert beltsort(f"jobs events {job}")[-1]["event"] == "succeeded"
    assert [found["id"] for found in beltsort("jobs list --state succeeded")] == [job]

    endless = beltsort("submit - --arm slow", stdin=batch)["id"]
    server.until(endless, "running")
    assert beltsort(f"jobs pause {endless}")["requested"] == "pause"
    assert beltsort("arms stop slow --note Hands")["confirmed"]
    assert [arm["state"] for arm in beltsort("arms list")] == ["idle", "stopped"]
    assert beltsort("arms reset slow")["confirmed"]
