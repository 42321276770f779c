"""Pointing and probing on a gantry, judged by the emulator's mechanics."""

import asyncio
import re
from decimal import Decimal

import pytest

from beltsort.drivers import NotStarted
from beltsort.drivers.registry import build_driver
from beltsort.drivers.sensors.sight import sensors_of
from beltsort.errors import SetupError
from tests.drivers.grbl_bench import example, quick_arm, soon, wired
from tests.drivers.simulated_time import anyio_backend  # noqa: F401
from tests.support.emulator import tray

pytestmark = pytest.mark.anyio

PROBING = example("grblhal.toml") | {
    "point": "G0 X{center}",
    "point_offset_mm": 5,
    "gauge": {"probe": "G38.3 Z-35 F300\nG0 Z0", "offset": 330},
}


def probing_arm():
    arm = quick_arm(PROBING)
    arm.belt.load(tray([300.25, 310, None, 200]))
    return arm


@pytest.mark.parametrize("settings", [{}, {13: 1, 376: 0}, {10: 0}], ids=["mm", "inch", "WPos"])
async def test_a_probe_measures_each_sample_and_misses_where_there_is_none(settings):
    async with wired(probing_arm()) as bench:
        bench.arm.board.settings |= settings
        await bench.start()
        await bench.reverse(1, 2)
        sensors = sensors_of(bench.driver)
        heights = [(await sensors.look(position)).height for position in (1, 2, 3, 4)]
        assert heights[:2] == pytest.approx([310, Decimal("300.25")], abs=Decimal("0.002"))
        assert heights[2:] == [None, None]
        await bench.reverse(1, 2)
        assert (bench.arm.belt.samples[:2], bench.arm.gantry.mishaps) == ([1, 2], [])


@pytest.mark.parametrize("fault", ["damaged", "stale"])
async def test_a_touch_where_the_probe_never_was_is_no_height(fault):
    async with wired(probing_arm()) as bench:
        await bench.start()
        sensors = sensors_of(bench.driver)
        await sensors.look(2)
        report = bench.arm.board.probe_report.encode()
        bench.arm.outbound = {
            "damaged": lambda data: re.sub(rb"(PRB:[^,]*,[^,]*,-)3", rb"\g<1>7", data),
            "stale": lambda data: re.sub(rb"\[PRB:.*?\]", report, data),
        }[fault]
        with pytest.raises(NotStarted, match="where it never was"):
            await sensors.look(1)
        assert (await bench.driver.poll()).halted


async def test_a_halt_ends_probing():
    async with wired(probing_arm()) as bench:
        await bench.start()
        await bench.driver.point(1)
        bench.endpoint.hold()
        probing = asyncio.create_task(bench.driver.probe())
        await soon(lambda: bench.arm.moving)
        await bench.driver.halt()
        with pytest.raises(NotStarted, match="probing failed"):
            await probing
        assert bench.arm.state == "Hold:0"


async def test_it_does_not_point_with_samples_in_the_gripper():
    async with wired(probing_arm()) as bench:
        await bench.start()
        (await bench.in_mid_turn()).cancel()
        bench.endpoint.release()
        await soon(lambda: not bench.arm.moving)
        with pytest.raises(NotStarted):
            await bench.driver.point(9)
        assert (bench.arm.gantry.held, bench.arm.gantry.mishaps) == ((1, 4), [])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"point": ""}, "a sensor needs a `point` template"),
        ({"point": "G0 X5"}, "point: the template needs {center}"),
        ({"point": "G0 X{center} Y{width}"}, "no placeholders but {center}"),
        ({"point": "G0 X{center}\nM9"}, "point: line 2: pointing must leave the outputs"),
        ({"point": "G0 X{center} A90"}, "and the wrist"),
        ({"point": "G38.3 X{center} F9"}, "G38.3 is not supported"),
        ({"gauge": {"probe": "G38.2 Z-9 F9\nG0 Z0"}}, "probe takes G38.3"),
        ({"gauge": {"probe": "G38.3 Z-9\nG0 Z0"}}, "G38.3 needs a feed rate"),
        ({"gauge": {"probe": "G38.3 Z-9 F9"}}, "gauge.probe: line 1: a later G0 or G1 must lift"),
        ({"gauge": {"probe": "G38.3 Z-9 F9\nZ0"}}, "exactly one G38.3"),
        ({"gauge": {"probe": "G0 Z-9"}}, "exactly one G38.3"),
    ],
)
def test_a_template_that_could_do_harm_stops_start_up(changes, words):
    with pytest.raises(SetupError, match=re.escape(words)):
        build_driver("gantry", {"driver": "grbl", "port": "COM3"} | PROBING | changes)
