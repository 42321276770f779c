import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import clean_environment

ROOT = Path(__file__).parents[1]
TOOLS = ["pytest-timeout", "hypothesis", "beautifulsoup4", "standardwebhooks", "odfpy", "xlwt"]
# Between them they put each dependency to work.
TESTS = [
    "tests/api/test_events.py",
    "tests/api/test_oidc.py",
    "tests/api/test_report.py",
    "tests/api/test_tls.py",
    "tests/cli/test_stats.py",
    "tests/delivery/test_alerts.py",
    "tests/formats/sheets/test_workbooks.py",
    "tests/store/test_opening.py",
]


@pytest.mark.install
@pytest.mark.timeout(1800)
def test_the_lowest_versions_allowed_work_indirect_ones_too(tmp_path):
    # With no compiler the build is quick, and the planner uses no dependency.
    environment = clean_environment(VIRTUAL_ENV=str(tmp_path / "lowest"), CC="false")
    environment.pop("PYTHONPATH", None)

    def run(*command):
        return subprocess.check_output(command, cwd=ROOT, env=environment)

    uv, pins = (sys.executable, "-m", "uv"), tmp_path / "lowest.txt"
    python = ("--python", tmp_path / "lowest/bin/python")
    run(*uv, "venv", "--python", sys.executable, tmp_path / "lowest")
    lowest = ("--all-extras", "--resolution", "lowest", "--only-binary", ":all:")
    pins.write_bytes(run(*uv, "pip", "compile", *python, *lowest, "pyproject.toml"))
    run(*uv, "pip", "install", *python, "--requirements", pins, ".", *TOOLS)
    run(python[1], "-c", "import beltsort.sila.server")
    # Old releases use what newer Pythons warn of.
    tests = [python[1], "-m", "pytest", "-q", "-Wignore", "-m", "not slow", *TESTS]
    subprocess.run(tests, cwd=ROOT, env=environment, check=True)
