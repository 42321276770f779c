"""Note when each request arrived, and time it by its route."""

import asyncio

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from beltsort import clock

_METHODS = frozenset(("GET", "HEAD", "POST", "DELETE", "OPTIONS"))


class Timing:
    """The outermost part of the app, which sees each request first."""

    def __init__(self, app: ASGIApp, histogram: Histogram) -> None:
        self._app = app
        self._histogram = histogram
        self._series: dict[tuple[str, str, int], Histogram] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["arrived"], status = clock.uptime(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except asyncio.CancelledError:
            # The client has left. This is nginx's number for that.
            status = 499
            raise
        finally:
            # Templates and known methods only, so that callers can't make up labels.
            method = scope["method"] if scope["method"] in _METHODS else "other"
            labels = method, getattr(scope.get("route"), "path", "other"), status
            if labels not in self._series:
                self._series[labels] = self._histogram.labels(*labels)
            self._series[labels].observe(clock.uptime() - scope["arrived"])
