import pytest

from beltsort.emulator.belt import Belt
from beltsort.emulator.serial import SerialArm
from beltsort.emulator.state import SavedState
from tests.emulator.protocol_suite import Board, PointingSuite, ProtocolSuite


class EmulatedBoard(Board):
    """A power cycle builds a new arm from the file, as a restart of the emulator does."""

    slots, reach = 12, 8

    def __init__(self, file):
        self.file = file
        self.now = 0
        self.sent = b""
        self.earlier = []
        self.boot()

    def boot(self):
        self.arm = SerialArm(Belt(self.slots, SavedState(self.file)), reach=self.reach)

    def send(self, data):
        self.sent += self.arm.receive(data, self.now)

    def read_lines(self):
        *lines, self.sent = self.sent.split(b"\n")
        return lines

    def finish_motion(self):
        self.now += 60
        self.sent += self.arm.advance(self.now)

    def power_cycle(self):
        self.earlier = self.reversals()
        self.boot()

    def jam(self):
        self.sent += self.arm.jam(self.now)

    def press_stop(self):
        self.sent += self.arm.press_stop(self.now)

    def reversals(self):
        return self.earlier + [ends for ends in self.arm.motions if ends]


class TestEmulator(ProtocolSuite, PointingSuite):
    @pytest.fixture
    def board(self, tmp_path):
        return EmulatedBoard(tmp_path / "arm.json")

    def test_the_belt_changes_as_a_move_ends_and_survives_a_restart(self, host, board):
        host.reach("moving")
        assert board.arm.belt.samples[:4] == [1, 2, 3, 4]
        board.finish_motion()
        board.power_cycle()
        assert board.arm.belt.samples[:4] == [3, 2, 1, 4]
