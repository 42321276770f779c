"""Write a job's report, as JSON or as a page that is made from that JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from beltsort import clock
from beltsort.jobs.changes import Evidence
from beltsort.jobs.model import Job, State
from beltsort.jobs.packed import PackedBatch, PackedPlan, unpack
from beltsort.jobs.readings import Samples
from beltsort.jobs.reasons import positions_in_words
from beltsort.schemas import Event, JobStatus, ReportedArm
from beltsort.work.layouts import after_moves

if TYPE_CHECKING:
    from jinja2 import Template

_VERDICTS = {
    "end": "Verified. The whole belt was read after the last move, and was right.",
    "start": "Not verified. The belt was proven before the first move, but not after the last.",
    "none": "Not verified. The belt was not read in full after the last move.",
}


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """All that the store held of a job at one moment."""

    job: Job
    status: JobStatus
    batch: PackedBatch
    plan: PackedPlan
    first_belt: bytes | None
    readings: Sequence[Evidence]
    events: Sequence[dict[str, Any]]


def write_report(dossier: Dossier, html: bool) -> bytes:
    report = _report(dossier)
    text = _template().render(report) if html else json.dumps(report, separators=(",", ":"))
    return text.encode(errors="replace")


def _report(dossier: Dossier) -> dict[str, Any]:
    """Return a `schemas.Report` as plain values, which a million samples leave room for."""
    job = dossier.job
    firsts = {event["event"]: event for event in reversed(dossier.events)}
    submit, start = firsts.get(State.QUEUED, {}), firsts.get(State.RUNNING, {})
    facts = start.get("data", {}).get("start", {})
    arm = ReportedArm(**{"name": job.arm, "driver": job.driver} | facts)
    samples = _samples(dossier)
    removed = sum(each["position"] is None and each["height"] is not None for each in samples)
    return {
        "verdict": _verdict(job, arm, removed),
        "job": dossier.status.model_dump(mode="json"),
        "arm": arm.model_dump(),
        "version": facts.get("version"),
        "submitted_by": submit.get("actor"),
        "started_by": start.get("actor"),
        "samples": samples,
        "readings": [
            {name: value for name, value in vars(each).items() if name != "job_seq"}
            | {"reading": json.loads(each.reading)}
            for each in dossier.readings
        ],
        "events": [Event(**event).model_dump(mode="json") for event in dossier.events],
        "reported_at": clock.now(),
    }


def _verdict(job: Job, arm: ReportedArm, removed: int) -> str:
    if job.failed_positions:
        where = positions_in_words(job.failed_positions)
        verdict = f"Not verified. The belt failed a check at {where}."
    elif job.state is State.SUCCEEDED:
        verdict = _VERDICTS[job.verified]
    else:
        verdict = f"Not verified. The job {'did not finish' if job.state.final else 'is not done'}."
    if removed:
        verdict += f" {removed:,} {'sample was' if removed == 1 else 'samples were'} removed."
    if not job.certain:
        verdict += " The order of the belt is not certain."
    if arm.hardware is False or arm.driver == "simulated":
        verdict += " The arm is a simulator, which moves no real sample."
    return verdict


def _samples(dossier: Dossier) -> list[dict[str, Any]]:
    samples, plan = Samples(dossier.batch), dossier.plan
    origins = range(1, samples.count + 1)
    # Releases before 1.2 did not keep the first belt of a job that was planned anew.
    first = dossier.first_belt or (None if plan.base else plan.belt)
    last = after_moves(unpack(plan.belt), plan, plan.base, dossier.job.moves_done)
    before, after = (
        {origin: position for position, origin in enumerate(belt, 1)}
        for belt in (unpack(first) if first else origins, last)
    )
    return [
        samples.facts(origin)
        | {"start_position": before.get(origin), "position": after.get(origin)}
        for origin in (*last, *(origin for origin in origins if origin not in after))
    ]


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader

    loader = PackageLoader(__package__, ".")
    pages = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return pages.get_template("report.html")
