"""All that is known of one job, for a lab's files."""

from datetime import datetime

from beltsort.schemas.common import Model
from beltsort.schemas.jobs import Event, JobStatus
from beltsort.schemas.readings import StoredReading


class ReportedArm(Model):
    """The arm as it was when the job started. What was not recorded then is null."""

    name: str
    driver: str
    hardware: bool | None = None
    description: str | None = None
    """What its firmware said of itself."""
    slots: int | None = None
    reach: int | None = None


class ReportedSample(Model):
    origin: int
    id: str | None
    height: int | float | str | None
    """Null for an empty slot. A number of hundreds of digits is cut short, as text."""
    start_position: int | None
    position: int | None
    """After the finished moves. Null if the sample was removed."""


class Report(Model):
    verdict: str
    """Whether the result was verified, for people. Programs read `job.verified`."""
    job: JobStatus
    arm: ReportedArm
    version: str | None
    """The release that started the job. Null before the start, and for releases before 1.2."""
    submitted_by: str | None
    started_by: str | None
    samples: list[ReportedSample]
    """In the order of the belt, and then those that were removed."""
    readings: list[StoredReading]
    events: list[Event]
    reported_at: datetime
