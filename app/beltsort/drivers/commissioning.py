"""The steps of `beltsort check`, for any driver."""

import asyncio
import secrets
import signal
import statistics
import sys
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

from beltsort.drivers.abilities import Seen
from beltsort.drivers.interface import (
    ArmInfo,
    ArmOffline,
    Driver,
    Move,
    MoveInDoubt,
    NotStarted,
    Run,
    SensorOffline,
)
from beltsort.drivers.sensors.sight import Sensors, sensors_of
from beltsort.drivers.tables import table_text
from beltsort.planning import Timing

Say = Callable[[str], None]

# The belt that is tried on an arm that names no limit.
_SLOTS = 6
_HALT_SECONDS = 10


async def commission(driver: Driver[Any], say: Say, *, move: bool, reset: bool) -> str | None:
    """Check the arm, and return what is wrong with it, or None."""
    task = asyncio.current_task()
    assert task is not None
    if sys.platform != "win32":
        # Like Ctrl-C, these must halt a test move instead of leaving it to run unwatched.
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    sensors = sensors_of(driver)
    try:
        info = await _connect(driver, reset=reset)
        say(f"connected: {info.description or 'yes'}")
        say(f"slots: {info.slots or 'no limit'}")
        say(f"reach: {info.reach or 'no limit'}")
        if reset:
            await driver.reset()
        condition = await driver.poll()
        say(f"homed: {'yes' if condition.homed else 'no'}")
        say(f"halted: {condition.halted or 'no'}")
        if condition.halted:
            return "the arm is halted; clear its gripper, then check it with --reset"
        for problem in (problems := await driver.find_problems()):
            say(f"problem: {problem}")
        if problems:
            return f"the arm is not ready: {problems[0]}"
        if sensors:
            await _try_sensors(sensors, say)
        if move:
            await _watch(driver, "homing", driver.home(), say)
        if move and sensors:
            await _try_looking(driver, sensors, info.slots or _SLOTS, say)
        timing = await _try_moves(driver, info, say) if move else None
        say(f"commands resent: {driver.retries}")
        say("ok" if move else "ok; nothing was moved (--move makes test moves)")
        if timing:
            say("\n# The measured timing, for the configuration file:")
            say(table_text(driver.name, {"timing": asdict(timing)}))
    except ArmOffline as error:
        return f"the arm is offline: {error}"
    except SensorOffline as error:
        return str(error)
    except NotStarted as error:
        return f"the arm refused: {error}"
    except MoveInDoubt as error:
        return f"look at the belt and the gripper: {error}"
    except asyncio.CancelledError:
        return "interrupted; look at the belt and the gripper"
    finally:
        await driver.close()
        if sensors:
            await sensors.close()
    return None


async def _connect(driver: Driver[Any], *, reset: bool) -> ArmInfo:
    try:
        return await driver.open()
    except ArmOffline:
        if not reset:
            raise
    await driver.reset_unreachable()
    await driver.close()
    return await driver.open()


async def _try_sensors(sensors: Sensors, say: Say) -> None:
    """Trigger each sensor that has a port, wherever the arm stands."""
    await sensors.open()
    for line in sensors.lines.values():
        if (value := await line.read()) is not None:
            say(f"{line.name}: reads {value}")
        elif line.reply is not None:
            say(f"{line.name}: answers {line.reply!a}, which is no reading")
        else:
            say(f"{line.name}: connected but silent, as it may be with no label in sight")


async def _try_looking(driver: Driver[Any], sensors: Sensors, slots: int, say: Say) -> None:
    async def look(position: int) -> None:
        say(f"position {position}: {_in_words(await sensors.look(position), sensors)}")

    await sensors.load("check", slots)
    for position in (1, slots):
        await _watch(driver, f"reading position {position}", look(position), lambda _: None)


def _in_words(seen: Seen, sensors: Sensors) -> str:
    if seen.empty:
        return "empty"
    parts = [f"id {seen.id or 'unread'}"] if sensors.reads_ids else []
    if sensors.tolerance is not None:
        parts.append(f"height {'unread' if seen.height is None else seen.height}")
    return ", ".join(parts)


async def _try_moves(driver: Driver[Any], info: ArmInfo, say: Say) -> Timing:
    """Make three moves, each twice so that the belt ends as it began, and time them."""
    slots = info.slots or _SLOTS
    reach = min(info.reach or slots, slots)
    if reach < 2:
        raise NotStarted("it can't take two samples at once, so it has no move to try")
    belt = None if driver.hardware else range(1, slots + 1)
    run = Run(id=secrets.token_hex(8), moves_done=0, belt=belt)
    await driver.begin(run)
    near, far, wide = (1, 2), (slots - 1, slots), (slots - reach + 1, slots)
    times = []
    for number, (a, b) in enumerate([near, near, far, far, wide, wide], start=1):
        move = Move(run=run.id, number=number, a=a, b=b)
        times.append(await _watch(driver, f"reversing {a} to {b}", driver.reverse(move), say))
    await _watch(driver, "parking", driver.park_after_job(), lambda _: None)
    # A repeated move needs no travel. The far one adds travel alone, and the wide one adds the
    # span, and half as many slots of travel.
    fixed = statistics.median(times[1::2])
    travel = max(0, times[2] - fixed) / (slots - 2) if slots > 2 else 0
    span = max(0, (times[4] - fixed) / (reach - 2) - travel / 2) if reach > 2 else 0
    return Timing(*(round(seconds, 4) for seconds in (fixed, travel, span)))


async def _watch(driver: Driver[Any], what: str, motion: Awaitable[None], say: Say) -> float:
    """Return how long a motion took. One that fails or is interrupted is halted."""
    clock = asyncio.get_running_loop().time
    limit = driver.options.move_timeout_seconds
    began = clock()
    try:
        async with asyncio.timeout(limit):
            await motion
    except (NotStarted, SensorOffline):
        raise
    except BaseException as error:
        try:
            await asyncio.wait_for(driver.halt(), _HALT_SECONDS)
        except (ArmOffline, TimeoutError):
            say("the arm did not confirm the stop, and may still be moving")
        if isinstance(error, TimeoutError):
            raise MoveInDoubt(f"{what} outlasted move_timeout_seconds ({limit:g})") from None
        raise
    seconds = clock() - began
    say(f"{what}: {seconds:.2f} s")
    return seconds
