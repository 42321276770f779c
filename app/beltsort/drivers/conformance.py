"""A pytest suite that every driver must pass. See docs/drivers.md.

Subclass `DriverConformance` as `TestSomething`, and give it a fixture `rig` that yields a `Rig`.
"""

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any

import pytest

from beltsort.drivers.abilities import Points, ReadsBelt
from beltsort.drivers.interface import Driver, Move, MoveInDoubt, NotStarted, Recall, Run

# The suite uses this many slots, and needs as much reach.
SAMPLES = 6
_LOADED = [1, 2, 3, 4, 5, 6]
_PATIENCE_SECONDS = 60


class Rig(ABC):
    """An unopened driver, and the arm behind it with a fresh batch on its belt."""

    driver: Driver[Any]
    # Whether the arm keeps a record of its moves, so that `recall` never says UNKNOWN.
    remembers: bool = False

    @abstractmethod
    def belt(self) -> list[int]:
        """Return the origins as the arm itself has them. Only the first `SAMPLES` are read."""

    @abstractmethod
    def hold(self) -> None:
        """Keep the next move or pointing from finishing until `release`."""

    @abstractmethod
    def midway(self) -> bool:
        """Return True once a held motion has begun."""

    @abstractmethod
    def release(self) -> None:
        """Let motion finish again. Safe to call when nothing is held."""

    def pointed_at(self) -> int | None:
        """Return the position that the sensors rest over, or 0. None skips the tests of `point`."""
        return None


@pytest.mark.anyio
class DriverConformance:
    @pytest.fixture
    def anyio_backend(self) -> str:
        return "asyncio"

    @pytest.fixture
    async def driver(self, rig: Rig) -> AsyncIterator[Driver[Any]]:
        try:
            await rig.driver.open()
            yield rig.driver
        finally:
            rig.release()
            await rig.driver.close()

    @pytest.fixture
    async def run(self, driver: Driver[Any]) -> str:
        """The id of a run that the homed arm has begun."""
        return await _start(driver, _LOADED)

    @pytest.fixture
    async def held(self, rig: Rig, run: str) -> AsyncIterator[asyncio.Task[None]]:
        """The run's first move, of positions 1 to 4, held midway."""
        rig.hold()
        move = asyncio.create_task(rig.driver.reverse(Move(run=run, number=1, a=1, b=4)))
        await _eventually(lambda: rig.midway() or move.done())
        assert not move.done(), f"reverse ended before the move did: {move}"
        yield move
        move.cancel()
        await asyncio.gather(move, return_exceptions=True)

    @pytest.fixture
    def pointer(self, rig: Rig) -> Points:
        if not isinstance(rig.driver, Points) or rig.pointed_at() is None:
            pytest.skip("the rig has no sensors to point")
        return rig.driver

    async def test_close_is_safe_before_open_and_twice(self, rig: Rig) -> None:
        await rig.driver.close()
        info = await rig.driver.open()
        await rig.driver.close()
        await rig.driver.close()
        assert min(info.slots or SAMPLES, info.reach or SAMPLES) >= SAMPLES, "the rig is too small"

    async def test_connecting_and_asking_do_not_home(self, driver: Driver[Any]) -> None:
        before = await driver.poll()
        await driver.recall(_run(driver, secrets.token_hex(8), 0, _LOADED))
        await driver.close()
        await driver.open()
        assert before.halted is None, before
        assert await driver.poll() == before

    async def test_homing_is_safe_to_repeat(self, rig: Rig, run: str) -> None:
        await rig.driver.home()
        assert (await rig.driver.poll()).homed
        _expect_belt(rig, _LOADED)

    async def test_each_move_is_finished_when_reverse_returns(self, rig: Rig, run: str) -> None:
        belt = list(_LOADED)
        # The same ends twice in a row are two moves, and not a repeat.
        for number, (a, b) in enumerate([(1, 4), (2, 6), (3, 4), (3, 4), (1, 6)], start=1):
            await rig.driver.reverse(Move(run=run, number=number, a=a, b=b))
            belt[a - 1 : b] = reversed(belt[a - 1 : b])
            _expect_belt(rig, belt)

    async def test_reverse_waits_for_the_motion(self, rig: Rig, held: asyncio.Task[None]) -> None:
        await asyncio.wait([held], timeout=0.1)
        assert not held.done(), f"reverse ended before the move did: {held}"
        rig.release()
        await asyncio.wait_for(held, _PATIENCE_SECONDS)
        _expect_belt(rig, [4, 3, 2, 1, 5, 6])

    async def test_a_run_goes_on_after_reconnecting(self, rig: Rig, run: str) -> None:
        driver = rig.driver
        await driver.reverse(Move(run=run, number=1, a=1, b=4))
        await driver.close()
        await driver.open()
        resumed = _run(driver, run, 1, [4, 3, 2, 1, 5, 6])
        await _expect_recall(rig, resumed, Recall.NOT_STARTED)
        await driver.home()
        await driver.begin(resumed)
        await driver.reverse(Move(run=run, number=2, a=4, b=6))
        _expect_belt(rig, [4, 3, 2, 6, 5, 1])

    async def test_a_new_run_may_begin_at_any_move(self, rig: Rig, run: str) -> None:
        later = await _start(rig.driver, _LOADED, moves_done=70_000)
        await rig.driver.reverse(Move(run=later, number=70_001, a=5, b=6))
        _expect_belt(rig, [1, 2, 3, 4, 6, 5])

    async def test_recall_never_guesses(self, rig: Rig, run: str) -> None:
        driver = rig.driver
        await _expect_recall(rig, _run(driver, run, 0, _LOADED), Recall.NOT_STARTED)
        await driver.reverse(Move(run=run, number=1, a=1, b=2))
        await _expect_recall(rig, _run(driver, run, 0, _LOADED), Recall.DONE)
        await _expect_recall(rig, _run(driver, run, 5, _LOADED), Recall.ELSEWHERE)
        await _expect_recall(rig, _run(driver, secrets.token_hex(8), 1, _LOADED), Recall.ELSEWHERE)

    async def test_a_halt_refuses_all_motion_until_reset(self, rig: Rig, run: str) -> None:
        driver = rig.driver
        await driver.halt()
        await driver.halt()
        assert (await driver.poll()).halted
        with pytest.raises(NotStarted):
            await driver.home()
        with pytest.raises(NotStarted):
            await driver.begin(_run(driver, run, 0, _LOADED))
        with pytest.raises(NotStarted):
            await driver.reverse(Move(run=run, number=1, a=1, b=2))
        await driver.reset()
        assert (await driver.poll()).halted is None
        _expect_belt(rig, _LOADED)
        await driver.home()
        await driver.begin(_run(driver, run, 0, _LOADED))
        await driver.reverse(Move(run=run, number=1, a=1, b=2))
        _expect_belt(rig, [2, 1, 3, 4, 5, 6])

    async def test_a_halt_in_mid_move_leaves_doubt(
        self, rig: Rig, run: str, held: asyncio.Task[None]
    ) -> None:
        await asyncio.wait_for(rig.driver.halt(), _PATIENCE_SECONDS)
        with pytest.raises(MoveInDoubt):
            await asyncio.wait_for(held, _PATIENCE_SECONDS)
        rig.release()
        await rig.driver.reset()
        await _expect_recall(rig, _run(rig.driver, run, 0, _LOADED), Recall.IN_DOUBT)

    async def test_the_arm_works_again_after_a_move_timed_out(
        self, rig: Rig, held: asyncio.Task[None]
    ) -> None:
        await _time_out(rig, held)
        await rig.driver.reset()
        first, second, *rest = belt = rig.belt()[:SAMPLES]
        await rig.driver.reverse(Move(run=await _start(rig.driver, belt), number=1, a=1, b=2))
        _expect_belt(rig, [second, first, *rest])

    async def test_a_halt_during_reset_wins(self, driver: Driver[Any], run: str) -> None:
        await driver.halt()
        reset = asyncio.create_task(driver.reset())
        await asyncio.sleep(0)
        await driver.halt()
        with suppress(NotStarted):
            await reset
        assert (await driver.poll()).halted
        with pytest.raises(NotStarted):
            await driver.home()

    async def test_connecting_under_a_stop_moves_nothing(self, rig: Rig, run: str) -> None:
        driver = rig.driver
        await driver.close()
        await driver.open_halted()
        await driver.halt()
        with pytest.raises(NotStarted):
            await driver.home()
        await driver.reset()
        await driver.reverse(Move(run=await _start(driver, _LOADED), number=1, a=1, b=2))
        _expect_belt(rig, [2, 1, 3, 4, 5, 6])

    async def test_parking_touches_no_sample(self, rig: Rig, run: str) -> None:
        driver, belt = rig.driver, [4, 3, 2, 1, 5, 6]
        await driver.reverse(Move(run=run, number=1, a=1, b=4))
        await driver.park_after_job()
        _expect_belt(rig, belt)
        await driver.reverse(Move(run=await _start(driver, belt), number=1, a=5, b=6))
        _expect_belt(rig, [4, 3, 2, 1, 6, 5])

    async def test_a_move_without_permission_is_whole_or_not_begun(
        self, rig: Rig, run: str
    ) -> None:
        # A driver that sends a move without waiting first has no need to ask.
        driver, move = rig.driver, Move(run=run, number=1, a=1, b=4)
        driver.still_allowed = lambda: False
        try:
            await driver.reverse(move)
        except NotStarted:
            _expect_belt(rig, _LOADED)
            driver.still_allowed = lambda: True
            await driver.home()
            await driver.begin(_run(driver, run, 0, _LOADED))
            await driver.reverse(move)
        _expect_belt(rig, [4, 3, 2, 1, 5, 6])

    async def test_a_reset_without_a_link_moves_nothing(self, rig: Rig) -> None:
        driver = rig.driver
        try:
            await driver.reset_unreachable()
            await driver.close()
            await driver.open()
            await driver.reverse(Move(run=await _start(driver, _LOADED), number=1, a=1, b=2))
        finally:
            await driver.close()
        _expect_belt(rig, [2, 1, 3, 4, 5, 6])

    async def test_it_says_whether_the_arm_keeps_a_record(self, rig: Rig, run: str) -> None:
        said = await rig.driver.recall(_run(rig.driver, run, 0, _LOADED))
        assert rig.driver.keeps_record or said is Recall.UNKNOWN, f"recall says {said.name}"

    async def test_looking_for_problems_does_not_home(self, driver: Driver[Any]) -> None:
        before = await driver.poll()
        await driver.find_problems()
        assert await driver.poll() == before

    async def test_pointing_arrives_and_leaves_the_belt_and_the_run(
        self, rig: Rig, pointer: Points, run: str
    ) -> None:
        for position in (SAMPLES, 1, 1, 3):
            await pointer.point(position)
            assert rig.pointed_at() == position, f"it points at {rig.pointed_at()}, not {position}"
        await _expect_recall(rig, _run(rig.driver, run, 0, _LOADED), Recall.NOT_STARTED)
        await rig.driver.reverse(Move(run=run, number=1, a=1, b=4))
        await pointer.point(3)
        assert rig.pointed_at() == 3, "it did not point again after a move"
        _expect_belt(rig, [4, 3, 2, 1, 5, 6])

    async def test_pointing_needs_permission_and_an_arm_that_is_free(
        self, rig: Rig, pointer: Points, driver: Driver[Any]
    ) -> None:
        if not (await driver.poll()).homed:
            with pytest.raises(NotStarted):
                await pointer.point(5)
        await driver.home()
        driver.still_allowed = lambda: False
        with pytest.raises(NotStarted):
            await pointer.point(5)
        driver.still_allowed = lambda: True
        await driver.halt()
        with pytest.raises(NotStarted):
            await pointer.point(5)
        assert rig.pointed_at() != 5, "it pointed, though it said that it had not"

    async def test_a_halt_ends_pointing_and_leaves_no_doubt(
        self, rig: Rig, pointer: Points, run: str
    ) -> None:
        rig.hold()
        pointing = asyncio.create_task(pointer.point(SAMPLES))
        await _eventually(lambda: rig.midway() or pointing.done())
        await asyncio.wait_for(rig.driver.halt(), _PATIENCE_SECONDS)
        with pytest.raises(NotStarted):
            await asyncio.wait_for(pointing, _PATIENCE_SECONDS)
        rig.release()
        await rig.driver.reset()
        await _expect_recall(rig, _run(rig.driver, run, 0, _LOADED), Recall.NOT_STARTED)

    async def test_it_does_not_point_after_a_move_that_was_left_half_done(
        self, rig: Rig, pointer: Points, held: asyncio.Task[None]
    ) -> None:
        await _time_out(rig, held)
        with pytest.raises(NotStarted):
            await pointer.point(5)

    async def test_what_it_reads_follows_the_moves(self, rig: Rig, run: str) -> None:
        driver = rig.driver
        if not (isinstance(driver, ReadsBelt) and driver.options.sensor_tables):
            pytest.skip("the driver does not see the belt by itself")
        before = list(await driver.read(1, SAMPLES))
        assert len(set(before)) == len(before) == SAMPLES, f"the rig's samples read as {before}"
        await rig.driver.reverse(Move(run=run, number=1, a=1, b=4))
        after = list(await driver.read(2, 5))
        assert after == [before[2], before[1], before[0], before[4]], f"it reads {after}"


def _run(driver: Driver[Any], run: str, moves_done: int, belt: list[int]) -> Run:
    return Run(id=run, moves_done=moves_done, belt=None if driver.hardware else list(belt))


async def _start(driver: Driver[Any], belt: list[int], moves_done: int = 0) -> str:
    run = secrets.token_hex(8)
    await driver.poll()
    await driver.home()
    await driver.begin(_run(driver, run, moves_done, belt))
    return run


async def _time_out(rig: Rig, held: asyncio.Task[None]) -> None:
    """Do what the service does with a move that takes too long."""
    held.cancel()
    await asyncio.wait([held])
    await asyncio.wait_for(rig.driver.halt(), _PATIENCE_SECONDS)
    rig.release()


def _expect_belt(rig: Rig, expected: list[int]) -> None:
    belt = rig.belt()[:SAMPLES]
    assert belt == expected, f"the belt is {belt}, not {expected}"


async def _expect_recall(rig: Rig, run: Run, truth: Recall) -> None:
    said = await rig.driver.recall(run)
    allowed = {truth} if rig.remembers else {truth, Recall.UNKNOWN}
    if truth is Recall.ELSEWHERE:
        # An arm's memory may be too small to tell the two apart.
        allowed.add(Recall.IN_DOUBT)
    assert said in allowed, f"recall says {said.name}, but the truth is {truth.name}"


async def _eventually(condition: Callable[[], bool]) -> None:
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while not condition():
            await asyncio.sleep(0.002)
