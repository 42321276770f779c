import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.belts import EXAMPLE, assert_sorted_once, simulator

COMMITTED = Path(__file__).parents[2] / "openapi" / "openapi.json"
GENERATOR = "openapi-python-client==0.29.1"
PROGRAM = """
import sys
from generated import Client
from generated.api.jobs import get_job, submit_job
from generated.api.records import get_belt, list_events
from generated.models import BatchRequest

with Client(sys.argv[1], httpx_args={"trust_env": False}) as client:
    job = submit_job.sync(client=client, body=BatchRequest(heights=[3, 4, 5, 1, 6, 2]))
    print(job.id, get_job.sync(job.id, client=client, wait=60).state)
    print(*(sample.height for sample in get_belt.sync(job.id, client=client).samples))
    print(*(event.event for event in list_events.sync(client=client, job=job.id).items))
"""


def test_the_committed_schema_is_the_served_one(plain):
    assert plain.get("/openapi.json") == json.loads(COMMITTED.read_text()), "run `make openapi`"


def test_the_schema_has_nothing_that_misleads_a_generator():
    assert re.findall(r'"oneOf"|"default": null|"itemSchema"', COMMITTED.read_text()) == []


@pytest.mark.install
@pytest.mark.timeout(1200)
def test_a_generated_client_runs_a_job(serve, tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    # The generator's pins clash with ours.
    run(sys.executable, "-m", "venv", "tool")
    run("tool/bin/pip", "install", "--quiet", GENERATOR)
    (tmp_path / "tool.yml").write_text("post_hooks: []\n")
    run(
        *("tool/bin/openapi-python-client", "generate", "--path", COMMITTED, "--meta", "none"),
        *("--output-path", "generated", "--config", "tool.yml"),
    )
    server = serve(simulator())
    job, *rest = run("tool/bin/python", "-c", PROGRAM, server.url).split()
    assert " ".join(rest) == "succeeded 1 2 3 4 5 6 queued running succeeded"
    assert_sorted_once(server, job, EXAMPLE)


@pytest.mark.slow
def test_no_answer_lies_outside_the_schema(serve, new_database, tmp_path):
    server = serve(simulator(jam_at_move=3), database=new_database())
    server.until(server.submit(EXAMPLE), "needs_attention")
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    (tmp_path / "schemathesis.toml").write_text(
        # A long poll would only make it slow, and a stream would never end.
        '[parameters]\n"query.wait" = 0\n'
    )
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"),
            *("--checks", f"{checks},response_schema_conformance,response_headers_conformance"),
            *("--phases", "examples,fuzzing", "--mode", "all", "--max-examples", "8"),
            *("--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr
    operations = sum(map(len, json.loads(COMMITTED.read_text())["paths"].values()))
    assert re.search(rf"Tested: {operations}\b", run.stdout), run.stdout[-6000:]
    assert "Traceback" not in server.log.read_text()
