"""Whole jobs on the arms of `examples/seeing.toml`. The judge is the simulator's own journal."""

import json
import re
from pathlib import Path

import pytest

from tests.service.lab import HEIGHTS, IDS, SORTED
from tests.support.server import Server

EXAMPLE = Path(__file__).parents[2] / "examples" / "seeing.toml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = r"\g<0>\nmove_seconds = 0.001\njournal = '\1.jsonl'"
    config = re.sub(r"\[arms\.(\w+)\]", settings, EXAMPLE.read_text())
    with Server(tmp_path_factory.mktemp("lab"), config) as server:
        yield server


def submit(server, arm, heights=HEIGHTS, **options):
    samples = [
        height and {"id": id, "height": height} for id, height in zip(IDS, heights, strict=True)
    ]
    return server.post("/v1/jobs", 202, samples=samples, arm=arm, **options)["id"]


def lying(server, arm):
    """The origins of the last tray that the simulator loaded, as they lie now."""
    for line in (server.folder / f"{arm}.jsonl").read_text().splitlines():
        entry = json.loads(line)
        if "belt" in entry:
            belt = entry["belt"]
        elif "reverse" in entry:
            a, b = entry["reverse"]
            belt[a - 1 : b] = belt[a - 1 : b][::-1]
    return [f"S{origin}" for origin in belt]


def ends_right(server, job, order=SORTED):
    status = server.get(f"/v1/jobs/{job}", wait=60)
    assert (status["state"], status["verified"]) == ("succeeded", "end"), status
    assert lying(server, status["arm"])[: len(order)] == order


def waits(server, job, code):
    status = server.get(f"/v1/jobs/{job}", wait=60)
    assert (status["state"], status["reason"]["code"]) == ("needs_attention", code), status
    return status


@pytest.mark.parametrize(
    ("batch", "order"),
    [
        ({}, SORTED),
        ({"descending": True, "keep": [2]}, ["S5", "S2", "S3", "S1", "S6", "S4"]),
        ({"heights": [30, None, 50, 10, None, 20]}, ["S4", "S6", "S1", "S3"]),
    ],
    ids=["plain", "as the lab means it", "empty slots"],
)
def test_a_shuffled_tray_is_sorted(server, batch, order):
    ends_right(server, submit(server, "sim", **batch), order)


def test_a_slip_is_logged_and_sorted_again(server):
    ends_right(server, job := submit(server, "slips"))
    assert "slipped" in [event["event"] for event in server.get("/v1/events", job=job)["items"]]


def test_a_smudged_label_is_checked_before_and_after(server):
    job = submit(server, "smudged")
    for position in (3, 5):
        assert waits(server, job, "unreadable")["failed_positions"] == [[position, position]]
        server.act(job, "check", ids=["S3"], **{"from": position})
        server.act(job, "resume")
    ends_right(server, job)


def test_the_simulator_closes_the_gap_of_a_dropped_sample_as_it_is_told(server):
    status = waits(server, job := submit(server, "drops"), "belt_mismatch")
    gone, move = status["reason"]["params"]["missing_ids"], status["reason"]["params"]["move"]
    rest = [id for id in SORTED if id not in gone]
    server.act(job, "resolve", move=move, ids=rest[::-1], removed_ids=gone)
    server.act(job, "resume")
    ends_right(server, job, rest)


def test_another_tray_is_not_touched_until_the_right_one_is_said_to_lie_there(server):
    status = waits(server, job := submit(server, "mixup"), "belt_mismatch")
    assert status["progress"]["moves_done"] == 0
    server.act(job, "resolve", move=1, ids=IDS)
    server.act(job, "resume")
    ends_right(server, job)
