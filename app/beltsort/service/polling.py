"""Answer polls for a job's status, from memory where that is sure to be right."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from cachetools import LRUCache

from beltsort.errors import Refusal
from beltsort.jobs.model import JobView
from beltsort.jobs.reasons import job_wait
from beltsort.runner.supervision import supervise
from beltsort.service.arms import Arms
from beltsort.store import Store
from beltsort.store.changes import ANY_ARM
from beltsort.views.paging import parts_of
from beltsort.views.status import Rendered, names_etag, render
from beltsort.work.pacing import Pacer, RequestLimit

MOST_JOB_POLLS = 4096
MOST_EVENT_POLLS = 256

_CACHED_JOBS = 1024
# A move wakes nobody, so the jobs of polls that wait for any change are read this often.
_PROGRESS_SECONDS = 0.25
_ROUNDS_TO_READ_ALL = 4
_JOBS_IN_A_READ = 100
_ANSWERS_IN_A_PIECE = 16


@dataclass(frozen=True, eq=False)
class _Poll:
    """A long poll that waits. An answer of None tells it to read the job for itself."""

    until_final: bool
    # With this, it waits for a status that has none of these ETags.
    known: str | None
    answer: "asyncio.Future[Rendered | None]"


class Polling:
    """Keeps rendered statuses where one process sees every change, and parks the long polls."""

    def __init__(self, store: Store, arms: Arms) -> None:
        self._store = store
        self._changes = store.changes
        self._arms = arms
        self._cache: LRUCache[str, tuple[int, Rendered]] = LRUCache(_CACHED_JOBS)
        self._reading = asyncio.Lock()
        self._job_polls = RequestLimit(MOST_JOB_POLLS, "long polls")
        self.event_polls = RequestLimit(MOST_EVENT_POLLS, "long polls")
        self._waiting: dict[str, dict[_Poll, None]] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._news = asyncio.Event()
        self._pacer = Pacer()
        self._closing = False

    def render(self, view: JobView) -> Rendered:
        return render(view, self._arms.store_down(view.job.arm))

    async def status(self, job_id: str) -> Rendered:
        # Word of another host's change comes too late to trust a cache.
        if self._store.shared:
            return await self._read(job_id)
        if rendered := self._cached(job_id):
            return rendered
        # One read serves all who ask at once.
        async with self._reading:
            if rendered := self._cached(job_id):
                return rendered
            stamps = self._changes.stamps()
            rendered = await self._read(job_id)
            self._cache[job_id] = stamps.get(rendered.arm, 0), rendered
            return rendered

    async def wait(
        self, job_id: str, seconds: float, *, until_final: bool = False, known: str | None = None
    ) -> Rendered:
        """Return the status once the job is final or needs a person, or after `seconds`.

        With `known`, as in If-None-Match, any change ends the wait, and needing a person does not.
        """
        if not seconds:
            return await self.status(job_id)
        deadline = asyncio.get_running_loop().time() + seconds
        while True:
            # It is entered before the read, so that no change falls between the two.
            poll = self._enter(job_id, until_final, known)
            try:
                status = await self.status(job_id)
                if self._ends(poll, status):
                    return status
                await self._job_polls.take()
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        if answer := await poll.answer:
                            return answer
                        continue
            finally:
                self._leave(job_id, poll)
            return await self.status(job_id)

    def answer_all(self) -> None:
        self._closing = True
        self._changes.wake_all()

    def _ends(self, poll: _Poll, status: Rendered) -> bool:
        if status.final or self._closing:
            return True
        if poll.known is not None:
            return not names_etag(poll.known, status.etag)
        return status.needs_person and not poll.until_final

    def _enter(self, job_id: str, until_final: bool, known: str | None) -> _Poll:
        poll = _Poll(until_final, known, asyncio.get_running_loop().create_future())
        self._waiting.setdefault(job_id, {})[poll] = None
        if self._watcher is None:
            self._news = self._changes.signal(ANY_ARM)
            self._watcher = supervise("answering long polls", self._watch)
        return poll

    def _leave(self, job_id: str, poll: _Poll) -> None:
        del self._waiting[job_id][poll]
        if not self._waiting[job_id]:
            del self._waiting[job_id]
        if self._watcher and not self._waiting:
            self._watcher.cancel()
            self._watcher = None

    async def _watch(self) -> None:
        """After each change, read every awaited job once, however many polls wait for it."""
        rounds = count(1)
        while True:
            # Where other hosts write, word of a change may be lost, so all are read now and then.
            due = self._store.shared and next(rounds) % _ROUNDS_TO_READ_ALL == 0
            if await self._changes.wait(self._news, _PROGRESS_SECONDS) or due:
                self._news, ids = self._changes.signal(ANY_ARM), list(self._waiting)
            else:
                ids = [id for id, polls in self._waiting.items() if any(p.known for p in polls)]
            for part in parts_of(range(len(ids)), _JOBS_IN_A_READ):
                await self._answer_polls(ids[part.start : part.stop])

    async def _answer_polls(self, ids: list[str]) -> None:
        # A poll that comes during the read must not get an answer from before it came.
        waiting = {id: list(self._waiting.get(id, ())) for id in ids}
        views = {}
        with suppress(Refusal):
            found = await self._store.read(lambda reader: reader.views_of(reader.find_jobs(ids)))
            views = {view.job.id: view for view in found}
        await self._pacer.turn()
        answered = 0
        for id, polls in waiting.items():
            answer = None
            if view := views.get(id):
                wait = job_wait(view, self._arms.store_down(view.job.arm))
                final, needs_person = view.job.state.final, wait is not None and wait.needs_person
                may_end = final or needs_person or self._closing or any(p.known for p in polls)
                answer = self.render(view) if may_end else None
                polls = [poll for poll in polls if answer and self._ends(poll, answer)]
            # The newest are the likeliest to have a client that still listens.
            for poll in reversed(polls):
                if not poll.answer.done():
                    poll.answer.set_result(answer)
                    if (answered := answered + 1) % _ANSWERS_IN_A_PIECE == 0:
                        await self._pacer.turn()

    def _cached(self, job_id: str) -> Rendered | None:
        entry = self._cache.get(job_id)
        return entry[1] if entry and entry[0] == self._changes.stamp(entry[1].arm) else None

    async def _read(self, job_id: str) -> Rendered:
        return self.render(
            await self._store.read(lambda reader: reader.view_of(reader.job(job_id)))
        )
