"""Turn a command's parameters into a batch, and start its job at most once."""

import json
from contextlib import suppress

from beltsort.client import ApiError, AsyncClient, Unreachable
from beltsort.schemas import JobStatus


def batch_of(arm: str, heights: list[float], ids: list[str], options: str) -> bytes:
    """Return the JSON of a batch, which the service checks."""
    if ids and len(ids) != len(heights):
        raise ValueError(f"There are {len(heights)} heights and {len(ids)} ids. Give one for each.")
    fields: dict[str, object] = {"arm": arm} if arm else {}
    if ids:
        fields["samples"] = [
            {"id": id or None, "height": height} for id, height in zip(ids, heights, strict=True)
        ]
    elif heights:
        fields["heights"] = heights
    more = None
    with suppress(ValueError):
        more = json.loads(options.strip() or "{}")
    if not isinstance(more, dict):
        raise ValueError('Options must be empty, or a JSON object such as {"descending": true}.')
    if twice := fields.keys() & more.keys():
        raise ValueError(f"{min(twice)} is given twice, in Options and beside it. Keep one.")
    return json.dumps(fields | more).encode()


async def start(client: AsyncClient, job: JobStatus) -> None:
    """Start a queued job. If that is refused, cancel it, so that nobody starts it later."""
    if job.state != "queued":
        return
    try:
        await client.start(job.id)
    except Unreachable:
        # It may have arrived. If it has not, the job says that it waits to be started.
        return
    except ApiError as refusal:
        # The ids of a batch are no scan, so on an arm that wants one, a person starts the job.
        if refusal.problem.status >= 500 or refusal.problem.code == "check_required":
            return
        job = await client.status(job.id)
        if job.state != "queued" or not (job.needs_person or (await client.arm(job.arm)).hardware):
            # Someone else has started or cancelled it, or a simulator starts it in its turn.
            return
        await client.cancel(job.id, note="Its start through SiLA 2 was refused.")
        raise
