"""One client's connection: its time limits, and the end of its work when it leaves."""

import asyncio
import logging
import time
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import (
    STATUS_LINE,
    HttpToolsProtocol,
    RequestResponseCycle,
)

from beltsort import clock
from beltsort.api.admission import Activity, Admission
from beltsort.api.problems import problem_response
from beltsort.api.turnstile import Turnstile
from beltsort.api.waiting_time import seconds_unread
from beltsort.errors import Refusal

log = logging.getLogger(__name__)

# For a request's line and headers, from the connection's start or the answer before.
HEAD_SECONDS = 10.0
# For a whole body. `requests.py` refuses one that stalls much sooner.
UPLOAD_SECONDS = 600.0
# For all the time that one answer waits for its client.
DOWNLOAD_SECONDS = 600.0
# For a client to take more of an answer that is waiting for it.
STALL_SECONDS = 30.0
# For a reading to take effect once its client has left. Only comparing or planning takes longer.
READING_SECONDS = 3.0
CHECK_SECONDS = 2.0
WRITE_BUFFER_BYTES = 64 * 1024
_HEAD_BYTES = 128 * 1024
_PIPELINED_REQUESTS = 128

_READS = ("GET", "HEAD")
# These plan, or store a job in one transaction. Any other change must outlive its client.
_CANCELLABLE_POSTS = (
    "/v1/jobs",
    "/v1/plans",
    "/v1/arrivals",
    "/v1/solve/sort",
    "/v1/solve/arrivals",
)
_TAKE_READINGS = ("/start", "/check", "/resolve")
# How the requests begin that may wait their turn. They are the ones that may be cancelled.
_MAY_QUEUE = tuple(
    start.encode()
    for start in (
        *(f"{method} " for method in _READS),
        *(f"POST {path}{end}" for path in _CANCELLABLE_POSTS for end in " ?"),
    )
)


class Connection(HttpToolsProtocol):
    """uvicorn's HTTP/1.1, which by itself waits for ever and lets abandoned handlers run on."""

    def __init__(self, admission: Admission, turnstile: Turnstile, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.opened_at = time.monotonic()
        self._admission = admission
        self._turnstile = turnstile
        # The start of a request that waits its turn.
        self._queued = b""
        self.app = self._handle
        # The request being answered. `self.cycle` is the last one received, which may be later.
        self._answering: RequestResponseCycle | None = None
        self._cancellable: asyncio.Task[None] | None = None
        self._takes_reading: asyncio.Task[None] | None = None
        self._gone = False
        self._head_bytes = 0
        self._unsent_bytes = 0
        self._seconds_waited = self._seconds_stalled = self._seconds_sending = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(WRITE_BUFFER_BYTES)
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check_time_limits)
        self._admission.enter(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._end_work()
        super().connection_lost(exc)
        # These refer back to this object, which would then have to wait for the collector.
        del self.app, self.cycle
        self.pipeline.clear()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        if self._queued:
            self._queued += data
            self.flow.pause_reading()
        elif self._answering or not data.startswith(_MAY_QUEUE) or self._turnstile.lets_through():
            self._parse(data)
        else:
            self._queued = data
            self._turnstile.queue(self._parse_queued)

    def eof_received(self) -> bool:  # type: ignore[override]
        """Closing is dear enough to wait its turn too. True keeps the transport open till then."""
        if self._turnstile.lets_through():
            return False
        self._turnstile.queue(self.transport.close)
        return True

    def _parse_queued(self) -> None:
        data, self._queued = self._queued, b""
        if not self._gone:
            self.flow.resume_reading()
            self._parse(data)

    def _parse(self, data: bytes) -> None:
        if self.cycle is None or not self.cycle.more_body:
            self._head_bytes += len(data)
        try:
            while data:
                try:
                    self.parser.feed_data(data)
                    break
                except httptools.HttpParserUpgrade as upgrade:
                    data = self._decline_upgrade() + data[upgrade.args[0] :]
        except httptools.HttpParserError:
            self.logger.warning("Invalid HTTP request received.")
            self.send_400_response("Invalid HTTP request received.")
        if self._head_bytes > _HEAD_BYTES or len(self.pipeline) > _PIPELINED_REQUESTS:
            self._drop("it sent too many headers or requests at once")

    def _should_upgrade(self) -> bool:
        """Make uvicorn pass over a request that asks for an upgrade, for `_decline_upgrade`."""
        return True

    def _decline_upgrade(self) -> bytes:
        """Return the request's head without `Upgrade`, to be parsed again.

        The parser skips the body of a request that has this header, as Java's all do.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version()
        if method == b"CONNECT":
            raise httptools.HttpParserError
        self.parser = httptools.HttpRequestParser(self)
        lines = [b"%s %s HTTP/%s" % (method, self.url, version.encode())]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        return b"\r\n".join([*lines, b"", b""])

    def on_headers_complete(self) -> None:
        if self.parser.get_method() == b"POST":
            # The clock is read first, so that a freeze between the two makes it no younger.
            arrived = clock.uptime() - seconds_unread(self.transport)
            self.scope["arrived"] = arrived  # type: ignore[typeddict-unknown-key]
        super().on_headers_complete()
        self._head_bytes = 0
        if self._answering is None and not self.parser.should_upgrade():
            self._begin_answering(self.cycle)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if not self.parser.should_upgrade():
            # uvicorn leaves this set where the answer came before the body's end.
            self.cycle.more_body = False
            # A large body pauses reading, and only a read notices that the client has left.
            if not self.pipeline:
                self.flow.resume_reading()

    def on_response_complete(self) -> None:
        self._cancellable = self._takes_reading = None
        if self.flow.write_paused:
            self._admission.note_unsent(self, self.transport.get_write_buffer_size())
        self._begin_answering(self.pipeline[-1][0] if self.pipeline else None)
        super().on_response_complete()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._unsent_bytes = 0
        self._admission.note_unsent(self, 0)
        if self._answering is None:
            self._begin_answering(None)

    def _begin_answering(self, request: RequestResponseCycle | None) -> None:
        self._answering, self._seconds_waited = request, 0.0
        if not self.flow.write_paused:
            self._seconds_sending = 0.0
        if request is None:
            # A large answer is still a download after its handler has written all of it.
            activity = Activity.READING if self.flow.write_paused else Activity.IDLE
        else:
            activity = Activity.READING if request.scope["method"] in _READS else Activity.POSTING
        self._admission.note(self, activity)

    async def _handle(self, scope: Any, receive: Any, send: Any) -> None:
        method = scope["method"]
        if method in _READS or (method == "POST" and scope["path"] in _CANCELLABLE_POSTS):
            if self._gone:
                return
            self._cancellable = asyncio.current_task()
            # From this version on, Starlette leaves it to the server to end a stream. Its own way
            # keeps an abandoned stream's data in memory until the collector next runs.
            scope["asgi"]["spec_version"] = "2.4"
        elif scope["path"].endswith(_TAKE_READINGS):
            self._takes_reading = asyncio.current_task()
        try:
            await self.config.loaded_app(scope, receive, send)
        except asyncio.CancelledError:
            if not self._gone:
                raise

    def _check_time_limits(self) -> None:
        # Checks are counted in place of the clock, so a frozen host does not blame its clients.
        self._timer = self.loop.call_later(CHECK_SECONDS, self._check_time_limits)
        before, self._unsent_bytes = self._unsent_bytes, self.transport.get_write_buffer_size()
        stalled = 0 < before <= self._unsent_bytes
        self._seconds_stalled = self._seconds_stalled + CHECK_SECONDS if stalled else 0.0
        self._seconds_sending += CHECK_SECONDS if self._unsent_bytes else 0
        waits_for_client = not self._queued and (not self._answering or self._answering.more_body)
        if self._seconds_stalled >= STALL_SECONDS or self._seconds_sending > DOWNLOAD_SECONDS:
            self._drop("it stopped reading, or read too slowly")
        elif waits_for_client and not self._unsent_bytes:
            self._seconds_waited += CHECK_SECONDS
            if self._seconds_waited > (UPLOAD_SECONDS if self._answering else HEAD_SECONDS):
                self._drop("its request did not arrive in time")

    def give_way(self) -> None:
        request = self._answering
        # A POST may have taken effect, so it can't be told that it was refused.
        unanswered = request and request.scope["method"] in _READS and not request.response_started
        if not unanswered or self.transport.is_closing() or self.transport.get_write_buffer_size():
            self._drop("there are too many connections")
            return
        assert request
        busy = problem_response(
            Refusal("busy", "Too many connections are open. Try again shortly.")
        )
        headers = [*self.server_state.default_headers, *busy.raw_headers, (b"connection", b"close")]
        head = STATUS_LINE[503] + b"".join(b"%s: %s\r\n" % header for header in headers) + b"\r\n"
        self.transport.write(head if request.scope["method"] == "HEAD" else head + busy.body)
        self.transport.close()
        self._end_work()

    def _drop(self, why: str) -> None:
        log.debug("dropped the connection from %s: %s", self.client, why)
        self.transport.abort()
        self._end_work()

    def _end_work(self) -> None:
        self._gone = True
        self._admission.leave(self)
        if self._answering:
            self._answering.disconnected = True
        if self._takes_reading:
            self.loop.call_later(READING_SECONDS, self._takes_reading.cancel)
        handler, self._cancellable, self._takes_reading = self._cancellable, None, None
        if handler and self._turnstile.lets_through():
            handler.cancel()
        elif handler:
            self._turnstile.queue(handler.cancel)
