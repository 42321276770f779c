"""Refuse a connection pooler in transaction mode.

Such a pooler hands one server session to many clients in turn, so two hosts would both hold the
advisory lock that gives an arm to one of them.
"""

from contextlib import ExitStack
from typing import Any

import psycopg

from beltsort.errors import SetupError

_CLIENTS = 3
_ROUNDS = 3


def require_own_sessions(name: str, **connection: Any) -> None:
    """Each client must keep one server process, and share it with no other."""
    with ExitStack() as stack:
        clients = [
            stack.enter_context(psycopg.connect(autocommit=True, **connection))
            for _ in range(_CLIENTS)
        ]
        # Twice in a row and then in turns, which shows both orders of handing sessions out.
        seen = {
            (number, client.execute("SELECT pg_backend_pid()", prepare=False).fetchone())
            for _ in range(_ROUNDS)
            for number, client in enumerate(clients)
            for _ in range(2)
        }
    if not len(seen) == len({session for _, session in seen}) == _CLIENTS:
        raise SetupError(
            f"{name} is behind a pooler in transaction mode, such as PgBouncer, through which two "
            "hosts could run the same arm; connect directly, or use the pooler's session mode"
        )
