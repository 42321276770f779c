"""Runs docs/lims.md: its configuration, its receiver and its curl lines."""

import hashlib
import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.delivery.receiver import SECRET
from tests.support.belts import arms_belt
from tests.support.server import clean_environment
from tests.support.tools import eventually, require

PAGE = (Path(__file__).parents[2] / "docs/lims.md").read_text()


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def configuration(hook_port, alert_url):
    config = block("toml").replace("localhost:9000", f"127.0.0.1:{hook_port}")
    config = re.sub(r"ntfys://[^\"]*", alert_url, config)
    config = re.sub(r"(\[arms\.(\w+)\]\n)", r'\1journal = "\2.journal"\n', config)
    for name, role in (("lims", "submitter"), ("night", "operator")):
        digest = hashlib.sha256(name.encode()).hexdigest()
        config += f'[tokens.{name}]\nrole = "{role}"\nsha256 = "{digest}"\n'
    return config.replace("whsec_...", SECRET)


def run_curl_lines(server, environment):
    """Return the ids of the jobs that the lines submit."""
    jobs, stop = [], ""
    commands = re.findall(r"^(curl (?:.*\\\n)*.*?)(?: +# (.*))?$", PAGE, re.MULTILINE)
    for command, promised in commands:
        command = command.replace("localhost:8000", f"localhost:{server.port}")
        command = command.replace("/ID", f"/{jobs and jobs[-1]}")
        command = command.replace("STOP", stop)
        answer = subprocess.check_output(f"{command} -sSf", shell=True, env=environment, text=True)
        assert promised in answer, command
        if '"lock"' in command:
            stop = json.loads(answer)["stopped"]["id"]
        if '"heights"' in command or '"samples"' in command:
            jobs.append(json.loads(answer)["id"])
    return jobs


@pytest.mark.slow
def test_the_lims_and_the_night_shift_go_as_the_page_says(serve, receiver, tmp_path):
    require("curl")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = clean_environment(
        LIMS="Authorization: Bearer lims", NIGHT="Authorization: Bearer night", SECRET=SECRET
    )
    printed = tmp_path / "printed"
    with printed.open("w") as output:
        program = block("python").replace("9000", str(port))
        lims = subprocess.Popen([sys.executable, "-uc", program], stdout=output, env=environment)
    try:
        server = serve(configuration(port, receiver.url("shift", "json")))
        order, jammed = run_curl_lines(server, environment)
        eventually(lambda: f"job.succeeded {order} {{'order': 'A-17'}}" in printed.read_text(), 90)
    finally:
        lims.kill()
        lims.wait()
    assert arms_belt(server, "sim") == [2, 3, 1]
    assert arms_belt(server, "rehearsal") == [4, 6, 1, 2, 3, 5]

    eventually(lambda: len(receiver.taken["shift"]) >= 3, 120)
    alert = json.loads(receiver.taken["shift"][2][1])["message"].replace(jammed, "ID")
    assert alert.splitlines()[:-1] == block("text").splitlines()[:-1]
