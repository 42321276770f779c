"""Show arms, whichever host runs them."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from beltsort.errors import Refusal
from beltsort.jobs.model import Arm, JobView
from beltsort.runner.arm_runner import ArmRunner
from beltsort.schemas import ArmStatus
from beltsort.store import Reader, Store
from beltsort.store.queries import no_arm
from beltsort.views.status import ArmView, arm_status

_READ_SECONDS = 2


class Arms:
    """Keeps the arms as last read. With the store down, a dashboard still has its stop buttons."""

    def __init__(self, store: Store, runners: Mapping[str, ArmRunner]) -> None:
        self._store = store
        self._runners = runners
        self._views: dict[str, ArmView] = {}
        self._stamps: dict[str, int] | None = None
        self._reads_begun = 0
        self._last_good_read = 0
        self._reading = asyncio.Lock()

    async def read_first(self) -> None:
        """A host must know its arms before it serves, so this fails if the store does."""
        self._views = await self._store.read(self._read)

    def store_down(self, arm: str) -> bool:
        return arm in self._runners and self._runners[arm].store_down

    def last_read(self, name: str) -> Arm | None:
        return self._views[name].arm if name in self._views else None

    async def read_now(self, name: str) -> Arm | None:
        """Return None if the store does not allow it."""
        return self.last_read(name) if await self._refresh() else None

    async def all(self) -> list[ArmStatus]:
        fresh = await self._refresh()
        return [self._status(arm_view, fresh) for arm_view in self._views.values()]

    async def one(self, name: str) -> ArmStatus:
        fresh = await self._refresh()
        if name not in self._views:
            raise no_arm(name)
        return self._status(self._views[name], fresh)

    async def known(self) -> dict[str, Arm]:
        await self._refresh()
        return {name: arm_view.arm for name, arm_view in self._views.items()}

    async def _refresh(self) -> bool:
        """Bring the views up to date. Return False if the store does not allow it."""
        begun_before = self._reads_begun
        try:
            async with asyncio.timeout(_READ_SECONDS if self._views else None), self._reading:
                stamps = {name: self._store.changes.stamp(name) for name in self._runners}
                # One read serves all who asked before it began.
                served = self._last_good_read > begun_before
                if not served and (self._store.shared or stamps != self._stamps):
                    self._reads_begun += 1
                    self._views = await self._store.read(self._read)
                    self._stamps, self._last_good_read = stamps, self._reads_begun
        except (Refusal, TimeoutError):
            return False
        return True

    def _read(self, reader: Reader) -> dict[str, ArmView]:
        # A file also remembers arms that have left the configuration.
        arms = (arm for arm in reader.arms() if self._store.shared or arm.name in self._runners)
        return {arm.name: _arm_view(reader, arm) for arm in arms}

    def _status(self, arm_view: ArmView, fresh: bool) -> ArmStatus:
        arm, runner = arm_view.arm, self._runners.get(arm_view.arm.name)
        if runner and runner.jobs:
            latch, link, on_belt = runner.link.latch, runner.link.state, runner.jobs.on_belt
            arm = replace(
                arm,
                online=link.online and (arm.online or not fresh),
                offline_cause=link.offline_cause or arm.offline_cause,
                stop=arm.stop if fresh and latch.all_stored else latch.stop or arm.stop,
                last_seen_at=link.last_seen_at or arm.last_seen_at,
            )
            if not fresh and on_belt:
                arm_view = replace(
                    arm_view, job=JobView(job=on_belt.job, arm=arm, holder=on_belt.job.id)
                )
        elif not fresh:
            arm = replace(
                arm, online=False, offline_cause="The store is down, so it is out of view."
            )
        return arm_status(replace(arm_view, arm=arm), not fresh or self.store_down(arm.name))


def _arm_view(reader: Reader, arm: Arm) -> ArmView:
    job, queued = reader.holder(arm.name), reader.queued_count(arm.name)
    front = reader.first_queued(arm.name) if queued else None
    last_job = reader.find_job(arm.last_job) if arm.last_job else None
    holder = job.id if job else None
    return ArmView(
        arm=arm,
        job=JobView(job=job, arm=arm, holder=holder) if job else None,
        next_job=JobView(job=front, arm=arm, holder=holder, queue_position=1) if front else None,
        last_job=JobView(job=last_job, arm=arm) if last_job else None,
        queued=queued,
    )
