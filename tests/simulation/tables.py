"""The store's queries and changes, on dicts. test_tables.py holds them to the real ones."""

from dataclasses import dataclass, field, replace

from beltsort.jobs.changes import Change
from beltsort.jobs.model import HOLDING, JobView, Phase, State
from beltsort.store import Writer
from beltsort.store.queries import no_arm, no_job

_PROGRESS = ("moves_done", "next_a", "next_b", "seconds_left", "move_seconds", "moving_seconds")


@dataclass(frozen=True)
class Tables:
    """What is committed. A transaction makes new dicts, so these never change."""

    arms: dict = field(default_factory=dict)
    jobs: dict = field(default_factory=dict)
    batches: dict = field(default_factory=dict)
    plans: dict = field(default_factory=dict)
    readings: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)
    event_count: int = 0
    restored: bool = False


class Transaction(Writer):
    """Serves as `Reader` too. It has no connection, so a query that is left out here fails."""

    def __init__(self, tables, clock=None, is_claimed=None):
        self.tables, self.clock, self.is_claimed = tables, clock, is_claimed
        self.changed_arms, self.progressed_arms, self.logged = set(), set(), []

    def arms(self):
        return sorted(self.tables.arms.values(), key=lambda arm: arm.name)

    def arm(self, name):
        if name not in self.tables.arms:
            raise no_arm(name)
        return self.tables.arms[name]

    def find_job(self, job_id):
        return self.tables.jobs.get(job_id)

    def holder(self, arm):
        for job in self.tables.jobs.values():
            if job.state in HOLDING and job.arm == arm:
                return job
        return None

    def queue(self, arm):
        jobs = self.tables.jobs.values()
        queued = [job for job in jobs if job.phase is Phase.QUEUED and job.arm == arm]
        return sorted(queued, key=lambda job: (job.place, job.seq))

    def first_queued(self, arm):
        return next(iter(self.queue(arm)), None)

    def first_to_start(self, arm):
        return next(filter(arm.starts, self.queue(arm.name)), None)

    def queued_count(self, arm):
        return len(self.queue(arm))

    def view_of(self, job):
        arm = self.arm(job.arm)
        if job.phase is not Phase.QUEUED:
            return JobView(job=job, arm=arm, holder=job.id if job.state in HOLDING else None)
        holder, queue = self.holder(job.arm), [each.id for each in self.queue(job.arm)]
        position = queue.index(job.id) + 1
        return JobView(job=job, arm=arm, holder=holder and holder.id, queue_position=position)

    def batch(self, job):
        return self.tables.batches[job.id]

    def batch_size(self, job):
        batch = self.batch(job)
        return batch.sample_count, len(batch.heights) + len(batch.ids or b"")

    def plan(self, job):
        return self.tables.plans[job.id]

    def readings_of_this_belt(self, job):
        readings = self.tables.readings.values()
        return [r for r in readings if (r.job_seq, r.moves_done) == (job.seq, job.moves_done)]

    def lock_arm(self, name):
        return self.arm(name)

    def lock_job(self, job_id):
        if job_id not in self.tables.jobs:
            raise no_job(job_id)
        return self.tables.jobs[job_id]

    def lock_belt(self, name):
        return self.arm(name), self.holder(name)

    def apply(self, change):
        if arm := change.arm:
            self._put("arms", arm.name, arm)
            self.changed_arms.add(arm.name)
        if job := change.job:
            holder = self.holder(job.arm)
            assert job.state not in HOLDING or holder is None or holder.id == job.id
            self._put("jobs", job.id, job)
            self.changed_arms.add(job.arm)
            if change.plan:
                self._put("plans", job.id, change.plan)
        if change.reading:
            self._put("readings", len(self.tables.readings), change.reading)
        self.logged += change.events
        if change.events:
            count = self.tables.event_count + len(change.events)
            self.tables = replace(self.tables, event_count=count)
        self.changed_arms.update(event.arm for event in change.events)

    def advance(self, job):
        stored = self.tables.jobs[job.id]
        untouched = (Phase.MOVING, None, job.run, job.moves_done - 1)
        if (stored.phase, stored.requested, stored.run, stored.moves_done) != untouched:
            return False
        progress = {name: getattr(job, name) for name in _PROGRESS}
        self._put("jobs", job.id, replace(stored, **progress))
        self.progressed_arms.add(job.arm)
        return True

    def add_arm(self, arm):
        if arm.name not in self.tables.arms:
            self._put("arms", arm.name, replace(arm, id=len(self.tables.arms) + 1))

    def note_seen(self, name, at):
        self._put("arms", name, replace(self.arm(name), last_seen_at=at))

    def add_job(self, job, batch, plan, id_buckets):
        job = replace(job, seq=len(self.tables.jobs) + 1)
        for table, row in (("jobs", job), ("batches", batch), ("plans", plan)):
            self._put(table, job.id, row)
        return job

    def take_restore_mark(self):
        marked = self.tables.restored
        self.tables = replace(self.tables, restored=False)
        return marked

    def last_event_id(self):
        """Events are handed to the rules, and not kept."""
        return self.tables.event_count

    def identity(self):
        return "store"

    def marks(self, arm):
        return {record: mark for (of, record), mark in self.tables.marks.items() if of == arm}

    def set_mark(self, arm, record, mark):
        self._put("marks", (arm, record), mark)

    def distrust_other_jobs(self, arm):
        for job in self.tables.jobs.values():
            ended = job.state in (State.CANCELLED, State.FAILED) and not job.continued_by
            if job.arm == arm.name and (
                ended or (job.phase is Phase.QUEUED and arm.setup.hardware)
            ):
                self._put("jobs", job.id, replace(job, restored=True))

    def log_after_gap(self, event):
        self.apply(Change(events=(event,)))

    def probe(self):
        """Nothing reads what it writes."""

    def _put(self, table, key, row):
        self.tables = Tables(**vars(self.tables) | {table: vars(self.tables)[table] | {key: row}})
