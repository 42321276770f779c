"""Hold this host's claim on an arm, and keep the arm's other tasks going."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from beltsort import clock
from beltsort.drivers import Driver
from beltsort.jobs import deadlines, hosting
from beltsort.jobs.model import Arm, ArmSetup
from beltsort.jobs.reasons import RESTARTED, SHUT_DOWN
from beltsort.runner.host_record import RecordKeeper
from beltsort.runner.job_runner import JobRunner, Tasks
from beltsort.runner.link import Link
from beltsort.runner.stop_keeper import StopKeeper
from beltsort.runner.supervision import end, set_within, supervise
from beltsort.store import Claim, Store, StoreUnavailable, Writer

_HEARTBEAT_SECONDS = 1.0
_RETRY_SECONDS = 0.5
_TAKEN_OVER = "A host has taken the arm over."


class ArmRunner:
    """Everything that one host does for one of its arms.

    A *term* lasts from taking the arm over until another host has had it. Within a term the claim
    may come and go with the store, while the link stays open so that a stop still gets through.
    """

    def __init__(
        self, driver: Driver[Any], kind: str, store: Store, tasks: Tasks,
        on_move: Callable[[float], None],
    ) -> None:  # fmt: skip
        self.name = driver.name
        self.link = Link(driver, partial(store.changes.publish, self.name))
        self.stops = StopKeeper(self.link, store)
        self._record = RecordKeeper(self.name, self.link.latch, store, required=driver.hardware)
        # None between terms.
        self.jobs: JobRunner | None = None
        self.store_down = False
        # Set once the store shows what the first try to reach the arm has found.
        self.tried = asyncio.Event()
        self._setup = _setup_of(self.link, kind)
        self._store = store
        self._new_jobs = partial(
            JobRunner, link=self.link, stops=self.stops, record=self._record, store=store,
            tasks=tasks, on_move=on_move, settled=self.tried,
        )  # fmt: skip
        self._linking: list[asyncio.Task[None]] = []
        self._leaving = asyncio.Event()
        self._told_of_rival = False

    @property
    def leading(self) -> bool:
        """This host ran the arm when it last heard from the store."""
        return self.jobs is not None

    async def register(self, state_dir: Path) -> None:
        def add_arm(writer: Writer) -> str:
            writer.add_arm(Arm(name=self.name, setup=self._setup))
            return writer.identity()

        await self._record.load(state_dir / await self._store.write(add_arm))

    def leave(self) -> None:
        """Have `run` finish the move in flight, pause the job and return."""
        self._leaving.set()
        if self.jobs:
            self.jobs.leaving = True
        self._store.changes.publish(self.name)

    async def run(self) -> None:
        keeping = supervise(f"keeping the stop of arm {self.name}", self.stops.keep)
        recording = supervise(f"keeping the record of arm {self.name}", self._record.keep)
        try:
            while not self._leaving.is_set():
                try:
                    await self._lead()
                except StoreUnavailable as error:
                    self._note_store(down=error)
                self.tried.set()
                await set_within(self._leaving, _RETRY_SECONDS)
            if not await self.stops.stored_within(deadlines.STOP_WAIT_SECONDS):
                self.link.log.warning("a stop is not stored yet; it holds from the next start")
        finally:
            await self._end_term()
            await end(keeping, recording)

    async def _lead(self) -> None:
        arm = await self._store.write_urgently(self.name, lambda writer: writer.arm(self.name))
        claim = await self._store.claim(arm)
        if claim is None:
            return await self._stand_by(arm)
        heartbeat = supervise(f"the heartbeat of arm {self.name}", partial(self._beat, claim))
        try:
            jobs = await self._take_up(claim)
            await self._record.save()
            self._note_store(down=None)
            await jobs.run(claim)
            await end(heartbeat)
            await self._end_term()
            await claim.write(self._let_go)
        finally:
            await end(heartbeat)
            claim.release()
        return None

    async def _stand_by(self, arm: Arm) -> None:
        if arm.term == self.stops.term:
            raise StoreUnavailable("this host's last session has yet to let go of the arm")

        def follow(writer: Writer) -> tuple[bool, int, Arm]:
            return (
                self._record.check_store(writer),
                self._record.follow(writer),
                writer.arm(arm.name),
            )

        mark = 0
        if self._record.record:
            whole, mark, arm = await self._store.write_urgently(self.name, follow)
            if not whole or self.link.latch.is_ahead_of(arm):
                self.stops.tell_latch(self.link.latch.store_again, arm)
            elif mark and not self.link.latch.holds:
                self.link.latch.recall(arm.stop, arm.stop_count, ())
        # From now on it has a record, so its takeover is not taken for the loss of one.
        await self._record.save(mark)
        self._note_store(down=None)
        if not self._told_of_rival:
            self._told_of_rival = True
            self.link.log.warning("another host runs an arm of this name; standing by")
        await self._end_term()

    async def _take_up(self, claim: Claim) -> JobRunner:
        def same_term(writer: Writer) -> bool:
            term = writer.lock_belt(self.name)[0].term
            # A full disk shows only in a write. On a shared store the probe's row would be a lock
            # that all arms wait for.
            if not self._store.shared:
                writer.probe()
            return term == self.stops.term

        def take_over(writer: Writer) -> Arm:
            arm, job = writer.lock_belt(self.name)
            why = _TAKEN_OVER if self._store.shared else RESTARTED
            writer.apply(hosting.take_over(arm, job, self._setup, why, writer.clock(), clock.now()))
            return writer.arm(self.name)

        whole, arm = await claim.write(
            lambda writer: (self._record.check_store(writer), writer.arm(self.name))
        )
        if not whole:
            self.stops.tell_latch(self.link.latch.store_again, arm)
        if self._record.record is None:
            # It comes before the first mark. A full disk must not keep the link from opening.
            with suppress(StoreUnavailable):
                await self._record.save()
        if whole and self.jobs is not None and await claim.write(same_term):
            return self.jobs
        # Another host may have had the arm meanwhile, which outdates all that this one saw.
        await self._end_term()
        arm = await claim.write(take_over)
        if not self.link.latch.holds:
            self.link.latch.read(arm)
        self.jobs, self.stops.term, self._told_of_rival = self._new_jobs(arm), arm.term, False
        self.jobs.leaving = self._leaving.is_set()
        self._linking = [supervise(f"the link to arm {self.name}", self.link.keep)]
        if sensors := self.link.sensors:
            self._linking.append(supervise(f"the sensors of arm {self.name}", sensors.keep))
        self._store.changes.publish(self.name)
        return self.jobs

    async def _end_term(self) -> None:
        self.jobs = self.stops.term = None
        await end(*self._linking)

    def _let_go(self, writer: Writer) -> None:
        arm, job = writer.lock_belt(self.name)
        writer.apply(hosting.lose_host(arm, job, SHUT_DOWN, writer.clock(), clock.now()))

    async def _beat(self, claim: Claim) -> None:
        """A shared store takes the arm from a host that is silent, in a long move too."""

        def beat(writer: Writer, link: hosting.LinkState) -> Arm:
            arm = writer.lock_arm(self.name)
            if self.stops.term is not None:
                writer.apply(hosting.note_link(arm, link, writer.clock()))
            if self._store.shared and link.last_seen_at:
                writer.note_seen(self.name, link.last_seen_at)
            return arm

        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            asked_at = clock.uptime()
            try:
                arm = await claim.write(partial(beat, link=self.link.state_with_sensors))
            except StoreUnavailable as error:
                self._note_store(down=error)
            else:
                self._note_store(down=None)
                if self.jobs:
                    self.jobs.extend_permit(asked_at, arm)

    def _note_store(self, down: StoreUnavailable | None) -> None:
        if self.store_down != (down is not None):
            self.store_down = down is not None
            self._store.changes.publish(self.name)
            if down:
                self.link.log.error("the store can't be used: %s", down.cause)
            else:
                self.link.log.info("the store is back")


def _setup_of(link: Link, kind: str) -> ArmSetup:
    driver, options = link.driver, link.driver.options
    return ArmSetup(
        driver=kind,
        hardware=driver.hardware,
        keeps_record=driver.keeps_record,
        auto_resume=options.auto_resume,
        require_check=options.require_check,
        minimize=options.minimize,
        turns_gaps=options.turns_gaps,
        timing=options.timing,
        sensors=link.sensors.names if link.sensors else (),
        gauge_tolerance=link.sensors.tolerance if link.sensors else None,
    )
