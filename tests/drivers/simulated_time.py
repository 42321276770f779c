"""An event loop that skips its waits, and a wire in memory, so that long silences cost nothing.

A test module runs on it by importing the fixture `anyio_backend`.
"""

import asyncio
import itertools
import selectors
from unittest import mock

import pytest
import serialx

from beltsort.emulator.endpoint import Endpoint


class SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.now = 0.0
        selector = selectors.DefaultSelector()
        select = selector.select

        def skip(seconds):
            if seconds is None:
                return select(None)
            # A timer may be due in less time than a float can add.
            self.now += max(seconds, 1e-9)
            return select(0)

        selector.select = skip
        super().__init__(selector)

    def run_in_executor(self, executor, function, *arguments):
        """Run it here and now, or the clock would race ahead while a thread works."""
        done = self.create_future()
        try:
            done.set_result(function(*arguments))
        except Exception as error:
            done.set_exception(error)
        return done

    def time(self):
        return self.now


@pytest.fixture
def anyio_backend():
    return "asyncio", {"loop_factory": SkippingLoop}


def on_simulated_time():
    return isinstance(asyncio.get_running_loop(), SkippingLoop)


class WireEndpoint(Endpoint):
    """Stands in for the serial library while it is plugged in. `written` has times and bytes."""

    # One way. A wire that took no time would let a driver that polls stop the clock.
    LATENCY = 0.0001
    _numbers = itertools.count()

    def __init__(self, arm):
        super().__init__(arm)
        # The name of a pty, since those get no lock from the system.
        self.address = f"/dev/pts/{100_000 + next(self._numbers)}"
        self.written = []
        self._host = None
        self._patch = mock.patch.object(serialx, "create_serial_connection", self._connect)

    async def plug_in(self):
        self._patch.start()

    async def unplug(self):
        self.hang_up()
        self._patch.stop()

    def hang_up(self):
        if self._host is not None:
            self._host.abort()

    async def _connect(self, loop, make_listener, address, *_, **__):
        assert address == self.address
        self._host = _Transport(self, make_listener())
        return self._host, self._host.listener

    def _write(self, data):
        if self._host is not None:
            self._host.arrive(data)


class _Transport:
    def __init__(self, endpoint, listener):
        self.endpoint, self.listener = endpoint, listener
        self.closed = False
        self.outgoing = b""

    def write(self, data):
        loop = asyncio.get_running_loop()
        self.endpoint.written.append((loop.time(), data))
        # Timers that are due at the same instant may run in any order, and bytes must not.
        if not self.outgoing:
            loop.call_later(self.endpoint.LATENCY, self.deliver)
        self.outgoing += data

    def deliver(self):
        data, self.outgoing = self.outgoing, b""
        self.endpoint._received(data)

    def arrive(self, data):
        asyncio.get_running_loop().call_soon(
            lambda: self.closed or self.listener.data_received(data)
        )

    def abort(self):
        if not self.closed:
            self.closed = True
            self.listener.connection_lost(None)

    def is_closing(self):
        return self.closed

    async def wait_closed(self):
        pass

    def pause_reading(self):
        pass

    resume_reading = pause_reading
