"""A job's belt, batch and moves, in pages or whole."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from beltsort.jobs.model import Job
from beltsort.jobs.packed import PackedPlan, unpack
from beltsort.planning import Moves
from beltsort.schemas import MoveRecord
from beltsort.schemas.batches import lasting
from beltsort.service.belts.cache import BeltCache, Contents, PlannedAnew
from beltsort.store import Reader, Store
from beltsort.views.belts import BELT_COLUMNS, Layout, submitted_json
from beltsort.views.paging import PIECE, Rows, cursor_numbers, page_json, parts_of
from beltsort.work.pacing import LARGE_BYTES, Pacer, RequestLimit
from beltsort.work.workers import Workers

T = TypeVar("T")

MOST_DOWNLOADS = 4
MOST_PAGES = 256

_SMALL_MOVES = 20_000
_PIECE_BYTES = 64 * 1024
_MOVE_COLUMNS = tuple(MoveRecord.model_fields)
_MIB = 1024 * 1024


@dataclass(frozen=True)
class _Found:
    """A job, with what tells the cost of an answer before its blobs are read."""

    job: Job
    submitted_count: int
    batch_bytes: int

    @property
    def large(self) -> bool:
        return self.batch_bytes > LARGE_BYTES

    def samples_in(self, size: int) -> int:
        """Return how many samples take about that many bytes."""
        return size * self.submitted_count // self.batch_bytes


class Belts:
    """Keeps small and large jobs apart, since an operator needs a small job's belt to recover."""

    def __init__(self, store: Store, workers: Workers) -> None:
        self._store = store
        self._small = BeltCache(store, workers.recovery, most_bytes=16 * _MIB, long_reads=False)
        self._large = BeltCache(store, workers.general, most_bytes=128 * _MIB, long_reads=True)
        self._small_pacer, self._large_pacer = Pacer(), Pacer(bulk=True)
        self._downloads = RequestLimit(MOST_DOWNLOADS, "large downloads")
        self._pages = RequestLimit(MOST_PAGES, "pages of large jobs")

    async def page(self, job_id: str, cursor: str | None, limit: int | None) -> AsyncIterator[str]:
        """A `schemas.BeltPage`."""
        revision, moves_done, after = (
            (None, None, 0) if cursor is None else cursor_numbers(cursor, 3)
        )

        async def answer(found: _Found) -> AsyncIterator[str]:
            if revision not in (None, found.job.plan_revision):
                raise PlannedAnew
            count = found.job.sample_count
            wanted = range(after, count if limit is None else min(count, after + limit))
            removed = 0 if after else found.submitted_count - count
            download = len(wanted) + removed > min(found.samples_in(LARGE_BYTES), 2000)
            cache = await self._admit(found, download=download)
            pieces = self._page(found, await cache.layout(found.job, moves_done), wanted)
            # A page is made at once, so that a slow reader does not keep the job in memory.
            return pieces if download else _only("".join([piece async for piece in pieces]))

        return await (
            answer(await self._find(job_id)) if cursor else self._answer_afresh(job_id, answer)
        )

    async def whole(self, job_id: str) -> tuple[int, bool, str, Rows]:
        """The moves done, whether the order is certain and verified, and the belt as it lies."""

        async def answer(found: _Found) -> tuple[int, bool, str, Rows]:
            cache = await self._admit(found, download=True)
            belt = await cache.layout(found.job, None)
            return belt.moves_done, belt.certain, found.job.verified, rows(found, belt)

        async def rows(found: _Found, belt: Layout) -> Rows:
            yield [BELT_COLUMNS]
            async for part in self._parts(found, range(belt.count)):
                yield belt.rows(part)

        return await self._answer_afresh(job_id, answer)

    async def as_submitted(self, job_id: str) -> AsyncIterator[str]:
        """A `schemas.BatchRequest` with the job's samples, its label and its lasting options."""
        found, contents = await self._answer_afresh(job_id, partial(self._open, download=True))
        samples, job = contents.samples, found.job
        options = {"label": job.label, "metadata": None} | lasting(job.options)

        async def pieces() -> AsyncIterator[str]:
            yield '{"samples":['
            async for part in self._parts(found, range(samples.count)):
                yield "," * (part.start > 0) + submitted_json(samples, part)
            yield "]," + json.dumps(options, separators=(",", ":")).removeprefix("{")

        return pieces()

    async def moves(self, job_id: str, cursor: str | None, limit: int) -> str:
        """A page of `schemas.MoveRecord`."""
        after = 0 if cursor is None else cursor_numbers(cursor, 1)[0]
        found, contents = await self._answer_afresh(job_id, partial(self._open, download=False))
        end, pacer = min(after + limit, contents.plan.move_count), self._pacer(found.large)
        items = [
            MoveRecord.model_validate(dict(zip(_MOVE_COLUMNS, row, strict=True))).model_dump_json()
            for part in parts_of(range(after, end), PIECE // 2)
            for row in await self._move_rows(found.job, contents.plan, part, pacer)
        ]
        return page_json(items, str(end) if end < contents.plan.move_count else None)

    async def all_moves(self, job_id: str) -> Rows:
        found, contents = await self._answer_afresh(job_id, partial(self._open, download=True))
        plan = contents.plan
        if large := found.large or plan.move_count > _SMALL_MOVES:
            await self._downloads.take()

        async def rows() -> Rows:
            yield [_MOVE_COLUMNS]
            for part in parts_of(range(plan.move_count), PIECE):
                yield await self._move_rows(found.job, plan, part, self._pacer(large))

        return rows()

    async def _find(self, job_id: str) -> _Found:
        def read(reader: Reader) -> _Found:
            job = reader.job(job_id)
            return _Found(job, *reader.batch_size(job))

        return await self._store.read(read)

    async def _answer_afresh(self, job_id: str, answer: Callable[[_Found], Awaitable[T]]) -> T:
        """Start again if the job is planned anew between the reads of its row and of its plan."""
        while True:
            with suppress(PlannedAnew):
                return await answer(await self._find(job_id))

    async def _admit(self, found: _Found, *, download: bool) -> BeltCache:
        if not found.large:
            return self._small
        await (self._downloads if download else self._pages).take()
        return self._large

    async def _open(self, found: _Found, *, download: bool) -> tuple[_Found, Contents]:
        cache = await self._admit(found, download=download)
        return found, await cache.contents(found.job)

    def _pacer(self, large: bool) -> Pacer:
        return self._large_pacer if large else self._small_pacer

    async def _parts(self, found: _Found, samples: range) -> AsyncIterator[range]:
        """Give each piece's share of the samples when it is that piece's turn."""
        for part in parts_of(samples, min(PIECE, found.samples_in(_PIECE_BYTES) + 1)):
            await self._pacer(found.large).turn()
            yield part

    async def _page(self, found: _Found, belt: Layout, wanted: range) -> AsyncIterator[str]:
        more = wanted.stop < belt.count
        head = {
            "moves_done": belt.moves_done,
            "certain": belt.certain,
            "verified": found.job.verified,
            "next_cursor": f"{belt.job.plan_revision}.{belt.moves_done}.{wanted.stop}"
            if more
            else None,
        }
        yield json.dumps(head, separators=(",", ":")).removesuffix("}")
        if wanted.start:
            yield ',"removed":null,"samples":['
        else:
            yield ',"removed":['
            async for part in self._parts(found, range(len(belt.removed))):
                yield "," * (part.start > 0) + belt.removed_json(part)
            yield '],"samples":['
        async for part in self._parts(found, wanted):
            yield "," * (part.start > wanted.start) + belt.samples_json(part)
        yield "]}"

    async def _move_rows(
        self, job: Job, plan: PackedPlan, part: range, pacer: Pacer
    ) -> list[tuple[object, ...]]:
        after, last, times = part.start, min(part.stop, job.moves_done), []
        if after < last:
            times = await self._store.read(lambda reader: reader.finish_times(job, after, last))
        await pacer.turn()
        pairs = zip_longest(Moves(unpack(plan.moves[8 * after : 8 * part.stop])), times)
        return [(number, *move, at) for number, (move, at) in enumerate(pairs, after + 1)]


async def _only(text: str) -> AsyncIterator[str]:
    yield text
