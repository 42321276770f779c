"""`beltsort token`."""

import hashlib
import secrets
import sys
from typing import Annotated

import typer

from beltsort.errors import SetupError
from beltsort.jobs.roles import Role


def token(
    name: Annotated[str, typer.Argument(help="Who holds it. The event log shows this name.")],
    role: Annotated[
        Role,
        typer.Option(
            help="A viewer reads and plans. A submitter also submits, and cancels queued jobs. "
            "A scheduler also runs jobs and stops arms. An operator may do everything."
        ),
    ],
    may_stop: Annotated[
        bool, typer.Option("--may-stop", help="Let a viewer or a submitter stop an arm.")
    ] = False,
) -> None:
    """Make a random token, and print it with the lines for the configuration."""
    from beltsort.config import NAME, NAME_RULE, RESERVED_ACTORS

    if not NAME.fullmatch(name) or name in RESERVED_ACTORS:
        raise SetupError(f"a token's name is {NAME_RULE}, and not {' or '.join(RESERVED_ACTORS)}")
    secret = f"belt_{secrets.token_urlsafe(32)}"
    key = f'"{name}"' if "." in name else name
    # The token goes to standard error, so that `>> beltsort.toml` stores only its digest.
    print(f"The token of {name}. It is not shown again:\n\n{secret}\n", file=sys.stderr)
    print(
        "Add these lines to the configuration, and reload or restart the service:", file=sys.stderr
    )
    digest = hashlib.sha256(secret.encode()).hexdigest()
    print(f'\n[tokens.{key}]\nrole = "{role}"\nsha256 = "{digest}"')
    if may_stop:
        print("may_stop = true")
