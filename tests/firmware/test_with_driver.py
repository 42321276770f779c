"""The real serial driver, through a pty, on the UART of the Uno's binary under simavr."""

import asyncio
import os
from contextlib import suppress

import pytest

from beltsort.drivers.conformance import DriverConformance, Rig
from beltsort.drivers.interface import Move, MoveInDoubt, Recall, Run
from beltsort.drivers.serial import SerialDriver, SerialOptions
from beltsort.planning import plan
from tests.emulator.protocol_suite import RUN
from tests.firmware.boards import CARRIAGE

tty = pytest.importorskip("tty", reason="needs a pty")
pytestmark = pytest.mark.anyio


class UnoRig(Rig):
    """The simulation shares the driver's event loop, so a busy machine slows both alike."""

    remembers = True

    def __init__(self, board):
        self.board = board
        self.far, self.near = os.openpty()
        tty.setraw(self.near)
        os.set_blocking(self.far, False)
        options = SerialOptions(port=os.ttyname(self.near), silence_seconds=120)
        self.driver = SerialDriver("uno", options)
        self.held_at = None

    async def simulate(self):
        while True:
            with suppress(BlockingIOError):
                self.board.send(os.read(self.far, 4096))
                self.board.settle()
            # While a move is held, time passes only to answer a command.
            if not self.midway():
                self.board.run(50_000)
            os.write(self.far, self.board.receive())
            await asyncio.sleep(0.001 if self.midway() else 0)

    def belt(self):
        return list(self.board.belt)

    def pointed_at(self):
        steps = self.board.positions[CARRIAGE]
        return 0 if steps % 160 else steps // 160 + 1

    def hold(self):
        self.held_at = self.board.now

    def midway(self):
        return self.held_at is not None and self.board.moved_at > self.held_at

    def release(self):
        self.held_at = None


@pytest.fixture
async def rig(uno):
    rig = UnoRig(uno)
    simulation = asyncio.create_task(rig.simulate())
    yield rig
    await rig.driver.close()
    simulation.cancel()
    with suppress(asyncio.CancelledError):
        await simulation
    os.close(rig.far)
    os.close(rig.near)


async def start(driver):
    info = await driver.open()
    await driver.home()
    await driver.begin(Run(id=RUN, moves_done=0))
    return info


class TestUno(DriverConformance):
    pass


async def test_a_belt_is_sorted_across_a_reboot(rig, uno):
    heights = [31, 12, 58, 12, 47, 5, 90, 22, 99, 64, 71, 64]
    driver = rig.driver
    info = await start(driver)
    assert (info.slots, info.reach) == (uno.slots, uno.reach)
    moves = list(plan(heights).moves)
    assert len(moves) > 3, "the reboot comes after the third move"
    for number, (a, b) in enumerate(moves, start=1):
        await driver.reverse(Move(run=RUN, number=number, a=a, b=b))
        if number == 3:
            # As when reopening the port resets an Uno.
            await driver.close()
            uno.cut_power()
            await driver.open()
            assert await driver.recall(Run(id=RUN, moves_done=2)) is Recall.DONE
            await driver.home()
    assert uno.reversals() == moves
    assert rig.belt() == sorted(range(1, 13), key=lambda origin: heights[origin - 1])


async def test_a_power_cut_in_mid_move_leaves_doubt(rig, uno):
    await start(rig.driver)
    rig.hold()
    move = asyncio.create_task(rig.driver.reverse(Move(run=RUN, number=1, a=2, b=5)))
    while not (rig.midway() or move.done()):
        await asyncio.sleep(0.001)
    uno.cut_power()
    moved_at = uno.moved_at
    rig.release()
    with pytest.raises(MoveInDoubt):
        await move
    assert await rig.driver.recall(Run(id=RUN, moves_done=0)) is Recall.IN_DOUBT
    assert uno.moved_at == moved_at
