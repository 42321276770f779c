"""A program for the client of release 1.0. It takes a URL, and prints the id of a sorted job."""

import sys
import time

import pytest

from beltsort.client import ApiError, Client

with Client(sys.argv[1]) as client:
    assert client.me().role == "operator"
    assert client.plan([3, 4, 5, 1, 6, 2]).positions == [4, 6, 4, 5, 6, 6]
    assert client.plan([3, 1, 2], strategy="fewest_moves").lower_bound >= 1
    assert client.arrivals([2, 0, 0]).ranks == [2, 3, 1]

    job = client.submit([3, 4, 5, 1, 6, 2], arm="jamming", label="jams").id
    status = client.wait(job, 60)
    assert (status.state, status.reason.code) == ("needs_attention", "move_in_doubt")
    assert not client.belt(job).certain
    assert client.reset("jamming").confirmed
    assert client.resolve(job, 2, outcome="not_done").state == "paused"
    client.resume(job)
    assert client.wait(job, 60).state == "succeeded"
    assert [sample.height for sample in client.belt(job).samples] == [1, 2, 3, 4, 5, 6]
    assert [(move.a, move.b) for move in client.moves(job)][:2] == [(1, 4), (2, 6)]
    assert {"needs_attention", "resolved", "succeeded"} <= {e.event for e in client.events(job)}
    assert [found.id for found in client.jobs(state="succeeded", label="jams")] == [job]
    assert len(client.csv("belt", job).splitlines()) == 7

    endless = client.submit([3, 1, 2], arm="slow").id
    while client.status(endless).state != "running":
        time.sleep(0.02)
    assert client.pause(endless).state in ("running", "paused")
    stopped = client.stop("slow", note="Hands in the way")
    assert (stopped.state, stopped.confirmed) == ("stopped", True)
    assert client.wait(endless, 60).needs_person
    assert {arm.name: arm.state for arm in client.arms()} == {"jamming": "idle", "slow": "stopped"}
    assert "Hands in the way" in [event.note for event in client.events(arm="slow")]
    assert client.reset("slow").confirmed
    assert client.cancel(endless).state.final
    client.delete(endless)
    with pytest.raises(ApiError) as refused:
        client.status(endless)
    assert refused.value.problem.code == "not_found"
    print(job)
