"""Wait for a job, or follow the events, by long polls that outlast any outage."""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from beltsort.client.answers import ModelT, parsed, too_old
from beltsort.client.errors import ApiError, Unreachable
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
) -> JobStatus:
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        seconds = round(max(0, min(deadline - time.monotonic(), _POLL_SECONDS)), 3)
        answer = _poll(transport, JobStatus, path, seconds, {"until": until})
        failure = None
        if not isinstance(answer, JobStatus):
            failure = answer
        elif answer.state.final or (answer.needs_person and until is None):
            return answer
        if (left := deadline - time.monotonic()) <= 0:
            job = path.rpartition("/")[2]
            raise TimeoutError(f"Job {job} was not seen to end in {timeout} s.") from failure
        time.sleep(min(left, pause_after(failure, _PAUSE_SECONDS)))


def follow_events(
    transport: Transport, after: int, filters: Mapping[str, object], on_outage: OutageListener
) -> Iterator[Event]:
    failure = None
    while True:
        # During an outage the poll does not wait, so that its end is noticed at once.
        seconds = 0 if failure else _POLL_SECONDS
        query = {**filters, "after": after, "limit": 1000}
        answer = _poll(transport, Page[Event], "/v1/events", seconds, query)
        earlier, failure = failure, None if isinstance(answer, Page) else answer
        if (earlier is None) != (failure is None):
            on_outage(failure)
        events = answer.items if isinstance(answer, Page) else []
        for event in events:
            if event.id is None:
                raise too_old()
            after = event.id
            yield event
        if not events:
            time.sleep(pause_after(failure, _PAUSE_SECONDS))


def _poll(
    transport: Transport, kind: type[ModelT], path: str, seconds: float, query: Mapping[str, object]
) -> ModelT | ApiError | Unreachable:
    """Ask once. An error that may pass is returned, and any other is raised."""
    try:
        response = transport.send(
            "GET",
            path,
            repeatable=True,
            query={"wait": seconds, **query},
            timeout=seconds + _SPARE_SECONDS,
            within=0,
        )
    except (ApiError, Unreachable) as error:
        if not may_pass(error):
            raise
        return error
    return parsed(kind, response)
