"""List jobs and their moves, in pages or whole."""

from itertools import zip_longest

from beltsort.jobs.model import Job, Scene
from beltsort.planning import Moves
from beltsort.schemas import JobStatus, MoveRecord, Page
from beltsort.service.arms import Arms
from beltsort.store import JobFilter, Reader, Store
from beltsort.views.paging import PIECE, Rows, cursor_numbers
from beltsort.views.status import job_status

_JOB_COLUMNS = (
    "id", "label", "arm", "state", "reason", "strategy", "sample_count", "moves_done",
    "moves_total", "moving_seconds", "from_job", "created_at", "started_at", "finished_at",
)  # fmt: skip


class Records:
    """Reads the store in its queue for long reads, so that no list holds up a status."""

    def __init__(self, store: Store, arms: Arms) -> None:
        self._store = store
        self._arms = arms

    async def jobs(self, wanted: JobFilter, cursor: str | None, limit: int) -> Page[JobStatus]:
        before = None if cursor is None else cursor_numbers(cursor, 1)[0]

        def read(reader: Reader) -> Page[JobStatus]:
            jobs = reader.jobs(wanted, before=before, limit=limit + 1)
            return Page[JobStatus](
                items=[self._status(scene) for scene in reader.scenes(jobs[:limit])],
                next_cursor=str(jobs[limit - 1].seq) if len(jobs) > limit else None,
            )

        return await self._store.read(read, long=True)

    async def all_jobs(self, wanted: JobFilter) -> Rows:
        async def rows(page: Page[JobStatus]) -> Rows:
            yield [_JOB_COLUMNS]
            while True:
                yield [_job_row(status) for status in page.items]
                if page.next_cursor is None:
                    return
                page = await self.jobs(wanted, page.next_cursor, 100)

        return rows(await self.jobs(wanted, None, 100))

    async def moves(self, job_id: str, cursor: str | None, limit: int) -> Page[MoveRecord]:
        after = 0 if cursor is None else cursor_numbers(cursor, 1)[0]
        job, moves = await self._moves(job_id)
        rows = await self._move_rows(job, moves, after, limit)
        return Page[MoveRecord].model_validate(
            {
                "items": [dict(zip(MoveRecord.model_fields, row, strict=True)) for row in rows],
                "next_cursor": str(after + limit) if after + limit < len(moves) else None,
            }
        )

    async def all_moves(self, job_id: str) -> Rows:
        job, moves = await self._moves(job_id)

        async def rows() -> Rows:
            yield [tuple(MoveRecord.model_fields)]
            for after in range(0, len(moves), PIECE):
                yield await self._move_rows(job, moves, after, PIECE)

        return rows()

    def _status(self, scene: Scene) -> JobStatus:
        return job_status(scene, self._arms.store_down(scene.job.arm))

    async def _moves(self, job_id: str) -> tuple[Job, Moves]:
        def read(reader: Reader) -> tuple[Job, Moves]:
            job = reader.job(job_id)
            return job, reader.plan(job).all_moves()

        return await self._store.read(read, long=True)

    async def _move_rows(
        self, job: Job, moves: Moves, after: int, count: int
    ) -> list[tuple[object, ...]]:
        last, times = min(after + count, job.moves_done), []
        if after < last:
            times = await self._store.read(lambda reader: reader.finish_times(job, after, last))
        pairs = zip_longest(moves[after : after + count], times)
        return [(number, *move, at) for number, (move, at) in enumerate(pairs, after + 1)]


def _job_row(status: JobStatus) -> tuple[object, ...]:
    fields = status.model_dump(mode="json")
    fields |= fields["progress"] | {"reason": status.reason and status.reason.code}
    return tuple(fields[column] for column in _JOB_COLUMNS)
