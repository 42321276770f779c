"""examples/driver, installed and used as a third party would."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import clean_environment

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "driver"


def run(*arguments, folder, **env):
    command = [sys.executable, "-m", *arguments]
    environment = clean_environment(**env)
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def run_suite(site, folder):
    """With no plugin but the one that the suite needs."""
    flags = ["-q", "--tb=line", "-W", "error", "-p", "anyio.pytest_plugin"]
    only = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return run("pytest", *flags, folder=folder, PYTHONPATH=str(site), **only)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    # Building leaves files beside the source.
    source = shutil.copytree(EXAMPLE, folder / "source")
    flags = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    pip = run("pip", "install", *flags, "--target", folder / "site", source, folder=folder)
    assert pip.returncode == 0, pip.stderr
    return folder / "site"


def test_a_job_runs_on_it(site, serve, tmp_path):
    logbook = tmp_path / "moves.txt"
    config = f"[arms.desk]\ndriver = 'logbook'\nfile = '{logbook}'\nmove_seconds = 0\n"
    server = serve(config, env={"PYTHONPATH": str(site)})
    server.until_arm("desk", "idle")
    job = server.submit([3, 4, 5, 1, 6, 2])
    server.act(job, "start")
    server.until(job, "succeeded")
    assert logbook.read_text().splitlines() == ["1 4", "2 6", "3 4", "4 5", "5 6"]


def test_it_passes_the_conformance_suite(site, tmp_path):
    shutil.copy(EXAMPLE / "test_logbook.py", tmp_path)
    suite = run_suite(site, tmp_path)
    assert suite.returncode == 0, suite.stdout


def test_the_suite_fails_a_driver_that_guesses_and_ignores_a_halt(site, tmp_path):
    careless = """
from beltsort.drivers import Recall

async def guess(self, run):
    return Recall.NOT_STARTED

HeldDriver.recall = guess
HeldDriver._refuse_if_halted = lambda self: None
"""
    (tmp_path / "test_careless.py").write_text((EXAMPLE / "test_logbook.py").read_text() + careless)
    suite = run_suite(site, tmp_path)
    failed = "".join(line for line in suite.stdout.splitlines() if line.startswith("FAILED"))
    assert "test_recall_never_guesses" in failed
    assert "test_a_halt_refuses_all_motion" in failed
    assert "test_each_move_is_finished" not in failed
