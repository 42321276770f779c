"""The firmware on a bench with simulated time: the core alone, or the Uno's binary under simavr."""

import ctypes
from ctypes import c_bool, c_char_p, c_int32, c_uint8, c_uint32, c_uint64

from tests.emulator.protocol_suite import Board

SLOTS, REACH = 12, 8
STORAGE_BYTES, SLOT_BYTES = 1024, 16
CARRIAGE, SPAN, LIFT, WRIST = range(4)


class Variable:
    """The C variable of the same name."""

    def __init__(self, ctype):
        self.ctype = ctype

    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, board, owner):
        variable = self.ctype.in_dll(board.library, self.name)
        return variable if isinstance(variable, ctypes.Array) else variable.value

    def __set__(self, board, value):
        self.ctype.in_dll(board.library, self.name).value = value


class BenchBoard(Board):
    """A library has one bench, so a new board ends the last. Times are in microseconds."""

    slots, reach = SLOTS, REACH

    now = Variable(c_uint64)
    moved_at = Variable(c_uint64)
    powered = Variable(c_bool)
    stop_input = Variable(c_bool)
    jam_input = Variable(c_bool)
    harmed = Variable(c_char_p)
    belt = Variable(c_uint8 * SLOTS)
    reversal_count = Variable(c_uint32)
    reversal_log = Variable(c_uint8 * 2 * 256)
    storage = Variable(c_uint8 * STORAGE_BYTES)
    wear = Variable(c_uint32 * STORAGE_BYTES)
    worn = Variable(c_bool * STORAGE_BYTES)
    writes = Variable(c_uint32)
    cut_at = Variable(c_uint32)
    garbage = Variable(c_uint8)
    sensorless = Variable(c_bool)

    def __init__(self, library, firmware=b""):
        self.library = library
        self.buffer = ctypes.create_string_buffer(1 << 16)
        self.unread = b""
        library.bench_open(firmware)

    def send(self, data):
        self.library.bench_send(data, len(data))

    def receive(self):
        count = self.library.bench_receive(self.buffer)
        return ctypes.string_at(self.buffer, count)

    def run(self, microseconds):
        self.library.bench_run(microseconds)

    def run_until(self, probe):
        deadline = self.now + 20_000_000
        while not probe():
            assert self.now < deadline, "not within 20 simulated seconds"
            self.run(500)

    def settle(self):
        self.library.bench_settle()

    def read_lines(self):
        self.settle()
        *lines, self.unread = (self.unread + self.receive()).split(b"\n")
        return lines

    def finish_motion(self):
        self.library.board_finish_motion()
        self.settle()

    def cut_power(self):
        """Cut it this instant, and bring it back."""
        self.unread = b""
        self.library.bench_power_cycle()

    def power_cycle(self):
        self.cut_power()

    def restore(self, image):
        """Boot with this in storage."""
        ctypes.memmove(self.storage, image, STORAGE_BYTES)
        self.cut_power()

    def jam(self):
        self.jam_input = True
        self.run(200)
        self.jam_input = False

    def press_stop(self):
        self.stop_input = True
        self.run(200)
        self.stop_input = False

    def reversals(self):
        assert self.reversal_count <= len(self.reversal_log)
        return [tuple(ends) for ends in self.reversal_log[: self.reversal_count]]


class UnoBoard(BenchBoard):
    """The pins tell a move's ends only when the jaws close, so a move is let run that far."""

    positions = Variable(c_int32 * 4)
    stalled = Variable(c_bool * 4)
    airless = Variable(c_bool)
    cut_wires = Variable(c_uint8)
    gripper_closed = Variable(c_bool)

    def power_cycle(self):
        self.library.uno_run_until_gripped()
        self.cut_power()
        # As a person must before the arm will home.
        self.gripper_closed = False

    def reversals(self):
        self.library.uno_run_until_gripped()
        return super().reversals()

    def hang(self):
        self.library.uno_hang()

    def spare_ram(self):
        return self.library.uno_spare_ram()
