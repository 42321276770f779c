import asyncio
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest
from beltsort.formats.packed import PackedBatch, PackedPlan
from beltsort.jobs.outcomes import at_move

from beltsort.formats.batch import Batch
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import SERVICE, Arm, Job, Request
from beltsort.planning import plan
from beltsort.store import StoreUnavailable, Writer, now, open_store
from tests.support.belts import EXAMPLE

pytestmark = pytest.mark.anyio

PLAN = plan(EXAMPLE)


@pytest.fixture
async def store(new_database):
    with closing(open_store(new_database())) as store:
        await store.write(partial(Writer.add_arm, arm=Arm(name="a", driver="simulated")))
        yield store


def add_running(writer, name="one"):
    job = Job(
        id=name, arm="a", strategy="selection", sample_count=6, moves_total=5, run="r",
        created_at=now(),
    )  # fmt: skip
    blobs = PackedBatch.of(Batch(EXAMPLE), PLAN), PackedPlan.of(range(1, 7), PLAN.moves)
    job = writer.add_job(at_move(job, PLAN.moves, 0), *blobs, SERVICE)
    return writer.save(job, follow(job, Trigger.START))


async def test_a_move_is_recorded_once_and_never_over_a_request(store):
    first = at_move(await store.write(add_running), PLAN.moves, 1)
    recorded = await asyncio.gather(*(store.write(lambda w: w.advance(first)) for _ in range(4)))
    assert sorted(recorded) == [False, False, False, True]

    second = at_move(first, PLAN.moves, 2)
    assert not await store.write(lambda w: w.advance(replace(second, run="other")))
    await store.write(lambda w: w.save(first, replace(first, requested=Request.PAUSE)))
    assert not await store.write(lambda w: w.advance(second))
    assert len(await store.read(lambda reader: reader.finish_times(first, 0, 5))) == 1


async def test_an_arm_cannot_have_two_jobs_and_a_failed_change_leaves_nothing(store):
    await store.write(add_running)
    with pytest.raises(StoreUnavailable):
        await store.write(partial(add_running, name="two"))
    assert await store.read(lambda reader: reader.job_counts()) == {("a", "running"): 1}
    assert await store.read(lambda reader: reader.events(after=0, limit=9, job="two")) == []


async def test_an_arm_has_one_claim_and_a_lost_claim_writes_nothing(postgres):
    url = postgres.new_database()
    with closing(open_store(url)) as here, closing(open_store(url)) as there:
        await here.write(partial(Writer.add_arm, arm=Arm(name="a", driver="simulated")))
        arm = await here.read(lambda reader: reader.arm("a"))
        claim = await here.claim(arm)
        assert await there.claim(arm) is None

        holder = "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks JOIN pg_database d"
        holder += (
            " ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()"
        )
        await there.write(lambda writer: writer.connection.exec_driver_sql(holder))
        heir = await there.claim(arm)
        # The second try is the one that a reconnecting pool would let through.
        for _ in range(2):
            with pytest.raises(StoreUnavailable):
                await claim.write(add_running)
        assert (await heir.write(add_running)).id == "one"
        claim.release()
        heir.release()
