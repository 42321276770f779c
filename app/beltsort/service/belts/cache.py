"""Read a job's batch and plan, and lay its belt out, once for all who ask."""

import asyncio
from array import array
from dataclasses import dataclass, field

from beltsort.errors import Refusal
from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedPlan, unpack
from beltsort.jobs.readings import Samples
from beltsort.planning import COMPILED
from beltsort.store import Reader, Store
from beltsort.views.belts import Layout
from beltsort.work import layouts
from beltsort.work.workers import Pool

KEEP_SECONDS = 5.0
# A page is traced through up to this many moves. Past that, the belt is laid out again.
_TRACED_MOVES = 32
# The most moves or samples that interpreted code goes through in milliseconds.
_QUICK_MOVES = 500
_QUICK_SAMPLES = 50_000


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
    expiry: asyncio.TimerHandle | None = field(default=None, repr=False)


class BeltCache:
    """Keeps the contents of the jobs that were asked for last, for a few seconds.

    One request at a time reads or lays out, so those behind it find the work done.
    """

    def __init__(self, store: Store, pool: Pool, *, most_bytes: int, long_reads: bool) -> None:
        self._store = store
        self._pool = pool
        self._most_bytes = most_bytes
        self._long_reads = long_reads
        self._oldest_first: dict[tuple[str, int], Contents] = {}
        self._turn = asyncio.Lock()

    async def contents(self, job: Job) -> Contents:
        async with self._turn:
            return await self._contents(job)

    async def layout(self, job: Job, moves_done: int | None) -> Layout:
        """Return the belt after `moves_done` moves, or else after at least the job's own."""
        if kept := self._oldest_first.get((job.id, job.plan_revision)):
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
        if key not in self._oldest_first:
            contents = await self._store.read(lambda r: _read(r, job), long=self._long_reads)
            room = self._most_bytes - contents.size
            while self._oldest_first and sum(c.size for c in self._oldest_first.values()) > room:
                self._drop(next(iter(self._oldest_first)))
        else:
            contents = self._drop(key)
        self._oldest_first[key] = contents
        contents.expiry = asyncio.get_running_loop().call_later(KEEP_SECONDS, self._drop, key)
        return contents

    def _drop(self, key: tuple[str, int]) -> Contents:
        contents = self._oldest_first.pop(key)
        if contents.expiry:
            contents.expiry.cancel()
        return contents

    async def _move_to(self, contents: Contents, moves_done: int) -> None:
        start, origins = contents.moves_done, contents.origins
        few = abs(moves_done - start) <= _QUICK_MOVES and len(origins) <= _QUICK_SAMPLES
        # Compiled, the moves are made without the GIL.
        contents.origins = await self._pool.run(
            layouts.after_moves, origins, contents.plan, start, moves_done, quick=COMPILED or few
        )
        contents.moves_done = moves_done

    async def _removed(self, contents: Contents) -> "array[int]":
        count = contents.samples.count
        if contents.removed is None:
            contents.removed = await self._pool.run(
                layouts.removed_origins, count, contents.plan.belt, quick=count <= _QUICK_SAMPLES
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
