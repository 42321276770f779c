"""What `beltsort check` finds and measures, on simulated time."""

import asyncio
import tomllib
from dataclasses import asdict

import pytest

from beltsort.drivers import Move, Run
from beltsort.drivers.commissioning import commission
from beltsort.drivers.registry import build_driver
from beltsort.emulator.building import ArmFlags, build_arm
from beltsort.planning import Timing
from tests.drivers.grbl_bench import HOLDS_WHEN_OFF, example, quick_arm, small_table, wired
from tests.drivers.simulated_time import WireEndpoint, anyio_backend  # noqa: F401

pytestmark = pytest.mark.anyio

CLASSIC, FOUR_AXES = example("grbl.toml"), example("grblhal.toml")
SERVO = small_table("G0 X{center} Y-{width}\nM3 S90\nG0 Z-{turn}\nM5")
TIMING = Timing(2.2, 0.057, 0.031)


async def check(driver, *, move=False, reset=False):
    said = []
    return await commission(driver, said.append, move=move, reset=reset), "\n".join(said)


@pytest.mark.parametrize(
    ("table", "settings", "changes", "why"),
    [
        (CLASSIC, {130: 200}, {}, "take X from -1154 to 0, but its travel allows only -197.99 to"),
        (CLASSIC, {131: 140}, {}, "take Y from -142 to -22"),
        (CLASSIC, {}, {"park": "G0 X2"}, "take X from -1154 to 2"),
        (CLASSIC, {}, {"reverse": CLASSIC["reverse"].replace("M8", "M7")}, "built without it"),
        (CLASSIC, {}, {"point": "G0 X{center}", "point_offset_mm": -99}, "take X from -1259 to"),
        (FOUR_AXES, {13: 1}, {}, "rotary axis A in degrees; set $13=0"),
        (FOUR_AXES, {45: 3}, {}, "homing leaves A out"),
        (SERVO, {63: 7}, {}, "take 4 off the value of $63"),
        (small_table(HOLDS_WHEN_OFF), {}, {}, "lifting the gripper clear"),
    ],
)
@pytest.mark.parametrize("compatibility", [0, 1, 2])
async def test_it_finds_a_bad_set_up_without_moving(table, settings, changes, why, compatibility):
    async with wired(quick_arm(table, hal=table is not CLASSIC), **changes) as bench:
        bench.arm.board.settings |= settings
        bench.arm.board.compatibility = compatibility if bench.arm.board.hal else 0
        fault, said = await check(bench.driver, move=True)
    assert why in fault
    assert "ok" not in said.split()
    assert set(bench.arm.lines) <= {"$I", "$I+", "$$", "$+", "$N", "$#"}


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (CLASSIC, {13: 1}),
        (FOUR_AXES, {}),
        (FOUR_AXES, {13: 1, 376: 0}),
        (FOUR_AXES, {45: 3, 47: 8}),
    ],
)
async def test_a_good_set_up_passes(table, settings):
    async with wired(quick_arm(table)) as bench:
        bench.arm.board.settings |= settings
        assert (await check(bench.driver, move=True))[0] is None
    assert (len(bench.arm.belt.moves), bench.arm.gantry.mishaps) == (6, [])


@pytest.mark.parametrize("answer", [b"error:3", b"ok"])
async def test_classic_grbl_1_1f_is_not_taken_for_grblhal(answer):
    async with wired(quick_arm(small_table(HOLDS_WHEN_OFF))) as bench:
        bench.arm.outbound = lambda data: data.replace(b"1.1h", b"1.1f").replace(b"error:3", answer)
        fault, said = await check(bench.driver)
    assert (fault, "$I+" in bench.arm.lines) == (None, True)
    assert "connected: Grbl 1.1f" in said


async def test_the_travel_of_a_build_with_its_zero_at_the_switch():
    async with wired(quick_arm(small_table(first_slot_mm=20))) as bench:
        bench.arm.outbound = lambda data: data.replace(b"[OPT:V", b"[OPT:VZ")
        bench.arm.board.offset = (0, 0, 0)
        assert "take X from 26 to 98" in (await check(bench.driver))[0]
        bench.arm.board.settings[23] = 1
        assert (await check(bench.driver))[0] is None


@pytest.mark.parametrize("command", [b"$I", b"$$", b"$N", b"$#"])
async def test_settings_that_cannot_be_read_are_not_ok(command):
    async with wired(quick_arm(CLASSIC)) as bench:
        bench.arm.inbound = lambda data: data.replace(command, b"$Q")
        assert "settings can't be read" in (await check(bench.driver))[0]


async def test_reset_reaches_a_silent_controller():
    async with wired(quick_arm(CLASSIC)) as bench:
        bench.endpoint.act(bench.arm.jam)
        assert "offline" in (await check(bench.driver))[0]
        assert (await check(bench.driver, reset=True))[0] is None


async def test_grblhal_answers_after_a_limit_alarm_but_is_not_ok_until_it_is_reset():
    async with wired(quick_arm(FOUR_AXES)) as bench:
        bench.endpoint.act(bench.arm.jam)
        fault, said = await check(bench.driver)
        assert "--reset" in fault
        assert "halted: the controller raised ALARM:1" in said
        assert b"\x18" not in bench.arm.heard
        assert (await check(bench.driver, reset=True))[0] is None
        # Its report still has the alarm's number, but homing is all that it needs now.
        assert (await check(bench.driver, move=True))[0] is None


def measured(said):
    return tomllib.loads(said[said.index("[arms.") :])["arms"]["a.1"]["timing"]


@pytest.mark.parametrize("kind", ["serial", "grbl"])
async def test_it_measures_the_timing_that_an_emulator_was_given(kind):
    table = (CLASSIC if kind == "grbl" else {}) | {"driver": kind, "timing": asdict(TIMING)}
    size = (None, None) if kind == "grbl" else (96, 12)
    arm, _ = build_arm("a.1", table | {"port": "COM3"}, ArmFlags(None, *size, *[None] * 4))
    async with WireEndpoint(arm) as endpoint:
        fault, said = await check(
            build_driver("a.1", table | {"port": endpoint.address}), move=True
        )
    assert fault is None
    assert measured(said) == pytest.approx(asdict(TIMING), rel=0.01)
    assert arm.belt.samples == list(range(1, 97))


@pytest.mark.parametrize(
    ("size", "expected"),
    [((96, 8), TIMING), ((96, 2), Timing(2.2, 0.057)), ((2, 2), Timing(2.2))],
)
async def test_it_measures_the_simulator(size, expected):
    table = dict(zip(("slots", "reach"), size, strict=True), timing=asdict(TIMING))
    _, said = await check(build_driver("a.1", table | {"driver": "simulated"}), move=True)
    assert measured(said) == pytest.approx(asdict(expected), abs=0.001)


async def test_the_simulator_takes_the_estimated_time_in_every_run():
    driver = build_driver("sim", {"driver": "simulated", "timing": asdict(TIMING)})
    moves, clock = [(40, 47), (3, 5), (90, 96)], asyncio.get_running_loop().time
    for run in ("a" * 16, "b" * 16):
        await driver.begin(Run(id=run, moves_done=0, belt=range(1, 97)))
        began = clock()
        for number, (a, b) in enumerate(moves, start=1):
            await driver.reverse(Move(run=run, number=number, a=a, b=b))
        assert clock() - began == pytest.approx(TIMING.seconds(moves))
