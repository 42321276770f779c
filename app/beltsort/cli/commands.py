"""The command tree. Commands import what they need when they run, so that each starts quickly."""

import io
import os
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Annotated

import typer

from beltsort import __version__
from beltsort.cli.backup import backup
from beltsort.cli.batches import with_flags
from beltsort.cli.certificate import certificate
from beltsort.cli.check import check
from beltsort.cli.emulate import emulate
from beltsort.cli.output import Failure, plain
from beltsort.cli.plan import plan
from beltsort.cli.remote import arms, events, jobs, listing, readings, records
from beltsort.cli.remote.stats import stats
from beltsort.cli.remote.submit import submit
from beltsort.cli.remote.trace import trace
from beltsort.cli.serve import serve
from beltsort.cli.sila import sila
from beltsort.cli.token import token
from beltsort.errors import Refusal, SetupError

app = typer.Typer(
    help="Sort a belt of laboratory samples with a robot arm.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"beltsort {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def solve(
    problem: Annotated[str, typer.Argument(metavar="sort|arrivals", help="The problem to solve.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="The input. Use - for standard input.")
    ] = "-",
) -> None:
    """Solve the robotic sort or the arrival order, from text to text."""
    from beltsort.cli.solve import run

    raise typer.Exit(run([problem, file]))


_command: Callable[..., None]
for _command in (plan, solve):
    app.command(rich_help_panel="With no service")(_command)

for _command in (submit, trace, stats):
    app.command(rich_help_panel="Using the service")(_command)

_jobs = typer.Typer(help="Find, follow and control jobs.")
_jobs.command("list")(listing.list_jobs)
_jobs.command("show")(jobs.show_job)
for _command in (jobs.watch, readings.start, readings.resume, readings.check, readings.resolve):
    _jobs.command()(_command)
for _name, _help in {
    "pause": "Let the move in flight finish, and start no other.",
    "cancel": "Let the move in flight finish, and end the job.",
    "promote": "Move a queued job to the front of its arm's queue.",
}.items():
    _jobs.command(_name, help=_help)(jobs.action(_name))
for _command in (records.belt, records.batch, records.moves, readings.readings, events.events):
    _jobs.command()(_command)
for _command in (records.report, jobs.delete, listing.prune):
    _jobs.command()(_command)
app.add_typer(_jobs, name="jobs", rich_help_panel="Using the service")

_arms = typer.Typer(help="Show, stop and reset arms.")
_arms.command("list")(arms.list_arms)
_arms.command("show")(arms.show_arm)
_arms.command()(arms.stop)
_arms.command()(arms.reset)
app.add_typer(_arms, name="arms", rich_help_panel="Using the service")

for _command in (serve, sila, emulate, check, token, certificate, backup):
    app.command(rich_help_panel="Running the service")(_command)


def run_commands() -> None:
    sys.exit(run(sys.argv[1:]))


def run(words: list[str]) -> int:
    """Carry out a command line, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label must not end a command whose output is not UTF-8.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = typer.main.get_command(app)
        status = command.main(_in_order(words), prog_name="beltsort", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        advice = f" See `{context.command_path} --help`." if context else ""
        message = " ".join(_without_tokens(error.format_message(), words).split())
        return _fail(message + "." * (message[-1] not in ".?)") + advice, 2)
    except Refusal as error:
        return _fail(with_flags(error.detail), 2)
    except SetupError as error:
        return _fail(str(error), 2)
    except Failure as error:
        return _fail(str(error), 1)
    except OSError as error:
        # Python flushes again as it exits, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1 if isinstance(error, BrokenPipeError) else _fail(str(error), 1)
    return int(status or 0)


def _in_order(words: list[str]) -> list[str]:
    """Move `--url`, `--token` and `--json` behind the command. Add `list` to a bare group."""
    names: list[str] = []
    options: list[str] = []
    rest = list(words)
    while rest and names in ([], ["jobs"], ["arms"]):
        word = rest[0]
        if word in ("--url", "--token") and len(rest) > 1:
            options += rest.pop(0), rest.pop(0)
        elif word == "--json" or word.startswith(("--url=", "--token=")):
            options.append(rest.pop(0))
        elif word.startswith("-"):
            break
        else:
            names.append(rest.pop(0))
    if names in (["jobs"], ["arms"]) and rest[:1] not in (["--help"], ["-h"]):
        names.append("list")
    return names + options + rest if names else rest or ["--help"]


def _without_tokens(message: str, words: list[str]) -> str:
    """Hide tokens. In `--url $UNSET --token T`, the error would quote T as a stray argument."""
    for flag, value in pairwise(words):
        if flag == "--token" and value:
            message = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "TOKEN", message)
    return message


def _fail(message: str, status: int) -> int:
    print(f"beltsort: {plain(message)}", file=sys.stderr)
    return status
