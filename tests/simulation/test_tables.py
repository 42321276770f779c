"""The simulation's tables must answer as the real store does."""

from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from beltsort.errors import Refusal
from beltsort.formats.upload import Upload
from beltsort.jobs.changes import Change, entry
from beltsort.jobs.model import SERVICE, Arm, ArmSetup, Job, Phase, Request, StopCause
from beltsort.jobs.progress import after_move, with_plan
from beltsort.jobs.stops import folded
from beltsort.runner.link import stop_order
from beltsort.store.sqlite import SqliteStore
from beltsort.work import batches
from tests.simulation.tables import Tables, Transaction

ARM = Arm(name="arm", setup=ArmSetup(driver="simulated", hardware=False))
STOP = folded(None, stop_order(StopCause.BY_REQUEST, "Stopped."))

CANCELLED = {"phase": Phase.CANCELLED, "finished_at": "2026-03-19T09:30:00.000000Z"}


def planned(heights):
    return batches.plan_job(Upload(b'{"heights": %b}' % heights), {"arm": ARM}, False).job


def add(id, **fields):
    new = planned(b"[3, 4, 5, 1, 6, 2]")
    job = Job(
        id=id, arm="arm", driver="simulated", strategy="selection", sample_count=0, moves_total=0,
        created_at="now",
    )  # fmt: skip
    job = replace(with_plan(job, new.plan), **fields)
    return lambda writer: writer.add_job(job, new.batch, new.plan.packed, {})


def change(id, plan=None, **fields):
    return lambda writer: writer.apply(
        Change(job=replace(writer.lock_job(id), **fields), plan=plan)
    )


def advance(**fields):
    def step(writer):
        arm, job = writer.lock_belt("arm")
        return writer.advance(replace(after_move(job, arm, writer.plan(job)), **fields))

    return step


SCRIPT = (
    lambda writer: writer.lock_belt("arm"),
    lambda writer: writer.add_arm(ARM),
    lambda writer: writer.add_arm(replace(ARM, term=9)),
    lambda writer: writer.note_seen("arm", "then"),
    lambda writer: writer.apply(Change(arm=replace(writer.lock_arm("arm"), stop=STOP))),
    lambda writer: writer.apply(Change(events=(entry("online", "arm", None, SERVICE),))),
    lambda writer: writer.log_after_gap(entry("restored", "arm", None, SERVICE)),
    lambda writer: (writer.take_restore_mark(), writer.probe()),
    add("a", driver="serial"),
    add("b", failed_positions=((1, 2),)),
    add("c"),
    add("d"),
    change("d", place=-1),
    lambda writer: writer.lock_job("missing"),
    lambda writer: (writer.set_mark("arm", "x", 1), writer.set_mark("arm", "x", 2)),
    lambda writer: writer.marks("arm"),
    change("d", phase=Phase.MOVING, run="1" * 16),
    advance(label="not a part of the progress"),
    advance(run="2" * 16),
    advance(moves_done=1),
    change("d", requested=Request.PAUSE),
    advance(),
    change("d", phase=Phase.AWAITING_RECORD, requested=None),
    advance(),
    change("d", planned(b"[2, 1]").plan.packed, plan_revision=1, **CANCELLED),
    lambda writer: writer.distrust_other_jobs(writer.arm("arm")),
    add("e", from_job="d"),
    change("e", **CANCELLED),
    change("e", moves_done=1),
    change("e", moves_done=0, plan_revision=1),
)


def everything(reader):
    jobs = list(filter(None, map(reader.find_job, "abcde")))
    return [
        [arm, reader.holder(arm.name), reader.first_queued(arm.name), reader.first_to_start(arm),
         reader.queued_count(arm.name)]
        for arm in reader.arms()
    ] + [
        [reader.view_of(job), reader.batch(job), reader.batch_size(job),
         reader.plan(job)]
        for job in jobs
    ]  # fmt: skip


def outcome(step, writer):
    try:
        return step(writer), writer.changed_arms, writer.progressed_arms, writer.logged
    except Refusal as refusal:
        return refusal.args


@pytest.mark.anyio
async def test_a_script_gives_the_same_answers_as_on_sqlite(tmp_path):
    tables = Tables()
    with closing(SqliteStore(tmp_path / "beltsort.db")) as store:
        for step in SCRIPT:
            transaction = Transaction(tables)
            assert outcome(step, transaction) == await store.write(partial(outcome, step))
            tables = transaction.tables
            assert everything(Transaction(tables)) == await store.read(everything)
    assert len(tables.jobs) == 5
