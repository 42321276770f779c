"""Start, pause, resume, cancel, promote and delete jobs.

An action is stored before it is acknowledged, and reaches the runner that way, from any host.
"""

from dataclasses import replace

from beltsort import clock
from beltsort.jobs import actions
from beltsort.jobs.changes import Change, entry, job_change
from beltsort.jobs.lifecycle import Trigger
from beltsort.jobs.model import Actor, Scene
from beltsort.store import Store, Writer
from beltsort.views.status import require_match


class Control:
    """The actions that need no look at the belt."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def act(self, job_id: str, action: Trigger, actor: Actor, if_match: str | None) -> Scene:
        def change(writer: Writer) -> Scene:
            scene = writer.scene(writer.lock_job(job_id))
            actions.require_role(actor, scene.job)
            if action is not Trigger.PAUSE:
                actions.require_standing(actor, scene.arm)
            require_match(if_match, scene)
            starts = action is Trigger.START
            after = actions.start_unread(scene) if starts else actions.act(scene, action)
            return applied(
                writer, scene, job_change(scene.arm, scene.job, after, clock.now(), actor)
            )

        return await self._store.write(change)

    async def promote(self, job_id: str, actor: Actor, if_match: str | None) -> Scene:
        def change(writer: Writer) -> Scene:
            scene = writer.scene(job := writer.lock_job(job_id))
            require_match(if_match, scene)
            after = actions.promoted(job, writer.first_queued(job.arm))
            told = () if after == job else (entry("promoted", job.arm, job, actor),)
            return applied(
                writer, scene, job_change(scene.arm, job, after, clock.now(), actor, *told)
            )

        return await self._store.write(change)

    async def delete(self, job_id: str, actor: Actor, if_match: str | None) -> None:
        def change(writer: Writer) -> None:
            scene = writer.scene(job := writer.lock_job(job_id))
            require_match(if_match, scene)
            if not job.state.final:
                raise actions.refuse_in_state(job, "deleted", "Cancel it first.")
            writer.delete(job)
            arm = replace(scene.arm, last_job=None) if scene.arm.last_job == job.id else None
            writer.apply(Change(arm=arm, events=(entry("deleted", job.arm, job, actor),)))

        await self._store.write(change)


def applied(writer: Writer, scene: Scene, change: Change) -> Scene:
    """Store the change, and return the job's scene after it."""
    writer.apply(change)
    return writer.scene(change.job or scene.job)
