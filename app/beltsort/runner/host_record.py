"""Keep an arm's record on its host, and compare the store with it. See `jobs.restores`."""

import asyncio
import os
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from beltsort import clock
from beltsort.jobs import restores
from beltsort.jobs.changes import entry, job_change
from beltsort.jobs.model import SERVICE
from beltsort.jobs.restores import HostRecord
from beltsort.jobs.stops import Latch
from beltsort.store import Store, StoreUnavailable, Writer

_AS_JSON = TypeAdapter(HostRecord)
_RETRY_SECONDS = 1


class RecordKeeper:
    """Writes the record whenever the mark or the stops change. A halt never waits for it."""

    def __init__(self, name: str, latch: Latch, store: Store, *, required: bool) -> None:
        # None while this host has no record.
        self.record: HostRecord | None = None
        self._id = secrets.token_hex(8)
        self._name = name
        self._latch = latch
        self._store = store
        # A simulator goes on without it.
        self._required = required
        self._file = Path()
        self._written: HostRecord | None = None
        self._writing = asyncio.Lock()
        # The id of the latest event that this host saw while it stood by.
        self._followed: int | None = None

    async def load(self, folder: Path) -> None:
        self._file = folder / f"{self._name}.json"
        with suppress(OSError, ValueError):
            found = _AS_JSON.validate_json(await asyncio.to_thread(read_file, self._file))
            self.record = self._written = found
            self._id = found.id
            self._latch.recall(found.stop, found.stop_count, found.unsaved)

    async def save(self, mark: int = 0) -> None:
        """Return once the record is on disk, with at least that mark."""
        record = self.record or HostRecord(id=self._id, mark=0, stop=None, stop_count=0, unsaved=())
        self.record = replace(record, mark=max(mark, record.mark))
        async with self._writing:
            record = replace(
                self.record,
                stop=self._latch.stored,
                stop_count=self._latch.stored_count,
                unsaved=tuple(each.order for each in self._latch.unsaved),
            )
            if record == self._written:
                return
            try:
                await asyncio.to_thread(write_file, self._file, _AS_JSON.dump_json(record))
            except OSError as error:
                if self._required:
                    raise StoreUnavailable(
                        f"the arm's record {self._file} can't be written: {error.strerror}"
                    ) from None
            self._written = record

    async def keep(self) -> None:
        """Run until cancelled."""
        while True:
            signal = self._store.changes.signal(self._name)
            try:
                if self.record:
                    await self.save()
                await signal.wait()
            except StoreUnavailable:
                await asyncio.sleep(_RETRY_SECONDS)

    def raise_mark(self, writer: Writer) -> int:
        """Return the new mark, which `save` must get once it is committed."""
        mark = writer.marks(self._name).get(self._id, 0) + 1
        writer.set_mark(self._name, self._id, mark)
        return mark

    def follow(self, writer: Writer) -> int:
        """Like `raise_mark`, for a standby, which may be the first to meet a restored store."""
        before, self._followed = self._followed, writer.last_event_id()
        # Hosts on one machine may share a record, which is then the leading host's to write.
        shared = writer.marks(self._name).keys() <= {self._id}
        return self.raise_mark(writer) if before != self._followed and not shared else 0

    def check_store(self, writer: Writer) -> bool:
        """Return False, once the store is distrusted, if it can't be shown to be whole."""
        arm, marks = writer.arm(self._name), writer.marks(self._name)
        if why := restores.reason_to_distrust(arm, marks, self.record):
            distrust_store(writer, self._name, why)
            writer.set_mark(self._name, self._id, self.record.mark + 1 if self.record else 0)
        return why is None


def distrust_store(writer: Writer, name: str, why: str) -> None:
    arm, job = writer.lock_belt(name)
    told = entry("restored", name, None, SERVICE, why, last_kept_id=writer.last_event_id())
    writer.log_after_gap(told)
    if job:
        writer.apply(job_change(arm, job, restores.distrusted(job, why), clock.now()))
    writer.distrust_other_jobs(arm)
    for record in writer.marks(name):
        # No record is ahead of this, so no other host tells of the same restore again.
        writer.set_mark(name, record, int(writer.clock() * 1000))


def read_file(file: Path) -> bytes:
    return file.read_bytes()


def write_file(file: Path, data: bytes) -> None:
    """The file is always whole, and once this returns it outlasts a power cut."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = file.with_suffix(f".{os.getpid()}.partial")
    with partial.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)
    if os.name == "posix":
        # Otherwise a power cut could undo the renaming, and with it a lock-out.
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
