"""Loads on a service, from a process of their own so that they don't slow the measuring one."""

import asyncio
import json
import multiprocessing
import random
import re
import resource
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

_SECONDS_BETWEEN_CONNECTIONS = 0.001


@dataclass(frozen=True)
class Target:
    """The service on loopback, its running job of 1,000,000 samples, and its device's port."""

    port: int
    job: str = ""
    device_port: int = 0


# A load calls this each time that it has had its effect.
Tick = Callable[[], None]
Load = Callable[[Target, Tick], Awaitable[Any]]
Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def batch_of(count: int, **fields: str) -> bytes:
    heights = random.Random(count).choices(range(1, 10**9), k=count)
    return json.dumps({"heights": heights} | fields).encode()


async def dashboards(target: Target, tick: Tick) -> None:
    """100 that ask as ours does: for the arms each second, and the newest jobs each fourth."""

    async def poll(due: float, turn: int) -> None:
        connection = await _connect(target)
        while True:
            await asyncio.sleep(due - time.monotonic())
            for path in ("/v1/arms", "/v1/jobs?limit=20")[: 1 if turn % 4 else 2]:
                assert await _ask(connection, f"GET {path}") == 200
            tick()
            due, turn = due + 1, turn + 1

    dice = random.Random(0)
    await asyncio.gather(*(poll(time.monotonic() + dice.random(), n) for n in range(100)))


async def uploads(target: Target, tick: Tick) -> None:
    """Jobs of 1,000,000 samples, one after another."""
    await _keep_asking(target, tick, "POST /v1/jobs?arm=large", batch_of(1_000_000))


async def downloads(target: Target, tick: Tick) -> None:
    line = f"GET /v1/jobs/{target.job}/belt?format=csv"
    await asyncio.gather(*(_keep_asking(target, tick, line) for _ in range(40)))


async def pages(target: Target, tick: Tick) -> None:
    line = f"GET /v1/jobs/{target.job}/belt?limit=100"
    await asyncio.gather(*(_keep_asking(target, tick, line) for _ in range(40)))


async def stalled_readers(target: Target, tick: Tick) -> None:
    await _in_waves(target, tick, 40, _request(f"GET /v1/jobs/{target.job}/belt?format=csv"), 40)


async def silent_connections(target: Target, tick: Tick) -> None:
    await _in_waves(target, tick, 1100, b"", 3)


async def abandoned_previews(target: Target, tick: Tick) -> None:
    body = batch_of(1536, strategy="fewest_moves")
    await _in_waves(target, tick, 16, _request("POST /v1/plans", body), 1)


async def abandoned_sheets(target: Target, tick: Tick) -> None:
    rows = "".join(f"S-{n:05},{1000 + n % 977}\n" for n in range(9000))
    await _in_waves(target, tick, 100, _request("POST /v1/plans", f"id,height\n{rows}".encode()), 1)


async def abandoned_polls(target: Target, tick: Tick) -> None:
    await _in_waves(target, tick, 4000, _request(f"GET /v1/jobs/{target.job}?wait=300"), 1)


async def flooding_device(target: Target, tick: Tick) -> None:
    async def flood(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            while True:
                writer.write(b"x\n" * 4096)
                tick()
                await writer.drain()

    await (await asyncio.start_server(flood, "127.0.0.1", target.device_port)).serve_forever()


@contextmanager
def under(loads: Sequence[Load], target: Target) -> Iterator[None]:
    """The block begins once every load has had its effect."""
    spawn = multiprocessing.get_context("spawn")
    ticks = spawn.RawArray("i", len(loads))
    process = spawn.Process(target=_run, args=(loads, target, ticks))
    process.start()
    try:
        deadline = time.monotonic() + 120
        while not all(ticks):
            assert process.is_alive(), "a load failed"
            assert time.monotonic() < deadline, "a load does not get going"
            time.sleep(0.05)
        yield
        assert process.is_alive(), "a load failed"
    finally:
        process.kill()
        process.join()


def _run(loads: Sequence[Load], target: Target, ticks: Any) -> None:
    def tick_for(index: int) -> Tick:
        return lambda: ticks.__setitem__(index, 1)

    async def run_all() -> None:
        await asyncio.gather(*(load(target, tick_for(n)) for n, load in enumerate(loads)))
        # With no loads, it is still there to be ended.
        await asyncio.Event().wait()

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 16_384), hard))
    asyncio.run(run_all())


def _request(line: str, body: bytes = b"") -> bytes:
    head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def _connect(target: Target) -> Connection:
    return await asyncio.open_connection("127.0.0.1", target.port)


async def _ask(
    connection: Connection, line: str, body: bytes = b"", tick: Tick = lambda: None
) -> int:
    """Read the whole answer, and return its status."""
    reader, writer = connection
    writer.write(_request(line, body))
    head = await reader.readuntil(b"\r\n\r\n")
    tick()
    if length := re.search(rb"content-length: (\d+)", head):
        await reader.readexactly(int(length[1]))
    else:
        while size := int(await reader.readuntil(b"\r\n"), 16):
            await reader.readexactly(size + 2)
        await reader.readexactly(2)
    return int(head[9:12])


async def _keep_asking(target: Target, tick: Tick, line: str, body: bytes = b"") -> None:
    """Ask again at once, even after `busy`, and connect again if the service hangs up."""
    while True:
        connection = await _connect(target)
        with closing(connection[1]), suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                assert await _ask(connection, line, body, tick) in (200, 202, 503)


async def _in_waves(target: Target, tick: Tick, count: int, data: bytes, seconds: float) -> None:
    """Open that many connections, send `data` on each, read nothing, and close them together."""
    while True:
        writers = []
        for _ in range(count):
            writers.append((await _connect(target))[1])
            writers[-1].write(data)
            await asyncio.sleep(_SECONDS_BETWEEN_CONNECTIONS)
        tick()
        await asyncio.sleep(seconds)
        for writer in writers:
            writer.close()
        await asyncio.sleep(seconds)
