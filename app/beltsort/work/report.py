"""Write a job's report, as JSON or as a page that is made from that JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from beltsort import clock
from beltsort.jobs.changes import Evidence
from beltsort.jobs.checks import stretches_of
from beltsort.jobs.model import Job, State
from beltsort.jobs.packed import PackedBatch, PackedPlan, unpack
from beltsort.jobs.readings import Samples
from beltsort.jobs.reasons import positions_in_words
from beltsort.schemas import Event, JobStatus, ReportedArm
from beltsort.work.layouts import after_moves

if TYPE_CHECKING:
    from jinja2 import Template

Rows = list[dict[str, Any]]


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
    readings = [
        {name: value for name, value in vars(each).items() if name != "job_seq"}
        | {"reading": json.loads(each.reading)}
        for each in dossier.readings
    ]
    return {
        "verdict": _verdict(job, arm, samples, readings),
        "job": dossier.status.model_dump(mode="json"),
        "arm": arm.model_dump(),
        "version": facts.get("version"),
        "submitted_by": submit.get("actor"),
        "started_by": start.get("actor"),
        "samples": samples,
        "readings": readings,
        "events": [Event(**event).model_dump(mode="json") for event in dossier.events],
        "reported_at": clock.now(),
    }


def _verdict(job: Job, arm: ReportedArm, samples: Rows, readings: Rows) -> str:
    if job.failed_positions:
        where = positions_in_words(job.failed_positions)
        verdict = f"Not verified. The belt failed a check at {where}."
    elif job.verified == "end":
        last = [each for each in readings if each["moves_done"] == job.moves_done]
        verdict = _verified_by(last, samples)
    elif job.state is State.SUCCEEDED:
        verdict = "Not verified. The belt was not read in full after the last move."
        if job.verified == "start":
            verdict += " It was right before the first."
    else:
        verdict = f"Not verified. The job {'did not finish' if job.state.final else 'is not done'}."
    if removed := sum(each["position"] is None and each["height"] is not None for each in samples):
        verdict += f" {removed:,} {'sample was' if removed == 1 else 'samples were'} removed."
    if not job.certain:
        verdict += " The order of the belt is not certain."
    if arm.hardware is False or arm.driver == "simulated":
        verdict += " The arm is a simulator, which moves no real sample."
    return verdict


def _verified_by(readings: Rows, samples: Rows) -> str:
    """Heights verify the order, but can't show which of two like samples lies where."""
    readers = " and ".join(dict.fromkeys(each["actor"] for each in readings))
    verdict = f"Verified. The whole belt was read by {readers} after the last move, and was right."
    unscanned = {each["position"] for each in samples if each["position"] and each["id"]}
    for reading in (each["reading"] for each in readings):
        scans = enumerate(reading.get("ids") or (), reading["from"])
        unscanned -= {position for position, id in scans if id}
    if unscanned:
        where = positions_in_words(stretches_of((at, at) for at in sorted(unscanned)))
        verdict += f" At {where}, the height was checked but not the id."
    return verdict


def _samples(dossier: Dossier) -> Rows:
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
