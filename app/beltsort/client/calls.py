"""A method for each thing that the API does."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Literal, Self, Unpack

from beltsort.client.addresses import arm_path, events_path, job_path
from beltsort.client.answers import ModelT, parsed, too_old, unexpected
from beltsort.client.bodies import (
    Batch,
    batch_body,
    in_any_order,
    in_order,
    json_body,
    reading_fields,
)
from beltsort.client.options import (
    BatchOptions,
    CsvFilters,
    JobFilters,
    Reading,
    known_to_first_release,
)
from beltsort.client.tracing import Trace, trace_of
from beltsort.client.transport import Transport, header_text
from beltsort.client.waiting import OutageListener, follow_events, wait_for_job
from beltsort.schemas import (
    ArmAnswer,
    ArmStatus,
    Arrivals,
    BatchRequest,
    BeltPage,
    Caller,
    CheckResult,
    Event,
    JobStatus,
    MoveRecord,
    Page,
    Plan,
    RemovedSample,
)

# The service itself waits up to 3 s for the arm, and 2 s for the store.
_STOP_SILENCE_SECONDS = 8
# After this, whoever asked for a stop had better know that it failed.
_STOP_RETRY_SECONDS = 1


class Client:
    """Talks to one service. Threads may share a client.

    A request fails after `timeout` seconds of silence. A call that is safe to repeat is tried again
    for `retry_seconds`.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        token: str | None = None,
        *,
        timeout: float = 120,
        retry_seconds: float = 30,
    ) -> None:
        self._transport = Transport(url, token, timeout, retry_seconds)
        self._timeout = timeout
        self._knows_all_filters = False

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def me(self) -> Caller:
        """Return the name and role of this client's token."""
        return self._read(Caller, "/v1/me")

    def plan(
        self, batch: Batch, *, with_heights: bool = False, **options: Unpack[BatchOptions]
    ) -> Plan:
        """Plan a list of heights or samples, or a file given by its path or its bytes."""
        query = {**options, "with_heights": "true" if with_heights else None}
        response = self._transport.send(
            "POST", "/v1/plans", repeatable=True, query=query, body=batch_body(batch, options)
        )
        return parsed(Plan, response)

    def arrivals(self, inversions: Iterable[int]) -> Arrivals:
        """Return the order that has this inversion table."""
        body = json_body(inversions=in_order(inversions))
        response = self._transport.send("POST", "/v1/arrivals", repeatable=True, body=body)
        return parsed(Arrivals, response)

    def submit(
        self,
        batch: Batch | None = None,
        *,
        from_job: str | None = None,
        key: str | None = None,
        **options: Unpack[BatchOptions],
    ) -> JobStatus:
        """Queue a batch as for `plan`, or the belt that the cancelled or failed `from_job` left.

        Calls with the same `key` make one job.
        """
        if (batch is None) == (from_job is None):
            raise TypeError("Give either a batch or from_job.")
        keyed = {"Idempotency-Key": uuid.uuid4().hex if key is None else header_text(key, "key")}
        body = json_body(from_job=from_job) if batch is None else batch_body(batch, options)
        response = self._transport.send(
            "POST", "/v1/jobs", repeatable=True, query=options, body=body, headers=keyed
        )
        return parsed(JobStatus, response)

    def status(self, job: str) -> JobStatus:
        return self._read(JobStatus, job_path(job))

    def batch(self, job: str) -> BatchRequest:
        """Return the samples as they were submitted. `plan` and `submit` take the result."""
        return self._read(BatchRequest, job_path(job, "batch"))

    def wait(
        self, job: str, timeout: float | None = None, *, until: Literal["final"] | None = None
    ) -> JobStatus:
        """Return the status once the job is final or needs a person, through any restart.

        With `until="final"`, wait on while it needs a person. After `timeout` seconds, raise
        `TimeoutError` and leave the job as it is.
        """
        if until not in (None, "final"):
            raise ValueError('until can only be "final".')
        if timeout is None:
            # A wrong address is not worth waiting on for ever.
            self.status(job)
        return wait_for_job(self._transport, job_path(job), timeout, until)

    def jobs(self, *, arm: str | None = None, **filters: Unpack[JobFilters]) -> Iterator[JobStatus]:
        """List jobs, newest first. `q` is a part of the label, and `sample` is a sample's id."""
        return self._items(Page[JobStatus], "/v1/jobs", **self._filters({**filters, "arm": arm}))

    def trace(self, sample: str) -> list[Trace]:
        """Tell what each job did with the sample that has this id, oldest job first."""
        return [
            trace_of(sample, job, self.belt(job.id), list(self.events(job.id)))
            for job in reversed(list(self.jobs(sample=sample)))
        ]

    def start(
        self, job: str, *, replan: bool = False, note: str | None = None, **reading: Unpack[Reading]
    ) -> JobStatus:
        """Say that this batch is on the belt now. The arm moves, unless a reading does not match.

        With `replan`, the samples may lie in any order, and `ids` says which.
        """
        fields = reading_fields(reading)
        return self._act(
            JobStatus, job_path(job, "start"), **fields, replan=replan or None, note=note
        )

    def check(
        self, job: str, *, note: str | None = None, **reading: Unpack[Reading]
    ) -> CheckResult:
        """Compare a reading with the belt as it should lie. A mismatch raises no error."""
        return self._act(CheckResult, job_path(job, "check"), **reading_fields(reading), note=note)

    def promote(self, job: str, *, note: str | None = None) -> JobStatus:
        """Move a queued job to the front of its arm's queue."""
        return self._act(JobStatus, job_path(job, "promote"), note=note)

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
        ids: Iterable[str | None] | None = None,
        removed_ids: Iterable[str | None] | None = None,
        note: str | None = None,
    ) -> JobStatus:
        """Say what became of the current move, or give the origins or the ids as they lie now.

        The gap that a removed sample leaves must be closed.
        """
        return self._act(
            JobStatus,
            job_path(job, "resolve"),
            move=move,
            outcome=outcome,
            belt=None if belt is None else in_order(belt),
            removed=None if removed is None else in_any_order(removed),
            ids=None if ids is None else in_order(ids),
            removed_ids=None if removed_ids is None else in_any_order(removed_ids),
            note=note,
        )

    def delete(self, job: str, *, note: str | None = None) -> None:
        """Remove a final job. Its events stay."""
        body = json_body(note=note)
        response = self._transport.send("DELETE", job_path(job), repeatable=False, body=body)
        if response.status_code != 204:
            raise unexpected(response)

    def belt(self, job: str) -> BeltPage:
        """Return the whole belt as it lies now."""
        return self._read(BeltPage, job_path(job, "belt"))

    def removed(self, job: str) -> list[RemovedSample]:
        """Return the samples that were taken off the belt, without fetching the rest of it."""
        return self._read(BeltPage, job_path(job, "belt"), limit=1).removed or []

    def moves(self, job: str) -> Iterator[MoveRecord]:
        """List the job's moves, including those still to do."""
        return self._items(Page[MoveRecord], job_path(job, "moves"))

    def events(
        self,
        job: str | None = None,
        *,
        arm: str | None = None,
        after: int | None = None,
        since: datetime | None = None,
        wait: float | None = None,
    ) -> Iterator[Event]:
        """List the events of one job, of one arm or of all, oldest first.

        `after` is an event's id. If there is no such event yet, wait up to `wait` seconds for one.
        """
        filters = self._filters({"arm": arm, "after": after, "since": since, "wait": wait})
        path, query = events_path(job, filters)
        return self._items(Page[Event], path, **query)

    def follow_events(
        self,
        job: str | None = None,
        *,
        arm: str | None = None,
        after: int = 0,
        since: datetime | None = None,
        on_outage: OutageListener = lambda error: None,
    ) -> Iterator[Event]:
        """Yield each event after the id `after` exactly once, and never end.

        It waits through restarts and store outages. If the store was replaced, it raises `ApiError`
        with the code `stale`.
        """
        filters = self._filters({"job": job, "arm": arm, "after": after, "since": since})
        return follow_events(self._transport, after, filters, on_outage)

    def csv(
        self,
        records: Literal["jobs", "belt", "moves", "events"],
        job: str | None = None,
        *,
        arm: str | None = None,
        **filters: Unpack[CsvFilters],
    ) -> bytes:
        """Return a list as a CSV file, in which a spreadsheet takes no text for a formula."""
        query = self._filters({**filters, "arm": arm})
        if records == "events":
            path, query = events_path(job, query)
        elif records == "jobs" and job is None:
            path = "/v1/jobs"
        elif records in ("belt", "moves") and job is not None and arm is None:
            path = job_path(job, records)
        else:
            raise ValueError("Ask for jobs or events, or for the belt or the moves of one job.")
        query["format"] = "csv"
        response = self._transport.send("GET", path, repeatable=True, query=query)
        if not response.headers.get("content-type", "").startswith("text/csv"):
            raise unexpected(response)
        return response.content

    def arms(self) -> list[ArmStatus]:
        return list(self._items(Page[ArmStatus], "/v1/arms"))

    def arm(self, name: str) -> ArmStatus:
        return self._read(ArmStatus, arm_path(name))

    def stop(self, arm: str, *, lock: bool = False, note: str | None = None) -> ArmAnswer:
        """Halt the arm at once, or fail within seconds. Check the answer's `confirmed`.

        With `lock`, other tokens can reset it only by force. Check the answer's `stopped.locked`.
        """
        response = self._transport.send(
            "POST",
            arm_path(arm, "stop"),
            repeatable=True,
            # Whatever was given for a note, it must not keep the stop from leaving.
            body=json_body(note=None if note is None else str(note), lock=bool(lock) or None),
            timeout=_STOP_SILENCE_SECONDS,
            within=_STOP_RETRY_SECONDS,
        )
        return parsed(ArmAnswer, response)

    def reset(self, arm: str, *, force: bool = False, note: str | None = None) -> ArmAnswer:
        """Release the stop. The gripper may let go, so clear it first. Check `confirmed`.

        `force` overrides another token's lock-out, and is logged.
        """
        body = json_body(note=note, force=force or None)
        # It is tried only once, since a late reset could release a stop that came meanwhile.
        response = self._transport.send(
            "POST", arm_path(arm, "reset"), repeatable=False, body=body, within=0
        )
        return parsed(ArmAnswer, response)

    def _filters(self, given: Mapping[str, object]) -> dict[str, object]:
        """Refuse a filter that the service would ignore, since it would then list everything."""
        filters = dict(given)
        if isinstance(states := filters.get("state"), Iterable) and not isinstance(states, str):
            filters["state"] = list(states)
            if not filters["state"]:
                raise ValueError("state is empty. Give at least one state, or None for all.")
        if not (self._knows_all_filters or known_to_first_release(filters)):
            # Only release 1.0 leaves this field out.
            if self.me().may_stop is None:
                raise too_old()
            self._knows_all_filters = True
        return filters

    def _act(self, kind: type[ModelT], path: str, **fields: object) -> ModelT:
        body = json_body(**fields)
        return parsed(kind, self._transport.send("POST", path, repeatable=False, body=body))

    def _read(self, kind: type[ModelT], path: str, **query: object) -> ModelT:
        wait = query.get("wait")
        silence = self._timeout + (wait if isinstance(wait, int | float) else 0)
        response = self._transport.send("GET", path, repeatable=True, query=query, timeout=silence)
        return parsed(kind, response)

    def _items(self, kind: type[Page[ModelT]], path: str, **query: object) -> Iterator[ModelT]:
        # Most callers want only the first few, and the rest want few requests.
        page = self._read(kind, path, **query, limit=100)
        yield from page.items
        while page.next_cursor is not None:
            page = self._read(kind, path, **query, limit=1000, cursor=page.next_cursor)
            yield from page.items
