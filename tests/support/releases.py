"""An earlier release itself, out of the git history."""

import subprocess
from pathlib import Path

from tests.support.tools import lacking, require

RELEASE = "39e91c9"
RELEASE_1_1 = "c21972c"


def unpack_release(folder, commit=RELEASE):
    """The variables with which Python runs that release in place of today's package."""
    archive = subprocess.run(
        [require("git"), "archive", commit, "app"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
    )
    if archive.returncode:
        lacking(f"the git history with commit {commit}")
    subprocess.run([require("tar"), "-x"], input=archive.stdout, cwd=folder, check=True)
    return {"PYTHONPATH": str(folder / "app"), "PYTHONDONTWRITEBYTECODE": ""}
