import asyncio
import errno
import fcntl
import logging
import os
import re
import sys
import termios
from contextlib import aclosing, closing

import pytest

from beltsort.drivers import ArmOffline, port
from beltsort.drivers.lines import LineSplitter
from beltsort.drivers.port import Port, PortOptions
from beltsort.drivers.registry import build_driver
from beltsort.drivers.serial.frames import encode
from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from beltsort.emulator.serial import SerialArm
from beltsort.errors import SetupError

pytestmark = pytest.mark.anyio


class Host(Port):
    def __init__(self, address):
        self.heard = []
        super().__init__(PortOptions(port=str(address)), self.heard.append)

    async def aclose(self):
        await self.close()

    async def gets_an_answer(self):
        self.heard.clear()
        self.write(encode("a STATUS"))
        return await self.until(lambda: self.heard, 30)


@pytest.fixture(params=["pty", "tcp"])
async def endpoint(request, tmp_path):
    arm = SerialArm(Belt(4))
    pty = request.param == "pty"
    async with PtyEndpoint(arm, tmp_path / "arm") if pty else TcpEndpoint(arm) as endpoint:
        yield endpoint


@pytest.fixture
async def host(endpoint):
    async with aclosing(Host(endpoint.address)) as host:
        await host.open()
        yield host


@pytest.mark.parametrize("name", ["/dev/serial/by-id/usb-x", "COM3", "socket://[::1]:4001"])
def test_ports_that_are_accepted(name):
    assert build_driver("bench", {"driver": "serial", "port": name}).options.port == name


@pytest.mark.parametrize(
    "name", ["", "a\0b", "rfc2217://localhost:1", "socket://localhost", "socket://localhost:99999"]
)
def test_other_ports_stop_start_up(name):
    with pytest.raises(SetupError, match=r"arms\.bench\.port: must be a device path"):
        build_driver("bench", {"driver": "serial", "port": name})


async def test_only_one_host_has_the_port(endpoint, host):
    async with aclosing(Host(endpoint.address.replace("127.0.0.1", "localhost"))) as second:
        with pytest.raises(ArmOffline, match="in use"):
            await second.open()
        assert await host.gets_an_answer()
        await host.close()
        await second.open()
        assert await second.gets_an_answer()


async def test_a_port_that_vanishes_and_comes_back(endpoint, host):
    await endpoint.unplug()
    with pytest.raises(ArmOffline, match="was lost"):
        await host.until(lambda: False, 30)
    with pytest.raises(ArmOffline, match="was lost"):
        host.write(b"\n")
    with pytest.raises(ArmOffline, match=r"no such port|connection refused"):
        await host.open()
    await endpoint.plug_in()
    await host.open()
    assert await host.gets_an_answer()


async def test_the_debug_log_shows_both_directions(host, caplog):
    with caplog.at_level(logging.DEBUG, "beltsort.drivers"):
        await host.gets_an_answer()
    assert r"> b'\na STATUS*" in caplog.text
    assert "< b'a ok 1 unhomed" in caplog.text


async def test_a_folder_is_no_port(tmp_path):
    with pytest.raises(ArmOffline, match="not a serial port"):
        await Host(tmp_path).open()


async def test_a_denied_port_names_the_remedy(tmp_path, monkeypatch):
    # File modes would not do, since they don't bind root.
    def deny(*_):
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", deny)
        with pytest.raises(ArmOffline, match=r"permission denied.*dialout"):
            await Host(tmp_path / "arm").open()


async def test_closing_leaves_the_modem_lines_up():
    async with PtyEndpoint(SerialArm(Belt(4))) as endpoint:
        terminal = os.open(endpoint.address, os.O_RDWR | os.O_NOCTTY)
        with closing(os.fdopen(terminal, "rb")):
            settings = termios.tcgetattr(terminal)
            settings[2] |= termios.HUPCL
            termios.tcsetattr(terminal, termios.TCSANOW, settings)
            async with aclosing(Host(endpoint.address)) as host:
                await host.open()
            assert not termios.tcgetattr(terminal)[2] & termios.HUPCL


@pytest.mark.parametrize("piece", [b"a\n", b"\n", b"\xff"], ids=["lines", "blanks", "endless"])
async def test_a_flood_is_read_in_small_parts_and_a_stop_still_goes_out(
    endpoint, host, monkeypatch, piece
):
    parts = []
    feed = LineSplitter.feed

    def note_part(splitter, data):
        if splitter is host._lines and data:
            parts.append((asyncio.get_running_loop().time(), len(data)))
        return feed(splitter, data)

    assert await host.gets_an_answer()
    monkeypatch.setattr(LineSplitter, "feed", note_part)
    async with asyncio.timeout(60):
        while sum(size for _, size in parts) < 8000:
            endpoint.act(lambda now: piece * 100_000)
            await asyncio.sleep(0.001)
        assert max(size for _, size in parts) <= 1024
        # A slow machine can only make this longer.
        assert parts[-1][0] - parts[0][0] >= 0.1
        host.write(encode("a STOP"))
        while endpoint.arm.mode != "halted":
            await asyncio.sleep(0.001)


async def test_no_line_of_a_long_burst_is_lost(endpoint, host):
    assert await host.gets_an_answer()
    lines = [b"%d" % number for number in range(900)]
    host.heard.clear()
    endpoint.act(lambda now: b"\n".join(lines) + b"\n")
    await host.until(lambda: len(host.heard) >= len(lines), 30)
    assert host.heard == lines


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows a terminal's lock")
@pytest.mark.parametrize("is_device", [True, False])
async def test_a_device_is_locked_against_all_programs_but_a_pty_is_not(monkeypatch, is_device):
    get_lock = 0x80045440  # TIOCGEXCL
    if is_device:
        monkeypatch.setattr(port, "_PSEUDO_TERMINAL", re.compile("nothing"))
    async with PtyEndpoint(SerialArm(Belt(4))) as endpoint:
        terminal = os.open(endpoint.address, os.O_RDWR | os.O_NOCTTY)
        with closing(os.fdopen(terminal, "rb")):
            async with aclosing(Host(endpoint.address)) as host:
                await host.open()
                assert any(fcntl.ioctl(terminal, get_lock, bytes(4))) == is_device
