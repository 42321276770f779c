"""`beltsort submit`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from beltsort.cli import batches
from beltsort.cli.output import Failure, counted, say, show, show_json
from beltsort.cli.remote import scans
from beltsort.cli.remote.connection import (
    LOCAL_URL,
    Json,
    Token,
    Url,
    connected,
    explained,
    if_interrupted,
)
from beltsort.cli.remote.status import say_why
from beltsort.cli.remote.watching import Until, Watch, watch_job
from beltsort.errors import invalid
from beltsort.formats.batch_options import batch_options
from beltsort.schemas.batches import IN_PLACE_OF_SAMPLES, BatchOptions

if TYPE_CHECKING:
    from beltsort.client import ApiError, Client, Unreachable
    from beltsort.schemas import JobStatus


@batches.flags_of(BatchOptions)
def submit(
    file: Annotated[str | None, typer.Argument(metavar="FILE", help=batches.FILE_HELP)] = None,
    start: Annotated[
        bool, typer.Option("--start", help="The batch is on the belt now: move the arm.")
    ] = False,
    scan: scans.Scan = None,
    ids: scans.Ids = None,
    heights: scans.Heights = None,
    tolerance: scans.Tolerance = None,
    first: scans.First = None,
    replan: scans.Replan = False,
    watch: Watch = False,
    until: Until = None,
    key: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Submits with the same key make one job.")
    ] = None,
    as_json: Json = False,
    url: Url = LOCAL_URL,
    token: Token = None,
    **options: str,
) -> None:
    """Queue a batch for an arm, and print the job's id."""
    asked = batch_options(options, {})
    if (file is not None) + len(options.keys() & IN_PLACE_OF_SAMPLES) != 1:
        flags = " or ".join(f"--{name.replace('_', '-')}" for name in IN_PLACE_OF_SAMPLES)
        raise invalid(f"Give either a FILE or {flags}.")
    if until and not watch:
        raise invalid("--until is an option of --watch. Add that, or leave it out.")
    if not start and (scan, ids, heights) != (None, None, None):
        raise invalid("A reading is compared when the job starts, so add --start.")
    scans.require_one_input(file, scan)
    data = None if file is None else batches.read_file(file)
    # It is read first, so that a bad scan file leaves no job behind.
    rack = {name: options[name] for name in ["well_order"] if scan and name in options}
    reading = scans.reading(scan, ids, heights, tolerance, first, replan, rack)
    with connected(url, token) as client:
        job = _submitted(client, data, key, options)
        if job.from_job:
            say(f"Took {counted(job.sample_count, 'sample')} as job {job.from_job} left them.")
        elif not options.get("measure"):
            batches.say_what_was_read(job.sample_count, job.model_dump()["source"])
        batches.say_if_replaced(asked.strategy, asked.minimize, job.strategy, job.minimize)
        work = counted(job.progress.moves_total, "move")
        if options.get("measure"):
            work = f"{counted(job.sample_count, 'position')} to measure"
        say(f"Submitted to arm {job.arm}: {work}.")
        if not as_json:
            show(job.id)
            sys.stdout.flush()
        if start:
            try:
                with if_interrupted(f"Job {job.id} exists, and may have been started."):
                    job = _started(client, job, reading)
            except Failure:
                if as_json:
                    show_json(job.model_dump_json())
                raise
    if watch:
        watch_job(job, url, token, as_json, until)
    elif as_json:
        show_json(job.model_dump_json())
    else:
        say_why(job, url)


def _submitted(
    client: "Client", data: bytes | None, key: str | None, options: dict[str, Any]
) -> "JobStatus":
    import secrets

    from beltsort.client import ApiError, Unreachable

    key = secrets.token_hex(16) if key is None else key
    doubt = f"The job may exist. To be sure of just one, submit again with --key {shlex.quote(key)}"
    try:
        with if_interrupted(doubt):
            return client.submit(data, key=key, **options)
    except (ApiError, Unreachable) as error:
        if _in_doubt(error):
            raise Failure(f"{error} {doubt}") from None
        raise


def _started(client: "Client", job: "JobStatus", reading: dict[str, Any]) -> "JobStatus":
    from beltsort.client import ApiError, Unreachable

    # A repeated key may give a job that is long past its start.
    if job.started_at and not reading:
        return job
    try:
        try:
            return client.start(job.id, **reading)
        except ApiError as error:
            if error.problem.code != "wrong_state":
                raise
            # The simulator starts jobs by itself: it has done so, or will when their turn comes.
            job = client.status(job.id)
            waits = job.state == "queued" and not job.needs_person
            if not (job.started_at or (waits and client.arm(job.arm).driver == "simulated")):
                raise
            if reading:
                fate = "had already started" if job.started_at else "will start by itself"
                raise Failure(f"Job {job.id} {fate}, without this reading. {error}") from None
            return job
    except (ApiError, Unreachable) as error:
        fate = "and may have been" if _in_doubt(error) else "but was not"
        raise Failure(f"Job {job.id} exists, {fate} started. {explained(error)}") from None


def _in_doubt(error: "ApiError | Unreachable") -> bool:
    from beltsort.client import Unreachable

    return error.may_have_arrived if isinstance(error, Unreachable) else error.problem.status >= 500
