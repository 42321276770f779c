"""Preview a plan, or solve a text problem. Nothing is stored."""

from collections.abc import Callable
from functools import partial

from beltsort.formats.upload import Upload
from beltsort.planning import is_quick
from beltsort.service.arms import Arms
from beltsort.work import batches
from beltsort.work.uploads import plan_upload
from beltsort.work.workers import QUICK_BYTES, Workers


class Plans:
    """Answers the routes that only compute."""

    def __init__(self, arms: Arms, workers: Workers) -> None:
        self._arms = arms
        self._pool = workers.general

    async def preview(self, upload: Upload, with_heights: bool) -> bytes:
        preview = partial(batches.preview, with_heights=with_heights)
        return await plan_upload(self._pool, preview, upload, await self._arms.known())

    async def solve(self, solver: Callable[[bytes], bytes], data: bytes) -> bytes:
        # A sample takes at least two bytes.
        quick = len(data) <= QUICK_BYTES and is_quick(len(data) // 2)
        return await self._pool.run(solver, data, quick=quick)

    async def arrivals(self, data: bytes) -> bytes:
        return await self.solve(batches.arrivals, data)
