"""Decide, from its size and kind alone, where an upload is read."""

from collections.abc import Callable
from typing import TypeVar

from beltsort.formats.sheets import is_workbook
from beltsort.formats.upload import Upload, unwrapped
from beltsort.work.workers import QUICK_BYTES, Lane

T = TypeVar("T")

# Larger uploads are read and planned in one task, since passing their samples back is dear.
SMALL_BYTES = 64 * 1024


async def read_if_small(lane: Lane, upload: Upload, read: Callable[[Upload], T]) -> T | Upload:
    """Return what `read` makes of a small upload, or else a large one without its form."""
    if upload.is_form:
        upload = await lane.run(unwrapped, upload, quick=len(upload.data) <= SMALL_BYTES)
    if len(upload.data) > SMALL_BYTES:
        return upload
    # However small, a workbook may unpack to anything, and can crash its reader.
    workbook = is_workbook(upload.data)
    quick = len(upload.data) <= QUICK_BYTES and not workbook
    return await lane.run(read, upload, quick=quick, workbook=workbook)
