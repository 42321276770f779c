"""`beltsort jobs`: show, follow and control one job."""

from collections.abc import Callable

from beltsort.cli.output import say, show_json
from beltsort.cli.remote.connection import (
    LOCAL_URL,
    Job,
    Json,
    Note,
    Token,
    Url,
    changing,
    connected,
)
from beltsort.cli.remote.status import show_whole
from beltsort.cli.remote.watching import Until, Watch, show_or_watch, watch_job


def show_job(job: Job, as_json: Json = False, url: Url = LOCAL_URL, token: Token = None) -> None:
    """Show a job's status, and what to do next."""
    with connected(url, token) as client:
        status = client.status(job)
    if as_json:
        show_json(status.model_dump_json())
    else:
        show_whole(status, url)


def watch(
    job: Job, until: Until = None, as_json: Json = False, url: Url = LOCAL_URL, token: Token = None
) -> None:
    """Follow a job until it ends or needs a person.

    Exits with 0 only if it succeeds, and no failed check stands.
    """
    with connected(url, token) as client:
        status = client.status(job)
    watch_job(status, url, token, as_json, until)


def action(name: str) -> Callable[..., None]:
    """Return the command for an action that takes nothing but a note."""

    def act(
        job: Job,
        note: Note = None,
        watch: Watch = False,
        as_json: Json = False,
        url: Url = LOCAL_URL,
        token: Token = None,
    ) -> None:
        with connected(url, token) as client, changing("the job"):
            status = getattr(client, name)(job, note=note)
        show_or_watch(status, watch, url, token, as_json)

    return act


def delete(
    job: Job, note: Note = None, as_json: Json = False, url: Url = LOCAL_URL, token: Token = None
) -> None:
    """Delete a job that has ended. Its events stay."""
    with connected(url, token) as client, changing("the job"):
        client.delete(job, note=note)
    if not as_json:
        say(f"Deleted job {job}.")
