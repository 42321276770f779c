"""The connection to an arm or a sensor, through a serial port or a TCP bridge."""

import asyncio
import errno
import hashlib
import logging
import os
import re
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import serialx
from filelock import BaseFileLock, FileLock, Timeout

from beltsort.drivers.address import SOCKET, Address, Baud, endpoint_of
from beltsort.drivers.interface import ArmOffline, DriverOptions
from beltsort.drivers.lines import LineSplitter
from beltsort.drivers.sensors.options import SensorOptions

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 5
# An Arduino Mega's boot loader starts the program only when no byte has come for about 5 s.
BOOT_SILENCE_SECONDS = 6.0
# Reading rests after this many bytes, so that a flood leaves the event loop free for stops. The
# rate that remains is four times what 115200 baud can carry.
_BURST_BYTES = 1024
_REST_SECONDS = 0.02
_PSEUDO_TERMINAL = re.compile(r"/dev/(pts/|ttys)[0-9]+")
_IN_USE = "it is in use; stop the service or the program that has it"
_CAUSES = {
    errno.ENOENT: "no such port; check the cable and the name",
    errno.ENODEV: "no such port; check the cable and the name",
    errno.ENXIO: "no such port; check the cable and the name",
    errno.EACCES: "permission denied; on Linux, add this user to the port's group (often dialout)",
    errno.EBUSY: _IN_USE,
    errno.ECONNREFUSED: "connection refused; nothing listens there",
    errno.ENOTTY: "it is not a serial port",
    errno.EISDIR: "it is not a serial port",
}


class PortOptions(DriverOptions):
    port: Address
    baud: Baud = 115_200

    @property
    def endpoint(self) -> str:
        """The same text for two spellings of one port, such as a device and a link to it."""
        return endpoint_of(self.port)


class Port:
    """Holds a port exclusively, and hands each line that arrives to `on_line`.

    Lines that are empty or overlong are dropped. It can be opened again after `close`. Its faults
    are `ArmOffline`, with the cause in words.
    """

    def __init__(
        self,
        options: PortOptions | SensorOptions,
        on_line: Callable[[bytes], None],
        *,
        longest_line: int = 256,
        end: bytes = b"\n",
        framing: str = "8N1",
    ) -> None:
        self.address = options.port or ""
        self._endpoint = endpoint_of(self.address)
        self._framing = framing
        self._baud = options.baud
        self._on_line = on_line
        self._lines = LineSplitter(longest_line, end)
        self._transport: serialx.BaseSerialTransport | None = None
        self._lock: BaseFileLock | None = None
        self._fault: str | None = f"{self.address} is not open"
        self._news = asyncio.Event()
        self._heard_a_line = False
        self._written_at = 0.0
        self._unread = b""
        # The bytes that may be read before the next rest. Each write earns a new allowance.
        self._allowance = _BURST_BYTES
        self._rest: asyncio.TimerHandle | None = None

    @property
    def is_open(self) -> bool:
        return self._fault is None

    async def open(self) -> None:
        await self.close()
        self._lines.clear()
        self._heard_a_line = False
        try:
            self._lock_bridge()
            async with asyncio.timeout(_CONNECT_SECONDS):
                self._transport, _ = await serialx.create_serial_connection(
                    asyncio.get_running_loop(),
                    lambda: _Listener(self._received, self._lost),
                    self.address,
                    self._baud,
                    byte_size=int(self._framing[0]),
                    parity=serialx.Parity(self._framing[1]),
                    stopbits=serialx.StopBits(int(self._framing[2])),
                    exclusive=True,
                    # Lowering these would make an Arduino reboot at the next open.
                    dtr_on_close=serialx.PinState.UNDEFINED,
                    rts_on_close=serialx.PinState.UNDEFINED,
                )
            self._lock_device(self._transport)
        except Exception as error:  # termios and pywin32 raise errors that are no OSError.
            await self.close()
            raise ArmOffline(f"can't open {self.address}: {_cause(error)}") from error
        self._fault = None
        if self._transport.is_closing():
            self._lost()
        self._hand_on()

    def write(self, data: bytes) -> None:
        """Hand `data` to the operating system now, so that a stop never waits its turn."""
        if self._fault is None and self._transport is not None:
            log.debug("%s > %r", self.address, data)
            self._written_at = asyncio.get_running_loop().time()
            self._allowance = _BURST_BYTES
            try:
                self._transport.write(data)
            except OSError:
                self._lost()
        self._check()

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Return True if `condition` comes true in time. Each line and `wake` tries it again."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._check()
                    await self._news.wait()
        return bool(condition())

    async def let_boot(self) -> None:
        """If no line has come yet, stay silent for as long as a boot loader needs, or until one.

        A stop that is written meanwhile starts the silence anew, but not for ever.
        """
        clock = asyncio.get_running_loop().time
        limit = clock() + 2 * BOOT_SILENCE_SECONDS
        while (left := min(self._written_at + BOOT_SILENCE_SECONDS, limit) - clock()) > 0:
            if await self.until(lambda: self._heard_a_line, left):
                return

    def wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def close(self) -> None:
        transport, self._transport = self._transport, None
        self._fault = f"{self.address} is not open"
        if self._rest is not None:
            self._rest.cancel()
        self._rest, self._unread = None, b""
        self.wake()
        try:
            if transport is not None:
                # A draining close could deliver a command long after it was given up.
                transport.abort()
                await asyncio.shield(transport.wait_closed())
        finally:
            if self._lock is not None:
                self._lock.release()
                self._lock = None

    def _lock_bridge(self) -> None:
        """Keep other beltsort processes on this host off a bridge, with a lock file."""
        if self.address.startswith(SOCKET):
            key = hashlib.sha256(self._endpoint.encode()).hexdigest()[:16]
            path = Path(tempfile.gettempdir()) / f"beltsort-port-{key}.lock"
            lock = FileLock(path, mode=0o666, thread_local=False)
            lock.acquire(blocking=False)
            self._lock = lock

    def _lock_device(self, transport: serialx.BaseSerialTransport) -> None:
        """Have the system turn away other programs, which may ignore the advisory lock.

        Windows does so by itself. A pseudo-terminal is left out, because its lock would outlive a
        killed service and keep the next one out.
        """
        if sys.platform != "win32" and not (
            self.address.startswith(SOCKET) or _PSEUDO_TERMINAL.fullmatch(self._endpoint)
        ):
            import fcntl
            import termios

            fcntl.ioctl(transport.serial.fileno(), termios.TIOCEXCL)

    def _received(self, data: bytes) -> None:
        self._unread += data
        self._hand_on()

    def _hand_on(self) -> None:
        """Pass on as many of the unread bytes as the allowance covers, and rest if it is spent."""
        if self._transport is None or self._rest is not None:
            return
        data, self._unread = self._unread[: self._allowance], self._unread[self._allowance :]
        self._allowance -= len(data)
        if not self._allowance and not self._transport.is_closing():
            self._transport.pause_reading()
            self._rest = asyncio.get_running_loop().call_later(_REST_SECONDS, self._end_rest)
        for line in self._lines.feed(data):
            log.debug("%s < %r", self.address, line)
            self._heard_a_line = True
            self._on_line(line)
        self.wake()

    def _end_rest(self) -> None:
        self._rest, self._allowance = None, _BURST_BYTES
        if self._transport is not None and not self._transport.is_closing():
            self._transport.resume_reading()
            self._hand_on()

    def _lost(self) -> None:
        self._fault = self._fault or f"the link to {self.address} was lost"
        self.wake()

    def _check(self) -> None:
        if self._fault is not None:
            raise ArmOffline(self._fault)


class _Listener(asyncio.Protocol):
    def __init__(self, received: Callable[[bytes], None], lost: Callable[[], None]) -> None:
        self._received = received
        self._lost = lost

    def data_received(self, data: bytes) -> None:
        self._received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost()


def _cause(error: Exception) -> str:
    # Windows denies access to a COM port that another program has open.
    if isinstance(error, Timeout) or (os.name == "nt" and isinstance(error, PermissionError)):
        return _IN_USE
    if isinstance(error, TimeoutError):
        return f"no connection within {_CONNECT_SECONDS} s"
    if isinstance(error, socket.gaierror):
        return "no such host"
    number = error.args[0] if error.args else None
    return _CAUSES.get(number, str(error)) if isinstance(number, int) else str(error)
