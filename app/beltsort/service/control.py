"""Start, pause, resume, cancel, promote and delete jobs.

An action is stored before it is acknowledged, and reaches the runner that way, from any host.
"""

from dataclasses import replace

from beltsort import clock
from beltsort.jobs import actions
from beltsort.jobs.changes import Change, entry, job_change
from beltsort.jobs.model import Actor, JobView, State
from beltsort.runner.ordering import Arrival
from beltsort.store import Store, Writer
from beltsort.views.status import require_match


class Control:
    """The actions that need no look at the belt."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def act(
        self, job_id: str, action: str, actor: Actor, if_match: str | None, arrival: Arrival
    ) -> JobView:
        def change(writer: Writer) -> JobView:
            view = _admitted(writer, job_id, action, actor, if_match)
            after = actions.act(view, action)
            if after.state is State.RUNNING and view.job.state is not State.RUNNING:
                arrival.require_no_stop_since(writer, view.arm, action)
            return applied(writer, view, job_change(view.arm, view.job, after, clock.now(), actor))

        return await self._store.write(change)

    async def promote(self, job_id: str, actor: Actor, if_match: str | None) -> JobView:
        def change(writer: Writer) -> JobView:
            job = (view := _admitted(writer, job_id, "promote", actor, if_match)).job
            after = actions.promoted(job, writer.first_queued(job.arm))
            told = () if after == job else (entry("promoted", job.arm, job, actor),)
            return applied(
                writer, view, job_change(view.arm, job, after, clock.now(), actor, *told)
            )

        return await self._store.write(change)

    async def delete(self, job_id: str, actor: Actor, if_match: str | None) -> None:
        def change(writer: Writer) -> None:
            job = (view := _admitted(writer, job_id, "delete", actor, if_match)).job
            writer.delete(job)
            arm = replace(view.arm, last_job=None) if view.arm.last_job == job.id else None
            writer.apply(Change(arm=arm, events=(entry("deleted", job.arm, job, actor),)))

        await self._store.write(change)


def admit(view: JobView, action: str, actor: Actor, if_match: str | None) -> JobView:
    """Every action on a job passes here: who may, If-Match, the phase and the obstacles."""
    actions.permit(actor, action, view.arm, view.job)
    require_match(if_match, view)
    actions.require(view, action)
    return view


def _admitted(
    writer: Writer, job_id: str, action: str, actor: Actor, if_match: str | None
) -> JobView:
    return admit(writer.view_of(writer.lock_job(job_id)), action, actor, if_match)


def applied(writer: Writer, view: JobView, change: Change) -> JobView:
    """Store the change, and return the job's view after it."""
    writer.apply(change)
    return writer.view_of(change.job or view.job)
