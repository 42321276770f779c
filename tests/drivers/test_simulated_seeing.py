"""The simulator's trays and mishaps, and a driver that sees the belt by itself."""

from decimal import Decimal

import pytest

from beltsort.drivers import Driver, Move, MoveInDoubt, Recall, Run, Seen
from beltsort.drivers.conformance import DriverConformance, Rig
from beltsort.drivers.registry import build_driver
from beltsort.drivers.sensors.sight import sensors_of
from beltsort.drivers.simulated import SimulatedDriver
from beltsort.errors import SetupError
from tests.support.emulator import tray

pytestmark = pytest.mark.anyio

RUN = "0123456789abcdef"
TRAY = tray([3, 1, None, 2, 5, 4])
EMPTY = Seen(empty=True)


def simulator(**options):
    table = {"driver": "simulated", "move_seconds": 0, "scanner": {}, "gauge": {}}
    return build_driver("sim", table | options)


async def belt_of(driver, samples=TRAY, count=6):
    sensors = sensors_of(driver)
    await driver.open()
    await sensors.load("job", samples)
    return [await sensors.look(position) for position in range(1, count + 1)]


async def first_move(driver, job="job", run=RUN):
    await driver.begin(Run(id=run, moves_done=0, belt=range(1, 7), job=job))
    await driver.reverse(Move(run=run, number=1, a=1, b=2))


async def test_it_shows_what_its_sensors_can_see():
    assert sensors_of(simulator(scanner=None, gauge=None)) is None
    assert await belt_of(simulator(), count=7) == [*TRAY, EMPTY]
    assert (await belt_of(simulator(scanner=None)))[0] == Seen(height=Decimal(3))
    assert (await belt_of(simulator(gauge=None, smudge=[2])))[:3] == [Seen("S1"), Seen(), EMPTY]


async def test_the_ways_to_load_it():
    shuffled = await belt_of(simulator(load="shuffled"))
    assert shuffled != TRAY
    assert set(shuffled) == set(TRAY)
    assert shuffled != await belt_of(simulator(load="shuffled", seed=1))
    assert not set(await belt_of(simulator(load="another_tray"))) & set(TRAY)
    made_up = await belt_of(simulator(), samples=5)
    assert made_up == await belt_of(simulator(), samples=5)
    assert [seen.empty for seen in made_up] == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("mishap", "first_two"), [("drop_at_move", [EMPTY, TRAY[0]]), ("swap_at_move", TRAY[:2])]
)
async def test_a_mishap_outlasts_a_new_run_and_a_restart(mishap, first_two, tmp_path):
    options = {mishap: 1, "journal": tmp_path / "journal"}
    driver = simulator(**options)
    await belt_of(driver)
    await first_move(driver)
    await driver.begin(Run(id="f" * 16, moves_done=1, belt=[2, 1, 3, 4, 5, 6], job="job"))
    assert await belt_of(driver) == await belt_of(simulator(**options)) == first_two + TRAY[2:]


async def test_each_job_jams_once_even_after_a_jammed_one_was_given_up():
    driver = simulator(jam_at_move=1, scanner=None, gauge=None)
    for job, run in (("cancelled", "a" * 16), ("next", "b" * 16)):
        with pytest.raises(MoveInDoubt):
            await first_move(driver, job, run)
        await driver.reset()
    await first_move(driver, "next")
    assert driver.belt()[:2] == [2, 1]


def blind_driver(**methods):
    """One with nothing but the methods that a driver must have, and these."""
    required = dict.fromkeys(Driver.__abstractmethods__)
    return type("Plain", (Driver,), required | methods)


async def test_a_camera_needs_no_pointing_and_a_sensor_with_a_port_does():
    async def read(self, first, last):
        return TRAY[first - 1 : last]

    camera = blind_driver(read=read)
    assert sensors_of(camera("arm", Driver.Options())) is None
    assert await sensors_of(camera("arm", Driver.Options(scanner={}))).look(2) == Seen("S2")
    with pytest.raises(SetupError, match=r"arms\.arm\.scanner: this arm's driver can't point"):
        sensors_of(camera("arm", Driver.Options(scanner={"port": "COM4", "preset": "gm65"})))


def test_a_driver_keeps_a_record_if_it_defines_recall():
    drivers = blind_driver(), blind_driver(recall=SimulatedDriver.recall)
    assert [kind("arm", Driver.Options()).keeps_record for kind in drivers] == [False, True]


async def test_a_driver_may_fall_back_on_the_recall_of_its_base_class():
    driver = simulator()
    assert await super(SimulatedDriver, driver).recall(Run(id=RUN, moves_done=0)) is Recall.UNKNOWN


class CameraRig(Rig):
    """Enough of a rig for the one test of `read`."""

    belt = hold = midway = None

    def __init__(self):
        self.driver = simulator()

    def release(self):
        pass


@pytest.mark.parametrize("stale", [False, True])
async def test_the_conformance_suite_catches_a_camera_that_shows_an_old_picture(stale):
    rig = CameraRig()
    await belt_of(rig.driver)
    await rig.driver.begin(Run(id=RUN, moves_done=0, job="job"))
    test = DriverConformance().test_what_it_reads_follows_the_moves(rig, RUN)
    if not stale:
        await test
        return

    async def read(first, last):
        return TRAY[first - 1 : last]

    rig.driver.read = read
    with pytest.raises(AssertionError, match="it reads"):
        await test


async def test_after_a_restart_with_no_journal_the_tray_lies_as_the_job_left_it():
    driver = simulator(load="shuffled")
    await driver.begin(Run(id=RUN, moves_done=3, belt=[6, 5, 4, 3, 2, 1], job="job"))
    assert await belt_of(driver) == TRAY[::-1]
    await driver.reverse(Move(run=RUN, number=4, a=1, b=2))
