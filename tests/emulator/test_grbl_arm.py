"""The emulator does what Grbl 1.1h was seen to do, above all where that is a trap."""

import pytest

from tests.drivers.grbl_bench import mishaps, quick_arm

BANNER = "Grbl 1.1h ['$' for help]"
UNLOCK = "[MSG:'$H'|'$X' to unlock]"
RESET = "\x18"


class Wire:
    """Each motion and homing take one second, and time passes only in `wait`."""

    def __init__(self, table=None, **options):
        self.arm = quick_arm(table, seconds=2, **options)
        self.arm.interpreter.home_seconds = 1
        self.now = 0

    def send(self, text):
        return self.arm.receive(text.encode(), self.now).decode().splitlines()

    def wait(self, seconds=10):
        self.now += seconds
        return self.arm.advance(self.now).decode().splitlines()

    def run(self, *lines):
        for line in lines:
            assert self.send(f"{line}\n") + self.wait() == ["ok"], line

    def place(self):
        (report,) = self.send("?")
        return "|".join(report[1:].split("|")[:2])


@pytest.fixture
def wire():
    homed = Wire()
    homed.run("$H")
    return homed


def test_boot_with_homing_on_then_home():
    wire = Wire()
    assert wire.arm.reboot(0).decode().splitlines() == ["", BANNER, UNLOCK]
    assert wire.send("?") == ["<Alarm|MPos:0.000,0.000,0.000|FS:0,0|WCO:0.000,0.000,0.000>"]
    assert wire.send("G0 X-5\n") == ["error:9"]
    assert wire.send("$H\n?") + wire.wait(0.9) == []
    assert wire.wait() == ["<Home|MPos:-1.000,-1.000,-1.000|FS:0,0|Ov:100,100,100>", "ok"]


def test_a_move_that_finishes(wire):
    wire.send("??")
    assert wire.send("G1 X-21 F600\n") == ["ok"]
    assert wire.send("?") == ["<Run|MPos:-1.000,-1.000,-1.000|FS:600,0>"]
    assert wire.send("G4 P0\n") + wire.wait(0.9) == []
    assert wire.wait() == ["ok"]
    assert wire.send("?") == ["<Idle|MPos:-21.000,-1.000,-1.000|FS:0,0>"]


def test_hold_then_reset_says_ok_and_idle_short_of_the_target(wire):
    wire.run("G1 X-41 F600")
    wire.send("??")
    assert wire.send("G1 X-21\nG4 P0\n") == ["ok"]
    assert wire.wait(0.155) + wire.send("!") + wire.wait() == []
    assert wire.send("?") == ["<Hold:0|MPos:-37.900,-1.000,-1.000|FS:0,0>"]
    assert wire.send(RESET) == ["ok", "", BANNER]
    assert wire.send("?") == ["<Idle|MPos:-37.900,-1.000,-1.000|FS:0,0|WCO:0.000,0.000,0.000>"]


def test_a_hard_limit_says_ok_before_the_alarm_and_then_nothing(wire):
    assert wire.send("G1 X5 F600\nG4 P0\n") == ["ok"]
    assert wire.wait() == ["ok", "ALARM:1", "[MSG:Reset to continue]"]
    assert wire.send("?$H\n") + wire.wait() == []
    assert wire.send(RESET) == ["", BANNER, UNLOCK]
    assert wire.place().startswith("Alarm")


def test_a_soft_limit_is_silent_too(wire):
    wire.run("$20=1")
    assert wire.send("G0 X5\n?") == ["ALARM:2", "[MSG:Reset to continue]"]
    assert wire.arm.gantry.at == (-1, -1, -1)


@pytest.mark.parametrize(("line", "alarm"), [("G0 X-50", "ALARM:3"), ("$H", "ALARM:6")])
def test_a_reset_in_motion_is_an_alarm(wire, line, alarm):
    wire.send(f"{line}\n")
    wire.wait(0.5)
    assert wire.send(RESET)[0] == alarm
    assert wire.place().startswith("Alarm")


def test_a_hold_does_not_stop_homing_and_is_forgotten(wire):
    assert wire.send("$H\n!") + wire.wait() == ["ok"]
    assert wire.place().startswith("Idle")


@pytest.mark.parametrize("grip", ["M3", "M8"])
def test_a_hold_keeps_the_gripper_and_a_reset_opens_it(grip):
    wire = Wire(grip=grip)
    wire.run("$H", grip)
    wire.send("!")
    assert wire.arm.gantry.closed
    wire.send(RESET)
    assert not wire.arm.gantry.closed


def test_a_reset_clears_the_feed_and_the_modes(wire):
    wire.run("G20 G91 G1 X-1 F10")
    assert wire.place() == "Idle|MPos:-26.400,-1.000,-1.000"
    wire.send(RESET)
    assert wire.send("G1 X-5\n") == ["error:22"]
    wire.run("X-5")
    assert wire.place() == "Idle|MPos:-5.000,-1.000,-1.000"


@pytest.mark.parametrize(("then", "x"), [("\n", -5), (f"{RESET}\n", -1), ("$I\n", -1)])
def test_a_newline_runs_a_half_sent_line(wire, then, x):
    wire.send(f"G0 X-5{then}")
    wire.wait()
    assert wire.arm.gantry.at[0] == x


def test_with_homing_off_a_rebooted_board_is_idle_at_zero_wherever_it_is(wire):
    wire.run("G0 X-50", "$22=0")
    wire.arm.reboot(wire.now)
    assert wire.place() == "Idle|MPos:0.000,0.000,0.000"
    assert wire.arm.gantry.at[0] == -50
    assert wire.send("$H\n") == ["error:5"]


def test_lines_behind_an_error_still_run(wire):
    assert wire.send("G99\nG0 X-9\n") + wire.wait() == ["error:20", "ok"]
    assert wire.arm.gantry.at[0] == -9


def test_crlf_is_answered_twice(wire):
    assert wire.send("G21\r\n") == ["ok", "ok"]


def test_the_same_line_runs_twice(wire):
    wire.run("G91 X-10", "G91 X-10")
    assert wire.arm.gantry.at[0] == -21


def test_real_time_characters_act_inside_a_comment(wire):
    assert wire.send("(why?")[0].startswith("<Idle")
    assert wire.send(" stop!)\n") == []
    assert wire.place().startswith("Hold:0")
    assert wire.send("(~") == ["ok"]


def test_a_line_holds_79_characters(wire):
    assert wire.send("G4P" + "0" * 76 + "\n") == ["ok"]
    assert wire.send("G4P" + "0" * 77 + "\n") == ["error:11"]


def test_g10_is_stored_even_if_the_move_before_it_is_aborted(wire):
    wire.send(f"G0 X-50\nG10 L2 P1 Y7\n!{RESET}")
    assert wire.arm.gantry.at[0] == -1
    assert wire.send("$#\n")[0] == "[G54:0.000,7.000,0.000]"


def test_reports_follow_the_settings_and_seldom_have_the_offset(wire):
    wire.run("G10 L2 P1 X-26.4", "$10=0", "$13=1")
    assert wire.place() == "Idle|WPos:1.0000,-0.0394,-0.0394"
    assert sum("WCO:-1.0394," in report for report in wire.send("?" * 20)) == 2


def test_a_blank_board_lists_its_settings_before_the_banner(wire):
    said = wire.arm.reboot(wire.now, blank=True).decode().splitlines()
    assert (said[0], said[-1]) == ("error:7", BANNER)
    assert "$22=0" in said


def test_a_start_up_line_moves_the_arm_at_a_reset(wire):
    wire.arm.board.startup_lines[0] = "G0X-30"
    assert wire.send(RESET)[-1] == ">G0X-30:ok"
    assert wire.arm.moving


@pytest.mark.parametrize(
    ("carried", "moves", "spills"),
    [
        ("G0 Z-181", [(2, 5)], 0),
        ("G0 Z-1", [], 0),
        ("G0 Z-180", [], 1),
        ("G0 X-56 Z-181", [], 1),
    ],
)
def test_only_a_half_turn_in_place_reverses_the_samples(wire, carried, moves, spills):
    wire.run("G0 X-68 Y-36", "M8", carried, "M9")
    assert (wire.arm.belt.moves, "spill" in mishaps(wire.arm)) == (moves, spills)


@pytest.mark.parametrize("lines", [("G0 X-68 Y-36",), ("G0 X-65 Y-36", "M8")])
def test_a_turn_with_nothing_gripped_changes_nothing(wire, lines):
    wire.run(*lines, "G0 Z-181", "M9")
    assert wire.arm.belt.moves == []


@pytest.mark.parametrize(("hal", "still_on"), [(False, True), (True, False)])
def test_only_grblhal_turns_the_outputs_off_to_home(hal, still_on):
    wire = Wire(hal=hal)
    assert wire.send("$X\nM8\n") == ["[MSG:Caution: Unlocked]", "ok", "ok"]
    wire.run("$H")
    assert ("M8" in wire.send("$G\n")[0]) == wire.arm.gantry.closed == still_on


@pytest.mark.parametrize(("hal", "answer"), [(False, "error:20"), (True, "ok")])
def test_stock_grbl_has_no_m7(hal, answer):
    wire = Wire(hal=hal)
    wire.run("$H")
    assert wire.send("M7\n") == [answer]


def test_grblhal_answers_after_a_limit_alarm_and_only_its_full_report_asks_for_a_reset():
    wire = Wire(hal=True)
    wire.arm.jam(0)
    assert wire.place() == "Alarm|MPos:0.000,0.000,0.000"
    assert wire.send("$N\n") == ["$N0=", "$N1=", "ok"]
    assert wire.send("$X\n$H\nG4 P0\n") == ["error:79", "error:79", "error:9"]
    (before,) = wire.arm.receive(b"\x87", 0).decode().splitlines()
    wire.send(RESET)
    (after,) = wire.arm.receive(b"\x87", 0).decode().splitlines()
    assert after.startswith("<Alarm:1|")
    assert before == after.replace(">", "|$C:1>")
    wire.run("$H")
