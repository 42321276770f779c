"""Belts to sort, and the simulator's own word on what became of them."""

import json
import random

EXAMPLE = [3, 4, 5, 1, 6, 2]


def shuffled(count, seed=0):
    rng = random.Random(seed)
    return [rng.randint(1, count) for _ in range(count)]


def sorted_origins(heights):
    return sorted(range(1, len(heights) + 1), key=lambda origin: heights[origin - 1])


def simulator(name="sim", **options):
    """Config lines for a simulated arm that keeps a journal."""
    options = {"driver": "simulated", "move_seconds": 0, "journal": f"{name}.journal"} | options
    return f"[arms.{name}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in options.items())


def journal(server, arm="sim"):
    lines = (server.folder / f"{arm}.journal").read_text().splitlines(keepends=True)
    return [json.loads(line) for line in lines if line.endswith("\n")]


def moves_made(server, arm="sim"):
    return [entry["move"] for entry in journal(server, arm) if "reverse" in entry]


def loads(server, arm="sim"):
    """For each belt that the simulator loaded: the numbers of its moves, and how they left it."""
    found = []
    for entry in journal(server, arm):
        if "belt" in entry:
            found.append(([], entry["belt"]))
        elif "reverse" in entry:
            (numbers, belt), (a, b) = found[-1], entry["reverse"]
            numbers.append(entry["move"])
            belt[a - 1 : b] = belt[a - 1 : b][::-1]
    return found


def arms_belt(server, arm="sim"):
    return loads(server, arm)[-1][1]


def assert_sorted_once(server, job, heights):
    """By the simulator's word, each move was made once and the belt is sorted."""
    total = server.until(job, "succeeded")["progress"]["moves_total"]
    assert loads(server)[-1] == (list(range(1, total + 1)), sorted_origins(heights))


def our_belt(server, job):
    return [sample["origin"] for sample in server.get(f"/v1/jobs/{job}/belt")["samples"]]


def refused(response, status, code, *words):
    assert (response.status_code, response.json()["code"]) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert len(response.content) < 800
    for word in words:
        assert word in response.json()["detail"]
