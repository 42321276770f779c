"""Wire the service together and serve it."""

import asyncio
import ctypes
import gc
import logging
import platform
import signal
import socket
import ssl
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING

import uvicorn

from beltsort import __version__
from beltsort.api.app import create_app
from beltsort.api.connections import (
    HANDSHAKE_SECONDS,
    PIECE_BYTES,
    Connection,
    Connections,
    answer_on_connection,
)
from beltsort.api.listening import listen, raise_file_limit, tls_context
from beltsort.config import Settings, is_loopback
from beltsort.delivery import build_endpoints
from beltsort.drivers.registry import build_drivers
from beltsort.errors import SetupError
from beltsort.logs import configure_logs
from beltsort.planning import COMPILED
from beltsort.runner.supervision import supervise
from beltsort.service.service import Service
from beltsort.store import open_store

if TYPE_CHECKING:
    from beltsort.api.oidc import Provider

log = logging.getLogger(__name__)

_LISTENERS = 16
_FEW_CONNECTIONS = 256
_M_MMAP_THRESHOLD = -3


def serve(read_settings: Callable[[], Settings]) -> None:
    reload = _TokenReload(read_settings)
    settings = reload.settings
    configure_logs(settings.log_level, settings.log_format)
    drivers = {
        name: (settings.arms[name]["driver"], driver)
        for name, driver in build_drivers(settings.arms).items()
    }
    hardware = [name for name, (_, driver) in drivers.items() if driver.hardware]
    if settings.assume_local_peers and hardware:
        raise SetupError(
            f"assume_local_peers is refused with the hardware arm {hardware[0]}; use tokens instead"
        )
    endpoints = build_endpoints(settings)
    _require_secrecy(settings)
    provider = _provider_of(settings)
    connections, tls = Connections(raise_file_limit()), tls_context(settings.tls)
    # The port comes before the arms: a service that can't be told to stop must not move one.
    with closing(open_store(settings.database)) as store, listen(settings) as listener:
        service = Service(store, drivers, settings.state_dir, endpoints, settings.retention_days)
        config = uvicorn.Config(
            partial(answer_on_connection, create_app(service, settings, provider)),
            interface="asgi3",
            http="h11",
            h11_max_incomplete_event_size=PIECE_BYTES,
            lifespan="off",
            ws="none",
            log_config=None,
            # Polling would flood it. The store logs every change.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        log.info("beltsort %s, store %s", __version__, store.name)
        if not COMPILED:
            log.warning("the planner is interpreted and slow; reinstall with a C compiler present")
        if platform.libc_ver()[0] == "glibc":
            # Left to itself, glibc keeps freed uploads, which took the service past 600 MB.
            ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 128 * 1024)
        # A stop or a commit needs the GIL a dozen times, and may wait this long for it each time.
        sys.setswitchinterval(0.0005)
        # uvloop accepts one connection a turn on each socket. With only one, a stop would queue
        # behind a flood of others.
        copies = [listener.dup() for _ in range(0 if sys.platform == "win32" else _LISTENERS - 1)]
        _Server(config, service, reload, provider, connections, tls).run([listener, *copies])


def _provider_of(settings: Settings) -> "Provider | None":
    if settings.oidc is None:
        return None
    # Its libraries are large, and most labs sign nobody in.
    from beltsort.api.oidc import Provider

    return Provider(settings.oidc)


class _TokenReload:
    """Reads the settings, and after each SIGHUP replaces their tokens with those in the file."""

    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self.asked = False
        if sys.platform != "win32":
            signal.signal(signal.SIGHUP, self._ask)
        self._read_settings = read_settings
        self.settings = read_settings()

    def _ask(self, sig: int, frame: FrameType | None) -> None:
        self.asked = True

    async def carry_out(self) -> None:
        self.asked = False
        try:
            fresh = await asyncio.to_thread(self._read_settings)
            after = self.settings.model_copy(update={"tokens": fresh.tokens})
            if self.settings.knows_callers and not after.knows_callers:
                raise SetupError("it has no tokens, which would let in every local request")
            _require_secrecy(after)
        except Exception as error:
            # Whatever is wrong with the file, the arms must go on.
            cause = error if isinstance(error, SetupError) else type(error).__name__
            log.error("the configuration was not reloaded, and the tokens stay: %s", cause)
            return
        self.settings.tokens = fresh.tokens
        if others := [key for key, value in fresh if value != getattr(self.settings, key)]:
            log.warning("the change to %s takes a restart", ", ".join(others))
        log.info("reloaded the tokens: %s", ", ".join(fresh.tokens) or "none")


class _Server(uvicorn.Server):
    """Starts the service before the first request, and lets its moves finish before the last."""

    def __init__(
        self,
        config: uvicorn.Config,
        service: Service,
        reload: _TokenReload,
        provider: "Provider | None",
        connections: Connections,
        tls: ssl.SSLContext | None,
    ) -> None:
        super().__init__(config)
        self._connection = partial(
            Connection, connections, config=config, server_state=self.server_state
        )
        self._tls = tls
        self._provider = provider
        self._service = service
        self._reload = reload

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        assert sockets
        if self._provider:
            self._following = supervise("fetching the provider's keys", self._provider.follow)
        await self._service.start()
        # uvicorn gets no sockets, since it would give a handshake a whole minute.
        await super().startup([])
        for each in sockets:
            server = await asyncio.get_running_loop().create_server(
                self._connection,
                sock=each,
                backlog=self.config.backlog,
                ssl=self._tls,
                ssl_handshake_timeout=HANDSHAKE_SECONDS if self._tls else None,
            )
            self.servers.append(server)
        # Python's own collections would hold a stop up for 0.1 s or more, so `on_tick` makes them.
        gc.freeze()
        gc.disable()
        host, port = sockets[0].getsockname()[:2]
        address = f"[{host}]" if ":" in host else host
        url = f"{'https' if self._tls else 'http'}://{address}:{port}"
        log.log(max(logging.INFO, log.getEffectiveLevel()), "serving on %s", url)

    async def on_tick(self, counter: int) -> bool:
        if self._reload.asked:
            await self._reload.carry_out()
            # Each stream then checks its token again.
            self._service.events.wake()
        # A full one looks at every open request: each 10 s if they are few, or else each 5 minutes.
        few = len(self.server_state.connections) < _FEW_CONNECTIONS
        gc.collect(0 if counter % (100 if few else 3000) else 2)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("shutting down once the moves in flight have finished")
        # The port stays open meanwhile, so that a stop still gets through.
        await self._service.wind_down()
        await super().shutdown(sockets)
        await self._service.close()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # A second Ctrl-C ends the process at once. To the jobs that is a crash, which they survive.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        self.should_exit = True


def _require_secrecy(settings: Settings) -> None:
    private = settings.tls or settings.plain_http or is_loopback(settings.host)
    if settings.knows_callers and not private:
        raise SetupError(
            f"on {settings.host}, tokens would cross the network in the clear; add [tls], as from "
            "`beltsort certificate HOST`, or set plain_http = true if a proxy in front does the TLS"
        )
