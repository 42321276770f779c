"""Keep removing the jobs that are older than `retention_days`."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from beltsort.errors import Refusal
from beltsort.store import Store, retention

log = logging.getLogger(__name__)

_JOBS_IN_A_SEARCH = 500
# Between two steps the store is free for moves and requests.
_REST_SECONDS = 0.02
_SEARCH_SECONDS = 600


async def remove_old_jobs(store: Store, days: float, endpoints: Collection[str]) -> None:
    """Run until cancelled. Events that one of the `endpoints` is still owed keep their job."""
    kept = timedelta(days)
    while True:
        with suppress(Refusal):
            while count := await _remove_some(store, datetime.now(UTC) - kept, endpoints):
                log.info("jobs removed after retention_days: %d", count)
        await asyncio.sleep(min(_SEARCH_SECONDS, max(1, kept.total_seconds() / 10)))


async def _remove_some(store: Store, cutoff: datetime, endpoints: Collection[str]) -> int:
    jobs = await store.read(
        lambda reader: retention.expired_jobs(reader, cutoff, endpoints, _JOBS_IN_A_SEARCH),
        long=True,
    )
    for job, arm in jobs:
        done = False
        while not done:
            done = await store.write(partial(retention.remove_some, job_id=job, arm_name=arm))
            await asyncio.sleep(_REST_SECONDS)
    return len(jobs)
