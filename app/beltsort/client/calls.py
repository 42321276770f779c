"""A method for each thing that the API does."""

import math
import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Literal, Self, TypedDict, Unpack

from beltsort.client.addresses import arm_path, job_path, records_path
from beltsort.client.answers import ModelT, parsed, unexpected
from beltsort.client.bodies import Batch, batch_body, in_order, json_body
from beltsort.client.errors import ApiError, Unreachable
from beltsort.client.transport import Transport, header_text, may_pass, pause_after
from beltsort.planning import Strategy
from beltsort.schemas import (
    ArmAnswer,
    ArmStatus,
    Arrivals,
    BeltPage,
    Caller,
    Event,
    JobStatus,
    MoveRecord,
    Page,
    Plan,
)

_POLL_SECONDS = 30
# The service itself waits up to 3 s for the arm, and 2 s for the store.
_STOP_SILENCE_SECONDS = 8
# After this, whoever asked for a stop had better know that it failed.
_STOP_RETRY_SECONDS = 1


class _Options(TypedDict, total=False):
    strategy: Strategy | None
    label: str | None
    arm: str | None
    sheet: str | int | None
    height_column: str | int | None
    id_column: str | int | None
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    rows: str | None
    position_column: str | int | None


class Client:
    """Threads may share one. `timeout` bounds a silence, and `retry_seconds` a call's repeats."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        token: str | None = None,
        *,
        timeout: float = 120,
        retry_seconds: float = 30,
    ) -> None:
        self._transport = Transport(url, token, timeout, retry_seconds)

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def me(self) -> Caller:
        """Whose token this is. A viewer's can't stop or control an arm."""
        return self._read(Caller, "/v1/me")

    def plan(
        self, batch: Batch, *, with_heights: bool = False, **options: Unpack[_Options]
    ) -> Plan:
        """The moves for heights, for samples, or for a file given by its path or its bytes."""
        query = {**options, "with_heights": "true" if with_heights else None}
        response = self._transport.send(
            "POST", "/v1/plans", repeatable=True, query=query, body=batch_body(batch)
        )
        return parsed(Plan, response)

    def arrivals(self, inversions: Iterable[int]) -> Arrivals:
        """The order that has this inversion table."""
        body = json_body(inversions=in_order(inversions))
        response = self._transport.send("POST", "/v1/arrivals", repeatable=True, body=body)
        return parsed(Arrivals, response)

    def submit(
        self, batch: Batch, *, key: str | None = None, **options: Unpack[_Options]
    ) -> JobStatus:
        """Queue a batch, given as for `plan`. Calls with the same `key` make one job."""
        keyed = {"Idempotency-Key": uuid.uuid4().hex if key is None else header_text(key, "key")}
        body = batch_body(batch)
        response = self._transport.send(
            "POST", "/v1/jobs", repeatable=True, query=options, body=body, headers=keyed
        )
        return parsed(JobStatus, response)

    def status(self, job: str) -> JobStatus:
        return self._read(JobStatus, job_path(job))

    def wait(self, job: str, timeout: float | None = None) -> JobStatus:
        """The status once the job is final or needs a person, through any restart of the service.

        Raises `TimeoutError` after `timeout` seconds, and leaves the job as it is.
        """
        path = job_path(job)
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        if timeout is None:
            # A wrong address is not worth waiting on for ever.
            self.status(job)
        while True:
            seconds = round(max(0, min(deadline - time.monotonic(), _POLL_SECONDS)), 3)
            query, failure = {"wait": seconds}, None
            try:
                response = self._transport.send(
                    "GET", path, repeatable=True, query=query, timeout=seconds + 5, within=0
                )
                status = parsed(JobStatus, response)
                if status.state.final or status.needs_person:
                    return status
            except (ApiError, Unreachable) as error:
                if not may_pass(error):
                    raise
                failure = error
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"Job {job} was not seen to end in {timeout} s.") from failure
            # Also after an answer: a service that is shutting down gives them at once.
            time.sleep(min(left, pause_after(failure, 0.25)))

    def jobs(
        self, *, state: str | None = None, arm: str | None = None, label: str | None = None
    ) -> Iterator[JobStatus]:
        """Newest first."""
        return self._items(Page[JobStatus], "/v1/jobs", state=state, arm=arm, label=label)

    def start(self, job: str, *, note: str | None = None) -> JobStatus:
        """Say that this batch is on the belt now. The arm moves."""
        return self._act(JobStatus, job_path(job, "start"), note=note)

    def pause(self, job: str, *, note: str | None = None) -> JobStatus:
        """Let the move in flight finish, and start no other."""
        return self._act(JobStatus, job_path(job, "pause"), note=note)

    def resume(self, job: str, *, note: str | None = None) -> JobStatus:
        """Go on with a paused job. The arm moves."""
        return self._act(JobStatus, job_path(job, "resume"), note=note)

    def cancel(self, job: str, *, note: str | None = None) -> JobStatus:
        """Let the move in flight finish, and end the job."""
        return self._act(JobStatus, job_path(job, "cancel"), note=note)

    def resolve(
        self,
        job: str,
        move: int,
        *,
        outcome: Literal["done", "not_done"] | None = None,
        belt: Iterable[int] | None = None,
        removed: Iterable[int] | None = None,
        note: str | None = None,
    ) -> JobStatus:
        """Say what became of the current move, or give the origins as they lie now."""
        return self._act(
            JobStatus,
            job_path(job, "resolve"),
            move=move,
            outcome=outcome,
            belt=None if belt is None else in_order(belt),
            removed=None if removed is None else list(removed),
            note=note,
        )

    def delete(self, job: str, *, note: str | None = None) -> None:
        """Remove a final job. Its events stay."""
        body = json_body(note=note)
        response = self._transport.send("DELETE", job_path(job), repeatable=False, body=body)
        if response.status_code != 204:
            raise unexpected(response)

    def belt(self, job: str) -> BeltPage:
        """The whole belt as it lies now."""
        return self._read(BeltPage, job_path(job, "belt"))

    def moves(self, job: str) -> Iterator[MoveRecord]:
        """Those still to do as well."""
        return self._items(Page[MoveRecord], job_path(job, "moves"))

    def events(self, job: str | None = None, *, arm: str | None = None) -> Iterator[Event]:
        """Of one job, of one arm or of all, oldest first."""
        return self._items(Page[Event], records_path("events", job, arm), arm=arm)

    def csv(
        self,
        records: Literal["belt", "moves", "events"],
        job: str | None = None,
        *,
        arm: str | None = None,
    ) -> bytes:
        """A CSV file, in which a spreadsheet takes no text for a formula."""
        path, query = records_path(records, job, arm), {"format": "csv", "arm": arm}
        response = self._transport.send("GET", path, repeatable=True, query=query)
        if not response.headers.get("content-type", "").startswith("text/csv"):
            raise unexpected(response)
        return response.content

    def arms(self) -> list[ArmStatus]:
        return list(self._items(Page[ArmStatus], "/v1/arms"))

    def arm(self, name: str) -> ArmStatus:
        return self._read(ArmStatus, arm_path(name))

    def stop(self, arm: str, *, note: str | None = None) -> ArmAnswer:
        """Halt the arm at once, or fail within seconds. Check the answer's `confirmed`."""
        response = self._transport.send(
            "POST",
            arm_path(arm, "stop"),
            repeatable=True,
            # Whatever was given for a note, it must not keep the stop from leaving.
            body=json_body(note=None if note is None else str(note)),
            timeout=_STOP_SILENCE_SECONDS,
            within=_STOP_RETRY_SECONDS,
        )
        return parsed(ArmAnswer, response)

    def reset(self, arm: str, *, note: str | None = None) -> ArmAnswer:
        """Release the stop. The gripper may let go, so clear it first."""
        return self._act(ArmAnswer, arm_path(arm, "reset"), note=note)

    def _act(self, kind: type[ModelT], path: str, **fields: object) -> ModelT:
        body = json_body(**fields)
        return parsed(kind, self._transport.send("POST", path, repeatable=False, body=body))

    def _read(self, kind: type[ModelT], path: str, **query: object) -> ModelT:
        return parsed(kind, self._transport.send("GET", path, repeatable=True, query=query))

    def _items(self, kind: type[Page[ModelT]], path: str, **query: object) -> Iterator[ModelT]:
        # Most callers want only the first few, and the rest want few requests.
        page = self._read(kind, path, **query, limit=100)
        yield from page.items
        while page.next_cursor is not None:
            page = self._read(kind, path, **query, limit=1000, cursor=page.next_cursor)
            yield from page.items
