"""The image and the unit, read as Docker and systemd would read them."""

import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from beltsort.config import load_settings
from tests.support.server import BELTSORT, clean_environment
from tests.support.tools import eventually

ROOT = Path(__file__).parents[1]
IMAGE = (ROOT / "Dockerfile").read_text()
COMPOSE = (ROOT / "docker-compose.yml").read_text()
UNIT = (ROOT / "examples/beltsort.service").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="both are for Linux")
@pytest.mark.parametrize(
    "variables",
    [
        re.search(r"^ENV (?:.*\\\n)*.*", IMAGE, re.M)[0],
        re.search(r"^Environment=(.*)", UNIT, re.M)[1],
    ],
    ids=["image", "unit"],
)
def test_the_store_has_a_lasting_place_unless_the_file_names_one(variables, tmp_path, monkeypatch):
    for name, value in re.findall(r"((?:XDG|BELTSORT)_\w+)=(\S+)", variables):
        monkeypatch.setenv(name, value)
    assert load_settings().database == "sqlite:////var/lib/beltsort/beltsort.db"
    (file := tmp_path / "beltsort.toml").write_text('"database" = "postgresql://db/lab"')
    assert load_settings(file).database == "postgresql://db/lab"


def test_the_slowest_example_has_time_to_finish_its_move():
    arms = [
        arm
        for file in ROOT.glob("examples/*.toml")
        for arm in tomllib.loads(file.read_text())["arms"].values()
    ]
    longest = max(arm.get("move_timeout_seconds", 60) for arm in arms)
    assert int(re.search(r"TimeoutStopSec=(\d+)", UNIT)[1]) >= longest + 30
    assert int(re.search(r"stop_grace_period: (\d+)s", COMPOSE)[1]) >= longest + 30


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.slow
def test_a_reload_during_start_up_does_not_end_the_service(tmp_path):
    command = [*BELTSORT, "serve", "--port", "0", "--database", f"sqlite:///{tmp_path}/store.db"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=clean_environment()) as process:
        try:
            # This library is loaded early among the imports.
            eventually(lambda: "pydantic_core" in Path(f"/proc/{process.pid}/maps").read_text())
            process.send_signal(signal.SIGHUP)
            assert any(b"serving on" in line for line in process.stderr)
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.parametrize("with_tls", [False, True])
def test_the_images_health_check_passes_only_while_the_service_is_up(serve, tmp_path, with_tls):
    making = [*BELTSORT, "certificate", "bench"]
    server = serve(subprocess.check_output(making, cwd=tmp_path, text=True) if with_tls else "")
    check = re.search(r"^  CMD (.*)", IMAGE, re.M)[1].replace("python", sys.executable)
    check = check.replace(":8000", f":{server.port}")
    assert subprocess.call(check, shell=True) == 0
    server.kill()
    assert subprocess.call(check, shell=True) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="both are for Linux")
def test_the_arms_records_last_and_lie_apart_from_the_store(monkeypatch):
    volumes = re.search(r"^VOLUME (.*)", IMAGE, re.M)[1].split()
    folders = [f"/var/lib/{name}" for name in re.search(r"StateDirectory=(.*)", UNIT)[1].split()]
    for text, (_, apart) in ((IMAGE, volumes), (UNIT, folders)):
        monkeypatch.setenv("XDG_STATE_HOME", re.search(r"XDG_STATE_HOME=(\S+)", text)[1])
        assert load_settings().state_dir.is_relative_to(apart)
    assert all(f":{volume}\n" in COMPOSE for volume in volumes)
