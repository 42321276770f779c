"""List jobs, and write lists out, in pages or whole."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import TypeVar

from beltsort.jobs.model import JobView
from beltsort.schemas import Event, JobStatus, Page
from beltsort.service.arms import Arms
from beltsort.store import JobFilter, Reader, Store
from beltsort.views.paging import Rows, cursor_numbers, page_json, parts_of
from beltsort.views.status import job_status, with_reading
from beltsort.work.pacing import Pacer, RequestLimit

T = TypeVar("T")

MOST_LIST_DOWNLOADS = 4
MOST_LISTS = 256

# A list of up to this many is short, unless it is a search.
_SHORT = 50
_JOBS_IN_A_PIECE = 20
_EVENTS_IN_A_PIECE = 100
_JOBS_IN_A_READ = 100
_OF_A_READING = ("at", "actor", "action", "moves_done", "result")
_JOB_COLUMNS = (
    "id", "label", "arm", "state", "reason", "strategy", "sample_count", "moves_done",
    "moves_total", "moving_seconds", "from_job", "created_at", "started_at", "finished_at",
    "verified",
)  # fmt: skip


class _Queue:
    """The lists of one length. They are made one after another, so only one is in memory."""

    def __init__(self, *, long: bool) -> None:
        self.long = long
        self.places = RequestLimit(MOST_LISTS, "lists")
        self.one_list = asyncio.Lock()
        self.pacer = Pacer(bulk=long)

    async def pieces(self, items: Sequence[T], size: int) -> AsyncIterator[Sequence[T]]:
        for part in parts_of(range(len(items)), size):
            await self.pacer.turn()
            yield items[part.start : part.stop]


class Lists:
    """Keeps short and long lists apart, so that no search or export holds up a dashboard."""

    def __init__(self, store: Store, arms: Arms) -> None:
        self._store = store
        self._arms = arms
        self._short, self._long = _Queue(long=False), _Queue(long=True)
        self._downloads = RequestLimit(MOST_LIST_DOWNLOADS, "downloads of lists")

    async def jobs(self, wanted: JobFilter, cursor: str | None, limit: int) -> str:
        """A page of `schemas.JobStatus`."""
        search = wanted.part_of_label or wanted.sample or wanted.finished_before
        search = search or wanted.search or wanted.since or wanted.until
        queue = self._long if search or limit > _SHORT else self._short
        await queue.places.take()
        async with queue.one_list:
            views, next_cursor = await self._read(wanted, cursor, limit, long=queue.long)
            items = [
                self._status(view).model_dump_json()
                async for piece in queue.pieces(views, _JOBS_IN_A_PIECE)
                for view in piece
            ]
        return page_json(items, next_cursor)

    async def all_jobs(self, wanted: JobFilter) -> Rows:
        async def rows(views: list[JobView], cursor: str | None) -> Rows:
            yield [_JOB_COLUMNS]
            while True:
                async for piece in self._long.pieces(views, _JOBS_IN_A_PIECE):
                    yield [_job_row(self._status(view)) for view in piece]
                if cursor is None:
                    return
                views, cursor = await self._read(wanted, cursor, _JOBS_IN_A_READ, long=True)

        await self._downloads.take()
        return rows(*await self._read(wanted, None, _JOBS_IN_A_READ, long=True))

    async def readings(self, job_id: str, cursor: str | None, limit: int) -> str:
        """A page of `schemas.StoredReading`."""
        after = 0 if cursor is None else cursor_numbers(cursor, 1)[0]
        await self._long.places.take()
        async with self._long.one_list:
            found, last = await self._store.read(
                lambda reader: reader.readings(reader.job(job_id), after=after, limit=limit),
                long=True,
            )
            items = [
                with_reading(each.reading, {name: getattr(each, name) for name in _OF_A_READING})
                async for piece in self._long.pieces(found, 1)
                for each in piece
            ]
        return page_json(items, None if last is None else str(last))

    async def events_json(self, page: Page[Event]) -> str:
        queue = self._long if len(page.items) > _EVENTS_IN_A_PIECE else self._short
        items = [
            event.model_dump_json()
            async for piece in queue.pieces(page.items, _EVENTS_IN_A_PIECE)
            for event in piece
        ]
        return page_json(items, page.next_cursor)

    async def event_rows(self, first: Page[Event], rows: Rows) -> Rows:
        """Pace the rows of an export that begins with the page `first`."""
        queue = self._short if first.next_cursor is None else self._long
        if queue.long:
            await self._downloads.take()
        return (
            piece async for some in rows async for piece in queue.pieces(some, _EVENTS_IN_A_PIECE)
        )

    def _status(self, view: JobView) -> JobStatus:
        return job_status(view, self._arms.store_down(view.job.arm))

    async def _read(
        self, wanted: JobFilter, cursor: str | None, limit: int, *, long: bool
    ) -> tuple[list[JobView], str | None]:
        before = None if cursor is None else cursor_numbers(cursor, 1)[0]

        def read(reader: Reader) -> tuple[list[JobView], str | None]:
            jobs = reader.jobs(wanted, before=before, limit=limit + 1)
            more = len(jobs) > limit
            return reader.views_of(jobs[:limit]), str(jobs[limit - 1].seq) if more else None

        return await self._store.read(read, long=long)


def _job_row(status: JobStatus) -> tuple[object, ...]:
    fields = status.model_dump(mode="json")
    fields |= fields["progress"] | {"reason": status.reason and status.reason.code}
    return tuple(fields[column] for column in _JOB_COLUMNS)
