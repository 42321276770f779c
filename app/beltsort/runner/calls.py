"""Carry out a job's steps on the arm, and report how each ended."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from beltsort import clock
from beltsort.drivers import ArmOffline, Move, MoveInDoubt, NotStarted, Run, SensorOffline
from beltsort.jobs.findings import Outcome, Report
from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedPlan
from beltsort.jobs.passes import Pass
from beltsort.jobs.reasons import sentence
from beltsort.jobs.steps import Step
from beltsort.runner.link import Link

T = TypeVar("T")


async def perform(
    link: Link,
    step: Step,
    job: Job,
    plan: PackedPlan,
    read: Pass | None,
    permitted: Callable[[], bool],
) -> Report:
    """The caller holds the link's turn. Before a motion, only a sensor is ever awaited."""
    withheld = False

    def still_allowed() -> bool:
        nonlocal withheld
        withheld |= not permitted()
        return not withheld

    link.driver.still_allowed = still_allowed
    try:
        return await _call(link, Report(step=step, outcome=Outcome.DONE), job, plan, read)
    except ArmOffline as error:
        link.drop(error)
        return Report(step=step, outcome=Outcome.LINK_LOST)
    except SensorOffline as error:
        return Report(step=step, outcome=Outcome.SENSOR_LOST, detail=sentence(str(error)))
    except MoveInDoubt as error:
        return Report(step=step, outcome=Outcome.BROKEN, detail=sentence(str(error)))
    except NotStarted as error:
        # The arm may have refused because it has halted, which the job's reason should say.
        with suppress(ArmOffline):
            await link.poll()
        outcome = Outcome.WITHHELD if withheld else Outcome.REFUSED
        return Report(step=step, outcome=outcome, detail=sentence(str(error)))


async def _call(link: Link, done: Report, job: Job, plan: PackedPlan, read: Pass | None) -> Report:
    driver = link.driver
    match done.step:
        case Step.MOVE:
            assert job.run is not None
            assert job.next_move is not None
            a, b = job.next_move
            move = Move(run=job.run, number=job.moves_done + 1, a=a, b=b)
            started = clock.uptime()
            await _within_time(link, driver.reverse(move), "the move")
            unknown_pace = link.state.move_seconds is None
            return replace(done, seconds=clock.uptime() - started, learn_pace=unknown_pace)
        case Step.ASK_RECORD:
            done = replace(done, homed=(await link.poll()).homed)
            if job.run is None or not job.moves_left:
                return done
            asking = driver.recall(Run(id=job.run, moves_done=job.moves_done))
            try:
                return replace(done, record=await _within_time(link, asking, "the move"))
            except NotStarted as error:
                raise ArmOffline(str(error)) from error
        case Step.BEGIN:
            belt = None
            if not driver.hardware:
                belt = await asyncio.to_thread(plan.belt_after, job.moves_done)
            name = job.run or secrets.token_hex(8)
            run = Run(id=name, moves_done=job.moves_done, belt=belt, job=job.id)
            await _within_time(link, driver.begin(run), "beginning the run")
            return replace(done, run=run.id)
        case Step.READ:
            assert link.sensors is not None
            assert read is not None
            read.add_look(await _within_time(link, link.sensors.look(read.position), "reading"))
            return replace(done, positions_read=read.position - 1)
        case Step.HOME:
            await _within_time(link, driver.home(), "homing")
        case Step.PARK:
            await _within_time(link, driver.park_after_job(), "parking")
    return done


async def _within_time(link: Link, call: Awaitable[T], what: str) -> T:
    """Await a call during which the arm may move. A failure that it can't explain is a doubt."""
    seconds = link.driver.options.move_timeout_seconds
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            result = await call
    except (ArmOffline, NotStarted, MoveInDoubt, SensorOffline):
        raise
    except Exception as error:
        if limit.expired():
            raise MoveInDoubt(f"{what} took more than {seconds:g} s") from None
        raise MoveInDoubt(link.blame_driver(error)) from error
    link.heard()
    return result
