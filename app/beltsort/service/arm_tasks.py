"""The work that a runner needs done, which may be too long for the event loop."""

from collections.abc import Sequence

from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.passes import Pass
from beltsort.jobs.progress import NewPlan, PlanRequest
from beltsort.jobs.seeing import Sighting
from beltsort.work import belts, sightings
from beltsort.work.belts import StoredBelt, plans_quickly
from beltsort.work.workers import Workers


class ArmTasks:
    """Does a runner's `Tasks` in the pool for recovery, so that they wait behind no preview."""

    def __init__(self, workers: Workers) -> None:
        self._pool = workers.recovery

    async def plan_rest(
        self, job: Job, batch: PackedBatch, plan: PackedPlan, request: PlanRequest
    ) -> NewPlan:
        belt = StoredBelt(batch, plan, job.moves_done)
        return await self._pool.run(
            belts.plan_rest, belt, request, quick=plans_quickly(belt, request)
        )

    async def judge(
        self, job: Job, batch: PackedBatch, plan: PackedPlan, request: PlanRequest, read: Pass,
        vouched: Sequence[str],
    ) -> Sighting:  # fmt: skip
        belt = StoredBelt(batch, plan, job.moves_done)
        return await self._pool.run(
            sightings.judge, job, belt, read, vouched, request, quick=plans_quickly(belt, request)
        )
