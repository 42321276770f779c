"""Read a job's batch and plan, and lay its belt out, once for all who ask."""

import asyncio
from array import array
from dataclasses import dataclass

from cachetools import TTLCache

from beltsort.errors import Refusal
from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedPlan, unpack
from beltsort.jobs.readings import Samples
from beltsort.planning import COMPILED, is_quick
from beltsort.store import Reader, Store
from beltsort.views.belts import Layout
from beltsort.work import layouts
from beltsort.work.workers import Pool

KEEP_SECONDS = 5.0
# A page is traced through up to this many moves. Past that, the belt is laid out again.
_TRACED_MOVES = 32


class PlannedAnew(Refusal):
    """The job has another plan than the one that was asked about."""

    def __init__(self) -> None:
        super().__init__("stale", "The job was planned anew since. Start again without cursor.")


@dataclass
class Contents:
    """A job's samples and plan, and its belt as it was last laid out."""

    samples: Samples
    plan: PackedPlan
    size: int
    moves_done: int
    origins: "array[int]"
    removed: "array[int] | None" = None
    # The most finished moves that any request has seen.
    furthest: int = 0


class BeltCache:
    """Keeps the contents of the jobs that were asked for last, for a few seconds.

    One request at a time reads or lays out, so those behind it find the work done.
    """

    def __init__(self, store: Store, pool: Pool, *, most_bytes: int, long_reads: bool) -> None:
        self._store = store
        self._pool = pool
        self._long_reads = long_reads
        self._kept: TTLCache[tuple[str, int], Contents] = TTLCache(
            most_bytes, KEEP_SECONDS, getsizeof=lambda contents: contents.size
        )
        self._turn = asyncio.Lock()

    async def contents(self, job: Job) -> Contents:
        async with self._turn:
            return await self._contents(job)

    async def layout(self, job: Job, moves_done: int | None) -> Layout:
        """Return the belt after `moves_done` moves, or else after at least the job's own."""
        if kept := self._kept.get((job.id, job.plan_revision)):
            kept.furthest = max(kept.furthest, job.moves_done)
        async with self._turn:
            contents = await self._contents(job)
            if moves_done is None:
                # Those who waited while the arm went on can share a later belt than they saw.
                moves_done = max(contents.moves_done, job.moves_done)
                if moves_done - contents.moves_done > _TRACED_MOVES:
                    moves_done = max(contents.furthest, moves_done)
            elif not contents.plan.base <= moves_done <= job.moves_done:
                raise PlannedAnew
            if abs(moves_done - contents.moves_done) > _TRACED_MOVES:
                await self._move_to(contents, moves_done)
            traced = layouts.moves_between(contents.plan, contents.moves_done, moves_done)
            removed = await self._removed(contents) if job.plan_revision else array("i")
            return Layout(job, moves_done, contents.samples, contents.origins, [*traced], removed)

    async def _contents(self, job: Job) -> Contents:
        key = job.id, job.plan_revision
        contents = self._kept.get(key) or await self._store.read(
            lambda reader: _read(reader, job), long=self._long_reads
        )
        if contents.size <= self._kept.maxsize:
            self._kept[key] = contents
        return contents

    async def _move_to(self, contents: Contents, moves_done: int) -> None:
        start, origins = contents.moves_done, contents.origins
        few = is_quick(max(len(origins), abs(moves_done - start)))
        # Compiled, the moves are made without the GIL.
        contents.origins = await self._pool.run(
            layouts.after_moves, origins, contents.plan, start, moves_done, quick=COMPILED or few
        )
        contents.moves_done = moves_done

    async def _removed(self, contents: Contents) -> "array[int]":
        count = contents.samples.count
        if contents.removed is None:
            contents.removed = await self._pool.run(
                layouts.removed_origins, count, contents.plan.belt, quick=is_quick(count)
            )
        return contents.removed


def _read(reader: Reader, job: Job) -> Contents:
    if reader.job(job.id).plan_revision != job.plan_revision:
        raise PlannedAnew
    batch, plan = reader.batch(job), reader.plan(job)
    blobs = (batch.heights, batch.ids or b"", plan.belt, plan.moves)
    # Beside the blobs there are three arrays with a number for each sample, and the objects.
    size = sum(map(len, blobs)) + 12 * batch.sample_count + 16 * 1024
    return Contents(Samples(batch), plan, size, plan.base, unpack(plan.belt))
