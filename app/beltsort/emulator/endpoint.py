"""Serve a software arm or sensor on a pseudo-terminal or a loopback TCP port."""

import asyncio
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from beltsort.emulator.interface import Device
from beltsort.errors import SetupError

# For a client that reconnects, whose old connection may not be seen to end until after the new.
_HANDOVER_SECONDS = 1
_MOST_UNREAD = 65_536


class Endpoint(ABC):
    """Gives an arm its clock and its wire. The arm works on while no host is connected."""

    def __init__(self, arm: Device) -> None:
        self.arm = arm
        # What a driver's `port` option must say. Known once plugged in.
        self.address = ""
        # Called after anything has happened to the arm.
        self.on_change: Callable[[], None] = lambda: None
        self._now = 0.0
        self._read_at: float | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def __aenter__(self) -> Self:
        self.release()
        await self.plug_in()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.hold()
        await self.unplug()

    @abstractmethod
    async def plug_in(self) -> None: ...

    @abstractmethod
    async def unplug(self) -> None:
        """Make the port vanish. The arm keeps its power."""

    @abstractmethod
    def hang_up(self) -> None:
        """Drop the host, which may connect again at once."""

    @abstractmethod
    def _write(self, data: bytes) -> None:
        """Send bytes to the host. As on a real UART, those that nobody reads are lost."""

    def act(self, event: Callable[[float], bytes]) -> None:
        """Bring the arm up to date, then call one of its methods, such as `arm.jam`."""
        loop = asyncio.get_running_loop()
        if self._read_at is not None:
            read_at, self._read_at = self._read_at, loop.time()
            self._now += self._read_at - read_at
        if sent := self.arm.advance(self._now) + event(self._now) + self.arm.advance(self._now):
            self._write(sent)
        if self._timer is not None:
            self._timer.cancel()
        if self._read_at is not None and (due := self.arm.due()) is not None:
            self._timer = loop.call_later(due - self._now, self.act, self.arm.advance)
        self.on_change()

    def hold(self) -> None:
        """Stop the arm's clock: it still answers, but no motion that takes time comes to an end."""
        self._read_at = None
        self.act(self.arm.advance)

    def step(self) -> None:
        """While held, skip to the arm's next timer."""
        self._now = max(self._now, self.arm.due() or 0)
        self.act(self.arm.advance)

    def release(self) -> None:
        if self._read_at is None:
            self._read_at = asyncio.get_running_loop().time()
        self.act(self.arm.advance)

    def _received(self, data: bytes) -> None:
        self.act(lambda now: self.arm.receive(data, now))


class PtyEndpoint(Endpoint):
    """Serves on a pty, whose name changes at each plugging in. The symlink `link` follows it."""

    def __init__(self, arm: Device, link: Path | None = None) -> None:
        super().__init__(arm)
        self._link = link and link.absolute()
        # Our end and the host's, which we keep open so that ours outlives each host.
        self._ends: tuple[int, int] | None = None
        self._device = ""

    async def plug_in(self) -> None:
        self._create()

    async def unplug(self) -> None:
        self._remove()

    def hang_up(self) -> None:
        if self._ends is not None:
            self._remove()
            self._create()

    def _create(self) -> None:
        if sys.platform == "win32":
            raise SetupError("Windows has no pseudo-terminals; use a TCP port")
        import tty

        ours, theirs = self._ends = os.openpty()
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        asyncio.get_running_loop().add_reader(ours, self._read, ours)
        self._device = os.ttyname(theirs)
        self.address = str(self._link or self._device)
        if self._link:
            try:
                # A killed emulator leaves its link behind. Any other file is not ours to replace.
                if self._link.is_symlink() and _kind(self._link.readlink()) == _kind(self._device):
                    self._link.unlink()
                self._link.symlink_to(self._device)
            except OSError as error:
                self._remove()
                raise SetupError(f"can't make the link {self._link}: {error.strerror}") from None

    def _remove(self) -> None:
        if self._ends is None:
            return
        with suppress(OSError):
            if self._link and str(self._link.readlink()) == self._device:
                self._link.unlink()
        asyncio.get_running_loop().remove_reader(self._ends[0])
        for end in self._ends:
            os.close(end)
        self._ends = None

    def _read(self, ours: int) -> None:
        # A host that opens the port flushes it, perhaps between the wake-up and this read.
        with suppress(BlockingIOError):
            self._received(os.read(ours, 4096))

    def _write(self, data: bytes) -> None:
        if self._ends is not None:
            with suppress(BlockingIOError):
                os.write(self._ends[0], data)


def _kind(device: Path | str) -> str:
    return str(device).rstrip("0123456789")


class TcpEndpoint(Endpoint):
    """Serves one host at a time, like a serial bridge. Port 0 picks a free one, and keeps it."""

    def __init__(self, arm: Device, port: int = 0) -> None:
        super().__init__(arm)
        self._port = port
        self._server: asyncio.Server | None = None
        self._host: asyncio.StreamWriter | None = None
        self._turn = asyncio.Lock()
        self._visits: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    async def plug_in(self) -> None:
        try:
            self._server = await asyncio.start_server(self._admit, "127.0.0.1", self._port)
        except OSError as error:
            why = os.strerror(error.errno or 0)
            raise SetupError(f"can't listen on port {self._port}: {why}") from None
        self._port = self._server.sockets[0].getsockname()[1]
        self.address = f"socket://127.0.0.1:{self._port}"

    async def unplug(self) -> None:
        if self._server is not None:
            self._server.close()
            self._server = None
        for writer in self._visits.values():
            writer.transport.abort()
        await asyncio.gather(*self._visits)

    def hang_up(self) -> None:
        if self._host is not None:
            self._host.transport.abort()

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._server is None:
            writer.transport.abort()
            return
        visit = asyncio.create_task(self._serve(reader, writer))
        self._visits[visit] = writer
        visit.add_done_callback(self._visits.pop)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            async with asyncio.timeout(_HANDOVER_SECONDS) as patience, self._turn:
                patience.reschedule(None)
                self._host = writer
                while data := await reader.read(4096):
                    self._received(data)
        writer.transport.abort()
        with suppress(OSError):
            await writer.wait_closed()

    def _write(self, data: bytes) -> None:
        if self._host is not None and not self._host.is_closing():
            unread = self._host.transport.get_write_buffer_size()
            if unread < _MOST_UNREAD:
                self._host.write(data)
