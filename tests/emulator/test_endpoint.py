import asyncio
from contextlib import asynccontextmanager

import pytest

from beltsort.drivers.serial.frames import encode
from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint, TcpEndpoint
from beltsort.emulator.serial import SerialArm
from beltsort.errors import SetupError

pytestmark = pytest.mark.anyio


@pytest.fixture
def arm():
    return SerialArm(Belt(4))


def port_of(endpoint):
    return int(endpoint.address.rpartition(":")[2])


@asynccontextmanager
async def visit(endpoint):
    reader, writer = await asyncio.open_connection("127.0.0.1", port_of(endpoint))
    try:
        yield reader, writer
    finally:
        writer.close()
        await writer.wait_closed()


async def test_a_second_host_is_turned_away(arm, monkeypatch):
    monkeypatch.setattr("beltsort.emulator.endpoint._HANDOVER_SECONDS", 0.05)
    async with TcpEndpoint(arm) as endpoint, visit(endpoint) as (reader, writer):
        async with visit(endpoint) as (second, _):
            assert await second.read() == b""
        writer.write(encode("a STATUS"))
        assert b"a ok 1" in await reader.readuntil(b"*")


async def test_a_taken_port_is_named(arm):
    async with TcpEndpoint(arm) as first:
        with pytest.raises(SetupError, match=f"port {port_of(first)}: Address already in use"):
            await TcpEndpoint(arm, port_of(first)).plug_in()


async def test_a_stale_link_is_replaced_and_removed_at_the_end(arm, tmp_path):
    link = tmp_path / "arm"
    async with PtyEndpoint(arm) as killed:
        link.symlink_to(killed.address)
    async with PtyEndpoint(arm, link):
        assert link.is_char_device()
    assert not link.is_symlink()


@pytest.mark.parametrize("name", ["notes", "shortcut"])
async def test_a_file_is_never_replaced_by_the_link(arm, tmp_path, name):
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "shortcut").symlink_to("notes")
    with pytest.raises(SetupError, match="can't make the link"):
        await PtyEndpoint(arm, tmp_path / name).plug_in()
    assert (tmp_path / name).read_text() == "mine"
