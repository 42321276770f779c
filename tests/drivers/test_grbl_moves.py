"""Connecting, homing and moves that go well, judged by the emulator's own belt."""

import asyncio

import pytest

from beltsort.drivers.interface import ArmOffline, Move, NotStarted, Recall
from tests.drivers.grbl_bench import RUN, mishaps, quick_arm, soon, wired
from tests.drivers.simulated_time import anyio_backend  # noqa: F401

pytestmark = pytest.mark.anyio

MODES = "G21 G90 G94 G54"
CHECK = ("G4 P0", "$G")


async def test_what_goes_over_the_wire():
    async with wired() as bench:
        info = await bench.driver.open()
        assert info.description.startswith("Grbl 1.1h")
        assert bench.arm.heard.startswith(b"?")
        assert bench.arm.lines == ["$I", "$$", "$N"]
        bench.arm.heard = b""
        await bench.resume()
        await bench.reverse(1, 4)
        assert bench.arm.lines == [
            *("$I", "$$", "$N", "$G", "$H", MODES, "$#", *CHECK),
            *(f"{MODES} G1 Z0.000 F600", *CHECK),
            *("$G", f"{MODES} G1 X-80.000 Y-36.000 F3000", *CHECK, "M8", *CHECK),
            *(f"{MODES} G1 Z-180.000 F600", *CHECK, "M9", *CHECK),
        ]
        assert b"\x18" not in bench.arm.heard


@pytest.mark.parametrize("moves_before", [1, 2])
@pytest.mark.parametrize("between", ["reconnect", "reset", "reboot", "jog"])
async def test_the_turn_follows_the_wrist_and_not_the_move_number(moves_before, between):
    async with wired() as bench:
        await bench.start()
        for _ in range(moves_before):
            await bench.reverse(1, 3)
        if between == "reconnect":
            await bench.driver.open()
        elif between == "reset":
            await bench.driver.halt()
            await bench.driver.reset()
        elif between == "reboot":
            bench.endpoint.act(bench.arm.reboot)
        else:
            bench.another_host_sends(b"G0 Z-90\n")
        assert not (await bench.driver.poll()).homed
        with pytest.raises(NotStarted, match="not homed"):
            await bench.reverse(2, 8)
        await bench.driver.recall(RUN)
        await bench.resume()
        await bench.reverse(2, 8)
        assert bench.arm.belt.moves == [(1, 3)] * moves_before + [(2, 8)]
        assert bench.arm.interpreter.homings == 2
        assert not mishaps(bench.arm) & {"spill", "drag"}


async def test_a_wrist_that_homes_near_the_far_end_of_its_swing_starts_from_there():
    template = "G0 X{center} Y-{width}\nM8\nG0 Z{turn}\nM9"
    async with wired(reverse=template) as bench:
        bench.arm.board.offset = (0, 0, -185)
        await bench.start()
        assert bench.arm.gantry.at[2] == -5
        await bench.reverse(1, 2)
        assert bench.arm.belt.moves == [(1, 2)]


@pytest.mark.parametrize("inches", [0, 1])
@pytest.mark.parametrize("mask", [0, 1])
async def test_offsets_and_report_settings_do_not_matter(mask, inches):
    async with wired(first_slot_mm=2.0) as bench:
        bench.arm.board.offset = (-100, 0, -7.5)
        bench.arm.board.settings |= {10: mask, 13: inches}
        await bench.start()
        for ends in [(1, 8), (2, 3), (5, 7)]:
            await bench.reverse(*ends)
        assert bench.arm.belt.samples == [8, 6, 7, 5, 2, 3, 4, 1]


@pytest.mark.parametrize("mask", [0, 1])
async def test_an_offset_changed_after_homing_stops_the_next_move(mask):
    async with wired() as bench:
        bench.arm.board.settings[10] = mask
        await bench.start()
        bench.another_host_sends(b"G10 L2 P1 X12\n")
        with pytest.raises(NotStarted):
            await bench.reverse(1, 2)


async def test_modes_left_by_another_program_do_not_matter():
    async with wired() as bench:
        bench.arm.board.startup_lines[0] = "G20G91"
        await bench.start()
        await bench.reverse(3, 6)
        assert bench.arm.belt.moves == [(3, 6)]


@pytest.mark.parametrize("half", [b"G0 X-1", b"G0 X-15", b"G0 X", b"M8", b"$", b"$H", b"$22=0"])
async def test_a_half_sent_line_is_never_run(half):
    async with wired() as bench:
        await bench.start()
        await bench.reverse(1, 2)
        was = bench.arm.gantry.at
        bench.another_host_sends(half)
        await bench.driver.open()
        assert (bench.arm.gantry.at, bench.arm.gantry.closed) == (was, False)
        assert (bench.arm.state, bench.arm.interpreter.homings) == ("Idle", 1)
        await bench.resume()
        await bench.reverse(3, 4)
        assert bench.arm.belt.moves == [(1, 2), (3, 4)]


async def test_an_ok_owed_to_a_dead_host_is_not_taken_for_ours():
    async with wired() as bench:
        await bench.start()
        await bench.driver.close()
        bench.endpoint.hold()
        bench.another_host_sends(b"G4 P0.01\n")
        bench.arm.heard = b""
        opening = asyncio.create_task(bench.driver.open())
        await soon(lambda: bench.arm.lines)
        bench.endpoint.release()
        assert (await opening).description.startswith("Grbl 1.1h")


async def test_recall_waits_for_motion_that_a_dead_host_queued():
    async with wired() as bench:
        bench.endpoint.hold()
        bench.another_host_sends(b"$X\nG0 X-50\nG0 X")
        await bench.driver.open()
        recall = asyncio.create_task(bench.driver.recall(RUN))
        await soon(lambda: bench.arm.heard.count(b"?") > 3 or recall.done())
        assert not recall.done()
        assert bench.arm.lines == []
        bench.endpoint.release()
        assert await recall is Recall.UNKNOWN
        await bench.resume()
        await bench.reverse(1, 2)
        assert bench.arm.belt.moves == [(1, 2)]


async def test_a_board_that_boots_blank_as_the_port_opens_is_refused():
    async with wired() as bench:
        boot = [bench.arm.reboot(0, blank=True)[3:]]
        bench.arm.outbound = lambda data: (boot.pop() if boot and data else b"") + data
        with pytest.raises(ArmOffline, match=r"set \$22=1"):
            await bench.driver.open()


async def test_silence_while_homing_is_no_dead_link():
    async with wired() as bench:
        await bench.driver.open()
        bench.endpoint.hold()
        homing = asyncio.create_task(bench.driver.home())
        await soon(lambda: bench.arm.state == "Home")
        await asyncio.wait([homing], timeout=30)
        bench.endpoint.release()
        await homing
        assert (await bench.driver.poll()).homed


async def test_a_port_where_nothing_answers_is_offline():
    async with wired() as bench:
        bench.arm.inbound = lambda data: b""
        with pytest.raises(ArmOffline, match="baud"):
            await bench.driver.open()
        assert set(bench.arm.heard) == {ord("?")}


@pytest.mark.parametrize(
    ("settings", "startup", "template", "why"),
    [
        ({22: 0}, "", "", r"set \$22=1"),
        ({22: 4}, "", "", r"set \$22=1"),
        ({32: 1}, "", "M3", r"set \$32=0"),
        ({}, "G0X-30", "", r"clear it with \$N0="),
        ({}, "", "G0 A5", "moves A, but the controller has only XYZ"),
        ({}, "", "M7", "uses M7, but this firmware was built without it"),
    ],
)
async def test_an_unfit_controller_is_refused(settings, startup, template, why):
    arm = quick_arm()
    arm.board.settings |= settings
    arm.board.startup_lines[0] = startup
    async with wired(arm, reverse=f"{template}\nG0 X{{start}} Y{{end}} Z{{turn}}") as bench:
        with pytest.raises(ArmOffline, match=why):
            await bench.driver.open()


async def test_settings_are_read_again_before_homing():
    async with wired() as bench:
        await bench.driver.open()
        bench.arm.board.startup_lines[1] = "M8"
        with pytest.raises(NotStarted, match=r"\$N1"):
            await bench.driver.home()
        assert bench.arm.interpreter.homings == 0


@pytest.mark.parametrize(("number", "a", "b"), [(1, 1, 2), (3, 1, 2), (2, 7, 9), (2, 1, 5)])
async def test_a_repeated_or_unreachable_move_is_not_sent(number, a, b):
    async with wired(reach=4) as bench:
        await bench.start()
        await bench.reverse(1, 2)
        sent = bench.arm.lines
        with pytest.raises(NotStarted):
            await bench.driver.reverse(Move(run=RUN.id, number=number, a=a, b=b))
        assert bench.arm.lines == sent
