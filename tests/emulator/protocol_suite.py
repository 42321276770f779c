"""The arm's side of docs/protocol.md. The emulator and the firmware both run this suite.

Subclass `ProtocolSuite` as `TestSomething`, and give it a fixture `board` that yields a blank
`Board` that has just booted. Add `PointingSuite` for an arm with sensors. Frames are built here, so
that no fault is shared with the driver.
"""

import itertools
from abc import ABC, abstractmethod
from binascii import crc_hqx

import pytest

RUN = "9f3c0a1b22d4e5f6"
OTHER = "00000000000000a1"
BLANK = "0000000000000000 0 done"


class Board(ABC):
    # The suite needs 4 <= reach <= slots, and tests the reach only where it is less than slots.
    slots: int
    reach: int

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Put bytes on the board's UART."""

    @abstractmethod
    def read_lines(self) -> list[bytes]:
        """Let the board answer, without ending a motion. What it sent since the last call."""

    @abstractmethod
    def finish_motion(self) -> None:
        """Let any homing or move come to its end."""

    @abstractmethod
    def power_cycle(self) -> None: ...

    @abstractmethod
    def jam(self) -> None:
        """Block the motion under way. The blockage is gone afterwards."""

    @abstractmethod
    def press_stop(self) -> None:
        """Press the stop input and let go."""

    @abstractmethod
    def reversals(self) -> list[tuple[int, int]]:
        """The ends of every move that the mechanics were told to start, across power cycles."""


def frame(payload):
    return b"\n%s*%04X\n" % (payload.encode(), crc_hqx(payload.encode(), 0xFFFF))


class Host:
    """Reports are given as `result mode run move outcome`, once the other fields are checked."""

    def __init__(self, board):
        self.board = board
        # What the latest report has after its ninth field.
        self.further_fields = []
        self.tags = (f"t{n}" for n in itertools.count())

    def reports(self):
        found = []
        for line in self.board.read_lines():
            # Whatever has no checksum is boot noise, or the empty line between two frames.
            if b"*" in line:
                payload = line.rpartition(b"*")[0].decode()
                assert frame(payload).strip() == line.strip(), line
                assert len(frame(payload)) <= 120, line
                tag, result, version, *state, slots, reach = payload.split(" ")[:9]
                self.further_fields = payload.split(" ")[9:]
                size = (self.board.slots, self.board.reach)
                assert (version, (int(slots), int(reach))) == ("1", size), line
                found.append((tag, " ".join([result, *state])))
        return found

    def replies(self, data):
        self.board.send(data)
        return [report for report in self.reports() if report[0] != "0"]

    def ask(self, command):
        tag = next(self.tags)
        replies = self.replies(frame(f"{tag} {command}"))
        assert [replied for replied, _ in replies] == [tag], (command, replies)
        return replies[0][1]

    def expect(self, command, report):
        reply = self.ask(command)
        assert reply == report, f"{command}: {reply!r}, not {report!r}"

    def expect_unasked(self, report):
        reports = self.reports()
        assert reports == [("0", report)], reports

    def expect_reversals(self, *moves):
        assert self.board.reversals() == list(moves), self.board.reversals()

    def home(self):
        self.ask("HOME")
        self.board.finish_motion()

    def reach(self, mode):
        """Bring a fresh board to `mode` in RUN, with move 7 done or, if moving, move 8 started."""
        self.home()
        self.expect(f"BEGIN {RUN} 7", f"ok idle {RUN} 7 done")
        if mode == "moving":
            self.expect(f"REVERSE {RUN} 8 1 3", f"ok moving {RUN} 8 started")
            return f"moving {RUN} 8 started"
        steps = {"idle": 0, "halted": 1, "unhomed": 2, "homing": 3}[mode]
        for command in ["STOP", "RESET", "HOME"][:steps]:
            self.ask(command)
        return f"{mode} {RUN} 7 done"


MODES = ["unhomed", "homing", "idle", "moving", "halted"]


class ProtocolSuite:
    @pytest.fixture
    def host(self, board):
        return Host(board)

    def test_a_blank_board_boots_unhomed(self, host):
        host.expect("STATUS", f"ok unhomed {BLANK}")

    def test_a_whole_run(self, host, board):
        host.expect("HOME", f"ok homing {BLANK}")
        board.finish_motion()
        host.expect_unasked(f"ok idle {BLANK}")
        host.expect(f"BEGIN {RUN} 0", f"ok idle {RUN} 0 done")
        moves = [(1, board.reach), (board.slots - 1, board.slots), (2, 3), (2, 3)]
        for number, (a, b) in enumerate(moves, start=1):
            host.expect(f"REVERSE {RUN} {number} {a} {b}", f"ok moving {RUN} {number} started")
            board.finish_motion()
            host.expect_unasked(f"ok idle {RUN} {number} done")
        host.expect_reversals(*moves)

    @pytest.mark.parametrize("tag", ["a", "Z", "7", "00", "aB3dE6g8"])
    def test_the_tag_comes_back(self, host, tag):
        assert host.replies(frame(f"{tag} STATUS")) == [(tag, f"ok unhomed {BLANK}")]

    def test_frames_may_be_cut_anywhere_or_end_in_crlf(self, host, board):
        for byte in frame("a STATUS"):
            board.send(bytes([byte]))
        replies = host.replies(frame("b STATUS")[:-1] + b"\r\n" + frame("c STATUS"))
        assert [tag for tag, _ in replies] == ["a", "b", "c"]

    @pytest.mark.parametrize(
        "noise",
        [
            b"\n\n\r\n",
            b"\x00\xff\xfe boot",
            b"\na HOME\n",
            b"\na HOME*0000\n",
            frame("a HOME").replace(b"a", b"b"),
            frame("a HOME")[:-3],
            frame("a HOME")[:-1] + b"#",
            b"\nb HOME*" + frame("b HOME")[-5:].lower(),
            frame("a HOME" + " " * 130),
            b"x" * 300 + frame("a HOME")[1:],
        ],
        ids=[
            *("empty", "binary", "no crc", "wrong crc", "changed", "cut short", "spoiled"),
            *("lower-case crc", "overlong", "end of an overlong line"),
        ],
    )
    def test_noise_is_dropped_and_cut_off_by_the_next_frame(self, host, noise):
        assert host.replies(noise) == []
        host.expect("STATUS", f"ok unhomed {BLANK}")

    @pytest.mark.parametrize(
        "command",
        [
            *("DANCE", "status", "STATUS now", "BEGIN", f"BEGIN {OTHER}", f"BEGIN {OTHER} -1"),
            *(f"BEGIN {OTHER[1:]} 0", f"BEGIN {OTHER}0 0", f"BEGIN {OTHER.upper()} 0"),
            *(f"REVERSE {RUN} 8 1", f"REVERSE {RUN} 8 1 2 3", f"REVERSE {RUN} 8 1 2x"),
            f"REVERSE {RUN} 8  1 2",
        ],
    )
    def test_bad_syntax_is_refused(self, host, command):
        state = host.reach("idle")
        host.expect(command, f"syntax {state}")

    def test_huge_numbers_do_not_wrap(self, host):
        state = host.reach("idle")
        host.expect(f"REVERSE {RUN} 8 1 {2**16 + 2}", f"range {state}")
        for fields in (f"{2**32 + 8} 1 2", f"8 {2**32 + 1} {2**64 + 2}"):
            host.expect(f"REVERSE {RUN} {fields}", f"syntax {state}")

    @pytest.mark.parametrize("mode", MODES)
    def test_what_each_mode_accepts(self, host, mode):
        state = host.reach(mode)
        host.expect("STATUS", f"ok {state}")
        if mode != "unhomed":
            host.expect("HOME", f"{'ok' if mode in ('homing', 'idle') else 'mode'} {state}")
        if mode != "halted":
            host.expect("RESET", f"ok {state}")
        if mode != "idle":
            host.expect(f"BEGIN {OTHER} 0", f"mode {state}")
            host.expect(f"REVERSE {RUN} {9 if mode == 'moving' else 8} 2 4", f"mode {state}")
        host.expect(f"REVERSE {RUN} {8 if mode == 'moving' else 7} 2 4", f"ok {state}")
        host.expect_reversals(*[(1, 3)] * (mode == "moving"))

    def test_a_repeated_reverse_moves_once(self, host, board):
        host.reach("moving")
        host.expect(f"REVERSE {RUN} 8 1 3", f"ok moving {RUN} 8 started")
        board.finish_motion()
        host.expect(f"REVERSE {RUN} 8 1 3", f"ok idle {RUN} 8 done")
        board.power_cycle()
        host.home()
        host.expect(f"REVERSE {RUN} 8 1 3", f"ok idle {RUN} 8 done")
        host.expect_reversals((1, 3))

    def test_a_repeated_begin_does_not_rewind(self, host, board):
        host.reach("moving")
        board.finish_motion()
        host.expect(f"BEGIN {RUN} 7", f"ok idle {RUN} 8 done")
        host.expect(f"BEGIN {OTHER} 1000000", f"ok idle {OTHER} 1000000 done")

    def test_only_the_next_move_of_the_run_is_accepted(self, host):
        state = host.reach("idle")
        for move in (f"{RUN} 6", f"{RUN} 9", f"{RUN} 0", f"{OTHER} 8", f"{OTHER} 7"):
            host.expect(f"REVERSE {move} 1 2", f"sequence {state}")
        host.expect_reversals()

    def test_a_move_must_be_in_range(self, host, board):
        state = host.reach("idle")
        for a, b in [(0, 2), (2, 2), (3, 2), (board.slots, board.slots + 1), (1, board.reach + 1)]:
            host.expect(f"REVERSE {RUN} 8 {a} {b}", f"range {state}")
        host.expect_reversals()

    @pytest.mark.parametrize("mode", MODES)
    def test_stop_halts_in_every_mode(self, host, board, mode):
        host.reach(mode)
        record = f"{RUN} 8 broken" if mode == "moving" else f"{RUN} 7 done"
        host.expect("STOP", f"ok halted {record}")
        board.finish_motion()
        host.expect("STOP", f"ok halted {record}")
        host.expect("RESET", f"ok unhomed {record}")

    def test_a_stop_just_behind_a_reset_wins(self, host):
        state = host.reach("halted")
        assert host.replies(frame("a RESET") + frame("b STOP"))[1] == ("b", f"ok {state}")
        host.expect("HOME", f"mode {state}")

    @pytest.mark.parametrize("mishap", ["jam", "press_stop"])
    @pytest.mark.parametrize(("mode", "record"), [("homing", "7 done"), ("moving", "8 broken")])
    def test_a_mishap_halts_and_is_reported(self, host, board, mishap, mode, record):
        host.reach(mode)
        getattr(board, mishap)()
        host.expect_unasked(f"ok halted {RUN} {record}")
        board.finish_motion()
        host.expect("STATUS", f"ok halted {RUN} {record}")

    def test_the_stop_input_halts_an_idle_arm(self, host, board):
        host.reach("idle")
        board.press_stop()
        host.expect_unasked(f"ok halted {RUN} 7 done")

    @pytest.mark.parametrize("mode", MODES)
    def test_the_record_survives_power_loss(self, host, board, mode):
        host.reach(mode)
        board.power_cycle()
        host.expect("STATUS", f"ok unhomed {RUN} {'8 broken' if mode == 'moving' else '7 done'}")

    def test_only_a_new_run_gets_past_a_broken_move(self, host, board):
        host.reach("moving")
        board.power_cycle()
        host.home()
        host.expect(f"REVERSE {RUN} 8 1 3", f"ok idle {RUN} 8 broken")
        host.expect(f"REVERSE {RUN} 9 1 3", f"sequence idle {RUN} 8 broken")
        host.expect(f"BEGIN {RUN} 8", f"ok idle {RUN} 8 broken")
        host.expect(f"BEGIN {OTHER} 7", f"ok idle {OTHER} 7 done")
        host.expect(f"REVERSE {OTHER} 8 2 4", f"ok moving {OTHER} 8 started")
        host.expect_reversals((1, 3), (2, 4))


class PointingSuite:
    """The optional command POINT, and the field `at`."""

    @pytest.fixture
    def host(self, board):
        return Host(board)

    def test_pointing_ends_over_the_position_and_leaves_the_record(self, host, board):
        state = host.reach("idle")
        assert host.further_fields == ["0"]
        for position in (board.slots, 2):
            for _ in range(2):
                host.expect(f"POINT {position}", f"ok pointing {RUN} 7 done")
                assert host.further_fields == ["0"]
            board.finish_motion()
            host.expect_unasked(f"ok {state}")
            host.expect(f"POINT {position}", f"ok {state}")
            assert host.further_fields == [str(position)]
        host.expect_reversals()

    @pytest.mark.parametrize("mode", ["unhomed", "homing", "moving", "halted"])
    def test_only_an_idle_arm_points(self, host, mode):
        state = host.reach(mode)
        host.expect("POINT 2", f"mode {state}")

    def test_a_position_must_be_on_the_belt(self, host, board):
        state = host.reach("idle")
        for position in (0, board.slots + 1, 2**16 + 2):
            host.expect(f"POINT {position}", f"range {state}")
        for fields in ("", " -1", " 1 2", " x", f" {2**32 + 2}"):
            host.expect(f"POINT{fields}", f"syntax {state}")

    def test_nothing_else_begins_while_it_points(self, host, board):
        host.reach("idle")
        host.ask(f"POINT {board.slots}")
        for command in ("POINT 1", "HOME", f"BEGIN {OTHER} 0", f"REVERSE {RUN} 8 1 2"):
            host.expect(command, f"mode pointing {RUN} 7 done")

    @pytest.mark.parametrize("mishap", ["STOP", "jam", "press_stop"])
    def test_a_halt_ends_pointing_and_breaks_no_move(self, host, board, mishap):
        state = host.reach("idle")
        host.ask(f"POINT {board.slots}")
        if mishap == "STOP":
            host.ask("STOP")
        else:
            getattr(board, mishap)()
        board.finish_motion()
        host.expect(f"POINT {board.slots}", f"mode halted {RUN} 7 done")
        host.ask("RESET")
        host.home()
        host.expect("STATUS", f"ok {state}")
        assert host.further_fields == ["0"]

    def test_a_move_takes_the_sensors_away(self, host, board):
        host.reach("idle")
        for command in (f"POINT {board.slots}", f"REVERSE {RUN} 8 1 2"):
            host.ask(command)
            board.finish_motion()
        host.expect("STATUS", f"ok idle {RUN} 8 done")
        assert host.further_fields == ["0"]
        host.expect(f"POINT {board.slots}", f"ok pointing {RUN} 8 done")
