"""Keep an arm's sensors connected, and look through them."""

import asyncio
import json
from collections.abc import Callable
from decimal import Decimal

from beltsort.drivers import Seen, SensorOffline
from beltsort.drivers.sensors.sight import Sensors
from beltsort.jobs.model import Arm, Job
from beltsort.jobs.packed import PackedBatch, PackedPlan
from beltsort.jobs.passes import Pass, begin_pass
from beltsort.jobs.readings import Samples, Slot, as_scanned
from beltsort.jobs.reasons import sentence

_RETRY_SECONDS = 1


class SensorWatch:
    """Knows why an arm's sensors can't be used. Connecting holds up no call to the arm itself."""

    def __init__(self, sensors: Sensors, on_change: Callable[[], None]) -> None:
        self.fault: str | None = None
        self._sensors = sensors
        self._on_change = on_change
        self._in_use = asyncio.Lock()

    @property
    def names(self) -> tuple[str, ...]:
        sensors = self._sensors
        return ("scanner",) * sensors.reads_ids + ("gauge",) * (sensors.tolerance is not None)

    @property
    def tolerance(self) -> float | None:
        return None if self._sensors.tolerance is None else float(self._sensors.tolerance)

    async def keep(self) -> None:
        """Run until cancelled."""
        try:
            while True:
                try:
                    async with self._in_use:
                        await self._sensors.open()
                    self._note_fault(None)
                except SensorOffline as error:
                    self._note_fault(sentence(str(error)))
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            await self._sensors.close()

    async def begin_pass(self, job: Job, arm: Arm, batch: PackedBatch, plan: PackedPlan) -> Pass:
        sensors = self._sensors
        if not arm.setup.hardware:
            await self._load_tray(job, batch, plan)
        has_ids = batch.ids is not None
        return begin_pass(job, has_ids, arm.slots, sensors.reads_ids, sensors.tolerance)

    async def look(self, position: int) -> Slot:
        """Raises `SensorOffline`, and what the driver's `point` raises."""
        try:
            async with self._in_use:
                await self._sensors.open()
                seen = await self._sensors.look(position)
        except SensorOffline as error:
            self._note_fault(sentence(str(error)))
            raise
        id = as_scanned(seen.id)
        height = str(seen.height) if seen.height and seen.height > 0 else None
        if id or height:
            return Slot("sample", id and json.dumps(id), height)
        return Slot("empty" if seen.empty else "unread")

    async def _load_tray(self, job: Job, batch: PackedBatch, plan: PackedPlan) -> None:
        tray = job.sample_count if job.unmeasured else await asyncio.to_thread(_tray_of, batch)
        as_said = None
        if job.checked and job.checked.resolved_after:
            as_said = await asyncio.to_thread(plan.belt_after, job.moves_done)
        await self._sensors.load(job.id, tray, as_said)

    def _note_fault(self, fault: str | None) -> None:
        if fault != self.fault:
            self.fault = fault
            self._on_change()


def _tray_of(batch: PackedBatch) -> list[Seen]:
    samples = Samples(batch)
    return [
        Seen(empty=True)
        if samples.is_empty_slot(origin)
        else Seen(
            id=json.loads(samples.scan_text(origin)), height=Decimal(samples.heights.of(origin))
        )
        for origin in range(1, samples.count + 1)
    ]
