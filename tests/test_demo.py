"""Runs what `make demo` runs."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.server import clean_environment

DEMO = Path(__file__).parents[1] / "examples/demo.py"


@pytest.mark.slow
def test_the_demo_verifies_a_shuffled_tray_and_leaves_nothing_behind(tmp_path):
    folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_STATE_HOME", "TMPDIR"), str(tmp_path))
    environment = clean_environment(
        BROWSER="true", BELTSORT_DATABASE=f"sqlite:///{tmp_path}/real.db", **folders
    )
    command = [sys.executable, DEMO, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            url = re.search(r"http://[\d.]+:\d+", demo.stdout.readline())[0]
            job = re.fullmatch(r"Job (\w+): succeeded, verified: end.\n", demo.stdout.readline())[1]
            readings = httpx.get(f"{url}/v1/jobs/{job}/readings", trust_env=False).json()["items"]
        finally:
            demo.terminate()
    first, last = (item["reading"]["ids"][:96] for item in readings)
    listed = [f"CY-{number:02}" for number in range(1, 97)]
    assert sorted(first) == sorted(last) == listed
    assert first not in (listed, last)
    assert demo.returncode == 0
    assert list(tmp_path.iterdir()) == []
