"""Answer polls for a job's status, from memory where that is sure to be right."""

import asyncio

from beltsort.jobs.model import Scene
from beltsort.service.arms import Arms
from beltsort.store import Store
from beltsort.views.status import Rendered, render

_CACHED_JOBS = 1024
# With many waiting polls, each looks less often, so that together they stay a small load.
_REST_SECONDS_A_WAITER = 0.002


class Polling:
    """Keeps rendered statuses where one process sees every change, and parks the long polls."""

    def __init__(self, store: Store, arms: Arms) -> None:
        self._store = store
        self._changes = store.changes
        self._arms = arms
        self._cache: dict[str, tuple[int, Rendered]] = {}
        self._reading = asyncio.Lock()
        self._waiters = 0
        self._closing = False

    def render(self, scene: Scene) -> Rendered:
        return render(scene, self._arms.store_down(scene.job.arm))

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
            if len(self._cache) >= _CACHED_JOBS:
                del self._cache[next(iter(self._cache))]
            self._cache[job_id] = stamps.get(rendered.arm, 0), rendered
            return rendered

    async def wait(self, job_id: str, seconds: float, *, until_final: bool = False) -> Rendered:
        """Return the status once the job is final or needs a person, or after `seconds`."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        arm = (await self.status(job_id)).arm
        self._waiters += 1
        try:
            while True:
                signal = self._changes.signal(arm)
                rendered = await self.status(job_id)
                left = deadline - loop.time()
                at_rest = rendered.final or (rendered.needs_person and not until_final)
                if at_rest or left <= 0 or self._closing:
                    return rendered
                await asyncio.sleep(min(left, (self._waiters - 1) * _REST_SECONDS_A_WAITER))
                await self._changes.wait(signal, max(0, deadline - loop.time()))
        finally:
            self._waiters -= 1

    def answer_all(self) -> None:
        self._closing = True
        self._changes.wake_all()

    def _cached(self, job_id: str) -> Rendered | None:
        entry = self._cache.get(job_id)
        return entry[1] if entry and entry[0] == self._changes.stamp(entry[1].arm) else None

    async def _read(self, job_id: str) -> Rendered:
        return self.render(await self._store.read(lambda reader: reader.scene(reader.job(job_id))))
