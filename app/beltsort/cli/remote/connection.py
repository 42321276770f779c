"""What the commands that talk to the service share: their options, and how they report errors."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from beltsort.cli.output import Failure, say
from beltsort.errors import Refusal, invalid, quoted

if TYPE_CHECKING:
    from beltsort.client import ApiError, Client, Unreachable

LOCAL_URL = "http://127.0.0.1:8000"
# Enough for one Retry-After. Beyond that, a person would rather be told.
_RETRY_SECONDS = 3
_BAD_INPUT = (404, 413, 422)
_PANEL = "Service"
_NO_TOKEN = "The service asks for a token. Give it with --token or BELTSORT_TOKEN."
# The service's advice names fields of the API, so these add the flags for them.
_FLAGS_FOR = {
    "check_required": " Give the reading with --scan FILE.",
    "locked_out": " The flag for that is --force.",
}

Url = Annotated[
    str,
    typer.Option(
        "--url",
        envvar="BELTSORT_URL",
        metavar="URL",
        help="The service's address.",
        rich_help_panel=_PANEL,
    ),
]
Token = Annotated[
    str | None,
    typer.Option(
        "--token",
        envvar="BELTSORT_TOKEN",
        metavar="TOKEN",
        help="Your token, if the service asks for one.",
        rich_help_panel=_PANEL,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, with the API's fields.")]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="A note for the event log.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV, for a spreadsheet.")]
Job = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Only from this local time on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Only before this local time.")]


def require_one_form(csv: bool, as_json: bool) -> None:
    if csv and as_json:
        raise invalid("Give either --csv or --json.")


def moment(text: str, flag: str) -> datetime:
    """Read a date or a time. One with no offset is local, like the times in our tables."""
    try:
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise invalid(
            f"{flag} is {quoted(text)}. Write it as 2026-03-19 or as 2026-03-19T14:30."
        ) from None


def moments(**flags: str | None) -> dict[str, datetime]:
    """Read the flags that were given, each under the name of its filter."""
    given = {name: text for name, text in flags.items() if text is not None}
    return {name: moment(text, f"--{name.replace('_', '-')}") for name, text in given.items()}


@contextmanager
def connected(
    url: str, token: str | None, *, timeout: float = 120, retry_seconds: float | None = None
) -> Iterator["Client"]:
    from beltsort.client import ApiError, Client, Unreachable

    if retry_seconds is None:
        retry_seconds = _RETRY_SECONDS
    try:
        with Client(url, token, timeout=timeout, retry_seconds=retry_seconds) as client:
            yield client
    except (ApiError, Unreachable) as error:
        if isinstance(error, ApiError) and _is_bad_input(error):
            raise Refusal(error.problem.code, explained(error)) from None
        if isinstance(error, ApiError) and error.problem.code == "unauthorized" and not token:
            raise Failure(_NO_TOKEN) from None
        raise Failure(explained(error)) from None
    except UnicodeEncodeError as error:
        raise invalid(f"An argument holds {quoted(error.object)}, which is not text.") from None
    except ValueError as error:
        raise invalid(str(error)) from None


@contextmanager
def if_interrupted(*lines: str) -> Iterator[None]:
    """Print these lines at Ctrl-C, so that nobody thinks that it took a request back."""
    try:
        yield
    except KeyboardInterrupt:
        for line in lines:
            say(line)
        raise typer.Exit(130) from None


@contextmanager
def changing(what: str) -> Iterator[None]:
    """Wrap a request that changes `what`, and say so if it may have worked although it failed."""
    from beltsort.client import ApiError

    try:
        with if_interrupted(f"Interrupted. The request may have arrived, so look at {what}."):
            yield
    except ApiError as error:
        # A store can fail after it has committed.
        if error.problem.status < 500 or error.problem.code == "busy":
            raise
        raise Failure(f"{error} It may have gone through, so look at {what}.") from None


def require_arm(client: "Client", arm: str | None) -> None:
    """Refuse an unknown arm, which would otherwise look like one with nothing to show."""
    if arm is not None:
        client.arm(arm)


def command_for(url: str, words: str) -> str:
    """Return a command for the user to paste, with `--url` if it needs that to get here."""
    usual = url == (os.environ.get("BELTSORT_URL") or LOCAL_URL)
    return f"beltsort {words}" if usual else f"beltsort {words} --url {shlex.quote(url)}"


def _is_bad_input(error: "ApiError") -> bool:
    return error.problem.status in _BAD_INPUT and error.problem.code != "unexpected"


def explained(error: "ApiError | Unreachable") -> str:
    from beltsort.client import Unreachable

    if isinstance(error, Unreachable):
        advice = " Check that the service runs, and its address in --url or BELTSORT_URL."
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            advice = " If you trust the service's certificate, name its file in SSL_CERT_FILE."
        return str(error) + advice * (not error.may_have_arrived)
    detail = error.problem.detail + _FLAGS_FOR.get(error.problem.code, "")
    return re.sub(r"GET /v1/(jobs|arms) lists them\.$", r"`beltsort \1 list` lists them.", detail)
