import io
import json
import sys
from functools import cache
from typing import NamedTuple

import pytest
import typer.main

from beltsort.cli.running import run
from tests.client.network import Relay, closed_port
from tests.support.belts import simulator
from tests.support.server import Server

# Tests share this server, so each that leaves an arm stopped or busy has an arm to itself.
ARMS = "".join(
    [
        simulator("quick"),
        simulator("paced", move_seconds=0.02),
        *(simulator(name, jam_at_move=3) for name in ("jams", "spills", "restored")),
        simulator("short", jam_at_move=1, reach=2),
        *(
            simulator(name, move_seconds=3000, move_timeout_seconds=6000)
            for name in ("stuck", "queue", "piped", "terminal")
        ),
        simulator("halted"),
        simulator("waits", require_check=True),
        simulator("continued", jam_at_move=2),
    ]
)
# Building the tree of commands takes longer than most commands do.
COMMAND_TREE = cache(typer.main.get_command)


class Ended(NamedTuple):
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), ARMS) as server:
        yield server


@pytest.fixture
def relay(lab):
    with Relay(lab) as relay:
        yield relay.listen()


@pytest.fixture
def nowhere():
    with closed_port() as url:
        yield url


@pytest.fixture
def beltsort(capsys, monkeypatch, nowhere):
    """Runs a command line in this process. With no --url, it finds a closed port."""
    monkeypatch.setattr(typer.main, "get_command", COMMAND_TREE)
    monkeypatch.setenv("BELTSORT_URL", nowhere)
    for name in ("BELTSORT_TOKEN", "BELTSORT_CONFIG"):
        monkeypatch.delenv(name, raising=False)

    def beltsort(*words, status=0, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        actual = run([str(word) for word in words])
        ended = Ended(*capsys.readouterr())
        assert actual == status, ended
        if status == 2:
            assert ended.out == ""
            assert ended.err.startswith("beltsort: ")
            assert ended.err.count("\n") == 1
        return ended

    return beltsort


@pytest.fixture
def at_lab(beltsort, lab):
    return lambda *words, **expected: beltsort(*words, "--url", lab.url, **expected)


@pytest.fixture
def batch(tmp_path):
    """Writes heights as JSON, or text as it is, and gives the file."""

    def batch(content):
        path = tmp_path / "batch"
        text = content if isinstance(content, str) else json.dumps({"heights": content})
        path.write_text(text, encoding="utf-8")
        return path

    return batch
