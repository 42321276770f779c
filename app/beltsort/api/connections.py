"""Bound the connections in number and time, so that there is always room for one with a stop.

uvicorn by itself waits for ever for a client, and lets a request run on after its client has left.
"""

import asyncio
import logging
import random
from collections import OrderedDict
from typing import Any, cast

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from beltsort.errors import SetupError

log = logging.getLogger(__name__)

MOST_CONNECTIONS = 8192
# For a client to send a request's headers, or to take the next piece of an answer.
PATIENCE_SECONDS = 30.0
# Until the end of its TLS handshake a client is not counted, so it gets little time for that.
HANDSHAKE_SECONDS = 5.0
# For a reading to take effect once its client has left. Only comparing or planning takes longer.
READING_SECONDS = 3.0
PIECE_BYTES = 64 * 1024
# For the store, the arms' ports, the workers, and connections that are being opened or closed.
_OTHER_FILES = 128
# About what it takes to close a connection and cancel its request.
_CLOSING_SECONDS = 0.001

# These plan, or store a job in one transaction. Any other change must outlive its client.
_PLANNING = ("/v1/jobs", "/v1/plans", "/v1/arrivals", "/v1/solve/sort", "/v1/solve/arrivals")
_TAKE_READINGS = ("/start", "/resume", "/check", "/resolve")


class Connections:
    """The open connections, oldest first. Past their bound, an old one makes room for a new one."""

    def __init__(self, file_limit: int) -> None:
        if file_limit < 2 * _OTHER_FILES:
            raise SetupError(
                f"only {file_limit} open files are allowed, which leaves no room for a stop; "
                f"raise that to {2 * _OTHER_FILES} or more with ulimit -n"
            )
        self._bound = min(file_limit - max(file_limit // 4, _OTHER_FILES), MOST_CONNECTIONS)
        self._silent: OrderedDict[Connection, None] = OrderedDict()
        self._served: OrderedDict[Connection, None] = OrderedDict()
        self._closed_for_room = 0

    def __len__(self) -> int:
        return len(self._silent) + len(self._served)

    def note(self, connection: "Connection", *, silent: bool) -> None:
        self.forget(connection)
        if len(self) >= self._bound:
            # A stop is silent until its request arrives, so a few silent ones must be spared.
            crowd = max(self._silent, self._served, key=len)
            next(iter(crowd)).abort()
            if self._closed_for_room % self._bound == 0:
                log.warning("at the limit of %d connections; closing the oldest", self._bound)
            self._closed_for_room += 1
        (self._silent if silent else self._served)[connection] = None

    def forget(self, connection: "Connection") -> None:
        self._silent.pop(connection, None)
        self._served.pop(connection, None)


class Connection(asyncio.Protocol):
    """Stands between one client's transport and uvicorn, which speaks HTTP on it."""

    def __init__(self, connections: Connections, **for_uvicorn: Any) -> None:
        self._connections = connections
        self._loop = asyncio.get_running_loop()
        # Each request's scope gets a copy of this state. uvicorn's faster parser puts no bound on
        # headers, and loses the body of a request that offers an upgrade, as Java's all do.
        self._http: asyncio.Protocol = H11Protocol(app_state={"connection": self}, **for_uvicorn)
        self._timer: asyncio.TimerHandle | None = None
        self._handler: asyncio.Task[None] | None = None
        self._grace: float | None = None
        self._open, self._paused = True, False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(PIECE_BYTES)
        self._update_timer()
        self._http.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        self._http.data_received(data)

    def eof_received(self) -> bool:
        if self._transport.get_extra_info("sslcontext"):
            return False
        # Thousands of clients that leave together would fill the loop, so their ends are spread.
        delay = random.uniform(0, len(self._connections) * _CLOSING_SECONDS)
        self._loop.call_later(delay, self._transport.close)
        return True

    def pause_writing(self) -> None:
        self._paused = True
        self._update_timer()
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._paused = False
        self._update_timer()
        self._http.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._open = False
        self._update_timer()
        if self._handler and self._grace is not None:
            self._loop.call_later(self._grace, self._handler.cancel)
        self._http.connection_lost(exc)
        # It refers back to this object, which would then have to wait for the collector.
        self._http = asyncio.Protocol()

    def abort(self) -> None:
        self._open = False
        self._update_timer()
        self._transport.abort()

    async def answer(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        """Run one request, which is cancelled if its client leaves and `_grace_of` allows it."""
        self._handler, self._grace = asyncio.current_task(), _grace_of(scope)
        if not self._open and self._grace == 0:
            return
        self._update_timer()

        async def receiving() -> Message:
            message = await receive()
            if message.get("body") and not message.get("more_body"):
                # uvicorn may have stopped reading, and only a read notices that the client left.
                self._listening = asyncio.ensure_future(receive())
            return message

        async def sending(message: Message) -> None:
            # In pieces, a slow reader can be told from one that has stalled.
            body, start = message.get("body", b""), 0
            while len(body) - start > PIECE_BYTES:
                await send(
                    {**message, "body": body[start : start + PIECE_BYTES], "more_body": True}
                )
                await asyncio.sleep(0)
                start += PIECE_BYTES
            await send({**message, "body": body[start:]} if start else message)

        try:
            await app(scope, receiving, sending)
        except asyncio.CancelledError:
            if self._open:
                raise
        finally:
            if self._handler is asyncio.current_task():
                self._handler = None
                self._update_timer()

    def _update_timer(self) -> None:
        """Bring the timer, and the place among the connections, up to date."""
        if self._timer:
            self._timer.cancel()
        if not self._open:
            self._connections.forget(self)
            return
        silent = self._paused or self._handler is None
        self._timer = self._loop.call_later(PATIENCE_SECONDS, self.abort) if silent else None
        self._connections.note(self, silent=silent)


async def answer_on_connection(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    await scope["state"]["connection"].answer(app, scope, receive, send)


def _grace_of(scope: Scope) -> float | None:
    """Return for how many seconds a request may outlive its client, or None for no limit."""
    if scope["method"] in ("GET", "HEAD") or scope["path"] in _PLANNING:
        return 0
    return READING_SECONDS if scope["path"].endswith(_TAKE_READINGS) else None
