"""The parts of the service, and their life together."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from beltsort.delivery import Courier, Endpoint
from beltsort.drivers import Driver
from beltsort.runner import absent_hosts
from beltsort.runner.arm_runner import ArmRunner
from beltsort.runner.supervision import end, supervise
from beltsort.service.arm_tasks import ArmTasks
from beltsort.service.arms import Arms
from beltsort.service.belts import Belts
from beltsort.service.control import Control
from beltsort.service.events import Events
from beltsort.service.lists import Lists
from beltsort.service.metrics import Metrics
from beltsort.service.plans import Plans
from beltsort.service.polling import Polling
from beltsort.service.readings import Readings
from beltsort.service.reports import Reports
from beltsort.service.retention import remove_old_jobs
from beltsort.service.stats import Statistics
from beltsort.service.stops import Stops
from beltsort.service.submit import Submissions
from beltsort.store import Store, StoreUnavailable, Writer
from beltsort.work.workers import Workers

_FIRST_TRY_SECONDS = 1
_READY_SECONDS = 3


class Service:
    """One host: a runner for each of its arms, and a part for each thing that users ask for."""

    def __init__(
        self,
        store: Store,
        drivers: Mapping[str, tuple[str, Driver[Any]]],
        state_dir: Path,
        endpoints: Sequence[Endpoint] = (),
        retention_days: float | None = None,
    ) -> None:
        """`drivers` gives each arm's kind of driver, and the driver."""
        self._store = store
        self._state_dir = state_dir
        self._workers = workers = Workers()
        self.metrics = Metrics(drivers, [endpoint.name for endpoint in endpoints])
        store.listeners.append(self.metrics.count)
        self.control = Control(store)
        self.readings = Readings(store, self.control, workers)
        self._runners = {
            name: ArmRunner(
                driver,
                kind,
                store,
                ArmTasks(workers),
                self.metrics.moves.labels(name).observe,
            )
            for name, (kind, driver) in drivers.items()
        }
        self.arms = Arms(store, self._runners)
        self.stops = Stops(store, self.arms, self._runners)
        self.plans = Plans(self.arms, workers)
        self.submissions = Submissions(store, self.arms, workers)
        self.polling = Polling(store, self.arms)
        self.lists = Lists(store, self.arms)
        self.belts = Belts(store, workers)
        self.events = Events(store)
        self.reports = Reports(store, workers)
        self.statistics = Statistics(store)
        self._retention_days = retention_days
        self._couriers = [Courier(each, store, self.metrics.count_try) for each in endpoints]
        self._running: list[asyncio.Task[None]] = []
        self._background: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        store, runners = self._store, self._runners.values()
        # First, so that a new endpoint hears what this start does to the jobs.
        for courier in self._couriers:
            await courier.start()
        for runner in runners:
            await runner.register(self._state_dir)
        await store.write(absent_hosts.take_up_backup)
        if not store.shared:
            await store.write(lambda writer: absent_hosts.retire_other_arms(writer, self._runners))
        await self.arms.read_first()
        self._running = [supervise(f"running arm {each.name}", each.run) for each in runners]
        # Arms that answer at once are online, and their jobs settled, for the first request.
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_TRY_SECONDS):
                for runner in runners:
                    await runner.tried.wait()
        if days := self._retention_days:
            removing = partial(remove_old_jobs, store, days, [each.name for each in self._couriers])
            self._background.append(supervise("removing old jobs", removing))
        if store.shared:
            self._background += [
                supervise("listening to other hosts", store.listen),
                supervise(
                    "watching for lost hosts", partial(absent_hosts.watch_for_lost_hosts, store)
                ),
            ]

    async def wind_down(self) -> None:
        """Finish the moves in flight, pause the jobs and answer the waiting polls."""
        for runner in self._runners.values():
            runner.leave()
        if self._running:
            await asyncio.wait(self._running)
        self.events.closing = True
        self.polling.answer_all()

    async def close(self) -> None:
        await asyncio.gather(*(courier.close() for courier in self._couriers))
        await end(*self._running, *self._background)
        await self._workers.close()

    async def check_store(self) -> None:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                await self._store.write(Writer.probe)
        except TimeoutError:
            raise StoreUnavailable("it does not answer") from None

    async def metrics_text(self) -> bytes:
        return await self.metrics.text(self._store, await self.arms.all(), self._runners)
