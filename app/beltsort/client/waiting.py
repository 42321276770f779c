"""Wait for a job, or follow a job or the events, by long polls that outlast any outage."""

import math
import time
from collections.abc import Callable, Mapping
from typing import Literal

import httpx

from beltsort.client.answers import parsed
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.steps import Item, Items, Pause, Steps
from beltsort.client.transport import Transport, may_pass, pause_after
from beltsort.schemas import Event, JobStatus, Page

# It is given the error when an outage begins, and None when the outage is over.
OutageListener = Callable[[ApiError | Unreachable | None], object]

_POLL_SECONDS = 30
_SPARE_SECONDS = 5
# Also after an answer with no news, since a service that is shutting down gives those at once.
_PAUSE_SECONDS = 0.25


def wait_for_job(
    transport: Transport, path: str, timeout: float | None, until: Literal["final"] | None
) -> Steps[JobStatus]:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        seconds = round(max(0, min(deadline - time.monotonic(), _POLL_SECONDS)), 3)
        answer = yield from _poll(transport, path, seconds, {"until": until})
        failure = None
        if isinstance(answer, httpx.Response):
            job = parsed(JobStatus, answer)
            if job.state.final or (job.needs_person and until is None):
                return job
        else:
            failure = answer
        if (left := deadline - time.monotonic()) <= 0:
            id = path.rpartition("/")[2]
            raise TimeoutError(f"Job {id} was not seen to end in {timeout} s.") from failure
        yield Pause(min(left, pause_after(failure, _PAUSE_SECONDS)))


def follow_job(transport: Transport, path: str, on_outage: OutageListener) -> Items[JobStatus]:
    # The first read has the usual repeats, since a wrong address is not worth waiting on for ever.
    answer = yield from transport.send("GET", path, repeatable=True)
    while True:
        yield Item(job := parsed(JobStatus, answer))
        if job.state.final:
            return
        known = {"If-None-Match": answer.headers.get("etag", "")}
        while True:
            answer = yield from _answered(transport, path, {"until": "change"}, on_outage, known)
            if answer.status_code != 304:
                break
            yield Pause(_PAUSE_SECONDS)


def follow_events(
    transport: Transport, after: int, filters: Mapping[str, object], on_outage: OutageListener
) -> Items[Event]:
    query = {**filters, "after": after, "limit": 1000}
    answer = yield from transport.send("GET", "/v1/events", repeatable=True, query=query)
    while True:
        events = parsed(Page[Event], answer).items
        yield from map(Item, events)
        if events:
            query["after"] = events[-1].id
        else:
            yield Pause(_PAUSE_SECONDS)
        answer = yield from _answered(transport, "/v1/events", query, on_outage)


def _answered(
    transport: Transport,
    path: str,
    query: Mapping[str, object],
    on_outage: OutageListener,
    headers: Mapping[str, str] | None = None,
) -> Steps[httpx.Response]:
    """Poll until the service answers."""
    seconds = min(_POLL_SECONDS, transport.timeout)
    answer = yield from _poll(transport, path, seconds, query, headers)
    if isinstance(answer, httpx.Response):
        return answer
    on_outage(answer)
    while not isinstance(answer, httpx.Response):
        yield Pause(pause_after(answer, _PAUSE_SECONDS))
        # This poll does not wait, so that the outage's end is noticed at once.
        answer = yield from _poll(transport, path, 0, query, headers)
    on_outage(None)
    return answer


def _poll(
    transport: Transport,
    path: str,
    seconds: float,
    query: Mapping[str, object],
    headers: Mapping[str, str] | None = None,
) -> Steps[httpx.Response | ApiError | Unreachable]:
    """Ask once. An error that may pass is returned, and any other is raised."""
    try:
        return (
            yield from transport.send(
                "GET",
                path,
                repeatable=True,
                query={"wait": seconds, **query},
                headers=headers,
                timeout=seconds + _SPARE_SECONDS,
                within=0,
            )
        )
    except (ApiError, Unreachable) as error:
        if not may_pass(error):
            raise
        return error
