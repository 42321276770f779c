import asyncio
import inspect

import pytest

from beltsort.client import AsyncClient, Client
from beltsort.schemas import JobStatus


def test_both_clients_show_each_call_with_its_own_signature():
    for name in (name for name in dir(Client) if not name.startswith("_")):
        blocking, asynchronous = getattr(Client, name), getattr(AsyncClient, name)
        assert inspect.signature(blocking) == inspect.signature(asynchronous), name
        assert not inspect.iscoroutinefunction(blocking)
    assert inspect.iscoroutinefunction(AsyncClient.pause)
    signature = inspect.signature(AsyncClient.pause)
    assert list(signature.parameters) == ["self", "job", "note"]
    assert signature.return_annotation is JobStatus


@pytest.mark.anyio
async def test_a_task_that_waits_holds_up_no_other_and_can_be_cancelled(lab):
    async with AsyncClient(lab.url) as client:
        job = await client.submit([2, 1], arm="waits")
        given_up, waiting = (
            asyncio.create_task(client.wait(job.id, 60, until="final")) for _ in range(2)
        )
        assert job.id in [status.id async for status in client.jobs(arm="waits")]
        given_up.cancel()
        assert (await client.status(job.id)).state == "queued"
        await client.cancel(job.id)
        assert ((await waiting).state, given_up.cancelled()) == ("cancelled", True)
