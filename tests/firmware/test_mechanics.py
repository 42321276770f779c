"""The Uno's binary, judged by what its pins do to the reference arm."""

import pytest

from beltsort.jobs.pointing import pointing_seconds
from beltsort.planning import Timing
from tests.emulator.protocol_suite import BLANK, OTHER, RUN
from tests.firmware.boards import CARRIAGE, LIFT, REACH, SLOTS, SPAN, WRIST

AXES = [CARRIAGE, SPAN, LIFT, WRIST]


@pytest.fixture
def board(uno):
    return uno


def lift_samples(host, board):
    host.reach("moving")
    board.run_until(lambda: board.gripper_closed and board.positions[LIFT] < 300)


def test_nothing_moves_at_boot(board):
    board.run(2_000_000)
    assert board.moved_at == 0


@pytest.mark.parametrize("start", [(1760, 960, 600, 400), (-60, -60, -60, -60), (0, 0, 0, 0)])
def test_homing_ends_at_rest_from_anywhere(host, board, start):
    board.positions[:] = start
    host.home()
    host.expect("STATUS", f"ok idle {BLANK}")
    assert list(board.positions) == [0, 0, 0, 0]


@pytest.mark.slow
def test_every_possible_move_turns_the_right_samples(host, board):
    host.reach("idle")
    belt = list(board.belt)
    moves = [(a, b) for a in range(1, SLOTS) for b in range(a + 1, min(a + REACH, SLOTS + 1))]
    for number, (a, b) in enumerate(moves, start=8):
        host.ask(f"REVERSE {RUN} {number} {a} {b}")
        board.finish_motion()
        belt[a - 1 : b] = reversed(belt[a - 1 : b])
        assert list(board.belt) == belt
    host.expect_reversals(*moves)


def test_pointing_moves_only_the_carriage_and_takes_the_time_that_is_estimated(host, board):
    host.reach("idle")
    place, writes = 1, board.writes
    for position in (2, 3, SLOTS, 1):
        began = board.now
        host.ask(f"POINT {position}")
        board.finish_motion()
        assert list(board.positions) == [(position - 1) * 160, 0, 0, 0]
        estimate = pointing_seconds(Timing(2.2, 0.057, 0.057), [position], place)
        assert (board.moved_at - began) / 1e6 == pytest.approx(estimate, rel=0.1)
        place = position
    assert board.writes == writes


def test_a_closed_gripper_keeps_the_arm_from_pointing(host, board):
    host.reach("idle")
    board.gripper_closed, moved_at = True, board.moved_at
    host.ask("POINT 5")
    board.finish_motion()
    host.expect("STATUS", f"ok halted {RUN} 7 done")
    assert board.moved_at == moved_at


def test_done_is_stored_only_once_the_jaws_are_clear(host, board):
    host.reach("moving")
    writes = board.writes
    board.run_until(lambda: board.writes > writes)
    assert list(board.belt[:3]) == [3, 2, 1]
    assert (board.gripper_closed, board.positions[LIFT]) == (False, 0)


@pytest.mark.parametrize("mishap", ["STOP", "press_stop", "jam", "cut_power", "hang"])
def test_the_gripper_holds_until_a_person_clears_it(host, board, mishap):
    lift_samples(host, board)
    if mishap == "STOP":
        host.ask("STOP")
    else:
        getattr(board, mishap)()
    board.run(300_000)
    moved_at = board.moved_at
    host.ask("RESET")
    host.home()
    host.expect(f"BEGIN {OTHER} 7", f"mode halted {RUN} 8 broken")
    assert (board.gripper_closed, board.moved_at) == (True, moved_at)

    board.gripper_closed = False
    host.ask("RESET")
    host.home()
    host.expect(f"BEGIN {OTHER} 7", f"ok idle {OTHER} 7 done")


def test_the_watchdog_ends_a_hang(host, board):
    host.reach("moving")
    board.hang()
    hung_at = board.now
    board.run(1_000_000)
    assert board.moved_at < hung_at + 150_000
    host.expect("STATUS", f"ok unhomed {RUN} 8 broken")


def test_the_stop_input_works_with_the_main_loop_hung(host, board):
    host.reach("moving")
    board.hang()
    board.run(10_000)
    pressed_at = board.now
    assert pressed_at - board.moved_at < 2500
    board.press_stop()
    board.run(50_000)
    assert board.moved_at <= pressed_at


@pytest.mark.parametrize("axis", AXES)
@pytest.mark.parametrize("fault", ["stall", "cut wire"])
def test_homing_gives_up_on_a_faulty_axis(host, board, axis, fault):
    if fault == "stall":
        board.stalled[axis] = True
    else:
        board.positions[axis] = 0
        board.cut_wires = 1 << axis
    host.home()
    host.expect("STATUS", f"ok halted {BLANK}")


def test_meeting_a_home_switch_in_a_move_is_a_jam(host, board):
    host.reach("moving")
    board.run_until(lambda: board.gripper_closed)
    board.positions[LIFT] -= 100
    board.finish_motion()
    host.expect("STATUS", f"ok halted {RUN} 8 broken")


def test_a_gripper_that_does_not_close_is_a_jam(host, board):
    host.reach("moving")
    board.airless = True
    board.finish_motion()
    host.expect("STATUS", f"ok halted {RUN} 8 broken")


def test_losing_the_grip_is_a_jam(host, board):
    lift_samples(host, board)
    board.gripper_closed = False
    lost_at = board.now
    board.finish_motion()
    host.expect("STATUS", f"ok halted {RUN} 8 broken")
    assert board.moved_at < lost_at + 2000
