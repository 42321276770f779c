"""Connect through a pooler, but not one that is full or in transaction mode.

In that mode it hands one server session to many clients in turn, so two hosts would both hold the
advisory lock that gives an arm to one of them.
"""

import selectors
from contextlib import ExitStack
from typing import Any

import psycopg

from beltsort.errors import SetupError

_CLIENTS = 3
_ROUNDS = 3
_SESSION_SECONDS = 4


def connect(**options: Any) -> psycopg.Connection[Any]:
    """A pooler that is full lets a client in, and then leaves its first query unanswered."""
    connection = psycopg.connect(**options)
    with ExitStack() as on_failure, selectors.DefaultSelector() as selector:
        on_failure.callback(connection.close)
        raw = connection.pgconn
        selector.register(raw.socket, selectors.EVENT_READ)
        raw.send_query(b"SELECT 1")
        while raw.is_busy() or raw.get_result():
            if raw.is_busy() and not selector.select(_SESSION_SECONDS):
                raise psycopg.OperationalError(
                    f"it gave no session within {_SESSION_SECONDS} s; if it is behind a pooler, "
                    "raise the pool's size to 5 for each host and 1 more for each arm"
                )
            raw.consume_input()
        on_failure.pop_all()
    return connection


def require_own_sessions(name: str, **connection: Any) -> None:
    """Each client must keep one server process, and share it with no other."""
    with ExitStack() as stack:
        clients = [
            stack.enter_context(connect(autocommit=True, **connection)) for _ in range(_CLIENTS)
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
