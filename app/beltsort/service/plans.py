"""Preview a plan, or solve a text problem. Nothing is stored."""

from collections.abc import Callable

from beltsort.formats.sheets import is_workbook
from beltsort.formats.upload import Upload, read_upload
from beltsort.planning import is_quick
from beltsort.service.arms import Arms
from beltsort.work import batches
from beltsort.work.uploads import read_if_small
from beltsort.work.workers import QUICK_BYTES, Workers


class Plans:
    """Answers the routes that only compute."""

    def __init__(self, arms: Arms, workers: Workers) -> None:
        self._arms = arms
        self._lane = workers.bulk

    async def preview(self, upload: Upload, with_heights: bool) -> bytes:
        arms = await self._arms.known()
        given = await read_if_small(self._lane, upload, read_upload)
        if isinstance(given, Upload):
            quick, workbook = False, is_workbook(given.data)
        else:
            quick, workbook = batches.is_quick(len(given.batch.heights), given.options, arms), False
        return await self._lane.run(
            batches.preview, given, arms, with_heights, quick=quick, workbook=workbook
        )

    async def solve(self, solver: Callable[[bytes], bytes], data: bytes) -> bytes:
        # A sample takes at least two bytes.
        quick = len(data) <= QUICK_BYTES and is_quick(len(data) // 2)
        return await self._lane.run(solver, data, quick=quick)

    async def arrivals(self, data: bytes) -> bytes:
        return await self.solve(batches.arrivals, data)
