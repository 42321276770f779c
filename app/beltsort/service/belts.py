"""A job's belt as it lies after the moves that are done, in pages or whole."""

import asyncio
import json
from array import array
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from decimal import Decimal

from beltsort.errors import Refusal
from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.readings import Samples
from beltsort.store import Reader, Store
from beltsort.views.paging import PIECE, Rows, cursor_numbers
from beltsort.work.workers import Workers

_QUICK_MOVES = 500


@dataclass(frozen=True)
class _Layout:
    job: Job
    moves_done: int
    origins: "array[int]"
    batch: Samples

    @property
    def certain(self) -> bool:
        return self.job.certain and self.moves_done == self.job.moves_done

    def samples(self, after: int, count: int) -> Iterator[tuple[int, int, str, str]]:
        """Position, origin, and the id and height as JSON."""
        for position, origin in enumerate(self.origins[after : after + count], after + 1):
            yield position, origin, self.batch.id_text(origin), self.batch.heights.of(origin)

    def removed_json(self) -> str:
        if len(self.origins) == self.batch.count:
            return ""
        return ",".join(
            f'{{"origin":{origin},"id":{self.batch.id_text(origin)},'
            f'"height":{self.batch.heights.of(origin)}}}'
            for origin in sorted(set(range(1, self.batch.count + 1)).difference(self.origins))
        )


class Belts:
    def __init__(self, store: Store, workers: Workers) -> None:
        self._store = store
        self._workers = workers
        # The last belt laid out, since its next page is likely to be asked for.
        self._laid_out: tuple[tuple[str, int, int], array[int]] | None = None

    async def page(self, job_id: str, cursor: str | None, limit: int | None) -> AsyncIterator[str]:
        """A `schemas.BeltPage`, written by hand because a height may have any number of digits."""
        revision, moves_done, after = (
            (None, None, 0) if cursor is None else cursor_numbers(cursor, 3)
        )
        belt = await self._lay_out(job_id, revision, moves_done)
        job, count = belt.job, len(belt.origins)
        end = count if limit is None else min(count, after + limit)
        head = {
            "moves_done": belt.moves_done,
            "certain": belt.certain,
            "next_cursor": f"{job.revision}.{belt.moves_done}.{end}" if end < count else None,
        }

        async def pieces() -> AsyncIterator[str]:
            yield json.dumps(head, separators=(",", ":")).removesuffix("}")
            yield ',"removed":' + ("null" if after else f"[{belt.removed_json()}]") + ',"samples":['
            for start in range(after, end, PIECE):
                yield "," * (start > after) + ",".join(
                    f'{{"position":{position},"origin":{origin},"id":{id},"height":{height}}}'
                    for position, origin, id, height in belt.samples(start, min(PIECE, end - start))
                )
                await asyncio.sleep(0)
            yield "]}"

        return pieces()

    async def whole(self, job_id: str) -> tuple[int, bool, Rows]:
        """The moves done, whether the order is certain, and the belt after those moves."""
        belt = await self._lay_out(job_id, None, None)

        async def rows() -> Rows:
            yield [("position", "origin", "id", "height")]
            for after in range(0, len(belt.origins), PIECE):
                samples = belt.samples(after, PIECE)
                yield [(p, o, json.loads(id), Decimal(height)) for p, o, id, height in samples]

        return belt.moves_done, belt.certain, rows()

    async def as_submitted(self, job_id: str) -> AsyncIterator[str]:
        """A `schemas.BatchRequest` with the job's samples, label and metadata."""

        def read(reader: Reader) -> tuple[Job, PackedBatch]:
            return (job := reader.job(job_id)), reader.batch(job)

        job, batch = await self._store.read(read, long=True)
        samples = Samples(batch)
        options = {"label": job.label, "metadata": job.metadata}

        async def pieces() -> AsyncIterator[str]:
            yield '{"samples":['
            for start in range(1, samples.count + 1, PIECE):
                yield "," * (start > 1) + ",".join(
                    f'{{"id":{samples.id_text(origin)},"height":{samples.heights.of(origin)}}}'
                    for origin in range(start, min(start + PIECE, samples.count + 1))
                )
                await asyncio.sleep(0)
            yield "]," + json.dumps(options, separators=(",", ":")).removeprefix("{")

        return pieces()

    async def _lay_out(self, job_id: str, revision: int | None, moves_done: int | None) -> _Layout:
        def read(reader: Reader) -> tuple[Job, PackedBatch, PackedPlan]:
            job = reader.job(job_id)
            return job, reader.batch(job), reader.plan(job)

        job, batch, plan = await self._store.read(read, long=True)
        done = job.moves_done if moves_done is None else moves_done
        if revision not in (None, job.revision) or not plan.base <= done <= job.moves_done:
            raise Refusal("stale", "The job was planned anew since. Start again without cursor.")
        key = (job.id, job.revision, done)
        if self._laid_out is None or self._laid_out[0] != key:
            quick = done - plan.base <= _QUICK_MOVES
            self._laid_out = key, await self._workers.bulk.run(plan.belt_after, done, quick=quick)
        return _Layout(job, done, self._laid_out[1], Samples(batch))
