"""Both drivers reach a board whose boot loader waits for silence, as an Arduino Mega's does."""

import pytest

from beltsort.drivers.registry import build_driver
from beltsort.emulator.belt import Belt
from beltsort.emulator.serial import SerialArm
from tests.drivers.grbl_bench import quick_arm
from tests.drivers.simulated_time import WireEndpoint, anyio_backend  # noqa: F401

pytestmark = pytest.mark.anyio


class BootLoader:
    """Swallows every byte, until none has come for five seconds."""

    def __init__(self, arm):
        self.arm = arm
        self.swallowed = b""
        self.starts_at = 5

    def due(self):
        return self.starts_at or self.arm.due()

    def advance(self, now):
        if self.starts_at and now >= self.starts_at:
            self.starts_at = None
            # Our own protocol promises no greeting.
            return b"" if isinstance(self.arm, SerialArm) else self.arm.reboot(now)
        return self.arm.advance(now)

    def receive(self, data, now):
        if not self.starts_at:
            return self.arm.receive(data, now)
        self.swallowed += data
        self.starts_at = now + 5
        return b""


@pytest.mark.parametrize("stopped", [False, True])
@pytest.mark.parametrize(("kind", "stop"), [("grbl", b"!"), ("serial", b"STOP")])
async def test_the_first_try_connects_and_a_stop_goes_first(kind, stop, stopped):
    board = BootLoader(quick_arm() if kind == "grbl" else SerialArm(Belt(8)))
    async with WireEndpoint(board) as endpoint:
        table = {"driver": kind, "port": endpoint.address} | getattr(board.arm, "table", {})
        driver = build_driver("bench", table)
        try:
            info = await (driver.open_halted() if stopped else driver.open())
            assert bool((await driver.poll()).halted) == stopped
        finally:
            await driver.close()
    assert info.slots == 8
    assert (stop in endpoint.written[0][1]) == stopped
    # Three of these in a row would put the Mega's boot loader into its monitor for good.
    assert b"!!!" not in board.swallowed
