"""Hosts, and the processes in which they run the real service."""

import asyncio
import errno
import secrets
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from beltsort.drivers import Recall, SensorOffline
from beltsort.drivers.serial.driver import SerialDriver, SerialOptions
from beltsort.drivers.simulated import SimulatedDriver, SimulatedOptions
from beltsort.service.service import Service
from beltsort.store import StoreUnavailable
from tests.simulation.cable import ADDRESS, SLOTS
from tests.simulation.database import SimulatedStore
from tests.simulation.sensors import TABLES
from tests.simulation.timeline import Loop

ARM = "arm"
# So many digits of a run on the wire are always those of the job's run.
RUN_DIGITS = 12


class ForgetfulDriver(SerialDriver):
    """It keeps no record, and begins a new run each time, so its arm would make a move twice."""

    keeps_record = False

    async def begin(self, run):
        self._on_wire = run.id[:RUN_DIGITS] + secrets.token_hex(2)
        await super().begin(replace(run, id=self._on_wire))

    async def reverse(self, move):
        await super().reverse(replace(move, run=self._on_wire))

    async def recall(self, run):
        await super().recall(run)
        return Recall.UNKNOWN


@dataclass(frozen=True)
class Configuration:
    """The arm's table. A process reads it when it starts."""

    driver: str = "serial"
    auto_resume: bool = False
    keeps_record: bool = True
    sensors: tuple = ()

    def build(self):
        options = {"auto_resume": self.auto_resume, "move_timeout_seconds": 20}
        if self.driver == "simulated":
            return SimulatedDriver(ARM, SimulatedOptions(move_seconds=0.2, slots=SLOTS, **options))
        kind = SerialDriver if self.keeps_record else ForgetfulDriver
        options |= {name: TABLES[name] for name in self.sensors}
        return kind(ARM, SerialOptions(port=ADDRESS, **options))


class Host:
    """A machine that starts the service again whenever that has ended."""

    def __init__(self, bench, name, *, has_arm):
        self.bench, self.name, self.has_arm = bench, name, has_arm
        self.process = None
        self.restart_seconds = 0.1
        # The bytes of the arm's record on this machine.
        self.record = None
        self.disk_full_until = 0
        self._starts = 0

    @property
    def serving(self):
        return self.process is not None and self.process.serving

    def read_record(self):
        if self.record is None:
            raise FileNotFoundError
        return self.record

    def write_record(self, data):
        if self.bench.timeline.now < self.disk_full_until:
            raise OSError(errno.ENOSPC, "the disk is full")
        self.record = data

    def start(self):
        if self.process is None and not self.bench.closing:
            self._starts += 1
            self.process = Process(self, f"{self.name}{self._starts}")


class Process:
    """One life of the service."""

    def __init__(self, host, name):
        self.host, self.name, self.bench = host, name, host.bench
        self.timeline = timeline = host.bench.timeline
        self.loop = Loop(timeline, self)
        # Each machine's `uptime` has a zero of its own.
        self.booted_at = -timeline.chance.uniform(10, 1000)
        self.configuration = self.bench.configuration
        self.driver = self.configuration.build() if host.has_arm else None
        self.service = None
        self.serving = self.ended = False
        self.leaving = asyncio.Event()
        self.cut_off_until = 0
        self.requests = {}
        timeline.note(name, f"starts with {self.configuration if host.has_arm else 'no arm'}")
        self.loop.create_task(self._live())

    def freeze(self, seconds, *, suspend=False):
        if not (self.loop.frozen or self.ended):
            what = "a host is suspended" if suspend else "a host freezes"
            self.timeline.reach(self.name, what, f"for {seconds:.2f} s")
            self.loop.freeze(suspend=suspend)
            self.timeline.after(seconds, self.thaw)

    def thaw(self):
        if self.loop.frozen:
            self.timeline.note(self.name, "thaws")
            self.loop.thaw()

    def kill(self, *, power_cut=False):
        """After a power cut the database hears nothing more, and keeps the session for a while."""
        if not self.ended:
            self.timeline.reach(
                self.name, "a host loses power" if power_cut else "a host is killed"
            )
            self._end(hang_up=not power_cut)

    def shut_down(self):
        self.timeline.note(self.name, "is told to shut down")
        self.leaving.set()

    def report(self, error):
        if isinstance(error, SensorOffline):
            # Each sensor is asked in a task of its own, whose caller takes this up.
            return
        words = "".join(traceback.format_exception(error))
        self.timeline.require(self.ended, "no exceptions", f"{self.name} raised\n{words}")

    async def _live(self):
        drivers = {ARM: (self.configuration.driver, self.driver)} if self.driver else {}
        self.service = Service(SimulatedStore(self.bench.database, self), drivers, Path())
        try:
            await self.service.start()
        except StoreUnavailable:
            self.timeline.note(self.name, "can't start without the store")
        else:
            self.serving = True
            await self.leaving.wait()
            await self.service.wind_down()
            self.serving = False
            while self.requests:
                await asyncio.sleep(0.05)
        await self.service.close()
        await asyncio.sleep(0.001)
        leaked = [task.get_coro() for task in self.loop.tasks if task is not asyncio.current_task()]
        self.timeline.require(not leaked, "no leaked tasks", f"{self.name} leaves {leaked}")
        self.timeline.reach(self.name, "a host shuts down")
        self._end(hang_up=True)

    def _end(self, *, hang_up):
        bench = self.bench
        self.ended, self.serving, self.host.process = True, False, None
        if bench.cable.port and bench.cable.port.process is self:
            bench.cable.free()
        if hang_up and not bench.database.is_down_for(self):
            bench.database.end_session_of(self)
        for request in self.requests:
            request.over = True
        self.loop.freeze()
        self.timeline.after(0, self.loop.close)
        self.timeline.after(self.host.restart_seconds, self.host.start)
