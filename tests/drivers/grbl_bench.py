"""The Grbl driver wired to the emulator, with a tap on the wire between them."""

import asyncio
import tomllib
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from beltsort.drivers.grbl import GrblDriver
from beltsort.drivers.interface import Move, Run
from beltsort.emulator.belt import Belt
from beltsort.emulator.endpoint import PtyEndpoint
from beltsort.emulator.grbl import GrblArm, default_table, read_layout
from beltsort.planning import Timing
from tests.drivers.simulated_time import WireEndpoint, on_simulated_time

RUN = Run(id="0123456789abcdef", moves_done=0)
ROOT = Path(__file__).parents[2]
# The two templates of release 1.0. They have no lift, and are short enough to follow on the wire.
CLOSES_ON_M8 = "G1 X{center} Y-{width} F3000\nM8\nG1 Z-{turn} F600\nM9"
HOLDS_WHEN_OFF = "M8\nG1 X{center} Y-{width} F3000\nM9\nG4 P0.3\nG1 Z-{turn} F600\nM8\nG4 P0.3"


def example(name):
    table = tomllib.loads((ROOT / "examples" / name).read_text())["arms"]["gantry"]
    return {key: value for key, value in table.items() if key not in ("driver", "port", "timing")}


def small_table(reverse=CLOSES_ON_M8, **changes):
    return default_table(8) | {"reverse": reverse, "jaw_margin_mm": 0, "point": ""} | changes


class TappedArm(GrblArm):
    """`inbound` and `outbound` may change the bytes on their way. `heard` is what was sent."""

    def __init__(self, table, layout, seconds, **options):
        super().__init__(
            Belt(table["slots"]), layout, Timing(seconds), home_seconds=seconds, **options
        )
        self.table = table
        self.heard = b""
        self.inbound = self.outbound = lambda data: data

    def receive(self, data, now):
        self.heard += data
        return self.outbound(super().receive(self.inbound(data), now))

    def advance(self, now):
        return self.outbound(super().advance(now))

    @property
    def lines(self):
        return self.heard.translate(None, b"?!\x18\x87").decode().splitlines()


def quick_arm(table=None, *, seconds=0.002, hal=False, **mechanics):
    """The gantry for `table`. With none, it has the shortest template and no work offset."""
    layout = read_layout(table or small_table(), **mechanics)
    if table is None:
        layout = replace(layout, origin=(0.0, 0.0, 0.0))
    return TappedArm(table or small_table(), layout, seconds, hal=hal)


def driver_for(endpoint, **changes):
    table = {"port": endpoint.address} | endpoint.arm.table | changes
    return GrblDriver("gantry", GrblDriver.Options(**table))


def mishaps(arm):
    return {mishap.kind for mishap in arm.gantry.mishaps}


def hold_when(endpoint, condition):
    """Stop the arm's clock, once, as soon as `condition` holds."""

    def watch():
        if condition():
            endpoint.on_change = lambda: None
            endpoint.hold()

    endpoint.on_change = watch


async def soon(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)


class Bench:
    def __init__(self, endpoint, **changes):
        self.endpoint = endpoint
        self.arm = endpoint.arm
        self.driver = driver_for(endpoint, **changes)
        self.moves_done = 0

    async def resume(self):
        await self.driver.home()
        await self.driver.begin(Run(id=RUN.id, moves_done=self.moves_done))

    async def start(self):
        await self.driver.open()
        await self.resume()

    async def reverse(self, a, b):
        await self.driver.reverse(Move(run=RUN.id, number=self.moves_done + 1, a=a, b=b))
        self.moves_done += 1

    async def in_mid_turn(self, a=1, b=4):
        """A move that stands with its samples in the air, the driver waiting for the turn."""
        hold_when(self.endpoint, lambda: self.arm.gantry.carrying and self.arm.moving)
        move = asyncio.create_task(self.reverse(a, b))
        await soon(lambda: move.done() or (self.arm.gantry.carrying and self.waiting))
        assert not move.done(), move
        return move

    @property
    def waiting(self):
        return self.arm.moving and self.arm.lines[-1] == "G4 P0"

    def another_host_sends(self, data):
        self.endpoint.act(lambda now: GrblArm.receive(self.arm, data, now))


@asynccontextmanager
async def wired(arm=None, **changes):
    serve = WireEndpoint if on_simulated_time() else PtyEndpoint
    async with serve(arm or quick_arm()) as endpoint:
        bench = Bench(endpoint, **changes)
        try:
            yield bench
        finally:
            await bench.driver.close()
    heard = bench.arm.heard
    assert not any(never in heard for never in (b"~", b"\r", b"\n\n")), heard
    unlocked = False
    for line in bench.arm.lines:
        unlocked = line == "$X" or (unlocked and line != "$H")
        assert not (unlocked and "G54 G" in line), "an axis was moved between $X and $H"
