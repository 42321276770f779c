"""Say what is on the belt: check it, start a job with a reading, or resolve a doubt.

Each reads the job, leaves the comparing and planning to a worker, and then stores the result in one
transaction, unless the job has moved on meanwhile.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from beltsort import clock
from beltsort.errors import Refusal
from beltsort.formats.json_readings import read_check, read_resolution, read_start
from beltsort.jobs import actions, checks
from beltsort.jobs.changes import entry, job_change
from beltsort.jobs.checks import Comparison
from beltsort.jobs.lifecycle import Trigger, follow
from beltsort.jobs.model import Actor, Job, JobView, Phase, ReasonCode, State
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.progress import Goal, NewPlan, after_move, goal_for_the_rest, planned_anew
from beltsort.jobs.readings import Reading
from beltsort.jobs.reasons import CLOSE_THE_GAP
from beltsort.planning import is_quick
from beltsort.runner.ordering import Arrival
from beltsort.service.control import Control, applied
from beltsort.store import Reader, Store, Writer
from beltsort.views.status import require_match
from beltsort.work import belts
from beltsort.work.belts import RefusedScan, StoredBelt
from beltsort.work.pacing import RequestLimit
from beltsort.work.workers import QUICK_BYTES, Workers

T = TypeVar("T")

_QUICK_SAMPLES = 2000
_MOST_LONG_BELTS = 8


class Readings:
    """Takes in what a person, a scanner or a gauge has seen."""

    def __init__(self, store: Store, control: Control, workers: Workers) -> None:
        self._store = store
        self._control = control
        self._pool = workers.recovery
        self._long_belts = RequestLimit(_MOST_LONG_BELTS, "readings of long belts")

    async def check(
        self, job_id: str, body: bytes, actor: Actor, if_match: str | None
    ) -> Comparison:
        seen = await self._read(read_check, body)
        assert seen.reading is not None
        actor = replace(actor, note=seen.note)
        require = _requirements(
            actor, "check", if_match, lambda view: actions.require(view, "check")
        )
        before, belt = await self._look(job_id, require)
        found = await self._compare(seen.reading, belt, before.job)
        await self._store_check(before.job, found, actor, require)
        return found

    async def start(
        self, job_id: str, body: bytes, actor: Actor, if_match: str | None, arrival: Arrival
    ) -> JobView:
        seen = await self._read(read_start, body)
        actor = replace(actor, note=seen.note)
        if seen.reading is None:
            return await self._control.act(job_id, Trigger.START, actor, if_match, arrival)

        def may_start(view: JobView) -> None:
            # The reading may be what puts a failed check right.
            actions.act(replace(view, job=replace(view.job, suspect=())), Trigger.START)

        require = _requirements(actor, "start", if_match, may_start)
        before, belt = await self._look(job_id, require)
        if before.job.state is State.RUNNING:
            return await self._repeated_start(seen.reading, belt, before)
        plan = None
        if seen.replan:
            goal = goal_for_the_rest(before.job, before.arm)
            quick = _plans_quickly(belt, goal) and len(body) <= QUICK_BYTES
            planned = await self._pool.run(
                belts.plan_as_scanned, seen.reading, belt, goal, quick=quick
            )
            found, plan = await self._unless_refused(planned, before.job, actor, require)
        else:
            found = await self._compare(seen.reading, belt, before.job)

        def change(writer: Writer) -> JobView:
            view = _unchanged(writer, before.job, require)
            job, arm = view.job, view.arm
            arrival.require_no_stop_since(writer, arm, Trigger.START)
            after, told = checks.checked(job, found, actor, clock.now())
            events = [told]
            if plan:
                after = planned_anew(after, plan)
                why = "The samples were planned from the order in which they were scanned."
                events.append(entry("replanned", arm.name, job, Actor(name=actor.name), why))
            if found.matches:
                read = replace(view, job=after)
                after = (
                    actions.act(read, Trigger.START)
                    if found.complete
                    else actions.start_unread(read)
                )
            started = job_change(arm, job, after, clock.now(), actor, *events)
            return applied(writer, view, replace(started, plan=plan.packed if plan else None))

        view = await self._store.write(change)
        if not found.matches:
            raise Refusal("belt_mismatch", f"{found.summary} Nothing was moved.")
        return view

    async def resolve(
        self, job_id: str, body: bytes, actor: Actor, if_match: str | None
    ) -> JobView:
        seen = await self._read(read_resolution, body)
        actor = replace(actor, note=seen.note)

        def answerable(view: JobView) -> None:
            actions.require_answerable(view, seen.move, seen.outcome)

        require = _requirements(actor, "resolve", if_match, answerable)
        before, belt = await self._look(job_id, require)
        found = None
        if seen.outcome is None:
            goal = goal_for_the_rest(before.job, before.arm)
            quick = _plans_quickly(belt, goal) and len(body) <= QUICK_BYTES
            planned = await self._pool.run(belts.resolve, seen, belt, goal, quick=quick)
            found = await self._unless_refused(planned, before.job, actor, require)

        def change(writer: Writer) -> JobView:
            view = _unchanged(writer, before.job, require)
            job, arm = view.job, view.arm
            if found:
                after, (words, data) = _with_whole_belt(job, found), found.correction
            else:
                done = seen.outcome == "done"
                after = actions.resolved(after_move(job, arm, belt.plan) if done else job)
                words = f"Move {seen.move} was {'done' if done else 'not done'}."
                data = {"outcome": seen.outcome}
            told = entry("resolved", arm.name, job, actor, words, move=seen.move, **data)
            resolved = job_change(arm, job, after, clock.now(), actor, told)
            return applied(
                writer, view, replace(resolved, plan=found.plan.packed if found else None)
            )

        return await self._store.write(change)

    async def plan_rest(
        self, batch: PackedBatch, plan: PackedPlan, moves_done: int, goal: Goal
    ) -> NewPlan:
        """For a runner whose arm turns out to have a shorter reach than the plan."""
        belt = StoredBelt(batch, plan, moves_done)
        return await self._pool.run(
            belts.plan_rest, belt, goal, None, quick=_plans_quickly(belt, goal)
        )

    async def _store_check(
        self, before: Job, found: Comparison, actor: Actor, require: Callable[[JobView], None]
    ) -> None:
        def change(writer: Writer) -> None:
            view = _unchanged(writer, before, require)
            after, told = checks.checked(view.job, found, actor, clock.now())
            writer.apply(job_change(view.arm, view.job, after, clock.now(), actor, told))

        await self._store.write(change)

    async def _unless_refused(
        self, found: T | RefusedScan, before: Job, actor: Actor, require: Callable[[JobView], None]
    ) -> T:
        """A scan that is refused may still have shown that the belt is not as the job has it."""
        if not isinstance(found, RefusedScan):
            return found
        if found.failed_check:
            await self._store_check(before, found.failed_check, actor, require)
        raise found.refusal

    async def _read(self, read: Callable[[bytes], T], body: bytes) -> T:
        return await self._pool.run(read, body, quick=len(body) <= QUICK_BYTES)

    async def _look(
        self, job_id: str, require: Callable[[JobView], None]
    ) -> tuple[JobView, StoredBelt]:
        def look(reader: Reader) -> tuple[JobView, StoredBelt]:
            require(view := reader.view_of(job := reader.job(job_id)))
            return view, StoredBelt(reader.batch(job), reader.plan(job), job.moves_done)

        job = await self._store.read(lambda reader: reader.job(job_id))
        if job.sample_count > _QUICK_SAMPLES:
            await self._long_belts.take()
        return await self._store.read(look)

    async def _compare(self, reading: Reading, belt: StoredBelt, job: Job) -> Comparison:
        quick = belt.batch.sample_count <= _QUICK_SAMPLES and len(reading.values) <= 4 * QUICK_BYTES
        in_doubt = job.next_move if job.phase is Phase.IN_DOUBT else None
        return await self._pool.run(belts.check, reading, belt, in_doubt, quick=quick)

    async def _repeated_start(self, reading: Reading, belt: StoredBelt, view: JobView) -> JobView:
        """A retry does no harm, but a reading of another tray must not be answered with success."""
        if belt.plan.base == 0:
            found = await self._compare(reading, replace(belt, moves_done=0), view.job)
            if found.matches:
                return view
        raise Refusal(
            "wrong_state",
            "This job is running, so it can't be started with this reading. "
            "If the wrong tray is on the belt, stop the arm.",
        )


def _requirements(
    actor: Actor, action: str, if_match: str | None, require: Callable[[JobView], None]
) -> Callable[[JobView], None]:
    def require_all(view: JobView) -> None:
        actions.permit(actor, action, view.arm, view.job)
        require_match(if_match, view)
        require(view)

    return require_all


def _unchanged(writer: Writer, before: Job, require: Callable[[JobView], None]) -> JobView:
    require(view := writer.view_of(job := writer.lock_job(before.id)))
    if any(
        getattr(job, name) != getattr(before, name)
        for name in ("state", "in_doubt", "run", "moves_done", "revision")
    ):
        raise Refusal("wrong_state", "Someone else has just acted on the job. Read it again.")
    return view


def _plans_quickly(belt: StoredBelt, goal: Goal) -> bool:
    count = belt.batch.sample_count
    return count <= _QUICK_SAMPLES and is_quick(count, None, goal.reach, goal.minimize)


def _with_whole_belt(job: Job, found: belts.Resolved) -> Job:
    job = actions.resolved(replace(planned_anew(job, found.plan), suspect=()))
    if job.state.final:
        return job
    if found.hopeless:
        return follow(job, Trigger.FAIL, ReasonCode.OUT_OF_REACH, found.hopeless)
    if found.correction.data["removed_count"]:
        return replace(job, detail=f"A person has said how the belt lies. {CLOSE_THE_GAP}")
    return job
