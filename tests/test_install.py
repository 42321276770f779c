import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.belts import assert_sorted_once, shuffled, simulator

ROOT = Path(__file__).parents[1]


@pytest.mark.install
@pytest.mark.timeout(1200)
def test_the_wheel_built_from_the_sdist_runs_a_job_compiled(serve, tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path)

    # With no flag, `build` makes the wheel from the sdist.
    run(sys.executable, "-m", "build", "--outdir", "dist", ROOT)
    run(sys.executable, "-m", "venv", "empty")
    (wheel,) = tmp_path.glob("dist/*.whl")
    run("empty/bin/pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt", wheel)

    server = serve(simulator(), command=[tmp_path / "empty/bin/beltsort"])
    assert server.get("/health")["planner"] == "compiled"
    heights = shuffled(200)
    assert_sorted_once(server, server.submit(heights), heights)
    assert server.post("/v1/plans", heights=shuffled(20_000))["sample_count"] == 20_000

    # Without its .pxd a module still compiles, into slow untyped code.
    (installed,) = tmp_path.glob("empty/lib/*/site-packages/beltsort")
    source = ROOT / "app/beltsort"
    declarations, dashboard = [*source.rglob("*.pxd")], [*source.glob("dashboard/**/*.*")]
    assert declarations
    assert dashboard
    for file in declarations + dashboard:
        assert (installed / file.relative_to(source)).exists(), file
