"""Moves that are broken off, halts and resets."""

import asyncio
import re

import pytest

from beltsort.drivers.interface import ArmOffline, MoveInDoubt, NotStarted
from tests.drivers.grbl_bench import HOLDS_WHEN_OFF, quick_arm, small_table, soon, wired
from tests.drivers.simulated_time import anyio_backend  # noqa: F401

pytestmark = pytest.mark.anyio

BANNER = b"Grbl 1.1h ['$' for help]"


@pytest.fixture
async def bench():
    async with wired() as bench:
        await bench.start()
        yield bench


async def works_again(bench):
    assert (await bench.driver.poll()).halted
    await bench.driver.reset()
    condition = await bench.driver.poll()
    assert (condition.halted, condition.homed) == (None, False)
    await bench.resume()
    await bench.reverse(2, 5)
    assert bench.arm.belt.moves == [(2, 5)]


@pytest.mark.parametrize(
    ("event", "why"),
    [
        ("jam", r"ALARM:1 \(a limit switch was hit\)"),
        ("reboot", "restarted"),
        ("press_stop", "is in Hold"),
    ],
)
async def test_a_mishap_in_mid_move_is_doubt_and_nothing_more_is_sent(bench, event, why):
    move = await bench.in_mid_turn()
    sent = bench.arm.lines
    bench.endpoint.act(getattr(bench.arm, event))
    with pytest.raises(MoveInDoubt, match=why):
        await move
    await bench.driver.halt()
    assert bench.arm.lines == sent
    assert b"\x18" not in bench.arm.heard
    bench.endpoint.release()
    await works_again(bench)


async def test_an_ok_well_before_its_alarm_is_not_done(bench):
    move = await bench.in_mid_turn()
    said = bench.arm.jam(0)
    assert said.startswith(b"ok\r\nALARM:1")
    bench.arm.heard = b""
    bench.endpoint.act(lambda now: said[:4])
    await soon(lambda: b"?" in bench.arm.heard)
    bench.endpoint.act(lambda now: said[4:])
    with pytest.raises(MoveInDoubt, match="ALARM:1"):
        await move


@pytest.mark.parametrize("mask", [0, 1])
async def test_ok_and_idle_short_of_the_target_is_not_done_even_with_no_banner(bench, mask):
    bench.arm.board.settings[10] = mask
    move = await bench.in_mid_turn()
    bench.endpoint.act(lambda now: bench.arm.receive(b"!\x18", now).replace(BANNER, b""))
    assert bench.arm.state == "Idle"
    with pytest.raises(MoveInDoubt, match=r"stands at .* and not at .* Z-180.000"):
        await move


async def test_a_reset_at_the_very_target_is_not_done(bench):
    move = await bench.in_mid_turn()
    bench.arm.outbound = lambda data: data.replace(b"ok", b"ok\r\n" + BANNER)
    bench.endpoint.release()
    with pytest.raises(MoveInDoubt, match="restarted"):
        await move


async def test_a_line_damaged_on_the_wire_is_caught_before_the_grip(bench):
    bench.arm.inbound = lambda data: data.replace(b"X-80.000", b"X-8.000")
    with pytest.raises(MoveInDoubt, match=r"stands at X-8.000"):
        await bench.reverse(1, 4)
    assert "M8" not in bench.arm.lines


async def test_a_grip_damaged_on_the_wire_is_caught_before_the_turn(bench):
    bench.arm.inbound = lambda data: data.replace(b"M8", b"M9")
    with pytest.raises(MoveInDoubt, match="did not carry out M8"):
        await bench.reverse(1, 4)
    assert bench.arm.gantry.at[2] == 0


async def test_a_damaged_motion_is_caught_before_the_next_hides_it():
    template = "G0 X-5\nG0 X{center} Y-{width}\nM8\nG0 Z-{turn}\nM9"
    async with wired(reverse=template) as bench:
        await bench.start()
        bench.arm.inbound = lambda data: data.replace(b"X-5.000", b"X-7.000")
        with pytest.raises(MoveInDoubt, match=r"stands at X-7.000"):
            await bench.reverse(1, 4)


@pytest.mark.parametrize("word", [b"X-80", b"Z-180"])
async def test_a_blank_damaged_into_the_coolant_toggle_is_not_done(bench, word):
    bench.arm.inbound = lambda data: data.replace(b" " + word, b"\xa0" + word)
    with pytest.raises(MoveInDoubt, match="outputs changed unasked"):
        await bench.reverse(1, 4)


async def test_a_gripper_that_closed_between_moves_is_not_carried_off(bench):
    was = bench.arm.gantry.at
    bench.another_host_sends(b"\xa0")
    with pytest.raises(MoveInDoubt, match="outputs changed unasked"):
        await bench.reverse(1, 4)
    assert bench.arm.gantry.at == was


SERVO = "G0 X{center} Y-{width}\nM3 S90.5\nG0 Z-{turn}\nM5 S10"


async def test_a_servos_level_is_checked_and_shows_a_half_done_move():
    async with wired(quick_arm(small_table(SERVO))) as bench:
        await bench.start()
        await bench.reverse(1, 4)
        bench.arm.inbound = lambda data: data.replace(b"S90", b"S10")
        with pytest.raises(MoveInDoubt, match="did not carry out S91"):
            await bench.reverse(1, 4)
    async with wired(quick_arm(small_table(SERVO))) as bench:
        bench.another_host_sends(b"$X\nS90.5\n")
        with pytest.raises(NotStarted, match="S91 is still on"):
            await bench.start()


async def test_a_controller_that_reports_no_level_is_not_asked_for_one():
    async with wired(quick_arm(small_table(SERVO))) as bench:
        bench.arm.outbound = lambda data: re.sub(rb" S\d+\]", b"]", data)
        await bench.start()
        await bench.reverse(1, 4)
        assert bench.arm.belt.moves == [(1, 4)]


async def test_an_error_is_put_into_words_and_no_line_follows_it(bench):
    bench.arm.inbound = lambda data: data.replace(b"M8", b"M88")
    with pytest.raises(MoveInDoubt, match=r"refused 'M8' with error:20 \(.* does not know"):
        await bench.reverse(1, 4)
    await soon(lambda: bench.arm.state == "Hold:0")
    assert bench.arm.lines[-1] == "M8"
    bench.arm.inbound = lambda data: data
    await works_again(bench)


async def test_a_line_whose_ok_is_lost_is_not_sent_again(bench):
    bench.arm.outbound = lambda data: data if b"[GC:" in data else data.replace(b"ok\r\n", b"")
    bench.arm.heard = b""
    move = asyncio.create_task(bench.reverse(1, 4))
    await soon(lambda: bench.arm.heard.partition(b"G21")[2].count(b"?") > 2)
    await bench.driver.halt()
    with pytest.raises(MoveInDoubt):
        await move
    assert [line[:3] for line in bench.arm.lines] == ["$G", "G21"]


@pytest.mark.parametrize("how", ["unplugged", "silent"])
async def test_a_link_lost_in_mid_move_is_offline(bench, how):
    move = await bench.in_mid_turn()
    bench.arm.outbound = lambda data: b""
    if how == "unplugged":
        await bench.endpoint.unplug()
    with pytest.raises(ArmOffline):
        await move
    with pytest.raises(ArmOffline):
        await bench.driver.halt()


async def test_a_link_lost_between_moves_leaves_no_doubt(bench):
    await bench.endpoint.unplug()
    with pytest.raises(NotStarted, match="lost"):
        await bench.reverse(1, 2)


async def test_a_reboot_whose_banner_is_lost_is_noticed(bench):
    await bench.reverse(1, 2)
    # As on a grblHAL board that is set not to lock at boot: idle, with the wrist at a valid zero.
    bench.arm.reboot(0)
    bench.arm.interpreter.locked = False
    with pytest.raises(NotStarted, match="not homed"):
        await bench.reverse(1, 2)


async def test_a_halt_keeps_the_samples_gripped_through_a_reconnect(bench):
    move = await bench.in_mid_turn()
    await bench.driver.halt()
    assert bench.arm.state == "Hold:0"
    with pytest.raises(MoveInDoubt, match="stopped"):
        await move
    bench.endpoint.release()
    await bench.driver.open()
    assert bench.arm.gantry.carrying
    await works_again(bench)


async def test_an_arm_that_a_dead_host_left_gripping_is_not_homed(bench):
    move = await bench.in_mid_turn()
    move.cancel()
    await asyncio.wait([move])
    bench.endpoint.release()
    await soon(lambda: not bench.arm.moving)
    await bench.driver.open()
    with pytest.raises(NotStarted, match="M8 is still on"):
        await bench.driver.home()
    assert (bench.arm.gantry.carrying, bench.arm.interpreter.homings) == (True, 1)
    assert (await bench.driver.poll()).halted


async def test_a_gripper_that_holds_when_off_keeps_its_samples_through_a_reset():
    async with wired(quick_arm(small_table(HOLDS_WHEN_OFF))) as bench:
        await bench.start()
        move = await bench.in_mid_turn()
        await bench.driver.halt()
        await asyncio.gather(move, return_exceptions=True)
        await bench.driver.reset()
        assert bench.arm.gantry.carrying


async def test_a_halt_is_not_confirmed_while_the_arm_brakes(bench):
    bench.arm.outbound = lambda data: data.replace(b"Hold:0", b"Hold:1")
    halt = asyncio.create_task(bench.driver.halt())
    await soon(lambda: bench.arm.heard.count(b"!") > 2 or halt.done())
    assert not halt.done()
    bench.arm.outbound = lambda data: data
    await halt


async def test_a_hold_that_somebody_releases_is_put_back(bench):
    await bench.driver.halt()
    bench.another_host_sends(b"~")
    assert (await bench.driver.poll()).halted
    await soon(lambda: bench.arm.state == "Hold:0")


@pytest.fixture
async def homing(bench):
    await bench.driver.open()
    bench.endpoint.hold()
    home = asyncio.create_task(bench.driver.home())
    await soon(lambda: bench.arm.state == "Home")
    yield
    with pytest.raises(NotStarted, match="stopped"):
        await home


@pytest.mark.usefixtures("homing")
async def test_a_halt_during_homing_is_not_confirmed_and_a_reset_ends_it(bench):
    with pytest.raises(TimeoutError, match="while it homes"):
        await bench.driver.halt()
    assert bench.arm.state == "Home"
    await bench.driver.reset()
    assert bench.arm.state == "Alarm"


@pytest.mark.usefixtures("homing")
async def test_a_halt_during_homing_takes_hold_when_homing_ends(bench):
    halt = asyncio.create_task(bench.driver.halt())
    await soon(lambda: b"!" in bench.arm.heard)
    bench.endpoint.release()
    await halt
    assert (bench.arm.state, bench.arm.lines[-1]) == ("Hold:0", "$H")


async def test_failed_homing_is_put_into_words(bench):
    await bench.driver.open()
    bench.endpoint.hold()
    home = asyncio.create_task(bench.driver.home())
    await soon(lambda: bench.arm.state == "Home")
    bench.endpoint.act(lambda now: b"ALARM:9\r\nok\r\n" + bench.arm.reboot(now))
    with pytest.raises(NotStarted, match="found no limit switch"):
        await home
    bench.endpoint.release()
    await works_again(bench)


async def test_an_alarm_while_idle_is_a_halt_and_its_silence_no_dead_link(bench):
    bench.endpoint.act(bench.arm.jam)
    assert "ALARM:1" in (await bench.driver.poll()).halted
    await works_again(bench)


async def test_grblhal_asking_to_be_homed_is_no_halt(bench):
    bench.endpoint.act(lambda now: bench.arm.reboot(now) + b"ALARM:11\r\n")
    assert (await bench.driver.poll()).halted is None


async def test_a_reset_that_does_not_clear_the_alarm_leaves_the_arm_halted(bench):
    await bench.driver.halt()
    bench.arm.outbound = lambda data: data.replace(BANNER, BANNER + b"\r\nALARM:12")
    with pytest.raises(NotStarted, match="a limit switch is pressed"):
        await bench.driver.reset()
    assert (await bench.driver.poll()).halted


async def test_a_halt_just_after_ctrl_x_wins(bench):
    await bench.driver.halt()
    held_back = []
    bench.arm.outbound = lambda data: held_back.append(data) or b"" if BANNER in data else data
    reset = asyncio.create_task(bench.driver.reset())
    await soon(lambda: held_back)
    await bench.driver.halt()
    bench.endpoint.act(lambda now: held_back[0])
    with pytest.raises(NotStarted, match="stopped again"):
        await reset
    assert bench.arm.state == "Hold:0"


async def test_resetting_an_arm_that_is_not_halted_does_nothing(bench):
    await bench.driver.reset()
    assert b"\x18" not in bench.arm.heard
    assert (await bench.driver.poll()).homed
